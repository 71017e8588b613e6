"""What the benchmarks' parts share: the timings, the rows of the table, and data to load."""

import itertools
import json
import random
import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from launch import PROGRAM, PROJECT, STOPPED, execute, pigan, summary_of

RUNS = PROJECT / "runs"
FORWARD = RUNS / "paper/forward.yaml"
MIXED = RUNS / "paper/mixed.yaml"  # senses u inside the domain, so that its snapshots need solves
DARCY = RUNS / "darcy-mixed.yaml"  # likewise
PAPER = "train.recipe=paper"
SNAPSHOTS = "groups.0.synthetic.snapshots"
SENSORS = "groups.0.synthetic.sensors"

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
        """A long run that its time limit stops, so that no time goes on its report."""
        out, unending = self.fresh(), [f"train.steps={10_000 * (1 + int(limit))}", f"train.time_limit={limit}"]
        pigan(ranks or self.ranks, "train", run, "--out", out, settings=[*settings, *unending], status=STOPPED)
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

    def model(self, run: Path = FORWARD) -> Path:
        """The speed of sampling does not depend on how long it trained."""
        folder = self.scratch / f"model-{run.stem}"
        if not folder.exists():
            pigan(self.ranks, "train", run, "--out", folder, settings=["train.steps=200"])
        return folder


def built(target: str) -> Path:
    execute(["cmake", "--build", PROGRAM.parent, "--target", target])
    return PROGRAM.with_name(target)


def growth(seconds: float, usual: float, predicted: float) -> str:
    return f"{seconds / usual:.2f}x for {predicted:.2f}x the arithmetic"


def tenfold(name: str, unit: str, usual: int, timing: Callable[[int], float]) -> Iterator[Row]:
    """Two rows of a job whose arithmetic grows in step with its count of `unit`."""
    small = timing(usual)
    yield f"{name}, {usual:,} {unit}", small, ""
    large = timing(10 * usual)
    yield f"{name}, {10 * usual:,} {unit}", large, growth(large, small, 10)


def measured(bench: Bench, snapshots: int, table: bool = False, sensors: int = 34) -> Path:
    """A run file whose snapshots of the forward problem's k and f lie in an HDF5 file or a table."""
    data = bench.scratch / f"{snapshots}x{sensors}.{'csv' if table else 'h5'}"
    counts = {"k": 13 * sensors // 34, "f": sensors - 13 * sensors // 34}
    group = {"data": str(data)}
    if table:
        group["sensors"] = str(write_table(data, snapshots, counts))
    elif not data.exists():
        settings = [f"{SNAPSHOTS}={snapshots}", f"{SENSORS}={json.dumps(counts)}"]
        pigan(bench.ranks, "synth", FORWARD, "--out", data, settings=settings)
    run = bench.fresh("measured.yaml")
    run.write_text(json.dumps({"domain": {"x": [-1, 1]}, "fields": {"k": {}, "f": {}}, "groups": [group]}))
    return run


def write_table(path: Path, snapshots: int, counts: dict[str, int]) -> Path:
    """Writes a table of noise, and returns its sensors table."""
    places = [(f"{name}{i}", name, 2 * i / (n - 1) - 1) for name, n in counts.items() for i in range(n)]
    sensors, rng = path.with_name("sensors.csv"), random.Random(0)
    sensors.write_text("name,field,x\n" + "".join(f"{name},{field},{x}\n" for name, field, x in places))
    rows = [",".join(f"{rng.gauss(1, 0.2):.7f}" for _ in places) + "\n" for _ in range(1000)]
    with path.open("w") as file:
        file.write(",".join(place[0] for place in places) + "\n")
        file.writelines(itertools.islice(itertools.cycle(rows), snapshots))
    return sensors
