"""From a run's cells to its distinct faults."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cached_property

from ..._data.modes import PIR
from ..._data.results import DERIVATION_MARK, KINDS, Cell, Finding
from ..._judging.status import is_fault
from .conditions import Condition, conditions_of
from .sightings import Sighting, Symptom, is_outside_pir, sightings_in


class Spread(Enum):
    """Which modes have a fault. In the order of the reports."""

    PIR_ALONE = "Wrong only under PIR"
    PIR_UNCOMPARED = "Wrong under PIR, and no other mode ran the case"
    EVERY_MODE = "Wrong in every mode that ran"
    SOME_MODES = "Wrong under PIR and in another mode"
    OTHER_MODES = "Wrong only in other modes"
    NOT_PADDLE = "Not a fault of Paddle"

    @property
    def rank(self) -> int:
        return list(Spread).index(self)


@dataclass(frozen=True, eq=False)
class Fault:
    symptom: Symptom
    condition: Condition
    sightings: list[Sighting]  # the smallest case first

    @property
    def origin(self) -> str:
        return self.symptom.origin

    @property
    def cell(self) -> Cell:
        return self.sightings[0].cell

    @property
    def finding(self) -> Finding:
        return self.sightings[0].finding

    @cached_property
    def cells(self) -> list[Cell]:
        return list({it.cell.id: it.cell for it in self.sightings}.values())

    @cached_property
    def ops(self) -> list[str]:
        return list(dict.fromkeys(cell.op for cell in self.cells))

    @cached_property
    def changes(self) -> set[str]:
        """How its findings compare with a recording."""
        return {it.finding.change for it in self.sightings}

    def in_op(self, op: str) -> Sighting:
        return next(it for it in self.sightings if it.cell.op == op)

    @cached_property
    def spread(self) -> Spread:
        return _spread(self.sightings)

    def spread_in(self, op: str) -> Spread:
        """An op that PIR cannot run may still show the fault in another mode."""
        return self._spreads[op]

    @cached_property
    def _spreads(self) -> dict[str, Spread]:
        by_op: dict[str, list[Sighting]] = defaultdict(list)
        for sighting in self.sightings:
            by_op[sighting.cell.op].append(sighting)
        return {op: _spread(own) for op, own in by_op.items()}


def _spread(sightings: Sequence[Sighting]) -> Spread:
    if not is_fault(sightings[0].cell):
        return Spread.NOT_PADDLE
    if not (on_pir := [it for it in sightings if it.cell.is_pir]):
        return Spread.OTHER_MODES
    is_shared = any(it.wrong_in for it in on_pir) or any(is_outside_pir(it.cell) for it in sightings)
    if any(it.right_in for it in on_pir):
        return Spread.SOME_MODES if is_shared else Spread.PIR_ALONE
    return Spread.EVERY_MODE if is_shared else Spread.PIR_UNCOMPARED


def distinct_faults(cells: Mapping[str, Sequence[Cell]]) -> list[Fault]:
    """`cells` are by op. What is new comes first, then what only PIR gets wrong, then what most users would meet."""
    groups: dict[tuple[Symptom, Condition], list[Sighting]] = defaultdict(list)
    for of_op in cells.values():
        by_symptom: dict[Symptom, list[Sighting]] = defaultdict(list)
        for sighting in sightings_in(of_op):
            by_symptom[sighting.symptom].append(sighting)
        for symptom, sightings in by_symptom.items():
            for sighting, condition in zip(sightings, conditions_of(sightings, of_op), strict=True):
                groups[symptom, condition].append(sighting)
    _join_models(groups)
    faults = [Fault(*key, sorted(sightings, key=_size)) for key, sightings in groups.items()]
    return sorted(faults, key=_importance)


def _join_models(groups: dict[tuple[Symptom, Condition], list[Sighting]]) -> None:
    """Behind an operator's wrong result, any array of a model may be wrong. That is no further fault."""
    alike: dict[tuple[Symptom, Condition], list[tuple[Symptom, Condition]]] = defaultdict(list)
    for symptom, condition in groups:
        alike[symptom._replace(subject=""), condition].append((symptom, condition))
    for keys in alike.values():
        direct = [key for key in keys if not all(map(_is_inside_a_model, groups[key]))] or keys[:1]
        for key in keys if len(direct) == 1 else ():
            if key != direct[0]:
                groups[direct[0]] += groups.pop(key)


def _is_inside_a_model(sighting: Sighting) -> bool:
    cell = sighting.cell
    is_one_operator = {sighting.symptom.origin, sighting.symptom.origin.removesuffix("_grad")} >= set(
        cell.graph or [""]
    )
    return cell.is_model and bool(sighting.finding.origin) and not is_one_operator


def _size(sighting: Sighting) -> tuple[object, ...]:
    cell, start = sighting.cell, sighting.cell.first_difference
    return (
        sighting.finding.change != "new",
        not cell.is_pir,
        cell.is_model,
        DERIVATION_MARK in cell.case,
        cell.mode != PIR,
        len(start.program) if start else 0,
        ".Tensor." in cell.op or cell.op.endswith("_"),
        len(cell.graph),
        cell.dtype != "float32",
        len(cell.call or cell.arguments),
    )


def _importance(fault: Fault) -> tuple[object, ...]:
    kind = fault.finding.kind
    return (
        fault.spread is Spread.NOT_PADDLE,
        "new" not in fault.changes,
        fault.changes == {"same"},
        fault.spread.rank,
        bool(fault.cell.stand_ins),
        bool(fault.condition.inputs or fault.condition.dtypes or fault.sightings[0].is_rounding),
        KINDS.index(kind) if kind in KINDS else len(KINDS),
        -len(fault.ops),
        -len(fault.cells),
        fault.origin,
    )
