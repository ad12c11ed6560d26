"""What blocks a run's ops, ranked by how many of them."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from .._data.causes import CAUSES, blocks_pir
from .._data.results import Cell, Kernel, OpVerdict
from .._data.source import SourceKernel
from .._data.text import listed
from . import source

NO_KERNEL_CAVEAT = (
    "no-kernel describes this build and device. It does not mean that the op was never migrated: "
    "a CPU wheel leaves out the GPU kernels."
)
# Each says more than the next, so it is the one to act on.
_KERNEL_CAUSES = ("fluid-kernel", "cpu-fallback", "no-kernel")
DYNAMIC_ONLY = "dynamic-only"
_UNKNOWN_STEP = "Read the findings of the blocked cells."


@dataclass
class Blocker:
    """A kernel, or where none is to blame, a cause."""

    name: str
    device: str
    kernel: Kernel | None = None
    causes: list[str] = field(default_factory=list)
    ops: list[str] = field(default_factory=list)
    in_source: list[SourceKernel] = field(default_factory=list)

    @property
    def meaning(self) -> str:
        """Of its first cause."""
        cause = self.causes[0]
        return f"{CAUSES[cause].meaning}." if cause in CAUSES else "No cause that this pirmatrix knows."

    @property
    def why(self) -> str:
        kernel, cause = self.kernel, self.causes[0]
        if kernel is None:
            return self.meaning
        if self.device in kernel.devices:
            has = f"This build has it on {self.device} for {listed(kernel.devices[self.device])}."
        elif kernel.devices:
            has = f"This build has it for {listed(kernel.devices)}, not {self.device}."
        else:
            has = f"Not in this build for {self.device}."
        if self.in_source:
            has += f" In the source: {source.LABELS[source.worst(self.in_source)]}."
        return has if cause == "no-kernel" else f"{self.meaning} {has}"

    @property
    def next_step(self) -> str:
        if self.in_source and (step := source.NEXT_STEPS.get(source.worst(self.in_source))):
            return step
        return CAUSES[self.causes[0]].next_step if self.causes[0] in CAUSES else _UNKNOWN_STEP


def rank_blockers(ops: Sequence[OpVerdict], cells: Mapping[str, Sequence[Cell]], device: str) -> list[Blocker]:
    """An op counts once under each thing that holds it up."""
    found: dict[tuple[bool, str], Blocker] = {}
    for op in ops:
        is_held_up = op.status == "blocked" or (op.status == "diverged" and any(map(blocks_pir, op.causes)))
        for cause, kernel in _holdups(op, cells.get(op.name, ()), device) if is_held_up else ():
            if cause == DYNAMIC_ONLY:  # nobody has to do anything about it
                continue
            name = kernel.name if kernel else cause
            blocker = found.setdefault((kernel is None, name), Blocker(name, device, kernel))
            if cause not in blocker.causes:
                blocker.causes.append(cause)
                if kernel:
                    blocker.causes.sort(key=_KERNEL_CAUSES.index)
            if blocker.ops[-1:] != [op.name]:
                blocker.ops.append(op.name)
                blocker.in_source += [it for it in source.holding_up(op) if kernel and it.name == name]
    return sorted(found.values(), key=lambda blocker: (-len(blocker.ops), blocker.kernel is None, blocker.name))


def _holdups(op: OpVerdict, cells: Sequence[Cell], device: str) -> Iterator[tuple[str, Kernel | None]]:
    pir = [cell for cell in cells if cell.is_pir and not _is_gap(op, cell, device)]
    named = op.causes or dict.fromkeys(cause for cell in pir for cause in cell.causes)
    for cause in [cause for cause in named if blocks_pir(cause) or cause not in CAUSES] or ["unexplained"]:
        kernels = [kernel for cell in pir if cause in cell.causes for kernel in _kernels(cell, cause)]
        if kernels and cause in _KERNEL_CAUSES:
            yield from ((cause, kernel) for kernel in kernels)
        else:
            yield cause, None


def _is_gap(op: OpVerdict, cell: Cell, device: str) -> bool:
    on_device = cell.kernel is None or device in cell.kernel.devices
    return cell.outcome == "blocked" and cell.dtype in op.gaps and on_device


def _kernels(cell: Cell, cause: str) -> list[Kernel]:
    """Stand-ins count only for `no-kernel`."""
    return [kernel for kernel in cell.kernels if cause == "no-kernel" or kernel is cell.kernel]


def by_sentence(blockers: Iterable[Blocker]) -> list[tuple[str, list[Blocker]]]:
    """Neighbours under the reason and next step that they share, so that their order stays."""
    groups = itertools.groupby(blockers, lambda it: f"{', '.join(it.causes)}: {it.why} Next: {it.next_step}")
    return [(sentence, list(members)) for sentence, members in groups]
