"""A program in the legacy format, `.pdmodel`."""

import functools
import importlib.util
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..._data.errors import UsageError
from ..._data.modes import Ir
from .graph import Operator, Type

_PLUMBING = ("feed", "fetch")


@functools.cache
def messages() -> Any:
    """Paddle's definitions of its formats, without the seconds that importing Paddle takes."""
    if (paddle := importlib.util.find_spec("paddle")) is None or paddle.origin is None:
        raise UsageError("reading a saved model needs Paddle, which is not installed here")
    spec = importlib.util.spec_from_file_location("_pb2", Path(paddle.origin).parent / "base/proto/framework_pb2.py")
    assert spec is not None and spec.loader is not None
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def type_of(description: Any) -> Type:
    name = messages().VarType.Type.Name(description.data_type).lower()
    return Type(tuple(description.dims), re.sub(r"^(b?)fp?(?=16|32|64)", r"\1float", name))


class LegacyFile:
    ir: Ir = "legacy"

    def __init__(self, data: bytes) -> None:
        self._program = messages().ProgramDesc.FromString(data)
        main, *inner = self._program.blocks
        # The field is `lod_tensor` or `dense_tensor`, by release.
        tensors = {it.name: part for it in main.vars for field, part in it.type.ListFields() if field.number == 3}
        self.types = {name: type_of(part.tensor) for name, part in tensors.items()}
        self.inputs = {name: name for name in self._columns("feed", "outputs")}
        self.parameters = [it.name for it in main.vars if it.persistable and it.name in tensors]
        self.outputs = self._columns("fetch", "inputs")
        self.operators = [_read(op) for op in main.ops if op.type not in _PLUMBING]
        self.nested = [_read(op) for block in inner for op in block.ops]

    def cut(self, count: int, fetched: Sequence[str]) -> bytes:
        ops = self._program.blocks[0].ops
        return self._with([op for op in ops if op.type not in _PLUMBING][:count], list(self.inputs), fetched)

    def alone(self, index: int) -> bytes:
        """A program of one operator, whose operands are fed."""
        op = [op for op in self._program.blocks[0].ops if op.type not in _PLUMBING][index]
        return self._with([op], [name for name in dict.fromkeys(_read(op).operands) if name not in self.parameters], [])

    def _with(self, ops: Sequence[Any], fed: Sequence[str], fetched: Sequence[str]) -> bytes:
        program = messages().ProgramDesc.FromString(self._program.SerializeToString())
        block = program.blocks[0]
        del block.ops[:]
        block.ops.extend(_plumbing("feed", "feed", name, column) for column, name in enumerate(fed))
        block.ops.extend(ops)
        block.ops.extend(_plumbing("fetch", name, "fetch", column) for column, name in enumerate(fetched))
        return bytes(program.SerializeToString())

    def _columns(self, kind: str, side: str) -> list[str]:
        ops = [op for op in self._program.blocks[0].ops if op.type == kind]
        ops.sort(key=lambda op: next(it.i for it in op.attrs if it.name == "col"))
        return [getattr(op, side)[0].arguments[0] for op in ops]


def _read(op: Any) -> Operator:
    results = [name for slot in op.outputs if slot.parameter != "XShape" for name in slot.arguments]
    return Operator(op.type, [name for slot in op.inputs for name in slot.arguments], results)


def _plumbing(kind: str, source: str, target: str, column: int) -> Any:
    return messages().OpDesc(
        type=kind,
        inputs=[{"parameter": "X", "arguments": [source]}],
        outputs=[{"parameter": "Out", "arguments": [target]}],
        attrs=[{"name": "col", "type": "INT", "i": column}],
    )
