#!/usr/bin/env python3
"""Problems with known answers, made and scored without any of pigan's code.

    cases.py list
    cases.py run   [CASE...] [--seeds 0,1,2] [--ranks N] [--set KEY=VALUE]    make, train, sample and score
    cases.py make  CASE DIR [--seed N]     write DIR/sensors.h5, DIR/run.yaml and DIR/answer.npz
    cases.py score DIR PATHS.h5            score the output of `pigan sample`

The floor is the sampling error of someone who holds the complete paths behind the snapshots: that of this draw or of
a typical draw of its size, whichever is larger. The score is the largest share of its allowance by which an error
exceeds the floor. A score of 1 or less passes; otherwise the exit status is 1. Needs NumPy, SciPy and h5py.
"""

import argparse
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import h5py
import numpy as np
from launch import PROJECT, pigan, summary_of
from scipy.linalg import solveh_banded

Paths = dict[str, np.ndarray]  # field name -> [paths, nodes]
LEVELS = (np.arange(100) + 0.5) / 100
ALLOWANCE = {"mean": 1.0, "std": 1.0, "shape": 2.0, "cov": 3.0, "joint": 2.0}  # percentage points above the floor
CACHE = PROJECT / "out" / "cases"
LINE = np.linspace(-1, 1, 481)
ELLIPTIC = """domain: {x: [-1, 1]}
fields: {k: {positive: true}, f: {}, u: {}}
equation: -0.1 * dx(k * dx(u)) = f
unknown: u
boundary: {all: u = 0}
"""


@dataclass
class Case:
    problem: str  # the run file, less its groups
    nodes: np.ndarray  # [nodes, dim]: where `draw` gives values
    draw: Callable[[np.random.Generator, int], Paths]
    groups: list[dict[str, np.ndarray]]  # per group: field -> node of each sensor
    snapshots: int
    independent: bool = False
    grid: int = 121  # the --grid to sample on
    reference_paths: int = 400_000
    noise: dict[str, float] = field(default_factory=dict)  # field -> std of its sensors' own error
    slack: dict[str, float] = field(default_factory=dict)  # field -> factor on its allowances


class Trial(NamedTuple):
    score: float
    details: str
    seconds: float
    verdict: str


def gaussian(kernel: np.ndarray) -> Callable[[np.random.Generator, int], np.ndarray]:
    values, vectors = np.linalg.eigh(kernel)
    kept = values > 1e-12 * values.max()
    root = vectors[:, kept] * np.sqrt(values[kept])
    root *= np.sign(root.T @ np.exp(np.linspace(0, 3, len(root))))  # the same draws with any LAPACK
    return lambda rng, n: rng.normal(size=(n, root.shape[1])) @ root.T


def squared_exponential(x: np.ndarray, std: float, rate: float) -> np.ndarray:
    return std**2 * np.exp(-rate * (x[:, None] - x) ** 2)


def integral(y: np.ndarray, x: np.ndarray) -> np.ndarray:
    return np.pad(np.cumsum((y[:, 1:] + y[:, :-1]) * np.diff(x) / 2, 1), ((0, 0), (1, 0)))


def solve_line(k: np.ndarray, f: np.ndarray, x: np.ndarray) -> np.ndarray:
    """-(k u')' = f with u = 0 at both ends, by quadrature."""
    resistance, load = integral(1 / k, x), integral(integral(f, x) / k, x)
    return load[:, -1:] / resistance[:, -1:] * resistance - load


def even(count: int) -> np.ndarray:
    return np.array([240]) if count == 1 else np.arange(count) * 480 // (count - 1)


