#!/usr/bin/env python3
"""Prints the table of docs/performance.md, or the named parts of it.

Each time is the best of --repeats. A row at ten times the usual size gives its cost over the usual row's, beside the
factor that its arithmetic predicts. `peers` needs JAX, Optax and PyTorch, and `floor` NumPy, SciPy and h5py.
"""

import argparse
import itertools
import json
import random
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from launch import PROGRAM, PROJECT, STOPPED, execute, on_ranks, pigan, summary_of

RUNS = PROJECT / "runs"
FORWARD = RUNS / "paper/forward.yaml"
MIXED = RUNS / "paper/mixed.yaml"  # senses u inside the domain, so that its snapshots need solves
PAPER = "train.recipe=paper"
SNAPSHOTS = "groups.0.synthetic.snapshots"
SENSORS = "groups.0.synthetic.sensors"

# The peers run up to 2.5 times as fast when glibc keeps their large temporaries mapped.
FAIR_MALLOC = {
    "MALLOC_MMAP_THRESHOLD_": "4000000000",
    "MALLOC_TRIM_THRESHOLD_": "16000000000",
    "MALLOC_TOP_PAD_": "268435456",
    "MALLOC_ARENA_MAX": "1",
}

Row = tuple[str, float, str]  # what was timed, its seconds, and a remark
Summary = dict[str, Any]


def quickest(runs: Sequence[Summary]) -> Summary:
    return min(runs, key=lambda summary: summary["seconds_per_step"])


@dataclass
class Bench:
    ranks: int
    repeats: int
    seconds: float  # of steps in one timing
    shrink: int  # divides the sizes, to try the benchmarks out
    peers: list[str]
    scratch: Path

    def fresh(self, name: str = "out") -> Path:
        path = self.scratch / name
        if path.is_dir():
            shutil.rmtree(path)
        path.unlink(missing_ok=True)
        return path

    def best(self, timing: Callable[[], float]) -> float:
        return min(timing() for _ in range(self.repeats))

    def command(self, *arguments: object, out: str = "out", settings: Sequence[str] = ()) -> float:
        """A whole command, with mpirun's start."""
        return self.best(lambda: pigan(self.ranks, *arguments, "--out", self.fresh(out), settings=settings).seconds)

    def stopped_run(self, run: Path, settings: Sequence[str], limit: float, ranks: int = 0) -> Summary:
        """An endless run that its time limit stops, so that no time goes on its report."""
        out, endless = self.fresh(), ["train.steps=1e9", f"train.time_limit={limit}"]
        pigan(ranks or self.ranks, "train", run, "--out", out, settings=[*settings, *endless], status=STOPPED)
        return summary_of(out)

    def steps(self, run: Path, settings: Sequence[str] = (), ranks: int = 0) -> Summary:
        timings = [self.stopped_run(run, settings, self.seconds, ranks)]
        limit = self.seconds + timings[0]["phase_seconds"]["setup"] + 2 * timings[0]["seconds_per_step"]
        if timings[0]["seconds"] < self.seconds / 2:
            timings.clear()
        timings += [self.stopped_run(run, settings, limit, ranks) for _ in range(self.repeats - len(timings))]
        return quickest(timings)

    def whole_run(self, run: Path, settings: Sequence[str], steps: int) -> Summary:
        out = self.fresh()
        pigan(self.ranks, "train", run, "--out", out, settings=[*settings, f"train.steps={steps}"])
        return summary_of(out)

    def model(self) -> Path:
        """The forward problem under the fast recipe. The speed of sampling does not depend on how long it trained."""
        folder = self.scratch / "model"
        if not folder.exists():
            pigan(self.ranks, "train", FORWARD, "--out", folder, settings=["train.steps=200"])
        return folder


def built(target: str) -> Path:
    execute(["cmake", "--build", PROGRAM.parent, "--target", target])
    return PROGRAM.with_name(target)


def step_row(name: str, summary: Summary, remark: str = "") -> Row:
    seconds, megabytes = summary["seconds_per_step"], summary["bytes_per_rank"]["peak"] / 1e6
    rate = summary["flops_per_step"] / seconds / 1e9
    return name, seconds, f"{remark}{rate:.0f} GFLOP/s, {megabytes:.0f} MB a rank"


def growth(seconds: float, usual: float, predicted: float) -> str:
    return f"{seconds / usual:.2f}x for {predicted:.2f}x the arithmetic"


