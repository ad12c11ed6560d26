"""Looking inside a layer in any mode, by making the values between its sublayers outputs of the call."""

import contextlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import paddle

from .._data import dtypes, tree
from .._data.case import Case
from .._data.traces import Point, Trace, sketch
from .._data.trials import Trial, Variant
from . import compat
from .trials import TrialRunner

_OFFSETS = "offsets"  # an argument of the probed case: zeros to add at each point, whose gradients are the point's
_UNTELLING = ("data", "feed", "full", "full_int_array", "fill_constant")


def trace_layer(case: Case, runner: TrialRunner, mode: str, variant: Variant, steps: Sequence[int] = ()) -> Trace:
    """With `steps`, the points are the results of those operators, and not the sublayers' own."""
    probes = _Probes(case, steps)
    trial = runner.forward(probes.case(), mode)
    if variant.trainable and trial.finished:
        values = {point.key: trial.values.get(f"out[1][{index}]") for index, point in enumerate(probes.points)}
        offsets = {key: np.zeros_like(it) for key, it in values.items() if it is not None and dtypes.is_inexact(it)}
        probes, results = _Probes(case, steps, offsets), _results_of(trial)
        forward = replace(trial, outputs={path: trial.outputs[path] for path in results})
        paths = tuple(f"{_OFFSETS}[{key!r}]" for key in offsets)
        trial = runner.backward(probes.case(), mode, forward, Variant((*variant.trainable, *paths)))
    if not trial.finished:
        return Trace(probes.points, probes.operators, probes.raised_in, str(trial.failure))
    return Trace(list(_filled(probes.points, trial, case)), probes.operators)


def _results_of(trial: Trial) -> list[str]:
    return [path for path in trial.outputs if path.startswith("out[0]")]


def _filled(points: Sequence[Point], trial: Trial, case: Case) -> Iterator[Point]:
    def gradient(path: str) -> list[float]:
        grad = trial.grads.get(path)
        return [] if grad is None or grad.value is None else sketch(grad.value)

    waiting: dict[str, list[str]] = {}
    for path in case.info.state:
        waiting.setdefault(path.removeprefix("self.").rpartition(".")[0], []).append(path)
    for index, point in enumerate(points):
        # A parameter's gradient follows from that of its layer's output, so it stands just before that.
        for path in waiting.pop(point.layer, ()) if point.side == "output" else ():
            yield from [Point(path, "parameter", point.layer, gradient=found)] if (found := gradient(path)) else []
        if (value := trial.values.get(f"out[1][{index}]")) is not None:
            point.shape, point.value = value.shape, sketch(value)
            point.gradient = gradient(f"{_OFFSETS}[{point.key!r}]")
            yield point


class _Probes:
    def __init__(self, case: Case, steps: Sequence[int], offsets: dict[str, Any] | None = None) -> None:
        self.plain, self.steps, self.offsets = case, steps, offsets or {}
        self.points: list[Point] = []
        self.operators: list[str] = []
        self.raised_in: str | None = None

    def case(self) -> Case:
        arguments = self.plain.arguments | {_OFFSETS: self.offsets}
        # `to_static` rewrites all that it calls, lambdas apart.
        callee = replace(self.plain.callee, function=lambda _, /, **given: self._call(given))
        return replace(self.plain, arguments=arguments, callee=callee)

    def _call(self, arguments: dict[str, Any]) -> Any:
        self.points, self._given, self._stack = [], arguments.pop(_OFFSETS), list[str]()
        self._values: list[tuple[Any, Any]] = []  # each point's, before and after its offset
        self._copies: list[Any] = []
        self._counts = Counter[str]()
        try:
            with self._hooked():
                result = self.plain.callee.function(paddle, **arguments)
        except Exception:
            self.raised_in = self._stack[-1] if self._stack else None
            raise
        if not paddle.in_dynamic_mode():
            self._read_program()
        return result, self._copies

    @contextlib.contextmanager
    def _hooked(self) -> Iterator[None]:
        assert self.plain.callee.layer is not None

        def hook(name: str, part: Any) -> None:
            def before(_: Any, inputs: Any) -> Any:
                self._stack.append(name)
                return self._noted("input", inputs)

            def after(_: Any, __: Any, outputs: Any) -> Any:
                outputs = self._noted("output", outputs)
                self._stack.pop()
                return outputs

            stack.callback(part.register_forward_pre_hook(before).remove)
            stack.callback(part.register_forward_post_hook(after).remove)

        with contextlib.ExitStack() as stack:
            for name, part in self.plain.callee.layer.layer.named_sublayers(include_self=True):
                hook(name, part)
            yield

    def _noted(self, side: Any, values: Any) -> Any:
        *_, outer, layer = ["", *self._stack]
        self._counts[name := f"{layer} {side}"] += 1

        def note(path: str, value: Any) -> Any:
            if not (compat.is_eager_tensor(value) or compat.is_graph_value(value)) or compat.is_absent(value):
                return value
            self.points.append(point := Point(f"{name} {self._counts[name]}{path}", side, layer, outer))
            self._copies.append(_copy(value))
            self._values.append((value, value + self._given[point.key] if point.key in self._given else value))
            return self._values[-1][1]

        return tree.map_leaves(note, values, "")

    def _read_program(self) -> None:
        """Which operators lie between the points. Our own copies and offsets are left out."""
        ours = {compat.value_name(it) for it in self._copies}
        ours |= {compat.value_name(after) for before, after in self._values if after is not before}
        flow = [it for it in compat.dataflow(paddle.static.default_main_program()) if ours.isdisjoint(it[2])]
        makers = {name: index for index, (_, _, results) in enumerate(flow) for name in results}
        telling = [index for index, it in enumerate(flow) if it[0] not in _UNTELLING and "." not in it[0]]
        places = {index: place for place, index in enumerate(telling)}
        self.operators = [flow[index][0] for index in telling]
        claimed: set[int] = set()
        for point, (value, _) in zip(self.points, self._values, strict=True):
            waiting, found = [compat.value_name(value)], []
            while waiting:
                if (index := makers.get(waiting.pop())) is not None and index not in claimed:
                    claimed.add(index)
                    found.append(index)
                    waiting += flow[index][1]
            point.steps = sorted(places[index] for index in found if index in places)
        if self.steps:
            self.points = [Point(str(step), steps=[step]) for step in self.steps]
            self._copies = [_copy(next(iter(flow[telling[step]][2].values()))) for step in self.steps]


def _copy(value: Any) -> Any:
    """Which no later operator overwrites, and through which no gradient flows."""
    copy = value.detach().clone() if paddle.in_dynamic_mode() else paddle.assign(value)
    copy.stop_gradient = True
    return copy
