"""Writing out a program in either IR, in one notation, for a person to read."""

from __future__ import annotations

import contextlib
import dataclasses
import itertools
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import paddle

from .._data.case import Problem
from .._data.dtypes import abbreviated
from .._data.modes import LEGACY, PIR
from .._data.trials import FORWARD, Listing, Statement, Trial, Variant
from . import compat, fallbacks
from .graphs import attribute_text, feed_labels
from .modes import Request, _static
from .trials import cotangents_for

_NOTHING = "_"
_BOOKKEEPING = re.compile(r"op_\w+|use_(mkldnn|onednn|cudnn)|(mkldnn|onednn)_\w+|with_quant_attr|place|Scale_\w+")
_UNSET = ("False", "[]", "", "None")


def listings(problem: Problem, mode: str, variant: Variant, place: Any, lower: bool) -> Iterator[Listing]:
    """The forward, then the variant, then its kernels, so that a crash loses only the last step."""
    guard, gradients, read = _IRS[mode]
    listing = Listing()
    cotangents: dict[str, Any] = {}
    for step in dict.fromkeys([FORWARD, variant]):
        request, trial = Request(problem, place, cotangents), Trial(step)
        try:
            with guard():
                graph = _static.build(request, trial, gradients)
                statements = tuple(read(graph.main, feed_labels(graph, request, trial), _fetched(graph, trial)))
                listing = Listing(statements, "", bool(graph.startup.global_block().ops), step == variant)
                yield listing
                if lower and listing.is_whole:
                    yield dataclasses.replace(listing, lowered=_lowered(graph, place))
        except Exception as error:
            yield dataclasses.replace(listing, problem=f"{type(error).__name__}: {_gist(str(error))}")
            return
        cotangents = {p: v for p, v in cotangents_for(problem, trial, True).items() if variant.output in (None, p)}


def _gist(error: str) -> str:
    return " ".join(error.rpartition("Error Message Summary:")[2].replace("-" * 22, "").split())


def _fetched(graph: _static.Graph, trial: Trial) -> list[tuple[str, Any]]:
    labels = {id(tensor): path for path, tensor in trial.outputs.items()}
    labels |= {id(tensor): f"d({path})" for path, tensor in trial.grads.items()}
    return [(labels[id(tensor)], value) for tensor, value in graph.fetches]


def _lowered(graph: _static.Graph, place: Any) -> tuple[tuple[str, str, str], ...]:
    programs: list[str] = []
    with contextlib.suppress(Exception), fallbacks.lowered_programs(programs):  # it is printed before it runs
        compat.run_program(paddle.static.Executor(place), graph, [value for _, value in graph.fetches])
    return tuple(dict.fromkeys(kernel for program in programs for kernel in fallbacks.chosen_kernels(program)))


class _Names(dict[Any, str]):
    """The user's name for a value, or else a number."""

    def __init__(self, known: Mapping[Any, str]) -> None:
        super().__init__(known)
        self.numbers = itertools.count(1)

    def __missing__(self, key: Any) -> str:
        return self.setdefault(key, f"%{next(self.numbers)}")


def _legacy(program: Any, fed: Mapping[str, str], fetched: list[tuple[str, Any]]) -> Iterator[Statement]:
    block = program.global_block()
    names = _Names({value.name: label for label, value in fetched} | dict(fed) | {"@EMPTY@": _NOTHING})
    for op in block.ops:
        if op.type == "data":
            continue
        slots = [[names[name] for name in op.input(slot)] for slot in compat.legacy_input_slots(op)]
        operands = [slot[0] if len(slot) == 1 else f"[{', '.join(slot)}]" for slot in slots if slot]
        written = [name for slot in op.output_names if slot != "XShape" for name in op.output(slot)]
        results = [
            (names[name], _type(dtype, block.var(name).shape))
            for name in written
            if (dtype := compat.legacy_dtype(block, name))
        ]
        plain = {name: value for name, value in op.all_attrs().items() if not hasattr(value, "ops")}
        yield _statement(op.type, results, operands, plain)


def _pir(program: Any, fed: Mapping[str, str], fetched: list[tuple[str, Any]]) -> Iterator[Statement]:
    key = compat.value_key
    names = _Names({key(value): label for label, value in fetched})
    for op in program.global_block().ops:
        operands = [_NOTHING if compat.is_absent_operand(v) else names[key(v)] for v in op.operands_source()]
        keys = [key(value) for value in op.results() if not compat.is_absent(value)]
        is_fetched = any(map(names.__contains__, keys))
        if op.name() == "pd_op.data":
            names[keys[0]] = fed.get(op.attrs()["name"], op.attrs()["name"])
        elif op.name() in ("builtin.parameter", "builtin.get_parameter"):
            continue  # a legacy program has no operator for one either
        elif op.name() == "builtin.combine":
            names[keys[0]] = f"[{', '.join(operands)}]"
        elif op.name() == "builtin.split" and not is_fetched:
            names.update({item: f"{operands[0]}[{index}]" for index, item in enumerate(keys)})
        elif not is_fetched and (constant := _constant(op)):
            names[keys[0]] = constant
        else:
            present = [value for value in op.results() if not compat.is_absent(value)]
            results = [(names[key(v)], _type(d, v.shape) if (d := compat.pir_dtype(v)) else "list") for v in present]
            is_operator = op.name().startswith("pd_op.")
            attributes = compat.signature(op)[1] if is_operator else {}
            yield _statement(compat.plain_name(op.name()), results, operands, attributes)


def _constant(op: Any) -> str | None:
    """PIR passes as an operand much of what a legacy operator has as an attribute."""
    is_scalar = op.name() == "pd_op.full" and list(op.attrs()["shape"]) in ([], [1])
    return attribute_text(op.attrs()["value"]) if is_scalar or op.name() == "pd_op.full_int_array" else None


def _statement(
    operator: str, results: list[tuple[str, str]], operands: list[str], attributes: Mapping[str, Any]
) -> Statement:
    shown = {name: attribute_text(value) for name, value in attributes.items() if not _BOOKKEEPING.fullmatch(name)}
    left = ", ".join(f"{name}:{kind}" for name, kind in results)
    return Statement(
        operator,
        f"{left}{' = ' if left else ''}{operator}({', '.join(operands)})",
        " ".join(f"{name}={text.replace(' ', '')}" for name, text in sorted(shown.items()) if text not in _UNSET),
    )


def _type(dtype: str, shape: Iterable[int]) -> str:
    return f"{abbreviated(dtype)}[{','.join(map(str, shape))}]"


_IRS: dict[str, tuple[Any, _static.Gradients, Any]] = {
    LEGACY: (compat.legacy_ir, compat.legacy_gradients, _legacy),
    PIR: (compat.pir, compat.pir_gradients, _pir),
}
