"""The cases that follow from an API's sample calls and the installed build: its dtypes, operands and edges."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from msgspec.structs import replace

from ..._data import dtypes, tree
from ..._data.case import CaseInfo
from ..._data.kernels import PLUMBING
from ..._data.plan import UNKNOWN_DTYPE, Derivation, Job
from ..._data.results import Selection
from ..apis.counterparts import takes_numbers
from ..apis.lookup import TENSOR, Api
from ..call_syntax import BadCall, TensorSpec, parse
from ..derivations import AXES, ITSELF, axes_named, derivations_of, edges_of, operand_derivations, shares_programs
from ..given_out import OUT
from .entries import catalogue, catalogue_jobs, retyped
from .functions import SampleCall
from .layers import LayerLine

# The samples that leave next to nothing to chance. NumPy can judge no others of their APIs, so they get every dtype.
_CERTAIN = ("certain", "no_spread")


class Survey(NamedTuple):
    """What building a case's program shows."""

    case: CaseInfo
    operators: list[tuple[str, str]]  # each with the dtype that picks its kernel
    gives_one_number: bool
    parameters: list[str]  # of the API, in order


class SurveyedBuild(Protocol):
    """What may be asked of the installed Paddle."""

    def info(self, job: Job) -> CaseInfo | None: ...

    def survey(self, job: Job) -> Survey | None: ...

    def kernel_dtypes(self, operator: str) -> set[str] | None: ...

    def are_one_object(self, job: Job, name: str, other: str) -> bool: ...

    def takes_out(self, job: Job) -> bool: ...


def is_sample(job: Job) -> bool:
    return isinstance(job.maker, SampleCall | LayerLine)


def sample_of(job: Job) -> Job:
    """In the dtype in which it is written. Any other job is returned as it is."""
    return next((it for it in catalogue_jobs(job.op) if it.case == job.case and is_sample(job)), job)


def derived_from(job: Job, selection: Selection, build: SurveyedBuild) -> list[Derivation]:
    """All that is to run for a sample call, itself included. None, if another row runs the very same code."""
    api, samples = catalogue()[job.op], catalogue_jobs(job.op)
    is_first, is_full = job.case == samples[0].case, selection.runs_everything
    if (twin := _twin(api)) and build.are_one_object(job, api.name, twin):
        # Each IR patches its own methods onto its values, so a method still has to be found there.
        return [ITSELF] if api.is_form and is_first else []
    is_deep = api.form in ("own", "operator", "reflected") or is_full
    is_other_function = api.form == "alias" and not api.name.startswith(TENSOR)
    retypings = _dtypes(job, samples, build, is_full) if is_deep or is_other_function else []
    asked = (AXES, 2) if is_full else (axes_named(selection.vary), selection.order)
    found = [ITSELF, *(Derivation("", dtype=dtype) for dtype in retypings)]
    if is_first and is_deep and (survey := build.survey(job)):
        found += (operands := list(operand_derivations(survey.case)) if _is_one_call(job) else [])
        # An operator takes a number by other kernels than a tensor.
        numbers = [it for it in operands if it.kind == "number" and api.form in ("operator", "reflected")]
        found += (replace(it, dtype=dtype) for it in numbers for dtype in _kernels(job, build)[1] if dtype != job.dtype)
        found += edges_of(survey.case, survey.gives_one_number) if api.form == "own" else ()
    if is_first and not api.is_form and build.takes_out(job):
        found.append(Derivation(OUT))
    if api.form in ("operator", "reflected") and "int" in job.dtype and (case := build.info(job)):
        found += operand_derivations(case, with_fraction=True)
    if asked != ([], 1):
        found += derivations_of(case, *asked) if (case := build.info(job)) else ()
        for dtype in retypings if selection.dtypes else ():
            case = build.info(retyped(job, dtype))
            found += (replace(it, dtype=dtype) for it in (derivations_of(case, *asked) if case else ()))
    found.sort(key=lambda it: not shares_programs(it))  # a worker keeps only the latest
    return list({(it.kind, it.path, it.number, it.dtype): it for it in found}.values())


def _is_one_call(job: Job) -> bool:
    return isinstance(job.maker, SampleCall) and not catalogue()[job.op].record.usage


def _twin(api: Api) -> str | None:
    """The row whose very function this name may be."""
    if api.form in ("alias", "method"):
        return api.record.name
    plain = f"{api.record.name}_"
    if api.form == "in-place" and api.name != plain and plain in catalogue():
        return plain
    method = f"{TENSOR}.{plain.rpartition('.')[2]}"
    return method if api.form == "in-place" and api.name.startswith(TENSOR) and api.name != method else None


def _dtypes(job: Job, samples: Sequence[Job], build: SurveyedBuild, is_full: bool) -> list[str]:
    """Each kernel gets each of its dtypes once, in the call with the most options, since a fault may need both."""
    covered: set[tuple[str, str]] = set()
    for sample in [job] if is_full or job.case in _CERTAIN else sorted(samples, key=_count_of_options, reverse=True):
        operators, names = _kernels(sample, build)
        covered |= {(operator, sample.dtype) for operator in operators}
        new = [it for it in names if not covered.issuperset((operator, it) for operator in operators)]
        new = [it for it in new if _can_hold(sample, it, build)]
        if sample.case == job.case:
            return new
        covered |= {(operator, name) for operator in operators for name in new}
    return []


def _kernels(job: Job, build: SurveyedBuild) -> tuple[set[str], list[str]]:
    """The operators that work in the job's dtype, and the dtypes that all of them have on this device."""
    survey = build.survey(job)
    found = {name for name, dtype in (survey.operators if survey else ()) if job.dtype in (dtype, UNKNOWN_DTYPE)}
    tables = {name: table for name in found - PLUMBING or found if (table := build.kernel_dtypes(name))}
    # With no graph to read, as for an API of dynamic mode alone, its namesake's dtypes or the usual ones are tried.
    usual = build.kernel_dtypes(job.op.rpartition(".")[2]) or {"float32", "float64", "int64"}
    usual = set() if survey and survey.operators else usual
    common = set.intersection(*tables.values()) if tables else usual
    offered: Sequence[str] = dtypes.NAMES if _is_one_call(job) else dtypes.FLOATS
    if survey and found <= PLUMBING and any(name not in PLUMBING for name, _ in survey.operators):
        offered = [it for it in offered if dtypes.family(it) == dtypes.family(job.dtype)]  # it only casts its input
    return set(tables) or {""}, [it for it in offered if it in common and it not in dtypes.FLOAT8]


def _count_of_options(job: Job) -> int:
    """Stated values are there for one special point, so such a call comes last."""
    line = job.maker.listed_as[0]
    count = line.count("=") + (len(parse(line).positional) if isinstance(job.maker, SampleCall) else 0)
    return 0 if "values=[" in line else count


def _can_hold(job: Job, dtype: str, build: SurveyedBuild) -> bool:
    """Stated values may not fit it, a tensor of sizes has no other dtype, and with no tensor it needs the option."""
    if not isinstance(job.maker, SampleCall):
        return True
    try:
        parse(retyped(job, dtype).maker.listed_as[0])
    except BadCall:
        return False
    call, parameters = parse(job.maker.line), survey.parameters if (survey := build.survey(job)) else []
    named = dict(zip(parameters, call.positional, strict=False)) | call.keywords
    if not call.tensors:
        return "dtype" in parameters and "dtype" not in named
    sizes = (leaf for name in filter(takes_numbers, named) for _, leaf in tree.leaves(named[name], ""))
    return not any(isinstance(it, TensorSpec) and it.dtype == job.dtype for it in sizes)
