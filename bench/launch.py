"""Runs the program for the benchmarks. PIGAN names it; the default is build/pigan."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

PROJECT = Path(__file__).resolve().parent.parent
PROGRAM = Path(os.environ.get("PIGAN", PROJECT / "build" / "pigan")).resolve()
STOPPED = 75

# These would hold OpenBLAS to other kernels than the processor's own.
ENVIRONMENT = {key: value for key, value in os.environ.items() if key not in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")}


class Finished(NamedTuple):
    seconds: float
    output: str


def execute(command: Sequence[object], status: int = 0, environment: dict[str, str] | None = None) -> Finished:
    """Ends the benchmark unless the command ends with `status`."""
    words = [str(word) for word in command]
    start = time.perf_counter()
    variables = {**ENVIRONMENT, **(environment or {})}
    done = subprocess.run(words, capture_output=True, text=True, env=variables, check=False)
    if done.returncode != status:
        sys.exit(f"{' '.join(words)}\nended with status {done.returncode}:\n{done.stderr}")
    return Finished(time.perf_counter() - start, done.stdout)


def on_ranks(ranks: int, *command: object, status: int = 0) -> Finished:
    return execute(["bash", "-c", 'source "$0"; on_ranks "$@"', PROJECT / "scripts/ranks.sh", ranks, *command], status)


def pigan(ranks: int, *arguments: object, settings: Sequence[str] = (), status: int = 0) -> Finished:
    return on_ranks(ranks, PROGRAM, *arguments, *(f"--set={setting}" for setting in settings), status=status)


def summary_of(folder: Path) -> dict[str, Any]:
    summary: dict[str, Any] = json.loads((folder / "summary.json").read_text())
    return summary
