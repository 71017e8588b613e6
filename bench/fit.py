#!/usr/bin/env python3
"""Compares physics-constrained learning with the penalty method and with SciPy. Needs NumPy, SciPy and h5py.

Prints the tables of docs/fit.md, and those of docs/performance.md on fits, or the named parts of them.
"""

import argparse
import csv
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from launch import PROJECT, pigan, summary_of
from numpy.typing import NDArray
from scipy import optimize, sparse
from scipy.sparse.linalg import splu

Vector = NDArray[np.float64]

HELMHOLTZ = PROJECT / "runs/helmholtz.yaml"
DIFFUSION = PROJECT / "runs/nonlinear-diffusion.yaml"
TRUTH = {"a": 5, "b": 2, "c": 0, "d": 0, "e": 0, "h": 0}
TARGET = 1e-6
WEIGHTS = (1e-4, 1e-2, 1)
DRAWS = 200


def table(title: str, *header: str) -> None:
    print(f"\n{title}\n")
    row(*header)
    row(*["---"] * len(header))


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def fit(run: Path, folder: Path, *settings: str) -> dict[str, Any]:
    pigan(1, "fit", run, "--out", folder, settings=settings)
    return summary_of(folder)


def penalty(weight: float) -> tuple[str, str]:
    return "fit.method=penalty", f"fit.penalty_weight={weight}"


def progress(folder: Path, *settings: str, run: Path = HELMHOLTZ) -> str:
    """When the parameters' error fell below the target, or else where it ended."""
    fit(run, folder, *settings)
    with (folder / "history.csv").open() as file:
        history = list(csv.DictReader(file))
    errors = [np.linalg.norm([float(line[name]) - value for name, value in TRUTH.items()]) for line in history]
    last = next((i for i, error in enumerate(errors) if error < TARGET), -1)
    cost = f"{int(history[last]['iteration']):,} in {float(history[last]['seconds']):.2g} s"
    return cost if last >= 0 else f"{errors[-1]:.0e} after {cost}"


def helmholtz(folder: Path) -> None:
    methods = [("fit.optimiser=gauss-newton",), ("fit.optimiser=lbfgs",), *map(penalty, WEIGHTS)]
    names = ["Gauss-Newton", "L-BFGS", *(f"penalty {weight:g}" for weight in WEIGHTS)]
    table(f"Helmholtz: iterations and seconds to a parameter error of {TARGET:g}", "w", "nodes", *names)
    for nodes in (17, 33, 65):
        row(1, nodes, *(progress(folder, f"mesh={nodes}", *method) for method in methods))
    for w, name in ((1, "helmholtz"), (0.75, "helmholtz-0.75"), (0.5, "helmholtz-0.5")):
        cells = [progress(folder, "mesh=129", *method, run=HELMHOLTZ.with_stem(name)) for method in methods[:2]]
        row(w, 129, *cells, *["not run"] * len(WEIGHTS))


def conditioning(_: Path) -> None:
    """The paper's model problem: min |u - u0|^2 subject to A u = theta y, with A the 1-D Laplacian."""
    weights = (1, 1e2, 1e4, 1e6)
    table("Condition numbers on the model problem", "nodes", "A", "A, squared", *(f"penalty {w:g}" for w in weights))
    for n in (15, 31, 63):
        a = (n + 1) ** 2 * (2 * np.eye(n) - np.eye(n, k=1) - np.eye(n, k=-1))
        y = np.ones((n, 1))
        found = [np.linalg.cond(np.block([[np.eye(n), 0 * y], [w**0.5 * a, -(w**0.5) * y]])) for w in weights]
        bound = np.linalg.cond(a) ** 2
        row(n + 2, *(f"{value:.1e}" for value in (bound**0.5, bound, *found)))
        if found[-1] < bound:
            raise SystemExit("the bound does not hold")


def scipy_fit(nodes: int) -> tuple[int, float]:
    """The same discrete problem by sparse LU, the adjoint and L-BFGS-B, stopped as soon as it reaches the target."""
    axis, n = np.linspace(-1, 1, nodes), nodes - 2
    x, y = np.meshgrid(axis, axis, indexing="ij")
    edge = 1 + x - y / 2 + x * y
    edge[1:-1, 1:-1] = 0
    rate = (axis[1] - axis[0]) ** -2
    right = -rate * (edge[2:, 1:-1] + edge[:-2, 1:-1] + edge[1:-1, 2:] + edge[1:-1, :-2]).ravel()
    line = rate * sparse.diags([1.0, -2.0, 1.0], [-1, 0, 1], shape=(n, n))
    laplacian = sparse.kronsum(line, line, format="csc")
    basis = np.stack([term[1:-1, 1:-1].ravel() for term in (x * x, y * y, x * y, x, y, 1 + 0 * x)])
    lines = np.arange(1, 8) * (nodes - 1) // 8 - 1
    seen = (lines[:, None] * n + lines).ravel()
    truth = np.array(list(TRUTH.values()), float)

    def factor(theta: Vector) -> Any:
        return splu((laplacian + sparse.diags(theta @ basis)).tocsc(), permc_spec="MMD_AT_PLUS_A")

    def loss(theta: Vector) -> tuple[float, Vector]:
        lu = factor(theta)
        u = lu.solve(right)
        misfit = np.zeros_like(u)
        misfit[seen] = u[seen] - readings
        return misfit @ misfit, -2 * basis @ (lu.solve(misfit, "T") * u)

    def stop(theta: Vector) -> None:
        if np.linalg.norm(theta - truth) < TARGET:
            raise StopIteration

    readings = factor(truth).solve(right)[seen]
    start = time.perf_counter()
    result = optimize.minimize(loss, 0 * truth, jac=True, method="L-BFGS-B", callback=stop, tol=0)
    if np.linalg.norm(result.x - truth) >= TARGET:
        raise SystemExit("SciPy did not reach the target")
    return result.nit, time.perf_counter() - start