def elliptic(f_rate: float, bimodal: bool = False) -> Callable[[np.random.Generator, int], Paths]:
    k_noise, f_noise = gaussian(squared_exponential(LINE, 0.4, 1)), gaussian(squared_exponential(LINE, 0.15, f_rate))

    def draw(rng: np.random.Generator, n: int) -> Paths:
        log_k = k_noise(rng, n)
        if bimodal:
            log_k = 0.4 * log_k + 0.5 * rng.choice([-1, 1], (n, 1)) * np.cos(LINE)
        k, f = np.exp(np.sin(1.5 * np.pi * (LINE + 1)) / 5 + log_k), 0.5 + f_noise(rng, n)
        return {"k": k, "u": solve_line(k, 10 * f, LINE), "f": f}

    return draw


def line_case(k: int, u: int, f: int, f_rate: float, snapshots: int, bimodal: bool = False, **more: Any) -> Case:
    sensors = {"k": even(k), "u": even(u), "f": even(f)}
    return Case(ELLIPTIC, LINE[:, None], elliptic(f_rate, bimodal), [sensors], snapshots, **more)


def two_groups() -> Case:
    """Neither group is enough alone: one senses k well and f poorly, the other the reverse."""
    case = line_case(13, 2, 3, 1, 2000)
    case.groups.append({"k": even(3), "f": even(13)})
    return case


def solve_square(k: np.ndarray, side: int) -> np.ndarray:
    """-div(k grad u) = 1 on the unit square with u = 0 on its edge, by five-point differences."""
    k, inner = k.reshape(side, side), side - 2
    east, north = np.sqrt(k[1:, 1:-1] * k[:-1, 1:-1]), np.sqrt(k[1:-1, 1:] * k[1:-1, :-1])
    band = np.zeros((inner + 1, inner, inner))
    band[0] = east[1:] + east[:-1] + north[:, 1:] + north[:, :-1]
    band[1, :, :-1], band[inner, :-1] = -north[:, 1:-1], -east[1:-1]
    u = solveh_banded(band.reshape(inner + 1, -1), np.full(inner * inner, (side - 1.0) ** -2), lower=True)
    return np.pad(u.reshape(inner, inner), 1).ravel()


def darcy(k_stride: int, u_stride: int, **more: Any) -> Case:
    side = 33
    axis = np.linspace(0, 1, side)
    kernel = squared_exponential(axis, 1, 1 / (2 * 0.3**2))
    values, vectors = np.linalg.eigh(kernel)
    root = (vectors * np.sqrt(np.maximum(values, 0))) @ vectors.T

    def draw(rng: np.random.Generator, n: int) -> Paths:
        k = np.exp(0.5 * root @ rng.normal(size=(n, side, side)) @ root).reshape(n, -1)
        return {"k": k, "u": np.array([solve_square(one, side) for one in k])}

    index = np.arange(side * side).reshape(side, side)
    sensors = {"k": index[::k_stride, ::k_stride].ravel()}
    if u_stride:
        sensors["u"] = index[u_stride:-1:u_stride, u_stride:-1:u_stride].ravel()
    problem = """domain: {x: [0, 1], y: [0, 1]}
fields: {k: {positive: true}, u: {}}
equation: -dx(k * dx(u)) - dy(k * dy(u)) = 1
unknown: u
boundary: {all: u = 0}
"""
    nodes = np.stack(np.meshgrid(axis, axis, indexing="ij"), -1).reshape(-1, 2)
    return Case(problem, nodes, draw, [sensors], 4000, grid=17, reference_paths=100_000, **more)


def neumann() -> Case:
    """Conductivity that grows with u, and a random inflow that no sensor reads. w = u + u^3 / 3 makes it linear."""
    x = (LINE + 1) / 2
    k_noise, f_noise = gaussian(squared_exponential(x, 0.3, 6)), gaussian(squared_exponential(x, 0.5, 15))

    def draw(rng: np.random.Generator, n: int) -> Paths:
        k, f = np.exp(0.3 * x + k_noise(rng, n)), 1 + np.cos(3 * x) + f_noise(rng, n)
        load = integral(f, x)
        w = integral((rng.normal(0.6, 0.35, (n, 1)) + load[:, -1:] - load) / k, x)
        return {"k": k, "u": 2 * np.sinh(np.arcsinh(1.5 * w) / 3), "f": f}

    problem = """domain: {x: [0, 1]}
fields: {k: {positive: true}, f: {}, b: {}, u: {}}
equation: -dx(k * (1 + u^2) * dx(u)) = f
unknown: u
boundary: {xmin: u = 0, xmax: k * (1 + u^2) * dx(u) = b}
"""
    return Case(problem, x[:, None], draw, [{"k": even(7), "u": even(5), "f": even(9)}], 2000)


