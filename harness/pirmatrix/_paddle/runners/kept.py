"""Built programs with their executors, kept for the cases that differ only in their values."""

import pickle
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any, Generic, Protocol, TypeVar

import numpy as np

from ..._data import tree
from ..._data.case import Case
from ..._data.dtypes import Array
from ..._data.trials import Tensor, Trial, Variant
from .. import compat
from ..rerunning import StartedProgram
from . import Request

MAX_PROGRAMS = 64  # each has threads
MAX_BYTES = 2**22  # of a case's arrays. A scope holds them until its next run, and a larger case gains little


class Releasable(Protocol):
    def release(self) -> None: ...


P = TypeVar("P", bound=Releasable)


@dataclass(frozen=True)
class Kept:
    program: StartedProgram
    fetched: list[str]
    built: bytes  # the first run's trial, and its tensors by the name that each is fetched under

    @classmethod
    def after(cls, program: StartedProgram, fetched: list[str], trial: Trial, tensors: dict[str, Tensor]) -> "Kept":
        return cls(program, fetched, pickle.dumps((trial, tensors)))

    def copied_into(self, trial: Trial) -> dict[str, Tensor]:
        """All that building showed, and no fetched value. Returns the trial's own tensors."""
        copied: tuple[Trial, dict[str, Tensor]] = pickle.loads(self.built)
        built, tensors = copied
        vars(trial).update(vars(built), variant=trial.variant, changed_inputs={})
        for tensor in tensors.values():
            tensor.value = None
        return tensors

    def release(self) -> None:
        self.program.release()


@dataclass
class KeptPrograms(Generic[P]):
    """Those of one call on inputs of one form. The jobs that can share them come one after another."""

    case: Case | None = None  # the latest that was asked about
    programs: dict[Hashable, P] = field(default_factory=dict)

    def key(self, request: Request, variant: Variant) -> Hashable | None:
        """None if the program is not to be shared. Those of any other call are dropped."""
        case = request.case
        if not _is_shareable(request):
            return None
        if case is not self.case:
            if self.case is None or not _differ_only_in_values(case, self.case):
                self.clear()
            self.case = case
        copied = tuple(request.forward.repeated_outputs if request.forward else ())
        cotangents = tuple((path, it.shape, it.dtype) for path, it in request.cotangents.items())
        return request.mode, request.seed, variant, cotangents, copied

    def has_room(self) -> bool:
        return len(self.programs) < MAX_PROGRAMS

    def drop(self, key: Hashable) -> None:
        self.programs.pop(key).release()

    def clear(self) -> None:
        for key in list(self.programs):
            self.drop(key)


def _is_shareable(request: Request) -> bool:
    """A draw may be made while the program is built, a stand-in is registered anew for each request, and on a card
    nothing here could make sure that a kernel is not handed the block with its last result."""
    case = request.case
    return (
        isinstance(request.place, compat.CPUPlace)
        and request.seed is not None
        and not (request.dry_run or request.reads_graph or case.allowed.draw or case.callee.stand_ins)
        and sum(array.nbytes for array in case.arrays.values()) <= MAX_BYTES
    )


def _differ_only_in_values(case: Case, other: Case) -> bool:
    def are_alike(one: Any, another: Any) -> bool:
        if isinstance(one, np.ndarray) and isinstance(another, np.ndarray):
            return _kind(one) == _kind(another)
        return one is another  # 1 equals 1.0 and True, which build other programs

    leaves, others = (list(tree.leaves(it.arguments, "")) for it in (case, other))
    return (
        case.callee is other.callee
        and (case.form.unknown_axis, case.watched) == (other.form.unknown_axis, other.watched)
        and [path for path, _ in leaves] == [path for path, _ in others]
        and all(are_alike(one, another) for (_, one), (_, another) in zip(leaves, others, strict=True))
    )


def _kind(array: Array) -> tuple[Any, ...]:
    return array.shape, array.dtype
