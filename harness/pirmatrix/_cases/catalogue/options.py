"""The options that an API has in the installed build, and those of them that its sample calls set."""

import inspect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from ..._data.plan import Job
from ..apis.counterparts import in_paddle, is_default, signature_of
from ..apis.lookup import api_named
from ..call_syntax import Call, parse
from .entries import catalogue, catalogue_jobs
from .layers import LayerLine, parse_layer

FORWARD = "forward."  # before the name of an option of a layer's call

# Those that no record has to set or excuse, by the reason.
NOT_COUNTED = {
    "It only labels a variable": ("name", "*_name"),
    "A run chooses the device": ("device", "place", "pin_memory"),
    "A run chooses what is trainable": ("requires_grad",),
    "It says how a parameter starts and is updated, and a run draws the parameters itself": ("*_attr", "*_attrs"),
    "The derived case `+out` sets it": ("out",),
}


@dataclass(frozen=True)
class Option:
    api: str
    name: str
    parameter: inspect.Parameter
    position: int  # among the parameters, without `self`

    def is_set_by(self, job: Job) -> bool:
        """To anything but its default."""
        call = _call_of(job, self.name.startswith(FORWARD))
        given = self.values_in(call.positional, call.keywords)
        return any(not is_default(value, self.parameter) for value in given)

    def values_in(self, positional: Sequence[Any], keywords: dict[str, Any]) -> list[Any]:
        """One, or none if the call leaves it out."""
        if self.parameter.name in keywords:
            return [keywords[self.parameter.name]]
        is_positional = self.parameter.kind is not self.parameter.KEYWORD_ONLY
        return list(positional[self.position : self.position + 1]) if is_positional else []


def options_of(api: str) -> list[Option]:
    """Those that can affect a result, for all that is known. This needs Paddle."""
    inert = known.record.inert if (known := api_named(api)) else {}
    excused = [*inert, *(pattern for patterns in NOT_COUNTED.values() for pattern in patterns)]
    return [
        option
        for option in _all_options(api)
        if not any(fnmatchcase(name, it) for it in excused for name in (option.name, option.parameter.name))
    ]


def options_set() -> dict[str, dict[str, bool]]:
    """For each record, whether a sample call sets each of its options. Its other forms are given the same calls."""
    found = {name: options_of(name) for name, api in catalogue().items() if api.form == "own"}
    return {
        name: {option.name: any(map(option.is_set_by, catalogue_jobs(name))) for option in options}
        for name, options in found.items()
        if options
    }


def _all_options(api: str) -> Iterator[Option]:
    found = in_paddle(api)
    callables = {"": found, FORWARD: getattr(found, "forward", None)} if isinstance(found, type) else {"": found}
    for prefix, function in callables.items():
        signature = signature_of(function)
        parameters = list(signature.parameters.values() if signature else ())[bool(prefix) :]
        for position, parameter in enumerate(parameters):
            if parameter.default is not parameter.empty:
                yield Option(api, prefix + parameter.name, parameter, position)


def _call_of(job: Job, is_forward: bool) -> Call:
    line = job.maker.listed_as[0]
    if not isinstance(job.maker, LayerLine):
        return parse(line)
    return parse_layer(line).forward if is_forward else parse_layer(line).constructor
