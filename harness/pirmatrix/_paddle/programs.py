"""Reading a built program in either IR: in terms that compare between programs, and in one notation for people."""

import itertools
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from .._data import dtypes
from .._data.programs import ABSENT, MADE_FROM, GraphOperator
from .._data.trials import Failure
from . import compat

_COTANGENT, _NOTHING = "d(", "_"
_FEEDS = ("pd_op.data", "pd_op.feed")
_CONSTANTS = ("pd_op.full", "pd_op.full_int_array")
_UNTELLING = ("place", "reduce_all")  # the executor picks the one, and kernels work out the other from the axes


def read(program: Any, fed: Mapping[str, str], fetched: Mapping[str, Any]) -> list[GraphOperator]:
    """`fed` has the user's name for each fed value, and `fetched` the values of other names."""
    if compat.is_pir_program(program):
        return list(_PirReader(fed, fetched).nodes(program))
    return list(_legacy_nodes(program.global_block(), fed, fetched))


def translated(program: Any, fed: Mapping[str, str]) -> list[GraphOperator] | Failure:
    try:
        program = compat.translate(program, list(fed))
    except Exception as error:
        return Failure(type(error).__name__, str(error))
    return read(program, fed, {})


class _Names(dict[Any, str]):
    """The user's name for a value, or else a number."""

    def __init__(self, known: Mapping[Any, str]) -> None:
        super().__init__(known)
        self.numbers = itertools.count(1)

    def __missing__(self, key: Any) -> str:
        return self.setdefault(key, f"%{next(self.numbers)}")


def _legacy_nodes(block: Any, fed: Mapping[str, str], fetched: Mapping[str, Any]) -> Iterator[GraphOperator]:
    """Without operands and results to compare: a legacy program is compared after translation."""
    names = _Names({value.name: label for label, value in fetched.items()} | dict(fed) | {"@EMPTY@": _NOTHING})
    for op in (op for op in block.ops if op.type != "data"):
        inputs = {slot: op.input(slot) for slot in compat.legacy_input_slots(op)}
        slots = [[names[name] for name in slot] for slot in inputs.values() if slot]
        operands = [slot[0] if len(slot) == 1 else f"[{', '.join(slot)}]" for slot in slots]
        written = [name for slot in op.output_names if slot != "XShape" for name in op.output(slot)]
        results = {names[it]: _type(d, block.var(it).shape) for it in written if (d := compat.legacy_dtype(block, it))}
        attributes = {name: value for name, value in op.all_attrs().items() if not hasattr(value, "ops")}
        yield GraphOperator(op.type, legacy_dtypes(op), _statement(op.type, results, operands), _texts(attributes))


def legacy_dtypes(op: Any) -> list[str]:
    """As `GraphOperator.dtypes`."""
    operands = [(slot, name) for slot in compat.legacy_input_slots(op) for name in op.input(slot)]
    return _likeliest_first(
        [(slot, compat.legacy_dtype(op.block, name)) for slot, name in operands],
        [compat.legacy_dtype(op.block, name) for name in op.output_arg_names],
    )


