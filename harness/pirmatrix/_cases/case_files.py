"""Case files: named parameter sets for an op's `inputs`, in TOML."""

import inspect
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NoReturn

import tomli

from .._data.dtypes import NAMES as DTYPES
from .._data.errors import UsageError, suggestion
from .._data.files import read_text
from .models.model import Model
from .op import Op

SCHEMA = 2  # which reserves the key `grad`
MAX_BYTES = 2**20
MAX_NESTING = 16
DEFAULT_STEPS, MAX_STEPS = 5, 1000
CASE_NAME = re.compile(r"\w[\w.-]*")
SWITCHES = ("extended", "unknown_dims")


@dataclass(frozen=True)
class CaseTable:
    name: str
    parameters: dict[str, Any] = field(default_factory=dict)
    dtypes: tuple[str, ...] = ()  # empty: whatever `inputs` returns
    extended: bool = False
    unknown_dims: bool = False
    grad: tuple[str, ...] | None = None  # in place of the op's
    training: bool = False
    steps: int = 0  # that the model's optimizer takes


DEFAULT_CASES = (CaseTable("default"),)


def with_training(cases: tuple[CaseTable, ...], op: Op | Model) -> tuple[CaseTable, ...]:
    """A model that has an optimizer gets a case that uses it, unless it has one."""
    if not _trains(op) or any(case.steps for case in cases):
        return cases
    name = next(it for it in ("train", *(f"train{n}" for n in range(len(cases)))) if all(it != c.name for c in cases))
    first = min(cases, key=lambda case: case.extended)
    return *cases, CaseTable(name, first.parameters, first.dtypes[:1], first.extended, steps=DEFAULT_STEPS)


def read_cases(path: Path, op: Op | Model) -> tuple[CaseTable, ...]:
    return _CaseFile(path, op).cases()


