"""The command lines that lead back to one cell."""

import shlex

from .._data.results import Cell, Results


def repeat_command(results: Results, cell: Cell) -> str:
    narrowing = [cell.op, f"--case={cell.case}", f"--dtype={cell.dtype}", f"--modes={cell.mode}"]
    return shlex.join(["pirmatrix", "run", *narrowing, *run_options(results), "--out=cell.json"])


def explain_command(results: Results, cell: Cell) -> str:
    return shlex.join(["pirmatrix", "explain", cell.id, *run_options(results)])


def run_options(results: Results) -> list[str]:
    """What `run` and `explain` need besides the cell to do as this run did."""
    selection = results.selection
    return [
        *(f"--ops={path}" for path in selection.ops_paths),
        *(f"--calls={path}" for path in selection.calls),
        f"--device={results.device}",
        f"--seed={results.seed}",
        *(["--dry-run"] if results.dry_run else []),
        *([] if selection.stand_ins else ["--no-stand-ins"]),
    ]
