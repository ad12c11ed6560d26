"""Prints a Markdown table for each part, with each figure beside its target. Exits with 1 if one is missed."""

from __future__ import annotations

import argparse
import compileall
import os
import platform
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from importlib.metadata import packages_distributions, version
from pathlib import Path

from . import commands, models, mutants, programs, reports, upgrading, whole_api
from .figures import HEADING, Figure
from .measuring import cpu_below
from .options import figures as option_figures

ROOT = Path(__file__).parent.parent


def _warm_case(op_test: Path | None) -> Iterator[Figure]:
    os.environ["OMP_NUM_THREADS"] = "1"  # as in a worker, and before Paddle is imported
    from . import warm_case

    return warm_case.figures(op_test)


def main() -> int:
    parts: dict[str, Callable[[Path], Iterator[Figure]]] = {
        "warm-case": lambda _: _warm_case(options.op_test),
        "models": models.figures,
        "programs": programs.figures,
        "upgrading": upgrading.figures,
        "reports": reports.figures,
        "start-up": commands.start_up,
        "workers": commands.workers,
        "scale": commands.scale,
        "all": lambda folder: whole_api.figures(folder, options.earlier),
        "options": option_figures,
        "mutants": mutants.figures,
    }
    parser = argparse.ArgumentParser(prog="scripts/benchmark", description=__doc__)
    parser.add_argument("--only", action="append", choices=list(parts), help="Repeatable. Default: every part.")
    parser.add_argument("--op-test", type=Path, metavar="FOLDER", help="test/legacy_test in Paddle's source tree.")
    parser.add_argument("--earlier", type=Path, metavar="FOLDER", help="An earlier checkout, for the part `all`.")
    options: argparse.Namespace = parser.parse_args()
    if options.op_test and not (options.op_test / "op_test.py").is_file():
        parser.error(f"{options.op_test} has no op_test.py")
    if options.earlier and not (options.earlier / "harness" / "pirmatrix").is_dir():
        parser.error(f"{options.earlier} is no checkout of pirmatrix")

    for package in "harness", "ops":  # as an install does, and PYTHONDONTWRITEBYTECODE keeps a checkout from doing
        compileall.compile_dir(ROOT / package, quiet=1)
    are_met = [_print_part(name, parts[name]) for name in options.only or parts]
    return 0 if all(are_met) else 1


def _print_part(name: str, part: Callable[[Path], Iterator[Figure]]) -> bool:
    print(f"## {name}\n\n{HEADING}", flush=True)
    is_met, load, cpu = True, os.getloadavg()[0], time.process_time() + cpu_below()
    with tempfile.TemporaryDirectory() as folder:
        for figure in part(Path(folder)):
            print(figure, flush=True)
            is_met &= figure.is_met
    minutes, paddle = (time.process_time() + cpu_below() - cpu) / 60, packages_distributions()["paddle"][0]
    print(
        f"\n{paddle} {version(paddle)}, Python {platform.python_version()}, {os.cpu_count()} cores, load {load:.1f} "
        f"at the start. The part took {minutes:.1f} CPU minutes.\n"
    )
    return is_met


sys.exit(main())
