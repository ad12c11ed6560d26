"""What a run's programs say together: each cause once, and the passes that they put to work."""

from collections.abc import Iterator
from typing import NamedTuple

from .._data.modes import mode_title
from .._data.results import Cell, Results
from .._data.text import counted, listed
from . import summary, topics


class Cause(NamedTuple):
    origin: str
    words: str
    example: Cell


def causes(results: Results) -> Iterator[Cause]:
    """The one that most cases have comes first."""
    groups = summary.failure_groups(cell for cell in results.cells if any(it.origin for it in cell.findings))
    cases = [(len({cell.job_id for cell in it.cells}), it) for it in groups if it.finding.origin]
    for count, group in sorted(cases, key=lambda pair: -pair[0]):
        modes = listed(dict.fromkeys(mode_title(cell.mode) for cell in group.cells))
        words = f"{topics.kind_words(group.finding)} in {counted(count, 'case')}, in {modes} mode"
        yield Cause(group.finding.origin, words, group.cell)


def passes_sentence(results: Results) -> str:
    if not results.passes or not any(op.name.startswith("program.") for op in results.ops):
        return ""
    idle = [name for name, has_changed in results.passes.items() if not has_changed]
    score = f"{len(results.passes) - len(idle)}/{len(results.passes)}"
    return f"Passes of the Predictor that changed some program: {score}." + f" Never: {', '.join(idle)}." * bool(idle)
