"""One mode's trials against the expectation, and against the other modes."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .._data import dtypes, tree
from .._data.dtypes import Array
from .._data.modes import DYNAMIC, mode_title
from .._data.results import Finding
from .._data.text import listed
from .._data.trials import TENSOR, Brief, Expectation, Observations, Target, Tensor, Trial
from .tolerance import FLOAT32_ATTRIBUTE, Deviation, deviation, is_zero

NUMERIC_KINDS = ("value", "grad", "input-changed", "property")
_UNWRITTEN = "is in the program, which ran and never wrote it"
_PYTHON_NUMBER = re.compile(r"\b(?:bool|int|float|complex)\b(?!')")


@dataclass
class Diff:
    findings: list[Finding] = field(default_factory=list)
    errors: dict[str, float] = field(default_factory=dict)


def compare(mode: str, observations: Observations, expectation: Expectation | None, brief: Brief) -> Diff:
    diff = Diff()
    others = {name: {t.variant: t for t in trials} for name, trials in observations.items() if name != mode}
    for trial in observations[mode]:
        peers = {name: trials[trial.variant] for name, trials in others.items() if trial.variant in trials}
        _Comparison(diff, mode, trial, peers, brief).check(trial.expectation or expectation)
    return diff


@dataclass(frozen=True)
class _Subject:
    """One array under comparison."""

    name: str
    kind: str  # of the finding, if its numbers are wrong
    find: Callable[[Trial], Tensor | None]


@dataclass
class _Comparison:
    diff: Diff
    mode: str
    trial: Trial
    peers: Mapping[str, Trial]
    brief: Brief

    def check(self, expectation: Expectation | None) -> None:
        trial = self.trial
        if trial.structure is None:
            return
        if trial.broken_properties:
            self.report("property", "the draw", "; ".join(trial.broken_properties), separator=":")
        if expectation and _PYTHON_NUMBER.sub(TENSOR, trial.structure) != _PYTHON_NUMBER.sub(
            TENSOR, expectation.structure
        ):
            self.report("structure", "the result", f"is {trial.structure}, expected {expectation.structure}")
        targets = expectation.outputs if expectation else {}
        for path in trial.outputs:
            self.check_output(path, targets.get(path))
        if not trial.finished:
            return
        # Cotangents follow the outputs, so gradients can only be compared where those have the expected form.
        comparable = {path: _shape(tensor) for path, tensor in trial.outputs.items()} == {
            path: target.value.shape for path, target in targets.items()
        }
        expected_grads = expectation.grads.get(trial.variant, {}) if expectation else {}
        for path in trial.grads:
            self.check_gradient(path, expected_grads, comparable)
        if expectation and trial.executed and not trial.variant.trainable:
            for path in {**trial.changed_inputs, **expectation.changed_inputs}:
                self.check_input(path, expectation)

    def check_output(self, path: str, target: Target | None) -> None:
        subject = _Subject(path, "value", lambda trial: trial.outputs.get(path))
        tensor = self.trial.outputs[path]
        self.check_declaration(path, tensor, target.value.shape if target else None)
        if target is None:
            return
        if tensor.value is None and self.trial.executed:
            self.report("value", path, _UNWRITTEN)
        if not tensor.is_number:
            self.check_dtype(subject, tensor, target)
        self.check_numbers(subject, tensor, target, self.brief.input_scale)

    def check_gradient(self, path: str, targets: Mapping[str, Target | None], comparable: bool) -> None:
        subject = _Subject(f"gradient of {path}", "grad", lambda trial: trial.grads.get(path))
        tensor, target = self.trial.grads[path], targets.get(path)
        shape, dtype = self.brief.inputs[path]
        if tensor is None:
            if self.is_needed(subject, target):
                self.report("missing-grad", subject.name, "is missing")
            return
        self.check_declaration(subject.name, tensor, shape)
        if tensor.value is None:
            if self.trial.executed and self.is_needed(subject, target):
                self.report("grad", subject.name, _UNWRITTEN)
            if tensor.declared_dtype != dtype:
                self.report("declared-dtype", subject.name, f"is declared {tensor.declared_dtype}, expected {dtype}")
        elif tensor.value.shape != shape:
            self.report("shape", subject.name, f"has shape {list(tensor.value.shape)}, expected {list(shape)}")
        elif dtypes.name_of(tensor.value) != dtype:
            self.report("dtype", subject.name, f"is {dtypes.name_of(tensor.value)}, expected {dtype}")
        elif target is not None and comparable:
            self.check_numbers(subject, tensor, target, 1.0)

    def is_needed(self, subject: _Subject, target: Target | None) -> bool:
        """Whether a gradient has to exist. None is a fair way to say zero."""
        if target is not None:
            return not is_zero(target)
        found = [tensor for tensor in map(subject.find, self.peers.values()) if tensor is not None]
        if found:
            return any(tensor.value is None or dtypes.widen(tensor.value).any() for tensor in found)
        return not self.trial.variant.label

    def check_input(self, path: str, expectation: Expectation) -> None:
        def find(trial: Trial) -> Tensor | None:
            return Tensor(trial.changed_inputs[path]) if path in trial.changed_inputs else None

        subject = _Subject(f"input {path}", "input-changed", find)
        tensor, target = find(self.trial), expectation.changed_inputs.get(path)
        if target is not None and target.free:
            return
        if tensor is None:
            self.report(subject.kind, subject.name, "was not updated in place")
        elif target is not None:
            self.check_numbers(subject, tensor, target, self.brief.input_scale)
        elif tree.argument_of(path) not in self.brief.inplace:
            assert tensor.value is not None
            # State such as batch norm's running mean, which the reference does not model.
            is_state = path in expectation.unread_inputs and not self.disagreeing(subject, tensor.value)
            if not is_state:
                self.report(subject.kind, subject.name, "was overwritten, and the op does not list it under `inplace`")

    def check_declaration(self, name: str, tensor: Tensor, expected_shape: tuple[int, ...] | None) -> None:
        shape = expected_shape if tensor.value is None else tensor.value.shape
        if tensor.declared_shape is not None and shape is not None and not _fits(tensor.declared_shape, shape):
            verb = "should be" if tensor.value is None else "is"
            self.report("declared-shape", name, f"is declared {list(tensor.declared_shape)} but {verb} {list(shape)}")
        if tensor.value is not None and tensor.declared_dtype not in (None, dtypes.name_of(tensor.value)):
            self.report(
                "declared-dtype", name, f"is declared {tensor.declared_dtype} but is {dtypes.name_of(tensor.value)}"
            )

    def check_dtype(self, subject: _Subject, tensor: Tensor, target: Target) -> None:
        kind, verb = ("declared-dtype", "is declared") if tensor.value is None else ("dtype", "is")
        own, wanted = _dtype(tensor), target.dtype or dtypes.name_of(target.value)
        if own is None:
            return
        if dtypes.family(own) != dtypes.family(wanted) or (target.dtype and own != wanted):
            expected = target.dtype or f"{dtypes.family(wanted)} values"
            self.report(kind, subject.name, f"{verb} {own}, expected {expected}")
            return
        seen = {mode: _dtype(subject.find(peer)) for mode, peer in self.peers.items() if peer.finished}
        seen = {mode: name for mode, name in seen.items() if name and dtypes.family(name) == dtypes.family(own)}
        seen[self.mode] = own
        # Where the modes disagree, the one that keeps the inputs' dtype is right, and failing that dynamic mode.
        right = next((name for name in (self.brief.precision, seen.get(DYNAMIC)) if name in seen.values()), None)
        right = right or seen[min(seen)]
        if own != right:
            witnesses = listed(mode_title(mode) for mode, name in seen.items() if name == right)
            self.report(kind, subject.name, f"{verb} {own}, but {right} in {witnesses} mode")

    def check_numbers(self, subject: _Subject, tensor: Tensor, target: Target, ambient: float) -> None:
        value, shape = tensor.value, target.shape or target.value.shape
        if value is None or (target.free == "shape" and value.ndim == len(shape)):
            return
        if value.shape != shape:
            self.report("shape", subject.name, f"has shape {list(value.shape)}, expected {list(shape)}")
            return
        if target.free:
            return
        own = dtypes.precision(dtypes.name_of(value))
        precision = dtypes.coarsest([self.brief.precision, target.dtype]) or own
        found = deviation(value, target, precision, ambient)
        if found.wrong and precision == "float64" and self.may_have_float32_attribute(subject, value):
            found = deviation(value, target, precision, ambient, FLOAT32_ATTRIBUTE)
        self.diff.errors[subject.name] = max(self.diff.errors.get(subject.name, 0.0), found.ratio)
        if not found.wrong:
            return
        if own != precision == dtypes.finest([own, precision]) and not deviation(value, target, own, ambient).wrong:
            self.report("dtype", subject.name, f"is {dtypes.name_of(value)}, and so loses the precision of {precision}")
            return
        disagreeing = self.disagreeing(subject, value)
        alike = [mode_title(m) for m, peer in self.peers.items() if peer.has_result and m not in disagreeing]
        company = f" Wrong in the same way in {listed(alike)} mode." if alike else ""
        self.report(subject.kind, subject.name, _describe(found, target) + company, separator=":")

    def may_have_float32_attribute(self, subject: _Subject, value: Array) -> bool:
        """All modes agree, and not because the kernel computed in float32."""
        in_float32 = np.array_equal(dtypes.widen(dtypes.narrow(value, "float32")), value)
        return not in_float32 and not self.disagreeing(subject, value)

    def disagreeing(self, subject: _Subject, value: Array) -> list[str]:
        """The other modes that ran this trial and got something else than `value`."""
        target = Target(dtypes.widen(value))
        precision = dtypes.coarsest([self.brief.precision, dtypes.name_of(value)])

        def agrees(tensor: Tensor | None) -> bool:
            other = None if tensor is None else tensor.value
            return other is not None and other.shape == value.shape and not deviation(other, target, precision).wrong

        return [mode for mode, peer in self.peers.items() if peer.has_result and not agrees(subject.find(peer))]

    def report(self, kind: str, subject: str, text: str, separator: str = "") -> None:
        # A fault that showed in an earlier trial needs no second mention.
        if any((finding.kind, finding.subject) == (kind, subject) for finding in self.diff.findings):
            return
        variant = self.trial.variant
        condition = f", {variant.label}{separator or ','}" if variant.label else separator
        self.diff.findings.append(Finding(kind, f"{subject}{condition} {text}", variant.phase, subject))


def _shape(tensor: Tensor) -> tuple[int, ...] | None:
    return tensor.declared_shape if tensor.value is None else tensor.value.shape


def _dtype(tensor: Tensor | None) -> str | None:
    if tensor is None or tensor.is_number:
        return None
    return tensor.declared_dtype if tensor.value is None else dtypes.name_of(tensor.value)


def _fits(declared: tuple[int, ...], actual: tuple[int, ...]) -> bool:
    return len(declared) == len(actual) and all(d < 0 or d == a for d, a in zip(declared, actual, strict=True))


def _describe(found: Deviation, target: Target) -> str:
    digits = next((n for n in range(6, 17) if _number(found.got, n) != _number(found.want, n)), 17)
    numbers = f"got {_number(found.got, digits)}, expected {_number(found.want, digits)}."
    if target.directions is not None:
        return f"differs along {found.wrong} of {found.total} random directions\nworst projection: {numbers}"
    if not found.index:
        return numbers
    return f"{found.wrong:,} of {found.total:,} elements differ\nworst at {list(found.index)}: {numbers}"


def _number(value: Any, digits: int) -> str:
    return str(value) if isinstance(value, int) else f"{value:.{digits}g}"
