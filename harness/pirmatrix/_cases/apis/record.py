"""An API's record."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from ..._data.case import Allowed
from .allowances import Allowance
from .makers import Maker

Function = Callable[..., Any]


@dataclass(frozen=True)
class Record:
    name: str  # dotted in full
    calls: Mapping[str, str]  # each sample's arguments, by case. The first also gets the edge cases
    aliases: tuple[str, ...]
    inputs: Mapping[str, Maker | None]  # for its leading parameters, in order. None: the default values will do
    allowances: Sequence[Allowance]
    inert: Mapping[str, str]  # the options that cannot affect a result, each with the reason
    numpy: Function | None
    torch: Function | None
    # For an API that one call cannot test, such as a class: usage(paddle, the API, *a sample's arguments) stands for
    # the call, and `numpy` takes the same arguments. A script copies its source. No call list ever reaches either.
    usage: Function | None

    @cached_property
    def allowed(self) -> Allowed:
        return self.allowing(Allowed(), ())

    def allowing(self, allowed: Allowed, names: Collection[str]) -> Allowed:
        """With the allowances added that hold in a call. `names` are its case and its keywords."""
        held = (it for it in self.allowances if not it.only_with or not set(names).isdisjoint(it.only_with))
        return replace(allowed, **{name: value for it in held for name, value in it.fields.items()})


class Namespace:
    """Collects the records of one module."""

    def __init__(self, name: str) -> None:
        self.name, self.records = name, list[Record]()

    def __call__(
        self,
        name: str,
        default: str | None = None,
        /,
        *,
        aliases: str = "",
        inputs: Mapping[str, Maker | None] | None = None,
        allows: Sequence[Allowance] = (),
        inert: Mapping[str, str] | None = None,
        numpy: Function | None = None,
        torch: Function | None = None,
        usage: Function | None = None,
        **calls: str,
    ) -> Record:
        """Every other keyword is a case. A record with none serves call lists only."""
        calls = ({} if default is None else {"default": default}) | {it.removesuffix("_"): calls[it] for it in calls}
        others = tuple(it if it.startswith("paddle.") else f"{self.name}.{it}" for it in aliases.split())
        record = Record(f"{self.name}.{name}", calls, others, inputs or {}, allows, inert or {}, numpy, torch, usage)
        self.records.append(record)
        return record
