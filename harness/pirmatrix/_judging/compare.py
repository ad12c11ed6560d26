"""One mode's trials against what the judges expect of them."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .._data import dtypes, tree
from .._data.case import Case, CaseInfo
from .._data.dtypes import Array
from .._data.modes import DYNAMIC, MODES, mode_title
from .._data.results import INDEPENDENT_JUDGES, RECORDING, REFERENCE, TORCH, Finding
from .._data.text import listed
from .._data.trials import Subject, Tensor, Trial
from .expected import Expectation, Target
from .observations import CONTIGUOUS, Observations, Paddle
from .tolerance import FLOAT32_ATTRIBUTE, Deviation, at_depth, deviation, is_zero

_NUMERIC_KIND = {"output": "value", "gradient": "grad", "input": "input-changed"}
NUMERIC_KINDS = (*_NUMERIC_KIND.values(), "property")
_UNWRITTEN = " is in the program, which ran and never wrote it"


@dataclass(frozen=True)
class Fault:
    """A finding, with the trial and the arrays behind it."""

    finding: Finding
    trial: Trial
    subject: Subject | None = None
    target: Target | None = None


@dataclass
class Comparison:
    faults: list[Fault] = field(default_factory=list)  # one for each trial that shows it
    errors: dict[Subject, float] = field(default_factory=dict)  # the largest, over its tolerance
    checked: dict[Subject, int] = field(default_factory=dict)  # how many elements a judge had values for
    unchecked: dict[Subject, str] = field(default_factory=dict)  # the cause, in a trial where none had
    judges: dict[str, None] = field(default_factory=dict)  # those that had
    skipped: dict[str, str] = field(default_factory=dict)  # why a judge had none
    without_gradient: set[str] = field(default_factory=set)

    def unchecked_causes(self, case: CaseInfo, mode: str, forward: Trial) -> Iterator[str]:
        """Why a pass would not be a full one."""
        for subject, cause in self.unchecked.items():
            # What dynamic mode leaves in an input judges the other modes, while the reference judges its outputs.
            is_judging = self.checked and (subject.role, mode, cause) == ("input", DYNAMIC, "self-compared")
            if subject not in self.checked and not is_judging:
                yield cause
        if not any(value.size for value in (*forward.values.values(), *forward.changed_inputs.values())):
            yield "no-elements"
        if forward.has_opaque_part:
            yield "opaque-result"
        if case.allowed.forward_only and case.precision:
            yield "forward-only"


@dataclass
class TrialCheck:
    result: Comparison
    seen: Observations
    mode: str
    trial: Trial
    expectations: Sequence[Expectation]

    def run(self) -> None:
        trial = self.trial
        if trial.structure is None:
            return
        if broken := [*trial.broken_properties, *filter(None, (it.broken_property for it in self.expectations))]:
            self.report("property", "the draw", ": {got}", got="; ".join(broken))
        for expected in (it.structure for it in self.expectations if it.structure not in (None, trial.structure)):
            self.report("structure", "the result", " is {got}, expected {expected}", trial.returned, expected)
        for path, tensor in trial.outputs.items():
            self.check_output(Subject("output", path), tensor)
        for path in trial.grads if trial.finished else ():
            self.check_gradient(Subject("gradient", path))
        if trial.finished and trial.executed and not trial.variant.trainable and MODES[self.mode].has_backward:
            for path in self.seen.case.inputs:
                self.check_input(Subject("input", path))

    def targets(self, subject: Subject) -> list[Target]:
        """A mode's word does not count where a judge from outside finds that mode wrong."""
        found = [it.targets[subject] for it in self.expectations if subject in it.targets]
        outside = [it for it in found if it.judge in INDEPENDENT_JUDGES and not it.free]

        def is_wrong(target: Target) -> bool:
            precision = self.seen.case.precision
            return any(
                it.array_shape != target.value.shape or deviation(target.value, it, precision).wrong for it in outside
            )

        return [it for it in found if it.judge in INDEPENDENT_JUDGES or not is_wrong(it)]

    def check_finite(self, subject: Subject, value: Array) -> None:
        """With no reference to say where a NaN belongs, ordinary inputs should give none."""
        targets = self.targets(subject)
        is_settled = any(it.judge in (REFERENCE, TORCH) or it.free == "uninitialised" for it in targets)
        if is_settled or self.seen.case.has_reference or not dtypes.is_inexact(value):
            return
        is_bad = ~np.isfinite(value)
        is_told = any(
            fault.subject == subject or fault.finding.kind == "not-finite"
            for fault in self.result.faults
            if fault.trial is self.trial
        )
        if is_bad.any() and not is_told and self.seen.in_worker(_has_ordinary_inputs):
            index = np.unravel_index(np.argmax(is_bad), is_bad.shape)
            text = f": {is_bad.sum():,} of {is_bad.size:,} elements are NaN or infinite, from ordinary inputs"
            text += f"\nfirst at {list(map(int, index))}: got {{got}}." if index else ""
            self.report("not-finite", subject, text, dtypes.widen(value)[index], "a finite number").wrong = int(
                is_bad.sum()
            )

    def check_output(self, subject: Subject, tensor: Tensor) -> None:
        targets = self.targets(subject)
        self.check_declaration(subject, tensor, targets[0].value.shape if targets else None)
        for target in targets:
            if tensor.value is None and self.trial.executed:
                self.report("value", subject, _UNWRITTEN, target=target)
            self.check_dtype(subject, tensor, target)
            self.check_numbers(subject, tensor.value, target)
        if tensor.value is not None:
            self.check_finite(subject, tensor.value)

    def check_gradient(self, subject: Subject) -> None:
        tensor, targets = self.trial.tensor(subject), self.targets(subject)
        shape, dtype = self.seen.case.inputs[subject.path]
        if tensor is not None:
            self.check_declaration(subject, tensor, shape)
        if tensor is None or tensor.value is None:
            self.check_lack_of_gradient(subject, tensor, targets)
        elif tensor.value.shape != shape:
            self.report(
                "shape", subject, " has shape {got}, expected {expected}", list(tensor.value.shape), list(shape)
            )
        elif dtypes.name_of(tensor.value) != dtype:
            self.report("dtype", subject, " is {got}, expected {expected}", dtypes.name_of(tensor.value), dtype)
        else:
            self.result.unchecked.setdefault(subject, "unjudged-gradient")
            unlike = {it.judge for it in self.expectations if not self.has_same_cotangents(it)}
            for target in (target for target in targets if target.judge not in unlike):
                self.check_numbers(subject, tensor.value, target)
            self.check_finite(subject, tensor.value)

    def has_same_cotangents(self, expectation: Expectation) -> bool:
        """They follow the outputs, so gradients can only be compared where those have the expected shapes."""
        shapes = {path: value.shape for path, value in self.trial.values.items()}
        return all(
            shapes.get(it.path) == target.value.shape
            for it, target in expectation.targets.items()
            if it.role == "output"
        )

    def check_lack_of_gradient(self, subject: Subject, tensor: Tensor | None, targets: Sequence[Target]) -> None:
        """None is a fair way to say zero."""
        if targets:
            is_needed = not all(map(is_zero, targets))
        else:
            found = [it for peer in self.peers().values() if (it := peer.tensor(subject))]
            is_needed = any(self.seen.dry_run if it.value is None else dtypes.widen(it.value).any() for it in found)
        if is_needed and tensor is None:
            self.report("missing-grad", subject, " is missing", target=next(iter(targets), None))
        elif is_needed and self.trial.executed:
            self.report("grad", subject, _UNWRITTEN, target=targets[0] if targets else None)
        elif self.trial.executed:
            for target in targets:
                self.count(subject, target)
        dtype = self.seen.case.inputs[subject.path][1]
        if tensor is not None and tensor.declared_dtype != dtype:
            self.report(
                "declared-dtype", subject, " is declared {got}, expected {expected}", tensor.declared_dtype, dtype
            )

    def check_input(self, subject: Subject) -> None:
        value, targets = self.trial.changed_inputs.get(subject.path), self.targets(subject)
        for target in targets:
            if value is None:
                self.report("input-changed", subject, " was not updated in place", target=target)
            self.check_numbers(subject, value, target)
        if value is None or targets or not self.expectations:
            return
        if tree.argument_of(subject.path) not in self.seen.case.allowed.overwrite:
            self.report("input-changed", subject, " was overwritten, and the op does not list it under `inplace`")
        elif self.seen.trials(DYNAMIC)[0].finished:
            self.report("input-changed", subject, " was overwritten, but not in dynamic mode")
        else:
            self.result.unchecked[subject] = "self-compared"

    def check_declaration(self, subject: Subject, tensor: Tensor, expected_shape: tuple[int, ...] | None) -> None:
        declared, shape = tensor.declared_shape, expected_shape if tensor.value is None else tensor.value.shape
        if declared is not None and shape is not None and not _fits(declared, shape):
            text = " is declared {got} but " + ("should be {expected}" if tensor.value is None else "is {expected}")
            self.report("declared-shape", subject, text, list(declared), list(shape))
        if tensor.value is not None and tensor.declared_dtype not in (None, actual := dtypes.name_of(tensor.value)):
            self.report(
                "declared-dtype", subject, " is declared {got} but is {expected}", tensor.declared_dtype, actual
            )

    def check_dtype(self, subject: Subject, tensor: Tensor, target: Target) -> None:
        kind, text = ("declared-dtype", " is declared {got}") if tensor.value is None else ("dtype", " is {got}")
        own, wanted = _dtype(tensor), target.dtype or dtypes.name_of(target.value)
        if own is None:
            return
        if target.dtype and own != wanted:
            self.report(kind, subject, text + ", expected {expected}", own, wanted)
        elif dtypes.family(own) != dtypes.family(wanted):
            self.report(kind, subject, text + ", expected {expected} values", own, dtypes.family(wanted))
        elif own != self.seen.case.precision and (dtypes.family(own) == "float" or self.mode != DYNAMIC):
            names = {mode: _dtype(peer.tensor(subject)) for mode, peer in self.peers().items() if peer.finished}
            found = {mode: it for mode, it in names.items() if it and dtypes.family(it) == dtypes.family(own)}
            found[self.mode] = own
            # Where the modes disagree, the one that keeps the inputs' dtype is right, and failing that dynamic mode.
            right = self.seen.case.precision if self.seen.case.precision in found.values() else found[min(found)]
            if own != right:
                modes = listed(mode_title(mode) for mode, name in found.items() if name == right)
                self.report(kind, subject, text + f", but {{expected}} in {modes} mode", own, right)

    def check_numbers(self, subject: Subject, value: Array | None, target: Target) -> None:
        shape = target.array_shape
        if value is None:
            return
        if value.shape != shape and not (target.any_shape and value.ndim == len(shape)):
            self.report("shape", subject, " has shape {got}, expected {expected}", list(value.shape), list(shape))
            return
        if target.free:
            self.result.unchecked[subject] = target.free
            return
        own = dtypes.precision(dtypes.name_of(value))
        # Which dtype a result has is for each library to say.
        precision = dtypes.coarsest([self.seen.case.precision, own if target.judge == TORCH else target.dtype]) or own
        found = deviation(value, target, precision, at_depth(precision, self.seen.case.depth))
        if found.needs_slack and precision == "float64" and self.may_have_float32_attribute(subject, value):
            found = deviation(value, target, precision, FLOAT32_ATTRIBUTE)
        self.result.errors[subject] = max(self.result.errors.get(subject, 0.0), found.ratio)
        self.count(subject, target, needed_slack=found.needs_slack and not found.wrong)
        if not found.wrong:
            return
        if own and own != precision == dtypes.finest([own, precision]) and not deviation(value, target, own).wrong:
            text = " is {got}, and so loses the precision of {expected}"
            self.report("dtype", subject, text, dtypes.name_of(value), precision)
        else:
            self.report_numbers(subject, value, target, found)

    def count(self, subject: Subject, target: Target, needed_slack: bool = False) -> None:
        """Note that the subject was checked, or why this judge's word does not count."""
        if target.is_absent:
            self.result.unchecked.pop(subject, None)
        elif target.judge == self.mode:
            self.result.unchecked[subject] = "self-compared"
        elif target.is_all_nan:
            self.result.unchecked[subject] = "only-nan"
        elif needed_slack:
            self.result.unchecked[subject] = "ill-conditioned"
        else:
            self.result.judges[target.judge] = None
            self.result.checked[subject] = math.prod(target.array_shape)

    def may_have_float32_attribute(self, subject: Subject, value: Array) -> bool:
        """All modes agree, and not because the kernel computed in float32."""
        in_float32 = np.array_equal(dtypes.widen(dtypes.narrow(value, "float32")), value)
        return not in_float32 and all(self.agreement(subject, value).values())

    def agreement(self, subject: Subject, value: Array) -> dict[str, bool]:
        """For each other mode that ran this trial, whether it got `value` too."""
        target = Target(dtypes.widen(value))
        precision = dtypes.coarsest([self.seen.case.precision, dtypes.name_of(value)])

        def agrees(tensor: Tensor | None) -> bool:
            other = None if tensor is None else tensor.value
            return other is not None and other.shape == value.shape and not deviation(other, target, precision).wrong

        return {mode: agrees(peer.tensor(subject)) for mode, peer in self.peers().items() if peer.has_result}

    def peers(self) -> dict[str, Trial]:
        return self.seen.peers(self.mode, self.trial.variant)

    def report_numbers(self, subject: Subject, value: Array, target: Target, found: Deviation) -> None:
        count, text = f"{found.wrong:,} of {target.value.size:,}", "got {got}, expected {expected}"
        text += "." if target.judge == REFERENCE else f" ({judge_title(target.judge)})."
        if target.directions is not None:
            text = f"differs along {count} directions\nworst projection: {text}"
        elif found.index:
            text = f"{count} elements differ\nworst at {list(found.index)}: {text}"
        if alike := [mode_title(mode) for mode, agrees in self.agreement(subject, value).items() if agrees]:
            text += f" Wrong in the same way in {listed(alike)} mode."
        digits = next((n for n in range(6, 17) if _number(found.got, n) != _number(found.want, n)), 17)
        got, expected = _number(found.got, digits), _number(found.want, digits)
        finding = self.report(_NUMERIC_KIND[subject.role], subject, f": {text}", got, expected, target)
        finding.wrong, finding.error = found.wrong, float(f"{found.error:.3g}")

    def report(
        self,
        kind: str,
        subject: Subject | str,
        text: str,
        got: Any = "",
        expected: Any = "",
        target: Target | None = None,
    ) -> Finding:
        """`text` follows the subject and the variant, and may name the fields `got` and `expected`."""
        variant = self.trial.variant
        condition = f", {variant.label}{'' if text.startswith(':') else ','}" if variant.label else ""
        message = f"{subject}{condition}{text.format(got=got, expected=expected)}"
        finding = Finding(
            kind, message, variant.phase, str(subject), variant=variant.name, got=str(got), expected=str(expected)
        )
        finding.judge = target.judge if target else ""
        self.result.faults.append(Fault(finding, self.trial, subject if isinstance(subject, Subject) else None, target))
        return finding


