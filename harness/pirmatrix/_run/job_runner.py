"""One job, from its inputs to its cells."""

import contextlib
import socket
import traceback
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from msgspec import structs

from .._cases.derivations import changes_only_graphs
from .._cases.selection import to_run
from .._data import dtypes
from .._data.case import CaseInfo
from .._data.host import Host
from .._data.modes import DYNAMIC, PIR
from .._data.plan import Derivation, Job, Settings
from .._data.reach import UsedCode
from .._data.recording import Recordings, pack, unpack
from .._data.results import Cell, Selection
from .._data.trials import FORWARD, Death, Failure, Started, Trial
from .._judging.cells import Judgement, internal_error_cell, judge_mode, op_bug_cell, rejected_cell, unrun_cell
from .._judging.judges import differences, reference
from .._judging.observations import CONTIGUOUS, WITHOUT_VIEWS, DeviceLost, Observations, OpBug, Recorded, WorkerDied
from .._judging.recorded_inputs import format_1_digest, given_to, shapes_of, taken_over
from .._judging.since_recording import note_change
from .._locating import note_location
from .._locating.origins import note_origins
from .._workers.card_lock import CardLock
from .._workers.requests import Compute, Observe, Request, described, info_of
from .._workers.supervisor import Supervisor
from . import shrinking
from .confirming import Confirmer, Crash
from .entries import entry_of
from .surveying import InstalledBuild

OTHER_JUNK = 153  # for fresh memory in a second run, so that a result which comes from it changes
_PIR_NOT_ASKED_FOR = Failure("", "a recording on this release has PIR only if --modes names it", "unsuited")
Ask = Callable[[Request], tuple[list[Any], Death | None]]


