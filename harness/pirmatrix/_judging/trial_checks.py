"""One trial against what the judges expect of it. Each check is a function that yields what it found."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from .._data import dtypes
from .._data.dtypes import Array
from .._data.modes import DYNAMIC, MODES, mode_title
from .._data.results import REFERENCE, Finding
from .._data.text import listed
from .._data.trials import Subject, Tensor, Trial
from .expected import Expectation, Target
from .findings import NUMERIC_KIND, DetailedFinding
from .judges import INDEPENDENT, judge_named
from .observations import Observations
from .tolerance import FLOAT32_ATTRIBUTE, Deviation, at_depth, deviation, is_zero

_UNWRITTEN = " is in the program, which ran and never wrote it"
_UNSETTLED = "No third judge says which is right."


class Checked(NamedTuple):
    subject: Subject
    judge: str
    elements: int


class Unchecked(NamedTuple):
    subject: Subject
    cause: str  # none if there is nothing to check


class Measured(NamedTuple):
    subject: Subject
    ratio: float  # the largest error over its tolerance


Found = DetailedFinding | Checked | Unchecked | Measured


@dataclass(frozen=True)
class ExpectedTrial:
    seen: Observations
    mode: str
    trial: Trial
    expectations: Sequence[Expectation]

    def targets(self, subject: Subject) -> list[Target]:
        """A mode's word does not count where a judge from outside finds that mode wrong."""
        found = [it.targets[subject] for it in self.expectations if subject in it.targets]
        outside = [it for it in found if it.judge in INDEPENDENT and not it.free]

        def is_wrong(target: Target) -> bool:
            precision = self.seen.case.precision
            return any(
                it.array_shape != target.value.shape or deviation(target.value, it, precision).wrong for it in outside
            )

        return [it for it in found if it.judge in INDEPENDENT or not is_wrong(it)]

    def peers(self) -> dict[str, Trial]:
        return self.seen.peers(self.mode, self.trial.variant)

    def agreement(self, subject: Subject, value: Array) -> dict[str, bool]:
        """For each other mode that ran this trial, whether it got `value` too."""
        target = Target(dtypes.widen(value))
        precision = dtypes.coarsest([self.seen.case.precision, dtypes.name_of(value)])
        tensors = {mode: peer.tensor(subject) for mode, peer in self.peers().items() if peer.has_result}
        return {mode: _agrees(tensor, value.shape, target, precision) for mode, tensor in tensors.items()}

    def is_unsettled(self, judge: str, subject: Subject | None, sides_with: Callable[[Trial], bool]) -> bool:
        """Whether `judge` is another mode, and neither a third mode nor an independent judge bears it out."""
        if judge not in MODES or judge == self.mode:
            return False
        if subject and any(it.judge in INDEPENDENT and not it.free for it in self.targets(subject)):
            return False
        return not any(sides_with(peer) for mode, peer in self.peers().items() if mode != judge)

    def fault(
        self, kind: str, subject: Subject | str, text: str, target: Target | None = None, **fields: Any
    ) -> DetailedFinding:
        """`text` follows the subject and the variant, and may name the fields `got` and `expected`."""
        variant, got, expected = self.trial.variant, str(fields.pop("got", "")), str(fields.pop("expected", ""))
        condition = f", {variant.label}{'' if text.startswith(':') else ','}" if variant.label else ""
        message = f"{subject}{condition}{text.format(got=got, expected=expected)}"
        fields |= {"variant": variant.name, "got": got, "expected": expected} | (
            {"judge": target.judge} if target else {}
        )
        finding = Finding(kind, message, variant.phase, str(subject), **fields)
        return DetailedFinding(finding, self.trial, subject if isinstance(subject, Subject) else None, target)

    def disagreement(
        self, kind: str, subject: Subject | str, verb: str, got: Any, expected: Any, rival: str = ""
    ) -> DetailedFinding:
        """On a result's form, as in "out has shape [2], expected [3]". `rival` is a mode that nothing bears out."""
        if not rival:
            return self.fault(kind, subject, f" {verb} {{got}}, expected {{expected}}", got=got, expected=expected)
        text = f" {verb} {{got}}, and {{expected}} in {mode_title(rival)} mode. {_UNSETTLED}"
        return self.fault(kind, subject, text, got=got, expected=expected, judge=rival, is_unsettled=True)


