"""From the catalogue's files to jobs."""

import functools
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import tomli

from ..._data.plan import Job
from ..._data.results import Namespace
from ..calls.caller import CallLine
from ..calls.lists import dtype_of
from ..calls.syntax import parse
from .layers import LayerLine, parse_layer

FOLDER = Path(__file__).parent
NAMESPACES = sorted(file.stem for file in FOLDER.glob("paddle*.toml"))
_FAMILIES = {"f": "float", "bf": "bfloat", "c": "complex", "i": "int", "u": "uint", "bool": "bool"}
_TENSOR = re.compile(r"\b(bool|bf|[fciu](?=\d))(\w*)(\[[\d,]*\])(?:\{([^}]*)\})?")


@functools.cache
def catalogue() -> dict[str, dict[str, str]]:
    """For each API, the line of each of its cases."""
    entries: dict[str, dict[str, str]] = {}
    for namespace in NAMESPACES:
        for names, cases in _read(namespace).items():
            for api in (f"{namespace}.{name}" for name in names.split()):
                known = entries.setdefault(api, {})
                assert known.keys().isdisjoint(cases), f"{api} has two cases of one name"
                known |= {case: api + _written_out(text, _is_layer(api)) for case, text in cases.items()}
    return dict(sorted(entries.items()))


def catalogue_jobs(api: str) -> list[Job]:
    lines = catalogue().get(api, {}).items()
    if _is_layer(api):
        return [Job(api, case, parse_layer(line).dtype, LayerLine(line)) for case, line in lines]
    return [Job(api, case, dtype_of(parse(line)), CallLine(line)) for case, line in lines]


def namespaces(public: Mapping[str, Sequence[str]], ops_of: Mapping[str, list[str]]) -> list[Namespace]:
    """`public` holds the build's names by namespace, and `ops_of` the ops that say which API they test."""
    found, reasons = [], _read("left_out")
    for namespace, names in public.items():
        left_out = {why: sorted(set(names) & set(it.get(namespace, "").split())) for why, it in reasons.items()}
        ops = {name: ops_of[api] for name in names if ops_of.get(api := f"{namespace}.{name}")}
        found.append(Namespace(namespace, list(names), {why: it for why, it in left_out.items() if it}, ops))
    return found


def why_left_out(api: str) -> str:
    namespace, _, name = api.rpartition(".")
    return next((why for why, names in _read("left_out").items() if name in names.get(namespace, "").split()), "")


def _read(stem: str) -> dict[str, dict[str, str]]:
    return tomli.loads((FOLDER / f"{stem}.toml").read_text(encoding="utf-8"))


def _is_layer(api: str) -> bool:
    return api.rpartition(".")[2][:1].isupper()


def _written_out(text: str, is_layer: bool) -> str:
    def tensor(match: re.Match[str]) -> str:
        values = f", values=[{match[4]}]" if match[4] else ""
        return f'Tensor({match[3]},"{_FAMILIES[match[1]]}{match[2]}"{values})'

    text = _TENSOR.sub(tensor, " ".join(text.split()))
    return text if is_layer else f"({text})"
