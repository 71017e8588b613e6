#!/usr/bin/env python3
"""Prints the table of docs/performance.md, or the named parts of it.

Each time is the best of --repeats. A row at ten times the usual size gives its cost over the usual row's, beside the
factor that its arithmetic predicts. `peers` needs JAX, Optax and PyTorch, and `floor` NumPy, SciPy and h5py.
"""

import argparse
import tempfile
from pathlib import Path

from steps import cost, peers, scaling, sizes, steps
from timing import Bench

from commands import api, checkpoint, fit, floor, load, report, sample, synth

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
