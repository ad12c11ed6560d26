"""What a case needs in order to show a symptom, as far as the op's other cases tell."""

import contextlib
from collections.abc import Sequence
from typing import NamedTuple

from ..._cases.call_syntax import BadCall, parse
from ..._cases.derivations import condition_of
from ..._data import dtypes
from ..._data.results import DERIVATION_MARK, GENERATED, Cell
from .sightings import WITHOUT_RESULT, Sighting

_USUAL_DTYPE = "float32"


class Condition(NamedTuple):
    inputs: str = ""
    dtypes: str = ""
    case: str = ""

    def __str__(self) -> str:
        return " ".join(filter(None, self))


def conditions_of(sightings: Sequence[Sighting], cells: Sequence[Cell]) -> list[Condition]:
    """One for each of an op's sightings of one symptom. `cells` are all of that op."""
    showing = {(it.cell.case, it.cell.dtype) for it in sightings}
    passing = {(it.case, it.dtype) for it in cells if it.outcome not in ("blocked", "absent", "not-run")} - showing
    needed = {_kind_of(dtype) for case, dtype in showing if (case, _USUAL_DTYPE) in passing}
    failing_cases, first_case = {case for case, _ in showing}, cells[0].case

    def condition(sighting: Sighting) -> Condition:
        cell, plain = sighting.cell, sighting.cell.case.partition(DERIVATION_MARK)[0]
        if cell.op == GENERATED or not sighting.symptom.phase:
            return Condition()
        case = plain if plain in failing_cases and (plain, cell.dtype) not in passing else cell.case
        needs_dtype = _kind_of(cell.dtype) in needed and (case, _USUAL_DTYPE) not in showing
        needs_dtype |= bool(cell.occurrence) and dtypes.family(cell.dtype) != "float"
        found = Condition(condition_of(case), _kind_of(cell.dtype) if needs_dtype and not sighting.is_rounding else "")
        # Wrong numbers in two cases are as likely two faults as one, unless something else explains them.
        is_explained = any(found) or sighting.symptom.needs or sighting.symptom.error
        if is_explained or sighting.finding.kind not in ("value", "grad", "shape", *WITHOUT_RESULT):
            return found
        if cell.occurrence:
            return Condition(case=_keywords_of(cell.call))
        return Condition(case="" if first_case in failing_cases else f"in the case {plain}")

    return list(map(condition, sightings))


def _kind_of(dtype: str) -> str:
    words = {"complex": "for complex numbers", "integer": "for integers"}
    return "in half precision" if dtype in dtypes.HALVES else words.get(dtypes.family(dtype), f"in {dtype}")


def _keywords_of(line: str) -> str:
    with contextlib.suppress(BadCall):
        if names := sorted(parse(line).keywords):
            return f"with {', '.join(names)} given"
    return ""
