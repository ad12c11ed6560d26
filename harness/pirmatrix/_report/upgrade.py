"""The answer to "can we upgrade?", for a run that a recording has judged."""

from .._data.results import Results
from .._data.text import counted, listed
from .._judging.status import is_fault


def sentence(results: Results) -> str:
    if results.recorded is None:
        return ""
    new, same, fixed = ({cell.op for cell in results.cells if cell.change == it} for it in ("new", "same", "fixed"))
    parts = [f"new faults in {counted(len(new), 'op')}" if new else "no new fault that could be seen"]
    parts += [f"only old faults in {counted(len(same - new), 'op')}"] * bool(same - new)
    parts += [f"a fault fixed in {counted(len(fixed), 'op')}"] * bool(fixed)
    unknown = sum(cell.is_uncompared or (is_fault(cell) and not cell.change) for cell in results.cells)
    rest = f"; {counted(unknown, 'cell')} could not be compared" * bool(unknown)
    return f"Against Paddle {results.recorded.version}, {results.build.version} has {listed(parts)}{rest}."
