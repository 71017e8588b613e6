#!/usr/bin/env python3
"""Times the exact W1 distance between two sets of 1,000 snapshots beside POT's, each the best of three on one core.

Build the target pigan_bench_distance first. Needs NumPy and POT.
"""

import subprocess
import timeit

import numpy as np
import ot
from launch import ENVIRONMENT, PROGRAM

COUNT = 1000
CASES = [(11, 1.0, 0.0), (11, 0.2, 0.0), (11, 0.2, 3.0), (94, 0.03, 0.0), (2, 1.0, 0.0)]  # sensors, length, shift


def compare(sensors: int, length: float, shift: float) -> str:
    x = np.linspace(-1, 1, sensors)
    kernel = np.exp(-((x[:, None] - x) ** 2) / (2 * length**2))
    a, b = np.random.default_rng(0).multivariate_normal(0 * x, kernel, (2, COUNT))
    b += shift
    command = [str(PROGRAM.with_name("pigan_bench_distance")), str(COUNT), str(sensors)]
    output = subprocess.check_output(command, input=a.tobytes() + b.tobytes(), env=ENVIRONMENT)
    distance, seconds = map(float, output.split())

    def peer() -> float:
        return float(ot.emd2([], [], ot.dist(a, b, "euclidean"), numItermax=10**8))

    peer_seconds, difference = min(timeit.repeat(peer, number=1, repeat=3)), abs(distance / peer() - 1)
    return f"| {sensors} | {length} | {shift} | {1e3 * seconds:.0f} | {1e3 * peer_seconds:.0f} | {difference:.0e} |"


if __name__ == "__main__":
    print("| sensors | length | shift | pigan, ms | POT, ms | relative difference |\n" + "| --- " * 6 + "|")
    for case in CASES:
        print(compare(*case))
