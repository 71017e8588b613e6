"""The parts of the table that time whole commands and the C interface."""

import shutil
from collections.abc import Iterator
from functools import partial
from math import isqrt
from pathlib import Path

from launch import on_ranks
from timing import DARCY, FORWARD, MIXED, PAPER, RUNS, SENSORS, SNAPSHOTS, Bench, Row, built, growth, measured, tenfold


def floor(bench: Bench) -> Iterator[Row]:
    """The whole training command on the cases of cases.py, once each."""
    import cases

    for name in ("forward", "dim30", "dim60") if bench.shrink == 1 else ("forward",):
        done = cases.trial(name, 0, bench.ranks, [], cases.CACHE)
        yield f"train to the floor, {name}", done.seconds, f"score {done.score:.2f}"


def fit(bench: Bench) -> Iterator[Row]:
    """The Helmholtz fit. A banded factorisation grows as the fourth power of the nodes per axis."""
    small, large = (bench.command("fit", RUNS / "helmholtz.yaml", settings=[f"mesh={nodes}"]) for nodes in (65, 205))
    yield "fit, Helmholtz, 65 nodes an axis", small, ""
    yield "fit, Helmholtz, 205 nodes an axis", large, growth(large, small, (205 / 65) ** 4)


def synth(bench: Bench) -> Iterator[Row]:
    """Snapshots of the mixed problem, with a solve for each."""
    usual = 50_000 // bench.shrink

    def timing(count: int, *settings: str) -> float:
        return bench.command("synth", MIXED, out="out.h5", settings=[f"{SNAPSHOTS}={count}", *settings])

    yield from tenfold("synth", "snapshots", usual, timing)
    yield from tenfold("synth", "sensors of f", 13, lambda count: timing(usual, f"{SENSORS}.f={count}"))
    yield from tenfold("synth", "cells", 200, lambda count: timing(usual, f"truth.mesh={count + 1}"))


def sample(bench: Bench) -> Iterator[Row]:
    """Paths of every field, at 121 points unless said, file included."""
    usual = 100_000 // bench.shrink

    def timing(paths: int, *more: str, grid: int = 121, run: Path = FORWARD, out: str = "out.h5") -> float:
        return bench.command("sample", bench.model(run), "--grid", grid, "--paths", paths, *more, out=out)

    yield from tenfold("sample", "paths", usual, timing)
    yield from tenfold(f"sample {usual:,} paths", "points", 121, lambda points: timing(usual, grid=points))
    yield from tenfold("sample to CSV", "paths", usual // 5, partial(timing, out="out.csv"))
    yield from tenfold("sample --summary", "paths", usual // 2, lambda paths: timing(paths, "--summary"))
    darcy = partial(timing, usual // 10, run=DARCY)
    yield from tenfold(f"sample {usual // 10:,} Darcy paths", "points", 33**2, lambda points: darcy(grid=isqrt(points)))


def report(bench: Bench) -> Iterator[Row]:
    """The report on a sweep."""

    def timing(count: int) -> float:
        runs = [shutil.copytree(bench.model(), bench.fresh(f"run{number}")) for number in range(count)]
        return bench.command("report", *runs)

    yield from tenfold("report", "runs", 2, timing)


def load(bench: Bench) -> Iterator[Row]:
    """Reading snapshots and deriving the design from them: all that comes before the first step."""
    usual = 100_000 // bench.shrink

    def timing(snapshots: int, table: bool = False, sensors: int = 34) -> float:
        run = measured(bench, snapshots, table, sensors)
        return bench.best(lambda: bench.stopped_run(run, [], 1e-9)["phase_seconds"]["setup"])

    for name, table in (("HDF5", False), ("CSV", True)):
        yield from tenfold(f"load {name}", "snapshots", usual, partial(timing, table=table))
    yield from tenfold("load HDF5", "sensors", 34, lambda count: timing(usual, sensors=count))


def checkpoint(bench: Bench) -> Iterator[Row]:
    """One checkpoint of the paper's networks, flushed to disk."""
    found = []
    for width in (128, 405):
        settings = [PAPER, "train.batch=2", f"train.width={width}", f"train.critic_width={width}"]
        summary = bench.whole_run(FORWARD, [*settings, "train.checkpoint_every=0"], 11)
        size = (bench.scratch / "out/checkpoint.h5").stat().st_size
        found.append((summary["phase_seconds"]["io"] / 10, size))
    (small, small_size), (large, large_size) = found
    yield f"checkpoint, {small_size / 1e6:.0f} MB", small, ""
    yield f"checkpoint, {large_size / 1e6:.0f} MB", large, growth(large, small, large_size / small_size)


def api(bench: Bench) -> Iterator[Row]:
    """Training and drawing through the C interface, timed inside the calling program."""
    caller = built("pigan_bench_api")

    def call(*arguments: object) -> float:
        return float(on_ranks(bench.ranks, caller, *arguments).output)

    settings = [f"train.steps={2000 // bench.shrink}"]
    seconds = bench.best(lambda: call("train", FORWARD, bench.fresh(), *settings))
    remark = f"the command takes {bench.command('train', FORWARD, settings=settings):.3g} s"
    yield f"pigan_train, forward, {2000 // bench.shrink} steps", seconds, remark

    def timing(paths: int, points: int = 121) -> float:
        return bench.best(lambda: call("draw", bench.model(), paths, points))

    usual = 100_000 // bench.shrink
    yield from tenfold("pigan_model_draw", "paths", usual, timing)
    yield from tenfold(f"pigan_model_draw {usual:,} paths", "points", 121, partial(timing, usual))