def aquifer() -> Case:
    """Matern fields in metres and seconds between two rivers, with scattered sensors."""
    x = 125 * (LINE + 1)
    k_lag, f_lag = np.sqrt(5) * np.abs(x[:, None] - x) / 70, np.sqrt(3) * np.abs(x[:, None] - x) / 90
    k_noise = gaussian(0.4**2 * (1 + k_lag + k_lag**2 / 3) * np.exp(-k_lag))
    f_noise = gaussian((1 + f_lag) * np.exp(-f_lag))

    def draw(rng: np.random.Generator, n: int) -> Paths:
        k, f = 1e-4 * np.exp(x / 500 + k_noise(rng, n)), 1e-8 * (1 + 0.4 * f_noise(rng, n))
        resistance = integral(1 / k, x)
        return {"k": k, "u": 400.3 - 0.6 * resistance / resistance[:, -1:] + solve_line(k, f, x), "f": f}

    problem = """domain: {x: [0, 250]}
fields: {k: {positive: true}, f: {}, u: {}}
equation: -dx(k * dx(u)) = f
unknown: u
boundary: {xmin: u = 400.3, xmax: u = 399.7}
"""
    sensors = {
        "k": np.array([9, 47, 66, 131, 178, 205, 283, 300, 371, 402, 466]),
        "u": np.array([58, 121, 214, 259, 344, 431]),
        "f": np.array([21, 74, 102, 187, 238, 252, 329, 395, 458]),
    }
    return Case(problem, x[:, None], draw, [sensors], 3000)


def radiator() -> Case:
    """Conductivity exponential in u, and a random flux at the left end. w = 2 exp(u / 2) makes it linear."""
    x = LINE + 1
    k_noise, f_noise = gaussian(squared_exponential(x, 0.35, 1.5)), gaussian(squared_exponential(x, 0.15, 4))

    def draw(rng: np.random.Generator, n: int) -> Paths:
        k, f = 2 * np.exp(k_noise(rng, n)), 0.8 + 0.2 * x + f_noise(rng, n)
        drop = integral((rng.uniform(0.2, 1.6, (n, 1)) + integral(f, x)) / k, x)
        return {"k": k, "u": 2 * np.log(np.exp(0.25) + (drop[:, -1:] - drop) / 2), "f": f}

    problem = """domain: {x: [0, 2]}
fields: {k: {positive: true}, f: {}, q: {}, u: {}}
equation: -dx(k * exp(u / 2) * dx(u)) = f
unknown: u
boundary: {xmin: -k * exp(u / 2) * dx(u) = q, xmax: u = 0.5}
"""
    return Case(problem, x[:, None], draw, [{"k": even(6), "u": even(7), "f": even(11)}], 2500)


