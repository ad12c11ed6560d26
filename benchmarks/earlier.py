"""A call list in this checkout, against the same list in an earlier one."""

from __future__ import annotations

import compileall
import os
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from .commands import call_list
from .figures import Figure, ratio
from .measuring import in_turns, of_command

PACKAGES = {"pirmatrix": "harness/pirmatrix", "pirmatrix_ops": "ops", "pirmatrix_cases": "cases"}
CALLS = 500


def figures(folder: Path, checkout: Path, calls: Path | None) -> Iterator[Figure]:
    (site := folder / "earlier").mkdir()
    for name, source in PACKAGES.items():
        (site / name).symlink_to(checkout.resolve() / source)
        compileall.compile_dir(site / name, quiet=1)
    path = str(calls.resolve()) if calls else call_list(folder, CALLS)
    run = partial(
        of_command, [sys.executable, "-m", "pirmatrix", "run", "--calls", path, "--device=cpu", "-n1"], folder
    )
    now, before = in_turns([run, partial(run, os.environ | {"PYTHONPATH": str(site)})], rounds=2)
    name = f"`{calls.name}`" if calls else f"{CALLS} generated calls"
    yield ratio(f"{name}, this checkout / the earlier one", now.cpu, before.cpu, "s of CPU", at_most=1)
