"""The command lines that lead back to one cell. `results` is the run that made it, as `Run.origin` finds it."""

import re
import shlex

from .._data.results import VARIATION_MARK, Cell, Results, Selection

# A listed call's case is a digest, and the number of a line that is given again. The catalogue's cases have names.
_LISTED_CASE = re.compile(r"[0-9a-f]{10}(?:\.(\d{1,9}))?")


def repeat_command(results: Results, cell: Cell) -> str:
    return shlex.join(repeat_words(results, cell))


def explain_command(results: Results, cell: Cell) -> str:
    return shlex.join(explain_words(results, cell))


def repeat_words(results: Results, cell: Cell) -> list[str]:
    narrowing = [cell.op, f"--case={cell.case}", f"--dtype={cell.dtype}", f"--modes={cell.mode}"]
    if VARIATION_MARK in cell.case:
        narrowing += [f"--vary={axis}" for axis in results.selection.vary]
        narrowing += [f"--order={results.selection.order}"] * (results.selection.order > 1)
    return ["pirmatrix", "run", *narrowing, *_run_options(results, cell), "--out=cell.json"]


def explain_words(results: Results, cell: Cell) -> list[str]:
    return ["pirmatrix", "explain", cell.id, *_run_options(results, cell)]


def listed_case(cell: Cell) -> re.Match[str] | None:
    """None unless the cell comes from a line of the user's."""
    return _LISTED_CASE.fullmatch(cell.case.partition(VARIATION_MARK)[0]) if cell.call else None


def _run_options(results: Results, cell: Cell) -> list[str]:
    """What `run` and `explain` need besides the cell to do as this run did."""
    selection = results.selection
    return [
        *(_call_options(selection, cell) if cell.call else _file_options(selection, cell)),
        *(f"--against={judge}" for judge in selection.against),
        f"--device={results.device}",
        f"--seed={results.seed}",
        *(["--dry-run"] if results.dry_run else []),
        *([] if selection.stand_ins else ["--no-stand-ins"]),
    ]


def _call_options(selection: Selection, cell: Cell) -> list[str]:
    """The line itself, so that the reader needs no file. A case such as `DIGEST.2` needs the lines before it too."""
    if not (case := listed_case(cell)):
        return []
    if not case[1]:
        return [f"--call={cell.call}"]
    if selection.calls:
        return [*(f"--calls={path}" for path in selection.calls), *(f"--call={line}" for line in selection.lines)]
    return [f"--call={cell.call}"] * min(int(case[1]), len(selection.lines))


def _file_options(selection: Selection, cell: Cell) -> list[str]:
    options = [f"--ops={path}" for path in selection.ops_paths]
    if cell.is_model:
        options += [f"--model={path}" for path in selection.models]
        options += [f"--input={shape}" for shape in selection.input_shapes]
        options += [f"--inputs={selection.inputs}"] * bool(selection.inputs)
    return options