def check_trial(it: ExpectedTrial) -> Iterator[Found]:
    trial = it.trial
    if trial.structure is None:
        return
    if broken := [*trial.broken_properties, *filter(None, (one.broken_property for one in it.expectations))]:
        yield it.fault("property", "the draw", ": {got}", got="; ".join(broken))
    yield from _structure(it)
    for path, tensor in trial.outputs.items():
        yield from _output(it, Subject("output", path), tensor)
    for path in trial.grads if trial.finished else ():
        yield from _gradient(it, Subject("gradient", path))
    if trial.finished and trial.executed and not trial.variant.trainable and not MODES[it.mode].is_deployed:
        for path in it.seen.case.inputs:
            yield from _input(it, Subject("input", path))
    for expectation in it.expectations:
        for path, (own, target) in expectation.own_values.items():
            yield from _state(it, path, own, target)


def _structure(it: ExpectedTrial) -> Iterator[DetailedFinding]:
    def fault(one: Expectation) -> DetailedFinding:
        is_open = it.is_unsettled(one.judge, None, lambda peer: peer.structure == one.structure)
        return it.disagreement("structure", "the result", "is", it.trial.returned, one.structure, one.judge * is_open)

    return (fault(one) for one in it.expectations if one.structure not in (None, it.trial.structure))


def _output(it: ExpectedTrial, subject: Subject, tensor: Tensor) -> Iterator[Found]:
    targets = [_beyond_noise(it, subject, target) for target in it.targets(subject)]
    yield from _declaration(it, subject, tensor, targets[0].value.shape if targets else None)
    for target in targets:
        if tensor.value is None and it.trial.executed:
            yield it.fault("value", subject, _UNWRITTEN, target)
        yield from _dtype_of_output(it, subject, tensor, target)
        yield from _numbers(it, subject, tensor.value, target)


def _beyond_noise(it: ExpectedTrial, subject: Subject, target: Target) -> Target:
    """The first mode says what is noise. A mode that has lost a gradient must not excuse itself."""
    first = it.seen.trials(it.seen.first_mode)[0].outputs.get(subject.path) if it.seen.case.trains else None
    if first is None or first.noise is None or first.value is None or first.value.shape != target.value.shape:
        return target
    return replace(target, error=np.broadcast_to(target.error + first.noise, target.value.shape))


def _gradient(it: ExpectedTrial, subject: Subject) -> Iterator[Found]:
    tensor, targets = it.trial.tensor(subject), it.targets(subject)
    shape, dtype = it.seen.case.inputs[subject.path]
    if tensor is not None:
        yield from _declaration(it, subject, tensor, shape)
    if tensor is None or tensor.value is None:
        yield from _lack_of_gradient(it, subject, tensor, targets)
    elif tensor.value.shape != shape:
        yield it.disagreement("shape", subject, "has shape", list(tensor.value.shape), list(shape))
    elif dtypes.name_of(tensor.value) != dtype:
        yield it.disagreement("dtype", subject, "is", dtypes.name_of(tensor.value), dtype)
    else:
        unlike = {one.judge for one in it.expectations if not _has_same_cotangents(it.trial, one)}
        comparable = [target for target in targets if target.judge not in unlike]
        yield from (found for target in comparable for found in _numbers(it, subject, tensor.value, target))
        yield from () if comparable else [Unchecked(subject, "unjudged-gradient")]


def _has_same_cotangents(trial: Trial, expectation: Expectation) -> bool:
    """They follow the outputs, so gradients can only be compared where those have the expected shapes."""
    shapes = {path: value.shape for path, value in trial.values.items()}
    outputs = ((it.path, target) for it, target in expectation.targets.items() if it.role == "output")
    return all(shapes.get(path) == target.value.shape for path, target in outputs)


def _lack_of_gradient(
    it: ExpectedTrial, subject: Subject, tensor: Tensor | None, targets: Sequence[Target]
) -> Iterator[Found]:
    """None is a fair way to say zero."""
    if targets:
        is_needed = not all(map(is_zero, targets))
    else:
        others = [other for peer in it.peers().values() if (other := peer.tensor(subject))]
        is_needed = any(it.seen.dry_run if one.value is None else dtypes.widen(one.value).any() for one in others)
    if is_needed and tensor is None:
        yield it.fault("missing-grad", subject, " is missing", next(iter(targets), None))
    elif is_needed and it.trial.executed:
        yield it.fault("grad", subject, _UNWRITTEN, next(iter(targets), None))
    elif it.trial.executed:
        yield from (_coverage(it, subject, target) for target in targets)
    dtype = it.seen.case.inputs[subject.path][1]
    if tensor is not None and tensor.declared_dtype != dtype:
        yield it.disagreement("declared-dtype", subject, "is declared", tensor.declared_dtype, dtype)


