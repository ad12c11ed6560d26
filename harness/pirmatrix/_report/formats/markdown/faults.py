"""The distinct faults, under a heading for the modes that have them."""

import itertools
from collections.abc import Iterator

from ...._data.text import counted
from ...faults import wording
from ...faults.grouping import Fault, Spread
from ...fitting import Section
from ...model import Run
from .parts import ANSWER, FAULTS, code, some, text


def sections(run: Run) -> Iterator[Section]:
    if run.faults:
        yield Section(ANSWER, "note", f"### Faults in {text(run.label)}\n", [f"{wording.headline(run.faults)}."])
    for title, group in itertools.groupby(run.faults, _title):
        items = list(map(item, group))
        yield Section(FAULTS, "fault", f"#### {title}: {counted(len(items), 'fault')}\n", items)


def item(fault: Fault) -> str:
    said = [f"**{code(fault.origin)}** {text(wording.sentence(fault))}.", text(wording.proof(fault))]
    said += [*map(text, wording.notes(fault)), f"Smallest case: {code(fault.cell.id)}"]
    said[-1] += f", {code(fault.cell.call)}." if fault.cell.occurrence else "."
    said += [f"Reaches {some(fault.ops, wording.MAX_OPS)}."] if len(fault.ops) > 1 else []
    return f"- {' '.join(said)}"


def _title(fault: Fault) -> str:
    is_new = "new" in fault.changes and fault.spread is not Spread.NOT_PADDLE
    return "New since the recording" if is_new else fault.spread.value
