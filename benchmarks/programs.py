"""`run --generate`, beside a bare loop of the same Paddle calls."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from pirmatrix._data.results_file import read_results

from .figures import Figure, ratio
from .measuring import COMMAND, of_command

PROGRAMS = 100


def figures(folder: Path) -> Iterator[Figure]:
    run = [COMMAND, "run", "--device=cpu", "-n1"]
    whole = of_command([*run, f"--generate={PROGRAMS}"], folder)
    cells = read_results(folder / "results.json").cells
    # A crash would end the bare loop.
    numbers = {cell.case for cell in cells} - {cell.case for cell in cells if cell.outcome in ("crash", "timeout")}
    command = [sys.executable, str(Path(__file__).with_name("bare_programs.py")), *sorted(numbers)]
    bare = of_command(command, folder, os.environ | {"OMP_NUM_THREADS": "1"})
    yield ratio(f"{PROGRAMS} generated programs / a bare loop", whole.cpu, bare.cpu, "s of CPU", at_most=1.5)
    faulty = len({cell.case for cell in cells if cell.failed})
    yield Figure("Those that have a fault, and are shrunk", faulty, f"of {PROGRAMS}")
