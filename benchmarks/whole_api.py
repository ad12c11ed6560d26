"""The time for one API and for all of them, and for all of them in an earlier checkout."""

from __future__ import annotations

import compileall
import os
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from .figures import Figure, ratio
from .measuring import COMMAND, of_command

PACKAGES = {"pirmatrix": "harness/pirmatrix", "pirmatrix_ops": "ops", "pirmatrix_cases": "cases"}


def figures(folder: Path, checkout: Path | None) -> Iterator[Figure]:
    one = of_command([COMMAND, "run", "paddle.prod", "--device=cpu"], folder)
    yield Figure("Seconds for `run paddle.prod`", one.elapsed, f"{one.cpu:,.0f} s of CPU", at_most=6)
    run = partial(of_command, [sys.executable, "-m", "pirmatrix", "run", "--all", "--device=cpu", "-n2"], folder)
    now = run()
    yield Figure("Minutes for `run --all` with two workers", now.elapsed / 60, f"{now.cpu:,.0f} s of CPU")
    if checkout:
        before = run(_environment_of(checkout, folder))
        yield ratio("`run --all`, this checkout / the earlier one", now.elapsed, before.elapsed, "s", at_most=4)
        yield ratio("The same in processor time", now.cpu, before.cpu, "s")


def _environment_of(checkout: Path, folder: Path) -> dict[str, str]:
    (site := folder / "earlier").mkdir()
    for name, source in PACKAGES.items():
        (site / name).symlink_to(checkout.resolve() / source)
        compileall.compile_dir(site / name, quiet=1)
    return os.environ | {"PYTHONPATH": str(site)}