def _input(it: ExpectedTrial, subject: Subject) -> Iterator[Found]:
    value, targets = it.trial.changed_inputs.get(subject.path), it.targets(subject)
    for target in targets:
        if value is None:
            yield it.fault("input-changed", subject, " was not updated in place", target)
        yield from _numbers(it, subject, value, target)
    if value is None or targets or not it.expectations:
        return
    if subject.path not in it.seen.case.overwritable:
        yield it.fault("input-changed", subject, " was overwritten, and the op does not list it under `inplace`")
    elif it.seen.trials(DYNAMIC)[0].finished:
        yield it.fault("input-changed", subject, " was overwritten, but not in dynamic mode")
    else:
        yield Unchecked(subject, "self-compared")


def _state(it: ExpectedTrial, path: str, own: Array, target: Target) -> Iterator[DetailedFinding]:
    """A buffer as this build's layer made it. The call was given the judge's."""
    dtype, text = dtypes.name_of(own), f" ({_by(target)})."
    precision = dtypes.precision(dtype)
    if (own.shape, dtype) != (target.value.shape, target.dtype):
        got, expected = f"{dtype}{list(own.shape)}", f"{target.dtype}{list(target.value.shape)}"
        yield it.fault(
            "state", path, " is built as {got}, expected {expected}" + text, target, got=got, expected=expected
        )
    elif (found := deviation(own, target, precision, at_depth(precision, it.seen.case.depth))).wrong:
        where = f" is built otherwise: {found.wrong:,} of {own.size:,} elements differ\nworst at {list(found.index)}: "
        yield it.fault("state", path, where + "got {got}, expected {expected}" + text, target, **_worst(found))


def _declaration(
    it: ExpectedTrial, subject: Subject, tensor: Tensor, expected_shape: tuple[int, ...] | None
) -> Iterator[DetailedFinding]:
    declared, shape = tensor.declared_shape, expected_shape if tensor.value is None else tensor.value.shape
    if declared is not None and shape is not None and not _fits(declared, shape):
        text = " is declared {got} but " + ("should be {expected}" if tensor.value is None else "is {expected}")
        yield it.fault("declared-shape", subject, text, got=list(declared), expected=list(shape))
    if tensor.value is not None and tensor.declared_dtype not in (None, actual := dtypes.name_of(tensor.value)):
        text = " is declared {got} but is {expected}"
        yield it.fault("declared-dtype", subject, text, got=tensor.declared_dtype, expected=actual)


def _dtype_of_output(it: ExpectedTrial, subject: Subject, tensor: Tensor, target: Target) -> Iterator[DetailedFinding]:
    kind, verb = ("declared-dtype", "is declared") if tensor.value is None else ("dtype", "is")
    own, wanted, precision = _dtype(tensor), target.dtype or dtypes.name_of(target.value), it.seen.case.precision
    if own is None:
        return
    family = dtypes.family(wanted)
    if target.dtype and own != wanted:
        yield it.disagreement(kind, subject, verb, own, wanted)
    elif dtypes.family(own) != family:
        if it.is_unsettled(
            target.judge, subject, lambda peer: dtypes.family(_dtype(peer.tensor(subject)) or "") == family
        ):
            yield it.disagreement(kind, subject, verb, own, family, target.judge)
        else:
            yield it.fault(kind, subject, f" {verb} {{got}}, expected {{expected}} values", got=own, expected=family)
    elif own != precision and (family == "float" or it.mode != DYNAMIC):
        names = {mode: _dtype(peer.tensor(subject)) for mode, peer in it.peers().items() if peer.finished}
        found = {mode: name for mode, name in names.items() if name and dtypes.family(name) == family} | {it.mode: own}
        # Where the modes disagree, the one that keeps the inputs' dtype is right, and failing that dynamic mode.
        right = precision if precision in found.values() else found[min(found)]
        modes = [mode for mode, name in found.items() if name == right]
        if own != right and right != precision and len(modes) == 1:
            yield it.disagreement(kind, subject, verb, own, right, modes[0])
        elif own != right:
            text = f" {verb} {{got}}, but {{expected}} in {listed(map(mode_title, modes))} mode"
            yield it.fault(kind, subject, text, got=own, expected=right)


