"""The command lines that lead back to one cell."""

import shlex

from .._data.results import VARIATION_MARK, Cell, Results


def repeat_command(results: Results, cell: Cell) -> str:
    narrowing = [cell.op, f"--case={cell.case}", f"--dtype={cell.dtype}", f"--modes={cell.mode}"]
    if VARIATION_MARK in cell.case or _is_template(cell):
        narrowing += [f"--vary={axis}" for axis in results.selection.vary]
        narrowing += [f"--order={results.selection.order}"] * (results.selection.order > 1)
    return shlex.join(["pirmatrix", "run", *narrowing, *_run_options(results, cell), "--out=cell.json"])


def explain_command(results: Results, cell: Cell) -> str:
    return shlex.join(["pirmatrix", "explain", cell.id, *_run_options(results, cell)])


def _run_options(results: Results, cell: Cell) -> list[str]:
    """What `run` and `explain` need besides the cell to do as this run did."""
    selection = results.selection
    return [
        *(f"--ops={path}" for path in selection.ops_paths),
        *(f"--calls={path}" for path in selection.calls),
        *(f"--model={path}" for path in selection.models),
        *(f"--input={shape}" for shape in selection.input_shapes),
        *([f"--inputs={selection.inputs}"] if selection.inputs else []),
        *(f"--call={line}" for line in _lines(results, cell)),
        *(f"--against={judge}" for judge in selection.against),
        f"--device={results.device}",
        f"--seed={results.seed}",
        *(["--dry-run"] if results.dry_run else []),
        *([] if selection.stand_ins else ["--no-stand-ins"]),
    ]


def _lines(results: Results, cell: Cell) -> list[str]:
    """The cell's own. A case such as `NAME.2` exists only where its line is given twice."""
    if not results.selection.lines or _is_template(cell):
        return results.selection.lines
    repeat = cell.case.partition(VARIATION_MARK)[0].partition(".")[2]
    count = min(int(repeat), len(results.selection.lines)) if repeat.isdecimal() else 1
    return [cell.call] * count if cell.call else []


def _is_template(cell: Cell) -> bool:
    """The HTML page fills in the fields of a placeholder, so its command has to serve every cell."""
    return "\0" in cell.op