def judge_title(judge: str) -> str:
    titles = {REFERENCE: "the reference", TORCH: "PyTorch", RECORDING: "the recording", CONTIGUOUS: "contiguous inputs"}
    return f"by {mode_title(judge)} mode" if judge in MODES else f"by {titles.get(judge, judge)}"


def _has_ordinary_inputs(case: Case, _: Paddle) -> bool:
    """Nothing that it is given is empty, zero, infinite or NaN."""
    leaves = [leaf for _, leaf in tree.leaves(case.arguments, "") if isinstance(leaf, float | complex | str)]
    arrays = [dtypes.widen(array) for array in case.inputs.values()]
    is_plain = all(
        array.size and np.isfinite(array).all() and (array.all() or not dtypes.is_inexact(array)) for array in arrays
    )
    is_dense = not case.allowed.forward_only  # a sparse operand is mostly zeros
    return (
        case.is_ordinary
        and is_plain
        and is_dense
        and not any(re.search("inf|nan", str(leaf).lower()) for leaf in leaves)
    )


def _dtype(tensor: Tensor | None) -> str | None:
    """A Python number's says nothing."""
    if tensor is None or tensor.value is None:
        return tensor.declared_dtype if tensor else None
    return None if tensor.is_python and not tensor.value.ndim else dtypes.name_of(tensor.value)


def _fits(declared: tuple[int, ...], actual: tuple[int, ...]) -> bool:
    return len(declared) == len(actual) and all(d < 0 or d == a for d, a in zip(declared, actual, strict=True))


def _number(value: Any, digits: int) -> str:
    return str(value) if isinstance(value, int) else f"{value:.{digits}g}"
