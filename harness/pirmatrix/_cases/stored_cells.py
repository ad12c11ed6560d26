"""What a cell in a results file says of its case maker."""

from .._data.results import GENERATED, REFERENCE, Cell, Selection
from .call_syntax import OPTIMIZERS


def lacks_reference(cell: Cell) -> bool:
    """Only an op or an optimizer can have one, and its cell may have stopped before any judge spoke."""
    is_op = cell.op.startswith(OPTIMIZERS) or not (cell.call or cell.is_model)
    return not is_op or cell.against not in ("", REFERENCE)


def is_of_catalogue(cell: Cell) -> bool:
    return bool(cell.call) and not cell.occurrence


def is_users_code(cell: Cell) -> bool:
    """A traced call, or a model that pirmatrix does not ship."""
    return bool(cell.place) or (cell.is_model and not cell.call and cell.op != GENERATED)


def selecting(selection: Selection, cell: Cell) -> list[str]:
    """The options that select its case again. `selection` is that of its run."""
    return _of_line(selection, cell) if cell.call else _of_files(selection, cell)


def _of_line(selection: Selection, cell: Cell) -> list[str]:
    """The line itself, so that the reader needs no file. A line that is given again needs those before it too."""
    if cell.occurrence > 1 and selection.calls:
        return [*(f"--calls={path}" for path in selection.calls), *(f"--call={line}" for line in selection.lines)]
    return [f"--call={cell.call}"] * min(cell.occurrence, max(len(selection.lines), 1))


def _of_files(selection: Selection, cell: Cell) -> list[str]:
    options = [f"--ops={path}" for path in selection.ops_paths]
    if cell.is_model:
        options += [f"--model={path}" for path in selection.models]
        options += [f"--input={shape}" for shape in selection.input_shapes]
        options += [f"--inputs={selection.inputs}"] * bool(selection.inputs)
    return options
