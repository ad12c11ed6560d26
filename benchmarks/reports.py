"""The formats of a large report, against the HTML one."""

from __future__ import annotations

import itertools
import subprocess
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from pirmatrix._data.results import Results
from pirmatrix._data.results_file import read_results, write_results

from .figures import Figure, ratio
from .measuring import COMMAND, Cost, of_command

OPS = "fused_layer_norm", "fused_linear", "fused_dropout_add", "swiglu"  # on the CPU: diverged, blocked and migrated
MANY_OPS, MANY_CELLS = 15_000, 200_000


def figures(folder: Path) -> Iterator[Figure]:
    subprocess.run([COMMAND, "run", *OPS, "--device=cpu", "-n1"], cwd=folder, check=True, capture_output=True)
    real = read_results(folder / "results.json")
    terminal, html = _reports(folder, _enlarged(real, MANY_OPS, jobs=1), "terminal", "html")
    yield ratio(f"Terminal / HTML, {MANY_OPS:,} ops", terminal.cpu, html.cpu, "s of CPU", at_most=1)
    junit, html = _reports(folder, _enlarged(real, MANY_CELLS // (20 * len(real.modes)) + 1, jobs=20), "junit", "html")
    yield ratio(
        f"Peak memory, JUnit / HTML, {MANY_CELLS:,} cells", max(junit.memory), max(html.memory), "MiB", at_most=1
    )


def _enlarged(real: Results, ops: int, jobs: int) -> Results:
    """Copies of its ops under new names, each with the next few of its jobs."""
    by_job = [list(cells) for _, cells in itertools.groupby(real.cells, lambda cell: cell.job_id)]
    waiting = {op.name: itertools.cycle([job for job in by_job if job[0].op == op.name]) for op in real.ops}
    large = replace(real, ops=[], cells=[])
    for index, op in zip(range(ops), itertools.cycle(real.ops)):
        large.ops.append(replace(op, name=(name := f"{op.name}_{index}")))
        for number, job in zip(range(jobs), waiting[op.name], strict=False):
            large.cells += [replace(cell, op=name, case=f"{cell.case}_{number}") for cell in job]
    return large


def _reports(folder: Path, results: Results, *formats: str) -> list[Cost]:
    write_results(folder / "large.json", results)
    return [of_command([COMMAND, "report", "large.json", "--format", name, "--out", name], folder) for name in formats]
