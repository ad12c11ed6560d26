"""Prints each figure with its target, and exits with 1 if one is missed."""

from __future__ import annotations

import argparse
import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from . import commands
from .figures import Figure

COMMANDS = {"start-up": commands.start_up, "workers": commands.workers, "scale": commands.scale}
PARTS = ("warm-case", *COMMANDS)


def _figures(part: str, op_test: Path | None) -> Iterator[Figure]:
    if part in COMMANDS:
        with tempfile.TemporaryDirectory() as folder:
            yield from COMMANDS[part](Path(folder))
    else:
        os.environ["OMP_NUM_THREADS"] = "1"  # as in a worker, and before Paddle is imported
        from . import warm_case

        yield from warm_case.figures(op_test)


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/benchmark", description=__doc__)
    parser.add_argument("--only", action="append", choices=PARTS, help="Repeatable. Default: all.")
    parser.add_argument("--op-test", type=Path, metavar="FOLDER", help="test/legacy_test in Paddle's source tree.")
    options = parser.parse_args()
    if options.op_test and not (options.op_test / "op_test.py").is_file():
        parser.error(f"{options.op_test} has no op_test.py")
    is_met = True
    for part in options.only or PARTS:
        for figure in _figures(part, options.op_test):
            print(figure, flush=True)
            is_met &= figure.is_met
    return 0 if is_met else 1


sys.exit(main())