def rod() -> Case:
    """Matern fields in watts, metres and kelvin on a 4 cm rod, with scattered sensors."""
    x = 0.02 * (LINE + 1)
    k_lag, f_lag = np.sqrt(3) * np.abs(x[:, None] - x) / 0.018, np.sqrt(5) * np.abs(x[:, None] - x) / 0.008
    k_noise = gaussian(0.3**2 * (1 + k_lag) * np.exp(-k_lag))
    f_noise = gaussian((1 + f_lag + f_lag**2 / 3) * np.exp(-f_lag))

    def draw(rng: np.random.Generator, n: int) -> Paths:
        k, f = 45 * np.exp(k_noise(rng, n)), 2e6 * (1 - 10 * x + 0.35 * f_noise(rng, n))
        return {"k": k, "u": 293.15 + solve_line(k, f, x), "f": f}

    places = np.random.default_rng(11)

    def scattered(count: int) -> np.ndarray:
        return ((np.arange(count) + places.uniform(0.1, 0.9, count)) * 480 / count).astype(int)

    problem = """domain: {x: [0, 0.04]}
fields: {k: {positive: true}, f: {}, u: {}}
equation: -dx(k * dx(u)) = f
unknown: u
boundary: {all: u = 293.15}
"""
    return Case(problem, x[:, None], draw, [{"k": scattered(8), "u": scattered(8), "f": scattered(14)}], 2000)


def skewed() -> Case:
    """A conductivity with two unequal modes and a log-normal forcing, with scattered sensors."""
    k_noise, f_noise = gaussian(squared_exponential(LINE, 0.25, 2)), gaussian(squared_exponential(LINE, 0.6, 25 / 8))

    def draw(rng: np.random.Generator, n: int) -> Paths:
        k = np.exp(k_noise(rng, n) + 0.6 * rng.choice([-1, 1], (n, 1), p=[0.3, 0.7]))
        f = 0.1 + 0.4 * np.exp(f_noise(rng, n))
        return {"k": k, "u": solve_line(k, 10 * f, LINE), "f": f}

    def scattered(count: int) -> np.ndarray:
        return np.clip(even(count) + np.random.default_rng(count).integers(-15, 15, count), 0, 480)

    return Case(ELLIPTIC, LINE[:, None], draw, [{"k": scattered(4), "u": scattered(10), "f": scattered(15)}], 4000)


CASES: dict[str, Callable[[], Case]] = {
    "forward": lambda: line_case(13, 2, 21, 25, 1000, independent=True),
    "dim30": lambda: line_case(13, 2, 41, 625 / 4, 10_000, independent=True),
    "dim60": lambda: line_case(13, 2, 81, 625, 10_000, independent=True),
    "inverse": lambda: line_case(1, 13, 13, 1, 1000, slack={"k": 2}),
    "mixed": lambda: line_case(5, 9, 13, 1, 1000),
    "bimodal": lambda: line_case(5, 9, 13, 1, 4000, bimodal=True, slack={"k": 2}),
    "groups": two_groups,
    "noisy": lambda: line_case(
        13, 9, 13, 1, 4000, noise={"k": 0.15, "u": 0.15, "f": 0.06}, slack=dict.fromkeys("kuf", 2)
    ),
    "darcy": lambda: darcy(4, 0),
    "darcy-mixed": lambda: darcy(16, 4, slack={"k": 2}),
    "neumann": neumann,
    "aquifer": aquifer,
    "skewed": skewed,
    "radiator": radiator,
    "rod": rod,
}


def describe(paths: Paths) -> dict[str, np.ndarray]:
    """Per field: its moments, its quantiles, and its correlation with every other field, point by point."""
    found: dict[str, np.ndarray] = {}
    unit: Paths = {}
    for name, values in paths.items():
        mean, cov = values.mean(0, dtype=float), np.cov(values.T)
        std = np.sqrt(np.diag(cov))
        found |= {
            f"{name}_mean": mean,
            f"{name}_std": std,
            f"{name}_cov": cov,
            f"{name}_quantiles": np.sort(values.T)[:, (LEVELS * len(values)).astype(int)],
        }
        unit[name] = ((values - mean) / np.maximum(std, 0.05 * std.mean())).astype("f")  # a fixed boundary counts as 0
    for name, own in unit.items():
        found[f"{name}_joint"] = np.hstack([own.T @ other for key, other in unit.items() if key != name]) / len(own)
    return found


