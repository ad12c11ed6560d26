"""The command lines that lead back to one cell. `results` is the run that made it, as `Run.file_of` finds it."""

import shlex

from .._cases.stored_cells import selecting
from .._data.results import DERIVATION_MARK, Cell, Results


def repeat_command(results: Results, cell: Cell) -> str:
    return shlex.join(repeat_words(results, cell))


def explain_command(results: Results, cell: Cell) -> str:
    return shlex.join(explain_words(results, cell))


def repeat_words(results: Results, cell: Cell) -> list[str]:
    narrowing = [cell.op, f"--case={cell.case}", f"--dtype={cell.dtype}", f"--modes={cell.mode}"]
    if DERIVATION_MARK in cell.case:
        narrowing += [f"--vary={axis}" for axis in results.selection.vary]
        narrowing += [f"--order={results.selection.order}"] * (results.selection.order > 1)
    return ["pirmatrix", "run", *narrowing, *_run_options(results, cell), "--out=cell.json"]


def explain_words(results: Results, cell: Cell) -> list[str]:
    return ["pirmatrix", "explain", cell.id, *_run_options(results, cell)]


def _run_options(results: Results, cell: Cell) -> list[str]:
    """What `run` and `explain` need besides the cell to do as this run did."""
    selection = results.selection
    return [
        *selecting(selection, cell),
        *(f"--against={judge}" for judge in selection.against),
        f"--device={results.device}",
        f"--seed={results.seed}",
        *(["--dry-run"] if results.dry_run else []),
        *([] if selection.stand_ins else ["--no-stand-ins"]),
    ]