class _PirReader:
    """To compare, a value is described by the inputs that it comes from, as each IR numbers them in its own way."""

    def __init__(self, fed: Mapping[str, str], fetched: Mapping[str, Any]) -> None:
        self.fed = fed
        self.names = _Names({compat.value_key(value): label for label, value in fetched.items()})
        self.sources: dict[Any, frozenset[str]] = {}

    def nodes(self, program: Any) -> Iterator[GraphOperator]:
        key, names = compat.value_key, self.names
        for op in program.global_block().ops:
            operands = [_NOTHING if compat.is_absent_operand(it) else names[key(it)] for it in op.operands_source()]
            results = {key(value): value for value in op.results() if not compat.is_absent(value)}
            first, is_fetched = next(iter(results), None), any(map(names.__contains__, results))
            sources = frozenset[str]().union(*map(self.sources_of, op.operands_source()))
            # Each autograd saves other forward values, so a gradient is known by its cotangents alone.
            self.sources[op] = frozenset(name for name in sources if name.startswith(_COTANGENT)) or sources
            if op.name() in _FEEDS:
                names[first] = self.fed.get(op.attrs()["name"], op.attrs()["name"])
                self.sources[op] = frozenset([names[first]])
            elif op.name() == "builtin.combine":
                names[first] = f"[{', '.join(operands)}]"
            elif op.name() == "builtin.split" and not is_fetched:
                names.update({item: f"{operands[0]}[{index}]" for index, item in enumerate(results)})
            elif op.name() in _CONSTANTS and not is_fetched and list(op.attrs().get("shape", [])) in ([], [1]):
                names[first] = _text(op.attrs()["value"])  # what a legacy operator has as an attribute
            elif op.name() not in ("builtin.parameter", "builtin.get_parameter"):  # a legacy program has none either
                types = {
                    names[k]: _type(d, v.shape) if (d := compat.pir_dtype(v)) else "list" for k, v in results.items()
                }
                yield self.node(op, _statement(compat.plain_name(op.name()), types, operands))

    def node(self, op: Any, statement: str) -> GraphOperator:
        inputs, attributes, outputs = compat.signature(op) if op.name().startswith("pd_op.") else ([], {}, [])
        operands = dict(zip(inputs, op.operands_source(), strict=False))
        return GraphOperator(
            compat.plain_name(op.name()),
            _likeliest_first(
                [(name, compat.pir_dtype(item)) for name, value in operands.items() for item in _items(value)],
                map(compat.pir_dtype, op.results()),
            ),
            statement,
            _texts(attributes),
            {name: self.describe(value) for name, value in operands.items() if not self.is_saved_shape(value)},
            {name: _result(value) for name, value in zip(outputs, op.results(), strict=False) if name},
        )

    def is_saved_shape(self, value: Any) -> bool:
        """The translator stands in for a legacy op's XShape with an input that nobody feeds."""
        op = None if compat.is_absent_operand(value) else value.get_defining_op()
        return op is not None and op.name() in _FEEDS and op.attrs()["name"] not in self.fed

    def sources_of(self, value: Any) -> frozenset[str]:
        if compat.is_absent_operand(value) or value.get_defining_op().name() in ("pd_op.full_like", "pd_op.zeros_like"):
            return frozenset()
        return self.sources.get(value.get_defining_op(), frozenset())

    def describe(self, value: Any) -> str:
        if compat.is_absent_operand(value):
            return ABSENT
        op = value.get_defining_op()
        if op.name() == "builtin.combine":
            return f"[{', '.join(map(self.describe, op.operands_source()))}]" if op.num_operands() else ABSENT
        if op.name() in _CONSTANTS:
            return _text(op.attrs()["value"])
        sources = " and ".join(sorted(self.sources_of(value)))
        if op.name() in _FEEDS or not sources:
            return sources or "a constant"
        # The IRs take a list apart with different builtin operators.
        while op.name().startswith("builtin.") and op.num_operands():
            op = op.operand_source(0).get_defining_op()
        return f"{compat.plain_name(op.name())}{MADE_FROM}{sources}"


def _items(value: Any) -> list[Any]:
    if compat.is_absent_operand(value):
        return []
    op = value.get_defining_op()
    return list(op.operands_source()) if op.name() == "builtin.combine" else [value]


def _likeliest_first(operands: Iterable[tuple[str, str | None]], results: Iterable[str | None]) -> list[str]:
    """Python cannot ask which operand keys a kernel. It is the first float, and in a backward op the cotangent."""
    known = [(name, dtype) for name, dtype in operands if dtype and not name.startswith("Shape")]
    floats = [(name, dtype) for name, dtype in known if dtypes.precision(dtype)]
    cotangents = [(name, dtype) for name, dtype in floats if re.search("(_grad|@GRAD)$", name)]
    others = [(name, dtype) for name, dtype in known if dtype != "bool"]
    return [*(dtype for _, dtype in (*cotangents, *floats, *others, *known)), *filter(None, results)]


def _statement(operator: str, results: Mapping[str, str], operands: list[str]) -> str:
    left = ", ".join(f"{name}:{kind}" for name, kind in results.items())
    return f"{left}{' = ' if left else ''}{operator}({', '.join(operands)})"


def _texts(attributes: Mapping[str, Any]) -> dict[str, str]:
    return {name: _text(value) for name, value in attributes.items() if name not in _UNTELLING}


def _text(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_text, value))}]"
    if isinstance(value, float):
        return f"{value:.6g}"  # a legacy program keeps most floats as float32
    return compat.dtype_name(value) if hasattr(value, "name") else str(value)


def _type(dtype: str, shape: Iterable[int]) -> str:
    return f"{dtypes.abbreviated(dtype)}[{','.join(map(str, shape))}]"


def _result(value: Any) -> str:
    dtype = compat.pir_dtype(value)
    return ABSENT if dtype is None or list(value.shape) == [0] else f"{dtype}{list(value.shape)}"
