"""The operator, pass or Python function that is at fault for each finding. What cannot be told is left to the API."""

import re
from collections.abc import Iterable, Sequence

from .._cases.apis.lookup import all_records, api_named
from .._data.kernels import HELPERS
from .._data.modes import DYNAMIC, LEGACY, PIR
from .._data.results import Finding
from .._judging.cells import Judgement
from .._judging.exceptions import failed_operator
from .._judging.findings import DetailedFinding
from .._judging.observations import Observations
from .._judging.status import is_fault

_IN_CPP = re.compile(r"(\w+?)(?:Raw|Strided)?(?:Kernel|InferMeta|Node|Op)\b|(\w+?)(?:_kernel(?:_impl)?|_op)\.\w+:\d")
_GRADIENT_ENDING = re.compile(r"(_double|_triple|_grad)*_grad$")


def note_origins(judged: Sequence[Judgement]) -> None:
    """For the cells of one job. A finding that has an origin already keeps it."""
    found = [(it, fault) for it in judged if is_fault(it.cell) for fault in it.faults if not fault.finding.blocks]
    named = {id(fault): _named(it, fault) for it, fault in found}
    for it, fault in found:
        # Only one mode's error or traceback may name the operator that all of them fail in.
        alike = [(other, one) for other, one in found if _symptom(one.finding) == _symptom(fault.finding)]
        shared = next(filter(None, (named[id(one)] for _, one in alike)), "")
        mode = PIR if it.mode == DYNAMIC or any(other.mode == PIR for other, _ in alike) else it.mode
        function = _public_name(fault.trial.failure.function) if fault.trial.failure else ""
        alone = _only_operator(it.seen, mode, fault)
        is_from_cpp = bool(
            fault.trial.failure and ("(at /" in fault.trial.failure.text or fault.trial.failure.is_opaque)
        )
        guesses = (alone, function) if is_from_cpp else (function, alone)
        origin = fault.finding.origin or named[id(fault)] or shared or next(filter(None, guesses), "")
        fault.finding.origin = origin or _function_of(it.seen)


def _symptom(finding: Finding) -> tuple[object, ...]:
    return finding.kind, finding.phase, finding.subject, finding.variant


def _named(judged: Judgement, fault: DetailedFinding) -> str:
    """By the search inside a model, by an error or by a crash's traceback. It has to be one of the case's operators."""
    seen, failure, death = judged.seen, fault.trial.failure, fault.trial.death
    if (start := judged.cell.first_difference) and start.op and start.phase == fault.finding.phase:
        return _in_pir(seen, judged.mode, start.op)
    text = str(failure) if failure else death.output if death else ""
    names = [it for match in _IN_CPP.findall(text) for it in match if it]
    names = [_in_pir(seen, judged.mode, failed_operator(failure)), *names] if failure else names
    graphs = (_operators(seen, mode) for mode in (judged.mode, PIR, LEGACY))
    own = {_squashed(name): name for graph in graphs for it in graph for name in (it, f"{it}_grad")}
    own = own or {_squashed(name): name for name in seen.host.kernels.phi}  # every mode died before it showed a graph
    return next(filter(None, (own.get(_squashed(name)) for name in names)), "")


def _only_operator(seen: Observations, mode: str, fault: DetailedFinding) -> str:
    operators = _operators(seen, mode)
    if not operators:
        # PIR adds an operator to its graph only once it is built, so those that it has did not stop the building.
        built = {name for it in seen.by_mode.get(PIR, [])[:1] for name in it.ops} if mode == PIR else set()
        operators = _operators(seen, LEGACY if mode == PIR else PIR)
        operators = [] if built.issuperset(operators) else operators
    working = set(operators) - HELPERS or set(operators)
    is_of_backward = fault.finding.phase == "backward" and (fault.subject is None or fault.subject.role == "gradient")
    return working.pop() + "_grad" * is_of_backward if len(working) == 1 else ""


def _operators(seen: Observations, mode: str) -> list[str]:
    """Of the forward, if the mode has run and built all of it."""
    forward = seen.by_mode.get(mode, [])[:1]
    return [_in_pir(seen, mode, name) for it in forward if it.structure is not None or it.death for name in it.ops]


def _in_pir(seen: Observations, mode: str, operator: str) -> str:
    if seen.ir_of(mode) != "legacy":
        return operator
    aliases, stem = seen.host.kernels.aliases, _GRADIENT_ENDING.sub("", operator)
    return aliases.get(stem, stem).removesuffix("_raw") + operator.removeprefix(stem)


def _public_name(function: str) -> str:
    module, _, name = function.rpartition(".")
    homes = ("paddle", "paddle.linalg") if module.startswith("paddle.tensor.") else (module, module.rpartition(".")[0])
    return next((f"{it}.{name}" for it in homes if api_named(f"{it}.{name}")), function)


def _function_of(seen: Observations) -> str:
    """A form runs its function's code, and so does a layer that is named after a function."""
    if (api := api_named(seen.case.api)) is None:
        return seen.case.api or seen.job.op
    namespace, _, name = api.record.name.rpartition(".")
    functions: Iterable[str] = (it for it in all_records() if it.startswith(f"{namespace}.functional."))
    namesakes = (it for it in functions if _squashed(name) in (last := _squashed(it.rpartition(".")[2]), f"{last}loss"))
    return next(namesakes, api.record.name)


def _squashed(name: str) -> str:
    return name.replace("_", "").lower()