def grown_step_row(name: str, large: Summary, usual: Summary) -> Row:
    predicted = large["flops_per_step"] / usual["flops_per_step"]
    return step_row(name, large, growth(large["seconds_per_step"], usual["seconds_per_step"], predicted) + "; ")


def tenfold(name: str, unit: str, usual: int, timing: Callable[[int], float]) -> Iterator[Row]:
    """Two rows of a job whose arithmetic grows in step with its count of `unit`."""
    small = timing(usual)
    yield f"{name}, {usual:,} {unit}", small, f"{usual / small:,.0f} {unit} a second"
    large = timing(10 * usual)
    remark = f"{10 * usual / large:,.0f} {unit} a second; {growth(large, small, 10)}"
    yield f"{name}, {10 * usual:,} {unit}", large, remark


def peer_seconds(bench: Bench, peer: str, case: str, width: int, batch: int) -> float:
    options = ["--width", width, "--batch", batch, "--cores", bench.ranks, "--steps", max(1, 5 // bench.shrink)]
    command = [sys.executable, PROJECT / "bench/peer_step.py", peer, case, *options]
    return bench.best(lambda: float(execute(command, environment=FAIR_MALLOC).output))


def peers(bench: Bench) -> Iterator[Row]:
    """The paper's step beside JAX and PyTorch."""
    usual = [(case, 128, 1000) for case in ("forward", "dim30", "dim60")]
    shapes = usual + [("forward", 64, 1000), ("forward", 200, 1000), ("forward", 128, 250)]
    for case, width, batch in shapes if bench.shrink == 1 else [("forward", 32, 100)]:
        settings = [PAPER, f"train.width={width}", f"train.critic_width={width}", f"train.batch={batch}"]
        own = bench.steps(RUNS / f"paper/{case}.yaml", settings)
        remark = ""
        for peer in bench.peers if (case, width, batch) in usual else bench.peers[:1]:
            seconds = peer_seconds(bench, peer, case, width, batch)
            remark += f"{peer} {seconds:.3g} s ({seconds / own['seconds_per_step']:.2f}x); "
        yield step_row(f"paper's step, {case}, width {width}, batch {batch}", own, remark)


def steps(bench: Bench) -> Iterator[Row]:
    """A step of each recipe with each kind of physics."""
    for physics in ("solver", "induced", "none"):
        settings = [f"train.physics={physics}"]
        # A whole run, because the fast recipe's stages differ in cost.
        runs = [bench.whole_run(MIXED, settings, 2000 // bench.shrink) for _ in range(bench.repeats)]
        yield step_row(f"step, fast, {physics}, mixed", quickest(runs))
        yield step_row(f"step, paper, {physics}, mixed", bench.steps(MIXED, [PAPER, *settings]))
    yield step_row("step, fast, solver, Darcy", bench.steps(RUNS / "darcy.yaml"))


def sizes(bench: Bench) -> Iterator[Row]:
    """A step of the forward problem with one of its sizes ten times as large, or odd."""
    group = {"synthetic": {"snapshots": 1000, "sensors": {"k": 13, "f": 21, "u": 2}}, "independent": ["k", "f"]}
    shared = {
        "10x snapshots": [f"{SNAPSHOTS}=10000"],
        "10x sensors": [f"{SENSORS}={{k: 130, f: 210, u: 2}}"],
        "10x groups": [f"groups={json.dumps([group] * 10)}"],
    }
    fast = {
        "10x width": ["train.width=640", "train.critic_width=640"],
        "10x batch": ["train.batch=2560"],
        "odd sizes": ["train.batch=254", "train.width=61", "train.critic_width=67"],
    }
    paper = {
        "10x width": ["train.width=1280", "train.critic_width=1280"],
        "10x batch": ["train.batch=1000"],
        "odd sizes": ["train.batch=101", "train.width=127", "train.critic_width=131"],
    }
    for name, base, own in (
        ("fast", ["train.width=64"], fast),
        ("paper, batch 100", [PAPER, "train.batch=100"], paper),
    ):
        usual = bench.steps(FORWARD, base)
        yield step_row(f"step, {name}", usual)
        for size, settings in (shared | own).items():
            large = bench.steps(FORWARD, base + settings)
            yield grown_step_row(f"step, {name}, {size}", large, usual)
    usual, large = (bench.steps(MIXED, [f"mesh={nodes}"]) for nodes in (121, 1201))
    yield step_row("step, fast, mixed, 121 nodes", usual)
    yield grown_step_row("step, fast, mixed, 10x mesh", large, usual)


def scaling(bench: Bench) -> Iterator[Row]:
    """One rank against all, in time and in the memory of the data."""
    for recipe in ("paper", "fast"):
        settings = [f"train.recipe={recipe}"]
        one, many = (bench.steps(RUNS / "paper/dim30.yaml", settings, ranks) for ranks in (1, bench.ranks))
        larger = bench.steps(RUNS / "paper/dim60.yaml", settings)
        yield step_row(f"step, {recipe}, dim30, one rank", one)
        speed_up = one["seconds_per_step"] / many["seconds_per_step"]
        yield step_row(f"step, {recipe}, dim30", many, f"{speed_up:.2f}x one rank; ")
        ratio = larger["seconds_per_step"] / many["seconds_per_step"]
        yield step_row(f"step, {recipe}, dim60", larger, f"costs {ratio:.2f}x dim30; ")
    snapshots = 1_000_000 // bench.shrink
    for ranks in (1, bench.ranks):
        summary = bench.stopped_run(measured(bench, snapshots), [], 1e-9, ranks)
        data, peak = (summary["bytes_per_rank"][kind] / 1e6 for kind in ("data", "peak"))
        remark = f"data {data:.0f} MB a rank, peak {peak:.0f} MB"
        yield f"set-up, {snapshots:,} snapshots, {ranks} rank(s)", summary["phase_seconds"]["setup"], remark


def cost(bench: Bench) -> Iterator[Row]:
    """The constants of the cost model, and its predictions from one rank against steps timed on all."""
    program = built("pigan_bench_messages")
    tcp = ["env", "OMPI_MCA_pml=ob1", "OMPI_MCA_btl=tcp,self", "OMPI_MCA_btl_tcp_if_include=lo"]
    for name, prefix in (("shared memory", []), ("TCP on loopback", tcp)):
        one, many = map(float, on_ranks(2, *prefix, program).output.split())
        yield f"sum of one number over two ranks, {name}", one, f"{(many - one) / 1e5:.2g} s for each further number"
    for recipe, small in (("paper", 16), ("fast", 32)):
        run, settings = RUNS / "paper/dim30.yaml", [f"train.recipe={recipe}"]
        one, two = (bench.steps(run, [*settings, f"train.batch={small * n}"], 1)["seconds_per_step"] for n in (1, 2))
        yield f"step, {recipe}, dim30, extrapolated to an empty batch", 2 * one - two, ""
        plan = pigan(1, "check", run, "--ranks", bench.ranks, settings=settings).output
        predicted = next(line.split()[1] for line in plan.splitlines() if line.endswith("<-"))
        yield f"step, {recipe}, dim30", bench.steps(run, settings)["seconds_per_step"], f"predicted {predicted} s"


def floor(bench: Bench) -> Iterator[Row]:
    """The whole training command on the cases of cases.py, once each."""
    import cases

    for name in ("forward", "dim30", "dim60") if bench.shrink == 1 else ("forward",):
        done = cases.trial(name, 0, bench.ranks, [], cases.CACHE)
        yield f"train to the floor, {name}", done.seconds, f"score {done.score:.2f}"


def fit(bench: Bench) -> Iterator[Row]:
    """The Helmholtz fit. A banded factorisation grows as the fourth power of the nodes per axis."""
    small, large = (bench.command("fit", RUNS / "helmholtz.yaml", settings=[f"mesh={nodes}"]) for nodes in (65, 129))
    yield "fit, Helmholtz, 65 nodes an axis", small, ""
    yield "fit, Helmholtz, 129 nodes an axis", large, growth(large, small, (129 / 65) ** 4)


def synth(bench: Bench) -> Iterator[Row]:
    """Snapshots of the mixed problem, with a solve for each."""

    def timing(count: int) -> float:
        return bench.command("synth", MIXED, out="out.h5", settings=[f"{SNAPSHOTS}={count}"])

    yield from tenfold("synth", "snapshots", 20_000 // bench.shrink, timing)


def sample(bench: Bench) -> Iterator[Row]:
    """Paths of k, f and u at 121 points, file included."""

    def timing(paths: int, more: Sequence[str] = ()) -> float:
        return bench.command("sample", bench.model(), "--grid", 121, "--paths", paths, *more, out="out.h5")

    yield from tenfold("sample", "paths", 100_000 // bench.shrink, timing)
    yield from tenfold("sample --summary", "paths", 100_000 // bench.shrink, partial(timing, more=["--summary"]))


def report(bench: Bench) -> Iterator[Row]:
    """The report on a sweep."""

    def timing(count: int) -> float:
        runs = [shutil.copytree(bench.model(), bench.fresh(f"run{number}")) for number in range(count)]
        return bench.command("report", *runs)

    yield from tenfold("report", "runs", 2, timing)


def measured(bench: Bench, snapshots: int, table: bool = False) -> Path:
    """A run file whose snapshots of the forward problem's 34 sensors of k and f lie in an HDF5 file or a table."""
    data = bench.scratch / f"{snapshots}.{'csv' if table else 'h5'}"
    group = {"data": str(data)}
    if table:
        group["sensors"] = str(write_table(data, snapshots))
    elif not data.exists():
        settings = [f"{SNAPSHOTS}={snapshots}", f"{SENSORS}={{k: 13, f: 21}}"]
        pigan(bench.ranks, "synth", FORWARD, "--out", data, settings=settings)
    run = bench.fresh("measured.yaml")
    run.write_text(json.dumps({"domain": {"x": [-1, 1]}, "fields": {"k": {}, "f": {}}, "groups": [group]}))
    return run


def write_table(path: Path, snapshots: int) -> Path:
    """Writes a table of noise, and returns its sensors table."""
    places = [(f"{name}{i}", name, 2 * i / (n - 1) - 1) for name, n in (("k", 13), ("f", 21)) for i in range(n)]
    sensors, rng = path.with_name("sensors.csv"), random.Random(0)
    sensors.write_text("name,field,x\n" + "".join(f"{name},{field},{x}\n" for name, field, x in places))
    rows = [",".join(f"{rng.gauss(1, 0.2):.7f}" for _ in places) + "\n" for _ in range(1000)]
    with path.open("w") as file:
        file.write(",".join(place[0] for place in places) + "\n")
        file.writelines(itertools.islice(itertools.cycle(rows), snapshots))
    return sensors


def load(bench: Bench) -> Iterator[Row]:
    """Reading snapshots and deriving the design from them: all that comes before the first step."""

    def timing(snapshots: int, table: bool) -> float:
        run = measured(bench, snapshots, table)
        return bench.best(lambda: bench.stopped_run(run, [], 1e-9)["phase_seconds"]["setup"])

    for name, table in (("HDF5", False), ("CSV", True)):
        yield from tenfold(f"load {name}", "snapshots", 100_000 // bench.shrink, partial(timing, table=table))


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

    def timing(paths: int) -> float:
        return bench.best(lambda: call("draw", bench.model(), paths, 121))

    yield from tenfold("pigan_model_draw", "paths", 100_000 // bench.shrink, timing)


PARTS = {
    part.__name__: part
    for part in (peers, steps, sizes, scaling, cost, floor, fit, synth, sample, report, load, checkpoint, api)
}


def main() -> None:
    listing = "parts:\n" + "\n".join(f"  {name:11} {part.__doc__}" for name, part in PARTS.items())
    cli = argparse.ArgumentParser(
        description=__doc__, epilog=listing, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    cli.add_argument("parts", nargs="*", metavar="PART", help="default: all")
    cli.add_argument("--ranks", type=int, default=2)
    cli.add_argument("--repeats", type=int, default=3)
    cli.add_argument("--seconds", type=float, default=2, help="of steps in one timing")
    cli.add_argument("--peers", default="jax-tuned,torch", help="any of jax-tuned, jax and torch")
    cli.add_argument("--quick", action="store_true", help="small sizes, once each: shows only that the parts work")
    args = cli.parse_args()
    if unknown := set(args.parts) - set(PARTS):
        cli.error(f"no part is named {unknown.pop()}; the parts are {', '.join(PARTS)}")
    repeats, seconds, shrink = (1, 0.1, 100) if args.quick else (args.repeats, args.seconds, 1)
    print(f"| on {args.ranks} ranks | seconds | |\n| --- | --- | --- |")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(args.ranks, repeats, seconds, shrink, args.peers.split(","), Path(scratch))
        for part in args.parts or PARTS:
            for name, taken, remark in PARTS[part](bench):
                print(f"| {name} | {taken:.3g} | {remark} |", flush=True)


if __name__ == "__main__":
    main()