def errors(paths: Paths, truth: dict[str, np.ndarray]) -> np.ndarray:
    """Percent, [field, kind]. mean, std, cov: relative L2. shape: pointwise W1 over the std. joint: RMS."""
    gap = {key: value - truth[key] for key, value in describe(paths).items()}

    def relative(key: str) -> float:
        return float(np.linalg.norm(gap[key]) / np.linalg.norm(truth[key]))

    return 100 * np.array(
        [
            [
                relative(f"{name}_mean"),
                relative(f"{name}_std"),
                np.abs(gap[f"{name}_quantiles"]).mean() / truth[f"{name}_std"].mean(),
                relative(f"{name}_cov"),
                np.sqrt((gap[f"{name}_joint"] ** 2).mean()),
            ]
            for name in paths
        ]
    )


def grid_nodes(case: Case) -> np.ndarray:
    low, high = case.nodes.min(0), case.nodes.max(0)
    steps = (case.nodes - low) / (high - low) * (case.grid - 1)
    return np.flatnonzero(np.isclose(steps, np.round(steps), atol=1e-6).all(1))


def every_pairing(paths: Paths, rng: np.random.Generator) -> Paths:
    """Where k and f are known to be independent, any k may meet any f."""
    k = np.tile(paths["k"], (50_000 // len(paths["k"]), 1))
    f = rng.permutation(np.tile(paths["f"], (50_000 // len(paths["f"]), 1)))
    return {"k": k, "u": solve_line(k, 10 * f, LINE), "f": f}


def write_inputs(case: Case, measured: list[Paths], folder: Path, rng: np.random.Generator) -> None:
    run = case.problem + "groups:\n"
    with h5py.File(folder / "sensors.h5", "w") as file:
        for number, (sensors, paths) in enumerate(zip(case.groups, measured, strict=True), 1):
            place = f"/group{number}" if len(case.groups) > 1 else ""
            for name, at in sensors.items():
                file[f"{place}/{name}/x"] = case.nodes[at, 0] if case.nodes.shape[1] == 1 else case.nodes[at]
                file[f"{place}/{name}/values"] = rng.normal(paths[name][:, at], case.noise.get(name, 0))
            run += f"  - data: sensors.h5{':' + place if place else ''}\n"
            run += "    independent: [k, f]\n" if case.independent else ""
            run += f"    sensor_noise: {case.noise}\n".replace("'", "") if case.noise else ""
    (folder / "run.yaml").write_text(run)


def make(case: Case, folder: Path, seed: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    rng, scored = np.random.default_rng(seed), grid_nodes(case)
    measured = [case.draw(rng, case.snapshots) for _ in case.groups]
    write_inputs(case, measured, folder, rng)

    def on_grid(paths: Paths) -> Paths:
        return {name: values[:, scored].astype("f") for name, values in paths.items()}

    rng, names = np.random.default_rng(1_000_003), list(measured[0])
    chunks = [on_grid(case.draw(rng, 2000)) for _ in range(case.reference_paths // 2000)]
    reference = {name: np.concatenate([chunk[name] for chunk in chunks]) for name in names}
    truth = describe(reference)
    typical = np.mean(
        [
            errors({name: values[start : start + case.snapshots] for name, values in reference.items()}, truth)
            for start in range(0, 25 * case.snapshots, case.snapshots)
        ],
        0,
    )
    drawn = [errors(on_grid(every_pairing(paths, rng) if case.independent else paths), truth) for paths in measured]
    np.savez(
        folder / "answer.npz",
        x=case.nodes[scored],
        grid=case.grid,
        fields=names,
        floor=np.max([typical, *drawn], 0),
        allowance=np.outer([case.slack.get(name, 1) for name in names], list(ALLOWANCE.values())),
        allow_pickle=False,
        **truth,
    )


def score(folder: Path, sample: Path) -> tuple[float, str]:
    """The score, and lines that give each error beside its floor."""
    answer, paths = dict(np.load(folder / "answer.npz")), {}
    with h5py.File(sample) as file:
        for name in map(str, answer["fields"]):
            distance = np.abs(answer["x"][:, None] - file[name]["x"][()].reshape(-1, answer["x"].shape[1])).max(-1)
            if distance.min(1).max() > 1e-5 * np.ptp(answer["x"]):
                sys.exit(f"{sample}: sample with --grid {answer['grid']}")
            paths[name] = file[name]["values"][()][:, distance.argmin(1)]
    found = errors(paths, answer)
    lines = []
    for name, own, floors in zip(paths, found, answer["floor"], strict=True):
        cells = zip(ALLOWANCE, own, floors, strict=True)
        lines.append(name + "".join(f"  {kind} {error:5.2f}% (floor {floor:.2f})" for kind, error, floor in cells))
    return float(np.nan_to_num((found - answer["floor"]) / answer["allowance"], nan=np.inf).max()), "\n".join(lines)


def trial(name: str, seed: int, ranks: int, settings: list[str], cache: Path) -> Trial:
    """Trains one case with the whole command. Cases take a while to make, so `cache` keeps them."""
    case, folder = CASES[name](), cache / f"{name}-{seed}"
    if not (folder / "answer.npz").exists():
        make(case, folder, seed)
    with tempfile.TemporaryDirectory() as scratch:
        run, paths = Path(scratch) / "run", Path(scratch) / "paths.h5"
        seconds = pigan(ranks, "train", folder / "run.yaml", "--out", run, settings=settings).seconds
        pigan(ranks, "sample", run, "--out", paths, "--paths", 200_000, "--grid", case.grid)
        return Trial(*score(folder, paths), seconds, summary_of(run)["verdict"])


def run_trials(args: argparse.Namespace) -> float:
    print("| case | seed | score | seconds | verdict |\n| --- | --- | --- | --- | --- |")
    worst = 0.0
    for name in args.cases or CASES:
        for seed in map(int, args.seeds.split(",")):
            done = trial(name, seed, args.ranks, args.set, args.cache)
            print(f"| {name} | {seed} | {done.score:.2f} | {done.seconds:.1f} | {done.verdict} |", flush=True)
            if args.verbose:
                print(done.details, file=sys.stderr)
            worst = max(worst, done.score)
    return worst


def main() -> None:
    cli = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    verbs = cli.add_subparsers(dest="verb", required=True)
    verbs.add_parser("list")
    runner, maker, scorer = (verbs.add_parser(verb) for verb in ("run", "make", "score"))
    runner.add_argument("cases", nargs="*", metavar="CASE", help="default: all")
    runner.add_argument("--seeds", default="0", help="of the data, separated by commas")
    runner.add_argument("--ranks", type=int, default=2)
    runner.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    runner.add_argument("--cache", type=Path, default=CACHE, help="where the made cases are kept")
    runner.add_argument("--verbose", action="store_true", help="print each error beside its floor")
    maker.add_argument("case", choices=CASES)
    maker.add_argument("folder", type=Path)
    maker.add_argument("--seed", type=int, default=0)
    scorer.add_argument("folder", type=Path)
    scorer.add_argument("sample", type=Path)
    args = cli.parse_args()
    if args.verb == "list":
        print(*CASES, sep="\n")
    elif args.verb == "make":
        case = CASES[args.case]()
        make(case, args.folder, args.seed)
        print(f"train on {args.folder}/run.yaml, then sample with --paths 200000 --grid {case.grid}")
    elif args.verb == "score":
        used, details = score(args.folder, args.sample)
        print(f"{details}\nscore: {used:.2f}")
        sys.exit(int(used > 1))
    elif unknown := set(args.cases) - set(CASES):
        cli.error(f"no case is named {unknown.pop()}; the cases are {', '.join(CASES)}")
    else:
        sys.exit(int(run_trials(args) > 1))


if __name__ == "__main__":
    main()
