"""From a dotted name to the record that describes it."""

import functools
import importlib
import pkgutil
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from ..._data.case import Allowed
from . import forms, records
from .makers import Maker
from .record import Record

TENSOR = "paddle.Tensor"


@dataclass(frozen=True)
class Api:
    """A name, and how it stands to its record."""

    name: str
    record: Record
    form: Literal["own", "alias", "method", "in-place", "operator", "reflected"] = "own"

    @property
    def is_form(self) -> bool:
        return self.form not in ("own", "alias")


@functools.cache
def all_records() -> dict[str, Record]:
    """By their own names."""
    found: dict[str, Record] = {}
    for module in pkgutil.walk_packages(records.__path__, f"{records.__name__}."):
        namespace = getattr(importlib.import_module(module.name), "api", None)
        for record in namespace.records if namespace else ():
            assert record.name not in found, f"{record.name} has two records"
            found[record.name] = record
    return found


@functools.lru_cache(maxsize=4096)
def api_named(name: str) -> Api | None:
    namespace, _, last = name.rpartition(".")
    if record := all_records().get(name):
        return Api(name, record)
    if record := _by_alias().get(name):
        return Api(name, record, "alias")
    if last.startswith("__"):
        return next(_operators(name, last.strip("_")), None) if namespace == TENSOR else None
    functions = [api_named(f"{it}.{last}") for it in forms.METHOD_NAMESPACES if namespace == TENSOR]
    if function := next(filter(None, functions), None):
        return Api(name, function.record, "in-place" if function.form == "in-place" else "method")
    plain = api_named(name[:-1]) if name.endswith("_") else None
    return plain and replace(plain, name=name, form="in-place")


def aliases_of(name: str) -> list[str]:
    return list(record.aliases) if (record := all_records().get(name)) else []


def valid_inputs(name: str) -> dict[str, Maker | None]:
    """A name with no record borrows from its namesake, as `paddle.compat.split` does from `paddle.split`."""
    api = api_named(name)
    record = api.record if api else _namesake(name)
    inputs = list(record.inputs.items()) if record else []
    return dict(inputs[1::-1] if api and api.form == "reflected" else inputs)


def allowed_for(name: str) -> Allowed:
    """By an API's dotted name, or by the name of its operator."""
    record = api.record if (api := api_named(name)) else _namesake(name)
    return record.allowed if record else Allowed()


@functools.cache
def not_derivatives() -> frozenset[str]:
    """The operators whose gradient is not their derivative, by design."""
    return frozenset(name for record in all_records().values() for name in record.allowed.not_derivatives)


def _operators(name: str, symbol: str) -> Iterator[Api]:
    if function := (forms.OPERATORS | forms.COMPARISONS | forms.UNARY_OPERATORS).get(symbol):
        yield Api(name, all_records()[f"paddle.{function}"], "operator")
    if symbol[:1] in ("r", "i") and (function := forms.OPERATORS.get(symbol[1:])):
        yield Api(name, all_records()[f"paddle.{function}"], "reflected" if symbol[0] == "r" else "in-place")


@functools.cache
def _by_alias() -> dict[str, Record]:
    return {alias: record for record in all_records().values() for alias in record.aliases}


@functools.cache
def _by_last_name() -> dict[str, Record]:
    """Of several, the one in the outermost namespace."""
    names = sorted((all_records() | _by_alias()).items(), key=lambda it: (it[0].count("."), it[0]), reverse=True)
    return {name.rpartition(".")[2]: record for name, record in names if ".sparse." not in name and not record.usage}


def _namesake(name: str) -> Record | None:
    last = name.rpartition(".")[2]
    return _by_last_name().get(last) or _by_last_name().get(last.removesuffix("_"))
