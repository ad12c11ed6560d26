"""Looking for a crash or a wrong number again, in a second worker that has run only faults of the same op."""

import io
import pickle
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from msgspec import structs

from .._data.results import Cell, Finding
from .._data.trials import Death, Trial, Variant
from .._judging.cells import Judgement, judge_mode
from .._judging.findings import NUMERIC_KINDS

Crash = tuple[str, Variant, str | None]  # its mode, variant and signal
Sign = tuple[str, str, str, float | None]  # of a finding: its kind, subject, value and error


@dataclass
class Confirmer:
    """For the cells of one job, which share the second run of each mode."""

    observe_again: Callable[[str], Iterator[Trial]]
    retire_workers: Callable[[], object]
    repeated: set[Crash]  # those of the op's earlier jobs that came twice
    by_mode: dict[str, list[Trial]] = field(default_factory=dict)
    exact: list[set[Sign]] = field(default_factory=list)  # the findings of each cell that repeated exactly

    def confirmed(self, first: Judgement) -> Judgement:
        """Marks a cell whose fault does not repeat, and drops the size of an error that does not."""
        cell, seen = first.cell, first.seen
        if not _has_wrong_numbers(cell) and (cell.outcome != "crash" or self._crashes_again(first)):
            return first
        if _signs(cell) in self.exact:
            return first  # chance does not give two modes the same wrong numbers
        # A mode that judges may be the one that varies. The others only help to word the finding.
        involved = {first.mode, *(finding.judge for finding in cell.findings)}
        if all(_have_same_bits(self._trials(it), seen.trials(it)) for it in seen.by_mode if it in involved):
            self.exact.append(_signs(cell))
            return first  # judging them again would find the same, and is slow for a large model
        again = replace(seen, observe=lambda it: self._trials(it) if it in involved else seen.trials(it), by_mode={})
        self.retire_workers()  # a result that varies may come from damaged memory, which must not reach the next job
        second = judge_mode(again, first.mode)
        if not _has_wrong_numbers(cell) and second.cell.failed:
            return _with_crash_of(first, second)
        if second.cell.outcome != "crash" and not _has_wrong_numbers(second.cell):
            cell.causes.append("flaky")
        repeated = _signs(second.cell)
        for finding in cell.findings:
            if _sign(finding) not in repeated:
                finding.error = None
        return first

    def _trials(self, mode: str) -> list[Trial]:
        if mode not in self.by_mode:
            self.by_mode[mode] = list(self.observe_again(mode))
        return self.by_mode[mode]

    def _crashes_again(self, first: Judgement) -> bool:
        crashes = {(first.mode, it.variant, death.signal) for it in first.trials if (death := _crash_of(it))}
        # The later of two crashes was in a new worker already.
        if len(crashes) > 1 or crashes & self.repeated or self._crashes_in_second_worker(first.mode):
            self.repeated |= crashes
            return True
        return False

    def _crashes_in_second_worker(self, mode: str) -> bool:
        trials = []
        for trial in self.by_mode.get(mode) or self.observe_again(mode):
            if _crash_of(trial):
                return True
            trials.append(trial)
        self.by_mode[mode] = trials
        return False


def _with_crash_of(first: Judgement, second: Judgement) -> Judgement:
    """A crash by chance must not hide the fault that the case has when it gets further."""
    faults = [*(it for it in first.faults if it.finding.kind == "crash"), *second.faults]
    cell = structs.replace(
        second.cell,
        outcome="crash",
        findings=[it.finding for it in faults],
        causes=list(dict.fromkeys([*first.cell.causes, *second.cell.causes, "flaky"])),
        forward="crash" if first.cell.forward == "crash" else second.cell.forward,
        backward="crash" if first.cell.backward == "crash" else second.cell.backward,
    )
    return replace(second, cell=cell, faults=faults)


def _sign(finding: Finding) -> Sign:
    return finding.kind, finding.subject, finding.got, finding.error


def _signs(cell: Cell) -> set[Sign]:
    return set(map(_sign, cell.findings))


def _have_same_bits(trials: list[Trial], others: list[Trial]) -> bool:
    def bits(value: list[Trial]) -> bytes:
        pickler = pickle.Pickler(file := io.BytesIO())
        pickler.fast = True  # or it would matter which equal parts are one object
        pickler.dump(value)
        return file.getvalue()

    return bits(trials) == bits(others)


def _crash_of(trial: Trial) -> Death | None:
    return trial.death if trial.death and trial.death.outcome == "crash" else None


def _has_wrong_numbers(cell: Cell) -> bool:
    return any(finding.kind in NUMERIC_KINDS for finding in cell.findings)