class _CaseFile:
    def __init__(self, path: Path, op: Op | Model) -> None:
        self.path, self.op = path, op
        self.switches = (*SWITCHES, "training") if isinstance(op, Model) else SWITCHES
        self.text = read_text(path, MAX_BYTES)

    def cases(self) -> tuple[CaseTable, ...]:
        try:
            document = tomli.loads(self.text)
        except tomli.TOMLDecodeError as error:
            raise UsageError(f"{self.path}:{error.lineno}: not valid TOML: {error.msg}") from None
        except RecursionError:
            raise UsageError(f"{self.path}: nested deeper than the limit of {MAX_NESTING}") from None
        self.schema = document.get("schema", 1)
        if type(self.schema) is not int:
            self.fail(f"schema must be a whole number without quotes, as in: schema = {SCHEMA}", "schema")
        if not 1 <= self.schema <= SCHEMA:
            self.fail(f"schema {self.schema} is unknown to this pirmatrix, which reads 1 to {SCHEMA}", "schema")
        for key in document:
            if key not in (known := ("schema", "dtypes", "cases")):
                self.fail(f"unknown key {key!r}.{suggestion(key, known)}", key)
        dtypes = self.dtypes(document, ())
        tables = document.get("cases", {"default": {}} if dtypes else {})
        if not isinstance(tables, dict) or not tables:
            self.fail("expected one [cases.NAME] table for each case", "cases")
        return tuple(self.case(name, table, dtypes) for name, table in tables.items())

    def case(self, name: str, table: Any, default_dtypes: tuple[str, ...]) -> CaseTable:
        if not isinstance(table, dict):
            self.fail(f"{name!r} must be a table, written [cases.{name}]", name)
        if not CASE_NAME.fullmatch(name):
            self.fail(f"a case's name is made of letters, digits, '_', '.' and '-', not {name!r}", name)
        for switch in self.switches:
            if not isinstance(table.get(switch, False), bool):
                self.fail(f"{switch} must be true or false", name, switch)
        parameters = {key: value for key, value in table.items() if key not in ("dtypes", *self.switches)}
        # In format 1 it may be a parameter of `inputs`.
        is_reserved = self.schema > 1 or not _takes(self.op, "grad")
        grad = parameters.pop("grad", None) if is_reserved else None
        grad = [grad] if isinstance(grad, str) else grad
        if grad is not None and not (isinstance(grad, list) and all(isinstance(it, str) for it in grad)):
            self.fail('grad must be a list of arguments\' names, such as ["x"]', name, "grad")
        steps = self.steps(name, parameters)
        self.check_parameters(name, parameters)
        switches = {switch: table.get(switch, False) for switch in self.switches}
        dtypes = self.dtypes(table, (name,)) or default_dtypes
        return CaseTable(name, parameters, dtypes, **switches, grad=None if grad is None else tuple(grad), steps=steps)

    def steps(self, case: str, parameters: dict[str, Any]) -> int:
        """Takes them out of `parameters`. Without an optimizer they may be a parameter of `inputs`."""
        if "steps" not in parameters or not isinstance(self.op, Model):
            return 0
        if not _trains(self.op):
            if not _takes(self.op, "steps"):
                self.fail(f"steps needs an optimizer, and the model {self.op.name} has none", case, "steps")
            return 0
        if type(steps := parameters.pop("steps")) is not int or not 1 <= steps <= MAX_STEPS:
            self.fail(f"steps must be a whole number from 1 to {MAX_STEPS:,}", case, "steps")
        return int(steps)

    def dtypes(self, table: dict[str, Any], where: tuple[str, ...]) -> tuple[str, ...]:
        if "dtypes" not in table:
            return ()
        names = [table["dtypes"]] if isinstance(table["dtypes"], str) else table["dtypes"]
        if not isinstance(names, list) or not names or not all(isinstance(name, str) for name in names):
            self.fail('dtypes must be a list of names, such as ["float32"]', *where, "dtypes")
        cleaned = tuple(dict.fromkeys(name.strip().lower() for name in names))
        for name in cleaned:
            if name not in DTYPES:
                self.fail(f"unknown dtype {name!r}.{suggestion(name, DTYPES)}", *where, "dtypes")
        return cleaned

    def check_parameters(self, case: str, parameters: dict[str, Any]) -> None:
        accepted = list(inspect.signature(self.op.inputs).parameters.values())[1:]
        named = {p.name: p for p in accepted if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL) and p.name != "dtype"}
        for key, value in parameters.items():
            if key == "dtype" or not _takes(self.op, key):
                hint = suggestion(key, [*named, "dtypes", "grad", *self.switches])
                self.fail(f"{self.op.name}'s inputs() has no parameter {key!r}.{hint}", case, key)
            if _nests_deeper(value, MAX_NESTING):
                self.fail(f"{key} is nested deeper than the limit of {MAX_NESTING}", case, key)
        for key, parameter in named.items():
            if parameter.default is parameter.empty and key not in parameters:
                self.fail(f"case {case!r} gives no {key!r}, which {self.op.name}'s inputs() needs", case)

    def fail(self, message: str, *keys: str) -> NoReturn:
        """Raise with the line of the last key. The TOML parser keeps no positions, so search for each in turn."""
        position = 0
        for key in keys:
            pattern = re.compile(rf"^[^#\n]*?(?<![\w-]){re.escape(key)}[\"']?[ \t]*[=\].]", re.MULTILINE)
            if match := pattern.search(self.text, position):
                position = match.start()
        line = self.text.count("\n", 0, position) + 1
        raise UsageError(f"{self.path}:{line}: {message}")


def _trains(op: Op | Model) -> bool:
    return isinstance(op, Model) and op.optimizer is not None


def _takes(op: Op | Model, key: str) -> bool:
    accepted = list(inspect.signature(op.inputs).parameters.values())[1:]
    return any(p.kind is p.VAR_KEYWORD or (p.name == key and p.kind is not p.VAR_POSITIONAL) for p in accepted)


def _nests_deeper(value: Any, limit: int) -> bool:
    if not isinstance(value, list | dict):
        return False
    children = value.values() if isinstance(value, dict) else value
    return limit == 0 or any(_nests_deeper(child, limit - 1) for child in children)