def peer(folder: Path) -> None:
    table("Helmholtz against SciPy, best of three", "nodes", "pigan", "SciPy", "speed-up", "pigan's whole command")
    for nodes in (65, 129):
        own, whole = [], []
        for _ in range(3):
            whole.append(pigan(1, "fit", HELMHOLTZ, "--out", folder, settings=[f"mesh={nodes}"]).seconds)
            own.append(summary_of(folder)["seconds"])
        iterations, seconds = min(scipy_fit(nodes) for _ in range(3))
        mine = f"{summary_of(folder)['iterations']} in {min(own):.2g} s"
        row(nodes, mine, f"{iterations} in {seconds:.2g} s", f"{seconds / min(own):.1f}x", f"{min(whole):.2g} s")


def clean_readings(run: Path, folder: Path, group: str, *settings: str) -> tuple[Vector, Vector]:
    pigan(1, "synth", run, "--out", folder / "clean.h5", settings=settings)
    with h5py.File(folder / "clean.h5") as file:
        return file[f"{group}/u/x"][:], file[f"{group}/u/values"][:]


def coverage(folder: Path) -> None:
    places, clean = clean_readings(HELMHOLTZ, folder, "", "mesh=17")
    typical = 0.01 * np.sqrt(np.mean(clean**2))

    def covers(draw: int, noise: Vector, declared: str) -> list[bool]:
        data = folder / f"draw{draw}.h5"
        with h5py.File(data, "w") as file:
            file["u/x"], file["u/values"] = places, clean + noise * np.random.default_rng(draw).normal(size=clean.shape)
        groups = f"groups=[{{data: '{data}', sensor_noise: {{{declared}}}}}]"
        intervals = fit(HELMHOLTZ, folder / f"draw{draw}", "mesh=17", groups)["intervals_95"]
        return [intervals[name][0] <= value <= intervals[name][1] for name, value in TRUTH.items()]

    table(f"Share of {DRAWS} draws whose 95% interval covers the truth", "noise", *TRUTH, "all")
    cases = [
        ("1% of the readings' root mean square, declared", typical + 0 * clean, f"u: {typical}"),
        ("1% of each reading, not declared", 0.01 * clean, ""),
    ]
    for name, noise, declared in cases:
        # Most of each command is the wait for MPI to start.
        with ThreadPoolExecutor(4) as pool:
            covered = np.array(list(pool.map(covers, range(DRAWS), [noise] * DRAWS, [declared] * DRAWS)))
        row(name, *(f"{share:.1%}" for share in (*covered.mean(0), covered.mean())))


def diffusivities(folder: Path) -> None:
    def errors(*settings: str) -> str:
        try:
            summary = fit(DIFFUSION, folder / "fit", *settings)
        except SystemExit as failure:
            if "at the fitted values" not in str(failure):
                raise
            return "ends where the equation cannot be solved"
        found = " and ".join(f"{100 * error:.2g}%" for error in summary["function_errors"].values())
        return f"{found}; {summary['iterations']:,} in {summary['seconds']:.2g} s"

    weights = (1e-3, 1e-2, 1e-1)  # around the best for this problem
    noise = 0.01 * np.sqrt(np.mean(clean_readings(DIFFUSION, folder, "group0", "mesh=21")[1] ** 2))
    noisy = [f"groups.{group}.sensor_noise.u={noise}" for group in (0, 1)]
    title = "d1 and d2: largest errors over the central 90% of u; iterations and seconds"
    table(title, "noise", "network", "PCL", *(f"penalty {weight:g}" for weight in weights))
    for name, truth in (("none", 41), ("none; data from 161 nodes", 161)):
        row(name, "2 x 20", errors(f"truth.mesh={truth}"), *["not run"] * len(weights))
    for depth, width in ((1, 5), (2, 10), (2, 20)):
        size = ["mesh=21", f"fit.depth={depth}", f"fit.width={width}", *noisy]
        others = [errors(*size, *penalty(weight), "fit.iterations=5000") for weight in weights]
        row("1%; 21 nodes", f"{depth} x {width}", errors(*size), *others)


PARTS: Sequence[Callable[[Path], None]] = (helmholtz, conditioning, peer, coverage, diffusivities)


def main() -> None:
    parts = {part.__name__: part for part in PARTS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join(parts))
    names = parser.parse_args().parts or list(parts)
    if unknown := set(names) - set(parts):
        parser.error(f"no such part: {', '.join(unknown)}")
    for name in names:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](Path(folder))


if __name__ == "__main__":
    main()