class JobRunner:
    def __init__(
        self, settings: Settings, fetch: Callable[[str], bytes | None] | None = None, records: bool = False
    ) -> None:
        """`fetch` gives a job's packed entry, where the recordings that the settings name are not to be opened here."""
        self.settings = settings
        self._recordings = Recordings(() if fetch else settings.recordings)
        self._fetch = (fetch or self._recordings.read) if settings.recordings else None
        self.supervisor = Supervisor(settings)
        self._op, self._repeated_crashes = "", set[Crash]()
        self._records = records
        self._plain: Observations | None = None  # of the latest job that is not derived

    def start(self) -> Host:
        self.host = self.supervisor.start()
        return self.host

    def close(self) -> None:
        self.supervisor.close()
        self._recordings.close()

    def derivations(self, jobs: Sequence[Job], selection: Selection) -> list[list[Derivation]]:
        build = InstalledBuild(self.host, self._compute)
        return [to_run(job, selection, build) for job in jobs]

    def used_code(self, jobs: Sequence[Job], notes_functions: bool) -> list[UsedCode | None]:
        build = InstalledBuild(self.host, self._compute)
        return [build.used_code(job, notes_functions) for job in jobs]

    def run(self, job: Job) -> list[Cell]:
        return _cells(self.judge(job, self.settings.modes_of(job)))

    def record(self, job: Job) -> tuple[list[Cell], bytes]:
        """Its cells, and its packed entry for a recording."""
        judged = self.judge(job, self.settings.modes_of(job))
        return _cells(judged), pack(entry_of(job, [found for found in judged if isinstance(found, Judgement)]))

    def judge(self, job: Job, modes: tuple[str, ...]) -> list[Judgement | Cell]:
        """One for each mode. Where there was nothing to judge, it is only a cell."""
        if not self.host.cards:
            return self._judge(job, modes)
        card = f"{socket.gethostname()}-{self.host.device}-{self.host.card_for(self.supervisor.seat)}"
        lock = CardLock(card, self.supervisor.retire_worker)
        with lock.shared():
            judged = self._judge(job, modes)
        if not any("out-of-memory" in cell.causes for cell in _cells(judged)):
            return judged
        with lock.alone():
            return self._judge(job, modes)

    def observe_afresh(self, request: Observe) -> Iterator[Trial]:
        """In a worker that has run nothing before, and runs nothing after."""
        return self._observe(request, self.supervisor.ask_afresh)

    def observe_again(self, request: Observe) -> Iterator[Trial]:
        """In the second worker, which has another past and other junk in fresh memory."""
        return self._observe(replace(request, perturb=OTHER_JUNK, traceback=False), self.supervisor.ask_second_worker)

    def _judge(self, job: Job, modes: tuple[str, ...]) -> list[Judgement | Cell]:
        if job.op != self._op:  # what one op leaves behind must not confirm another's fault
            self._op, self._repeated_crashes = job.op, set()
            self.supervisor.retire_second_worker()
        if self._plain and not (job.derivation and job.plain == self._plain.job):
            self._plain = None
        try:
            if job.derivation and job.derivation.kind == "second_order":
                if not (outputs := self._differentiable_outputs(job.plain, job.derivation.path)):
                    return [rejected_cell(job, mode) for mode in modes]
                job = structs.replace(job, derivation=structs.replace(job.derivation, outputs=outputs))
            seen = self._observations(job, modes)
        except OpBug as bug:
            return [op_bug_cell(job, mode, *bug.args) for mode in modes]

        def observe_again(mode: str) -> Iterator[Trial]:
            return self.observe_again(_request(seen.job, mode, seen.case))

        judged = _judged(seen, Confirmer(observe_again, self._retire_workers, self._repeated_crashes))
        if seen.recorded:
            for cell in _cells(judged):
                note_change(cell, seen.recorded, self.settings.variants)
        # Looking inside takes longer than the case, and a single layer has many derived cases and little to find.
        judgements = [found for found in judged if isinstance(found, Judgement)]
        if not (job.derivation and seen.case.is_one_layer):
            self._locate(judgements)
        note_origins(judgements)
        if any(cell.outcome == "crash" for cell in _cells(judged)):
            self._retire_workers()  # a mode that did not crash on this case may still have damaged the heap
        elif not job.derivation and DYNAMIC in seen.by_mode and all(it.finished for it in seen.by_mode[DYNAMIC]):
            self._plain = seen
        return judged

    def smallest(self, found: Judgement) -> Judgement:
        """Itself, unless it is of a program that has its fault with fewer operators."""
        is_plain_fault = shrinking.signature(found) and not found.seen.job.derivation
        return shrinking.smallest(found, self._judged_alone) if is_plain_fault else found

    def _judged_alone(self, job: Job, mode: str) -> Judgement | None:
        with contextlib.suppress(OpBug):
            return judge_mode(self._observations(job, (mode,), is_recorded=False), mode)
        return None

    def _locate(self, judged: list[Judgement]) -> None:
        shrunk: dict[tuple[str, ...], Judgement] = {}  # several modes often have one fault
        for found in judged:
            small = self._smallest_in_mode(found, shrunk.get(signature := shrinking.signature(found)))
            shrunk.setdefault(signature, small)
            note_location(found.cell, small)

    def _smallest_in_mode(self, found: Judgement, of_other_mode: Judgement | None) -> Judgement:
        if of_other_mode and of_other_mode.seen.job != found.seen.job:
            other = self._judged_alone(of_other_mode.seen.job, found.mode)
            if other and shrinking.signature(other) == shrinking.signature(found):
                return other
        return self.smallest(found)

    def _retire_workers(self) -> None:
        self.supervisor.retire_worker()
        self.supervisor.retire_second_worker()

    def _differentiable_outputs(self, job: Job, only: str) -> dict[str, tuple[tuple[int, ...], str]]:
        """The shape and dtype of each, if dynamic mode has a first derivative other than zero: by `only`, if given."""
        forward, *backward = [Trial(FORWARD)] if self.settings.dry_run else self._observe(Observe(job, DYNAMIC))
        grads = [grad for trial in backward[:1] for path, grad in trial.grads.items() if grad and only in ("", path)]
        if not any(grad.value is not None and dtypes.widen(grad.value).any() for grad in grads):
            return {}
        tensors = {path: value for path, value in forward.values.items() if not forward.outputs[path].is_python}
        return shapes_of({path: value for path, value in tensors.items() if dtypes.is_inexact(value)})

    def _observations(self, job: Job, reported: tuple[str, ...], is_recorded: bool = True) -> Observations:
        """What nearly every job needs is asked for at once, so that the worker need not wait."""
        recorded, job = self._as_recorded(job) if is_recorded else (None, job)
        modes = [] if self.settings.dry_run else list(dict.fromkeys([job.maker.modes.peers[0], *reported]))
        known = {PIR: [Trial(FORWARD, failure=_PIR_NOT_ASKED_FOR)]} if self._leaves_out_pir(job) else {}
        computed = {}
        if self._plain and job.plain == self._plain.job and changes_only_graphs(job.derivation):
            known[DYNAMIC], computed = self._plain.trials(DYNAMIC), differences.computed_for(self._plain)
        ahead = [Observe(job, mode) for mode in modes if mode not in known]
        case, expected = self._compute(Compute(job, described), ahead)

        def observe(mode: str) -> list[Trial]:
            return list(self._observe(_request(job, mode, case)))

        def compute(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
            return self._compute(Compute(job, function, arguments, case.fingerprint))

        seen = Observations(job, case, self.host, self.settings, reported, observe, compute, known, computed, recorded)
        seen.keep(reference.evaluate, expected)
        for mode in modes:
            seen.trials(mode)
        return seen

    def _leaves_out_pir(self, job: Job) -> bool:
        """Where PIR is not yet what users get, it often hangs, and a recording is made for the other modes."""
        is_asked_for = PIR in self.settings.modes or (not self.settings.modes and not job.maker.modes.is_for_upgrade)
        return self._records and self.host.default_ir == "legacy" and not is_asked_for

    def _as_recorded(self, job: Job) -> tuple[Recorded | None, Job]:
        """The job's entry in the recording, and the job with the inputs that it had there."""
        if self._fetch is None or job.replacement:
            return None, job
        entry = unpack(job.id, self._fetch(job.id))
        if entry.given is None:
            is_same = entry.lack or self._compute(Compute(job, format_1_digest)) == entry.inputs
            return Recorded(
                entry, "" if is_same else "the recording has other inputs, and format 1 does not hold them"
            ), job
        own = self._compute(Compute(job, given_to, (shapes_of(entry.given.cotangents),)))
        recorded, replacement = taken_over(entry, own, self._compute(Compute(job, info_of)))
        return recorded, structs.replace(job, replacement=replacement)

    def _compute(self, request: Compute, following: Sequence[Request] = ()) -> Any:
        answers, death = self.supervisor.ask(request, following)
        if death is not None and death.outcome == "crash":  # the worker may have been damaged by an earlier job
            answers, death = self.supervisor.ask(request)
        if death is not None:
            raise WorkerDied(death)
        if isinstance(answers[0], Failure):
            raise DeviceLost(answers[0]) if answers[0].is_device_lost else OpBug(str(answers[0]))
        return answers[0]

    def _observe(self, request: Observe, ask: Ask | None = None) -> Iterator[Trial]:
        """A crash or a lost device in one gradient variant does not stop the later ones. A hang, being slow, does."""
        answers, death = (ask or self.supervisor.ask)(request)
        if answers and isinstance(answers[0], Failure):
            yield from [] if request.tried else [Trial(FORWARD, failure=answers[0])]
            return
        trials = [answer for answer in answers if isinstance(answer, Trial)]
        started = [answer for answer in answers if isinstance(answer, Started)]
        if death is not None:
            trials.append(Trial(started[-1].variant if started else FORWARD, death=death))
        yield from trials
        is_cut_off = (
            death.outcome == "crash" if death else any(it.failure and it.failure.is_device_lost for it in trials)
        )
        if is_cut_off and started and not started[-1].is_last:
            # Only the first crash's traceback is shown.
            yield from self._observe(replace(request, tried=(*request.tried, *trials), traceback=False), ask)


def _cells(judged: Sequence[Judgement | Cell]) -> list[Cell]:
    return [found.cell if isinstance(found, Judgement) else found for found in judged]


def _request(job: Job, mode: str, case: CaseInfo) -> Observe:
    if mode != CONTIGUOUS:
        return Observe(job, mode, case.fingerprint)
    return Observe(job.plain, DYNAMIC) if case.form.strided else Observe(job, DYNAMIC, flags=WITHOUT_VIEWS)


def _judged(seen: Observations, confirmer: Confirmer) -> list[Judgement | Cell]:
    """Confirming comes last, since it may end the worker that the judges use."""
    judged: dict[str, Judgement | Cell] = {}
    for mode in seen.reported:
        with _bugs_reported(seen.job, mode, judged):
            judged[mode] = judge_mode(seen, mode) if seen.trials(mode) else unrun_cell(seen.job, mode, "dry-run")
    for mode, found in judged.items():
        if isinstance(found, Judgement):
            with _bugs_reported(seen.job, mode, judged):
                judged[mode] = confirmer.confirmed(found)
    return list(judged.values())


@contextlib.contextmanager
def _bugs_reported(job: Job, mode: str, judged: dict[str, Judgement | Cell]) -> Iterator[None]:
    try:
        yield
    except OpBug as bug:
        judged[mode] = op_bug_cell(job, mode, *bug.args)
    except (ArithmeticError, LookupError, TypeError, ValueError):  # Paddle's results can be anything, and a run is long
        judged[mode] = internal_error_cell(job, mode, traceback.format_exc())
