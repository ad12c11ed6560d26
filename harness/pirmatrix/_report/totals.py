"""The last lines in a terminal: the counts, and the commands to run next."""

import os
from collections.abc import Sequence
from pathlib import Path

from .._data.results import Cell
from .._data.text import counted
from .._judging.status import is_fault
from . import summary
from .blockers import DYNAMIC_ONLY
from .model import Run
from .terminal import Line, command, paragraph
from .topics import is_blocked_by_cpu_wheel


def totals(run: Run, lead: str, width: int, *, is_brief: bool = False) -> list[Line]:
    """`lead` gives the count of migrated ops."""
    asked, counts = run.results.selection, dict(run.counts)
    del counts["migrated"]
    # The functions that no built-in op covers matter only to a run of those ops. `--all` counts the whole API.
    if not counts["not covered"] or any(
        [asked.all, asked.ops_paths, asked.ops, asked.calls, asked.lines, asked.models, asked.generate]
    ):
        del counts["not covered"]
    lines = paragraph(", ".join([lead, *(f"{count:,} {name}" for name, count in counts.items())]) + ".", width, "bold")
    blocked = [op for op in run.ops.values() if op.status == "blocked"]
    said = run.fault_totals
    if wheel := sum(is_blocked_by_cpu_wheel(run, op) for op in blocked):
        said.append(f"{counted(wheel, 'op')} {'is' if wheel == 1 else 'are'} blocked only because this is a CPU wheel.")
    if by_design := sum(op.causes == [DYNAMIC_ONLY] for op in blocked):
        said.append(f"Blocked by design, as they are for dynamic mode only: {counted(by_design, 'op')}.")
    if faulty := sum(any(it.is_pir and is_fault(it) for it in run.cells.get(op.name, ())) for op in blocked):
        said.append(f"{counted(faulty, 'blocked op')} also {'has' if faulty == 1 else 'have'} a fault under PIR.")
    if checks := summary.independence_parts(run.results):
        said.append(f"Migrated: {checks}.")
    return lines + [line for text in said if not is_brief for line in paragraph(text, width, indent=2)]


def next_commands(paths: Sequence[Path], width: int, *, verbose: bool, fault: Cell | None = None) -> list[Line]:
    """`fault` is a cell that the installed Paddle can run again."""
    if not paths or not all(path.is_file() for path in paths):
        return []
    files = list(map(_as_argument, paths))
    aims, commands = [], []
    if fault and not fault.id.startswith("-"):
        aims.append("study the first fault")
        commands.append(["explain", fault.id, *([] if files == ["results.json"] else ["--results", *files])])
    aims.append("explore it in a browser" if verbose else "see all the details")
    commands.append(["report", *files, *(["--out", "report.html"] if verbose else ["-v"])])
    lines = paragraph(f"Next, to {', or to '.join(aims)}:", width)
    return lines + [line for words in commands for line in command(["pirmatrix", *words], width)]


def _as_argument(path: Path) -> str:
    is_below = path.is_absolute() and path.is_relative_to(Path.cwd())
    text = str(path.relative_to(Path.cwd()) if is_below else path)
    return f"{os.curdir}/{text}" if text.startswith("-") else text