def _numbers(it: ExpectedTrial, subject: Subject, value: Array | None, target: Target) -> Iterator[Found]:
    case, shape = it.seen.case, target.array_shape
    if value is None:
        return
    if value.shape != shape and not (target.any_shape and value.ndim == len(shape)):
        is_open = it.is_unsettled(target.judge, subject, lambda peer: _shape(peer.tensor(subject)) == shape)
        yield it.disagreement("shape", subject, "has shape", list(value.shape), list(shape), target.judge * is_open)
        return
    if target.free:
        yield Unchecked(subject, target.free)
        return
    own = dtypes.precision(dtypes.name_of(value))
    has_own_dtypes = target.judge in INDEPENDENT and INDEPENDENT[target.judge].has_own_dtypes
    precision = dtypes.coarsest([case.precision, own if has_own_dtypes else target.dtype]) or own
    found = deviation(value, target, precision, at_depth(precision, case.depth))
    if found.needs_slack and precision == "float64" and _may_have_float32_attribute(it, subject, value):
        found = deviation(value, target, precision, FLOAT32_ATTRIBUTE)
    yield Measured(subject, found.ratio)
    yield _coverage(it, subject, target, needed_slack=found.needs_slack and not found.wrong)
    if not found.wrong:
        return
    if own and own != precision == dtypes.finest([own, precision]) and not deviation(value, target, own).wrong:
        text = " is {got}, and so loses the precision of {expected}"
        yield it.fault("dtype", subject, text, got=dtypes.name_of(value), expected=precision)
    else:
        yield _wrong_numbers(it, subject, value, target, found)


def _coverage(it: ExpectedTrial, subject: Subject, target: Target, needed_slack: bool = False) -> Checked | Unchecked:
    """That the subject was checked, or why this judge's word does not count."""
    if target.is_absent:
        return Unchecked(subject, "")
    if target.judge == it.mode:
        return Unchecked(subject, "self-compared")
    if target.is_all_nan:
        return Unchecked(subject, "only-nan")
    if needed_slack:
        return Unchecked(subject, "ill-conditioned")
    return Checked(subject, target.judge, math.prod(target.array_shape))


def _agrees(tensor: Tensor | None, shape: tuple[int, ...], target: Target, precision: str | None) -> bool:
    value = None if tensor is None else tensor.value
    return value is not None and value.shape == shape and not deviation(value, target, precision).wrong


def _may_have_float32_attribute(it: ExpectedTrial, subject: Subject, value: Array) -> bool:
    """All modes agree, and not because the kernel computed in float32."""
    in_float32 = np.array_equal(dtypes.widen(dtypes.narrow(value, "float32")), value)
    return not in_float32 and all(it.agreement(subject, value).values())


def _wrong_numbers(
    it: ExpectedTrial, subject: Subject, value: Array, target: Target, found: Deviation
) -> DetailedFinding:
    def sides_with_judge(peer: Trial) -> bool:
        return _agrees(peer.tensor(subject), value.shape, target, it.seen.case.precision)

    is_unsettled = it.is_unsettled(target.judge, subject, sides_with_judge)
    alike = listed(mode_title(mode) for mode, agrees in it.agreement(subject, value).items() if agrees)
    if is_unsettled:
        text = (
            f"{{got}} here{f' and in {alike} mode' if alike else ''}, {{expected}} in {mode_title(target.judge)} mode. "
        )
        text += _UNSETTLED
    else:
        text = "got {got}, expected {expected}" + ("." if target.judge == REFERENCE else f" ({_by(target)}).")
        text += f" Wrong in the same way in {alike} mode." if alike else ""
    count = f"{found.wrong:,} of {target.value.size:,}"
    if target.directions is not None:
        text = f"differs along {count} directions\nworst projection: {text}"
    elif found.index:
        text = f"{count} elements differ\nworst at {list(found.index)}: {text}"
    return it.fault(
        NUMERIC_KIND[subject.role], subject, f": {text}", target, is_unsettled=is_unsettled, **_worst(found)
    )


def _worst(found: Deviation) -> dict[str, Any]:
    """A finding's fields, with as many digits as it takes to tell the two numbers apart."""
    digits = next((n for n in range(6, 17) if _number(found.got, n) != _number(found.want, n)), 17)
    numbers = {"got": _number(found.got, digits), "expected": _number(found.want, digits)}
    return numbers | {"wrong": found.wrong, "error": float(f"{found.error:.3g}")}


def _by(target: Target) -> str:
    return f"by {judge_named(target.judge).title}"


def _dtype(tensor: Tensor | None) -> str | None:
    """A Python number's says nothing."""
    if tensor is None or tensor.value is None:
        return tensor.declared_dtype if tensor else None
    return None if tensor.is_python and not tensor.value.ndim else dtypes.name_of(tensor.value)


def _shape(tensor: Tensor | None) -> tuple[int, ...] | None:
    return None if tensor is None or tensor.value is None else tensor.value.shape


def _fits(declared: tuple[int, ...], actual: tuple[int, ...]) -> bool:
    return len(declared) == len(actual) and all(d in (-1, a) for d, a in zip(declared, actual, strict=True))


def _number(value: Any, digits: int) -> str:
    return str(value) if isinstance(value, int) else f"{value:.{digits}g}"
