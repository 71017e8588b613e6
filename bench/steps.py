"""The parts of the table that time training steps."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

from launch import PROJECT, execute, on_ranks, pigan
from timing import (
    DARCY,
    FORWARD,
    MIXED,
    PAPER,
    RUNS,
    SENSORS,
    SNAPSHOTS,
    Bench,
    Row,
    Summary,
    built,
    growth,
    measured,
    quickest,
)

# The peers run up to 2.5 times as fast when glibc keeps their large temporaries mapped.
FAIR_MALLOC = {
    "MALLOC_MMAP_THRESHOLD_": "4000000000",
    "MALLOC_TRIM_THRESHOLD_": "16000000000",
    "MALLOC_TOP_PAD_": "268435456",
    "MALLOC_ARENA_MAX": "1",
}


def step_row(name: str, summary: Summary, remark: str = "") -> Row:
    seconds, megabytes = summary["seconds_per_step"], summary["bytes_per_rank"]["peak"] / 1e6
    rate = summary["flops_per_step"] / seconds / 1e9
    return name, seconds, f"{remark}{rate:.0f} GFLOP/s, {megabytes:.0f} MB a rank"


def grown_step_row(name: str, large: Summary, usual: Summary) -> Row:
    predicted = large["flops_per_step"] / usual["flops_per_step"]
    return step_row(name, large, growth(large["seconds_per_step"], usual["seconds_per_step"], predicted) + "; ")


def peer_seconds(bench: Bench, peer: str, case: str, width: int, batch: int) -> float:
    options = ["--width", width, "--batch", batch, "--cores", bench.ranks, "--steps", max(1, 5 // bench.shrink)]
    command = [sys.executable, PROJECT / "bench/peer_step.py", peer, case, *options]
    return bench.best(lambda: float(execute(command, environment=FAIR_MALLOC).output))


def has_bf16() -> bool:
    return "avx512_bf16" in Path("/proc/cpuinfo").read_text()


def peers(bench: Bench) -> Iterator[Row]:
    """The paper's step beside JAX and PyTorch, in bf16 too where the processor has it."""
    usual = [(case, 128, 1000) for case in ("forward", "dim30", "dim60")]
    shapes = usual + [("forward", 64, 1000), ("forward", 200, 1000), ("forward", 128, 250)]
    for case, width, batch in shapes if bench.shrink == 1 else [("forward", 32, 100)]:
        settings = [PAPER, f"train.width={width}", f"train.critic_width={width}", f"train.batch={batch}"]
        runs = {
            precision: bench.steps(RUNS / f"paper/{case}.yaml", [*settings, f"train.precision={precision}"])
            for precision in (("fp32", "bf16") if has_bf16() else ("fp32",))
        }
        rivals = bench.peers if (case, width, batch) in usual else bench.peers[:1]
        times = {peer: peer_seconds(bench, peer, case, width, batch) for peer in rivals}
        for precision, run in runs.items():
            remark = "".join(f"{peer} {t:.3g} s ({t / run['seconds_per_step']:.2f}x); " for peer, t in times.items())
            yield step_row(f"paper's step, {case}, width {width}, batch {batch}, {precision}", run, remark)


def steps(bench: Bench) -> Iterator[Row]:
    """A step of each recipe with each kind of physics."""
    for physics in ("solver", "induced", "none"):
        settings = [f"train.physics={physics}"]
        # A whole run, because the fast recipe's stages differ in cost.
        runs = [bench.whole_run(MIXED, settings, 2000 // bench.shrink) for _ in range(bench.repeats)]
        yield step_row(f"step, fast, {physics}, mixed", quickest(runs))
        yield step_row(f"step, paper, {physics}, mixed", bench.steps(MIXED, [PAPER, *settings]))
    yield step_row("step, fast, solver, Darcy", bench.steps(DARCY))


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
    solving = [
        ("fast, mixed", MIXED, "mesh", ["mesh=121"], ["mesh=1201"]),
        ("fast, mixed", MIXED, "sensors", [], [f"{SENSORS}={{k: 50, f: 130, u: 90}}"]),
        ("fast, Darcy", DARCY, "nodes", ["mesh=17"], ["mesh=54"]),
    ]
    for name, run, size, few, many in solving:
        usual = bench.steps(run, few)
        yield step_row(f"step, {name}, usual {size}", usual)
        yield grown_step_row(f"step, {name}, 10x {size}", bench.steps(run, many), usual)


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
