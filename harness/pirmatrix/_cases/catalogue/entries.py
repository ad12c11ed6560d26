"""From the APIs' records to jobs."""

import functools
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import tomli
from msgspec.structs import replace

from ..._data.plan import UNKNOWN_DTYPE, Job
from ..._data.results import Namespace
from ..apis.forms import form_names
from ..apis.lookup import Api, all_records, api_named
from ..call_syntax import OPTIMIZERS, parse
from ..calls.lists import dtype_of
from .functions import SampleCall, as_form
from .layers import LayerLine, parse_layer

_FAMILIES = {"f": "float", "bf": "bfloat", "c": "complex", "i": "int", "u": "uint", "bool": "bool"}
_TENSOR = re.compile(r"\b(bool|bf|[fciu](?=\d))(\w*)(\[[\d,]*\])(?:\{([^}]*)\})?")


@functools.cache
def catalogue() -> dict[str, Api]:
    """Every name that has cases: the records' own, their aliases and their other forms."""
    names = [name for record in all_records().values() for name in (record.name, *record.aliases)]
    apis = filter(None, map(api_named, sorted({*names, *form_names()})))
    return {api.name: api for api in apis if api.record.calls}


@functools.cache
def counted_namespaces() -> list[str]:
    """Those for which reports give n/m. The built-in ops test the fused functions."""
    return sorted({name.rpartition(".")[0] for name in catalogue()} | {"paddle.incubate.nn.functional", OPTIMIZERS})


def forms_of(name: str) -> list[str]:
    """The rows of a function's methods, operators and in-place forms."""
    api = catalogue().get(name)
    return _forms_by_record().get(api.record.name, []) if api and not api.is_form else []


@functools.cache
def _forms_by_record() -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for api in catalogue().values():
        names.setdefault(api.record.name, []).extend([api.name] * api.is_form)
    return names


@functools.cache
def catalogue_jobs(name: str) -> tuple[Job, ...]:
    """Its sample calls, as they are written. `derived_cases` adds the others."""
    if (api := catalogue().get(name)) is None:
        return ()
    texts = {case: written_out(text) for case, text in api.record.calls.items()}
    if name.rpartition(".")[2][:1].isupper() and not api.record.usage:
        return tuple(Job(name, case, parse_layer(name + it).dtype, LayerLine(name + it)) for case, it in texts.items())
    lines = {case: line for case, text in texts.items() if (line := as_form(api, text))}
    return tuple(Job(name, case, dtype_of(parse(line)), SampleCall(line)) for case, line in lines.items())


def retyped(job: Job, dtype: str) -> Job:
    """With its main tensors in another dtype. A call that has none is asked for that dtype."""
    assert isinstance(job.maker, SampleCall | LayerLine)
    line = job.maker.line
    if job.dtype == UNKNOWN_DTYPE:
        line = f'{line[:-1]}, dtype="{dtype}")'
    else:
        line = re.sub(rf'(Tensor\(\[[\d,]*\],)"{job.dtype}"', rf'\1"{dtype}"', line)
    return replace(job, dtype=dtype, maker=replace(job.maker, line=line, is_retyped=True))


def namespaces(
    public: Mapping[str, Sequence[str]], options: Mapping[str, Mapping[str, bool]], ops_of: Mapping[str, list[str]]
) -> list[Namespace]:
    """From the build's names by namespace, whether each API's options are set, and the ops that name their API."""
    found, reasons = [], _left_out()
    for namespace, names in public.items():
        left_out = {why: sorted(set(names) & set(it.get(namespace, "").split())) for why, it in reasons.items()}
        ops = {name: rows for name in names if (rows := ops_of.get(api := f"{namespace}.{name}") or _aliased(api))}
        left_out = {why: it for why, it in left_out.items() if it}
        own = {api.rpartition(".")[2]: it for api, it in options.items() if api.rpartition(".")[0] == namespace}
        unset = {name: [option for option in it if not it[option]] for name, it in own.items() if not all(it.values())}
        found.append(Namespace(namespace, list(names), left_out, ops, sum(map(len, own.values())), unset))
    return found


def _aliased(name: str) -> list[str]:
    api = catalogue().get(name)
    return [api.record.name] if api and api.form == "alias" else []


def why_left_out(api: str) -> str:
    namespace, _, name = api.rpartition(".")
    return next((why for why, names in _left_out().items() if name in names.get(namespace, "").split()), "")


@functools.cache
def _left_out() -> dict[str, dict[str, str]]:
    return tomli.loads(Path(__file__).with_name("left_out.toml").read_text(encoding="utf-8"))


def written_out(text: str) -> str:
    def tensor(match: re.Match[str]) -> str:
        values = f", values=[{match[4]}]" if match[4] else ""
        return f'Tensor({match[3]},"{_FAMILIES[match[1]]}{match[2]}"{values})'

    return _TENSOR.sub(tensor, " ".join(text.split()))
