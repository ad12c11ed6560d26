"""A program in PIR's JSON format."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from ..._data.modes import Ir
from .graph import Operator, Type

_DTYPES = {"f": "float", "bf": "bfloat", "i": "int", "ui": "uint", "c": "complex"}
_PARAMETER, _FEEDS, _FETCH = "p", ("1.data", "1.feed"), "1.fetch"


class PirFile:
    ir: Ir = "pir"

    def __init__(self, data: bytes) -> None:
        self._document = json.loads(data)
        self._ops = ops = self._document["program"]["regions"][0]["blocks"][0]["ops"]
        self._results = {str(it["%"]): it for op in ops for it in _results(op)}
        self.types = {name: found for name, it in self._results.items() if (found := _type(it["TT"]))}
        self.inputs = {it.attributes["name"]: it.results[0] for op in ops if op["#"] in _FEEDS for it in [_read(op)]}
        self.parameters = [str(op["O"]["%"]) for op in ops if op["#"] == _PARAMETER]
        self.outputs = [_read(op).operands[0] for op in ops if op["#"] == _FETCH]
        self.operators = list(map(_read, filter(_computes, ops)))
        self.nested = [_read(inner) for op in ops for inner in _inside(op) if _computes(inner)]

    def cut(self, count: int, fetched: Sequence[str]) -> bytes:
        dropped = set(map(id, list(filter(_computes, self._ops))[count:]))
        ops = [op for op in self._ops if id(op) not in dropped and op["#"] != _FETCH]
        template = next(op for op in self._ops if op["#"] == _FETCH)
        for column, name in enumerate(fetched):
            attributes = [
                {"AT": {"#": "0.a_str", "D": f"fetch_name_{column}"}, "N": "name"},
                {"AT": {"#": "0.a_i32", "D": column}, "N": "col"},
            ]
            result = self._results[name] | {"%": 2**30 + column}
            ops.append(template | {"A": attributes, "I": [{"%": int(name)}], "O": [result]})
        (region,) = self._document["program"]["regions"]
        program = {"regions": [region | {"blocks": [region["blocks"][0] | {"ops": ops}]}]}
        return json.dumps(self._document | {"program": self._document["program"] | program}).encode()


def _computes(op: Any) -> bool:
    return op["#"] not in (_PARAMETER, *_FEEDS, _FETCH)


def _inside(op: Any) -> Iterator[Any]:
    for inner in (it for region in op.get("regions", ()) for block in region["blocks"] for it in block["ops"]):
        yield from (inner, *_inside(inner))


def _results(op: Any) -> list[Any]:
    return [op["O"]] if op["#"] == _PARAMETER else list(op["O"])


def _read(op: Any) -> Operator:
    """An operator of another dialect than Paddle's own keeps its number, as in `0.combine`."""
    operands = [str(it["%"]) for part in (op, *_inside(op)) for it in part.get("I", ())]
    attributes = {it["N"]: _attribute(it["AT"]) for it in op["A"]}
    return Operator(op["#"].removeprefix("1."), operands, [str(it["%"]) for it in _results(op)], attributes)


def _attribute(written: Any) -> Any:
    value = written.get("D")
    return list(map(_attribute, value)) if written["#"] == "0.a_array" else value


def _type(written: Any) -> Type | None:
    if written["#"] != "0.t_dtensor":
        return None
    name = written["D"][0]["#"].partition(".t_")[2]
    letters = name.rstrip("0123456789")
    return Type(tuple(written["D"][1]), _DTYPES.get(letters, letters) + name[len(letters) :])
