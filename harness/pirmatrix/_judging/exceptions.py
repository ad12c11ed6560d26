"""Reading Paddle's exceptions. A rule names a cause only if the build's kernel table or another mode bears it out."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from .._data.host import Host
from .._data.modes import DYNAMIC, LEGACY
from .._data.results import Kernel
from .._data.text import listed, shortened
from .._data.trials import MOVED, Failure, Trial
from .findings import Diagnosis
from .observations import Observations

_NO_KERNEL = [
    re.compile(pattern, re.DOTALL)
    for pattern in (
        r"kernel with key \(\w+, [^,]+, (?P<dtype>\w+)\) of kernel `(?P<name>\w+)`(?: and CPU| is not registered)",
        r"The kernel `(?P<name>\w+)` is not registered",
        r"Check data type error for op: (?P<name>\w+),.*?dtype(?::| is) (?P<dtype>\w+), and expected_dtype",
        r"no kernels which are registered in the (?P<name>\w+) operator",
        r"op \[pd_op\.(?P<name>\w+)\] kernel (?:output|input) args",
        r"Operator \((?P<name>\w+)\) does not have kernel for .*?data_type\[(?:[\w:]+::)?(?P<dtype>\w+)",
        r"module 'paddle\.[\w.]*(?:ops\.legacy|_legacy_C_ops)' has no attribute '(?P<name>\w+)'",
    )
]
_C_DTYPES = {"float": "float32", "double": "float64", "int": "int32", "int64_t": "int64"}
_NO_API = re.compile(
    r"module 'paddle(?![\w.]*(?:libpaddle|\._))[\w.]*' has no attribute '\w+'|'Tensor' object has no attribute '\w+'"
    r"|'(?:Variable|paddle\.base\.libpaddle\.pir\.\w+)' object has no attribute '\w+'"  # in both IRs, in a dry run
    r"|No module named 'paddle\.[\w.]+'|cannot import name '\w+' from 'paddle"
)
_NO_OPTION = re.compile(
    r"got an unexpected keyword argument '\w+'|takes .*positional arguments? but \d+|Not supported numpy dtype float8"
)
_OTHER_DTYPE_NEEDED = re.compile(r"The data type of \w+ should be \w+, but received (\w+)")
_NO_PIR_API = re.compile(
    r"Cannot interpret '<DataType\.|module 'paddle\.[\w.]*(?:pir\.ops|_C_ops|_pir_ops)' has no attribute"
    r"|'paddle\.base\.libpaddle\.pir\.\w+' object has no attribute"
    r"|(?:received|got|not|found) (?:is |type (?:of \w+: )?)?<class 'paddle[\w.]*\.pir\.(?:Value|OpResult)'>"
    r"|set_dtype\(\): incompatible function arguments|the new data type is DataType\."
    r"|but received : .*(?:OpResult|pir\.Value)|but received (?:: )?Value\b"
    r"|is not supported in pir mode|^Input of \w+ must be Tensor"
)
_NO_PIR_OP = re.compile(r"should have corresponding OpInfo pd_op\.(\w+)")
_NO_PIR_GRAD = re.compile(r"op '(?:pd_op\.)?(\w+)' has no grad op|has no grad op")
_NO_PIR_GRAD_FOR_OPTION = re.compile(r"(\w+) op could not run backward (with \w+)")
# It fills in the gradient of a sparse value with an operator for dense ones.
_NO_PIR_SPARSE_GRAD = "Only support paddle::dialect::DenseTensorType"
_NO_LEGACY_OP = re.compile(r'Operator "(\w+)" has not been registered|Operator \((\w+)\) is not registered')
_RETIRED = re.compile(
    r"must be (?:\w+ of )?(?:Value|Tensor)\b[^\n]*but got (?:[\w.]*Variable|None|int)"
    r"|Sparse API only support dynamic mode or pir mode"
)
# What 3.3's attention and FFT functions raise in legacy mode, which they were rewritten without.
_LEGACY_BRANCH_BROKEN = re.compile(r"'tuple' object has no attribute 'numel'|local variable 'ret'")
_DTYPE_REJECTED = re.compile(r"The data type of '.*?' in \w+ must be .*?but received (\w+)", re.DOTALL)
_UNIMPLEMENTED = re.compile(
    r"\(Unimplemented\)|UnimplementedError|NOT supported|derivative of \w+ is not implemented"
    r"|Do not support \w+ for cpu"
)
_UNUSABLE_RESULT = re.compile(r"cannot unpack|values to unpack|^'(?:NoneType|bool)' object")
NO_MEMORY = re.compile(r"MemoryError|ResourceExhausted|bad_alloc|[Oo]ut of memory|_ALLOC_FAILED|::MemoryAllocate")
_NO_MACHINE_CODE = re.compile(r"no kernel image is available|_STATUS_ARCH_MISMATCH|unsupported toolchain")
_FAILED_OPERATOR = re.compile(r"\[operator < (?:pd_kernel\.|pd_op\.)?(\w+) > error\]")


@dataclass(frozen=True)
class FailedTrial:
    seen: Observations
    mode: str
    trial: Trial
    failure: Failure

    def failure_in(self, mode: str) -> Failure | None:
        """How the same trial failed in another mode, or the forward trial if it never got that far."""
        same = self.seen.trial(mode, self.trial.variant) or next(iter(self.seen.trials(mode)), None)
        return same.failure if same else None

    def as_in(self, mode: str) -> FailedTrial | None:
        failure = self.failure_in(mode)
        return replace(self, mode=mode, failure=failure) if failure else None

    def fails_everywhere(self, pattern: re.Pattern[str]) -> bool:
        modes = self.seen.default_modes if self.seen.dry_run else [DYNAMIC]
        return all((failure := self.failure_in(mode)) and pattern.search(failure.text) for mode in modes)


def diagnose(failed: FailedTrial) -> Diagnosis:
    where = f"\nIt was raised at {failed.failure.place}." * bool(failed.failure.place)
    return by_rule(failed) or Diagnosis("error", None, f"raised {summary(failed.failure)}{where}")


def by_rule(failed: FailedTrial) -> Diagnosis | None:
    return next(filter(None, (rule(failed) for rule in _RULES)), None)


def summary(failure: Failure) -> str:
    """The sentence that matters, without Paddle's Python and C++ tracebacks."""
    failure = failure.cause or failure
    text = failure.text.rpartition("Error Message Summary:\n")[2].lstrip("-\n")
    if match := re.search(r"^\s*(?:\(\w+\) |\w*Error: ).*", text, re.MULTILINE | re.DOTALL):
        has_frames = "In user code" in text or "In transformed code" in text
        text = match[0].strip().removeprefix(f"{failure.type}: ") if has_frames else text
    text = re.sub(r"\(at [^\s()]+:\d+\)|\[/\S+:\d+\]|\[operator < [\w.]+ > error\]", "", text)
    return f"{failure.type}: {shortened(' '.join(text.split()), 300)}"


def kernel_named(name: str, host: Host) -> Kernel:
    table = host.kernels
    return Kernel(table.resolve(name), table.kind(name), table.devices(name))


def lacking(kernel: Kernel, device: str, dtype: str | None) -> str:
    what = f"{dtype} {device} kernel" if device in kernel.devices and dtype else f"{device} kernel"
    has = listed(f"{name} ({', '.join(names)})" for name, names in kernel.devices.items())
    if has:
        return f"this build has no {what} for {kernel.name}. It has one for {has}."
    return f"this build has no {what} for {kernel.name}, and none for another device. Other builds may have one."


def fallen_back(name: str, dtype: str, host: Host) -> Diagnosis:
    if name == MOVED:
        return Diagnosis("blocked", "cpu-fallback", "the call moves its tensors to the CPU, and its result stays there")
    kernel = kernel_named(name, host)
    reason = "" if host.kernels.has(name, host.device, dtype) else f": {lacking(kernel, host.device, dtype)}"
    message = f"Paddle falls back to the CPU for {kernel.name}{reason}"
    return Diagnosis("blocked", "cpu-fallback", message, kernel, ("no-kernel",) if reason else ())


def failed_operator(failure: Failure) -> str:
    """If an executor or a kernel's lookup names it."""
    found = filter(None, (pattern.search(failure.text) for pattern in (*_NO_KERNEL, _FAILED_OPERATOR)))
    names = (match[match.re.groupindex.get("name", 1)].rstrip("_") for match in found)
    return next((it for it in names if not it.endswith("_kernel")), "")  # what PIR calls any lowered operator


def is_of_later_release(failure: Failure) -> bool:
    return bool(_NO_API.search(failure.text) or _NO_OPTION.search(failure.text))


def missing_pir_op(failure: Failure) -> str | None:
    match = _NO_PIR_OP.search(failure.text)
    return match[1] if match else None


def _our_side(failed: FailedTrial) -> Diagnosis | None:
    if failed.failure.origin == "stand-in":
        return Diagnosis("mismatch", None, shortened(str(failed.failure), 400))
    if failed.failure.origin == "policy":
        return Diagnosis("not-run", "not-a-tensor-api", failed.failure.text)
    if failed.failure.origin == "unsuited":
        return Diagnosis("not-run", "unsuited-mode", failed.failure.text)
    if failed.failure.origin == "conversion":
        return Diagnosis("not-run", "control-flow", f"it {failed.failure.text}, so only to_static can make its graph")
    if failed.failure.origin == "executor":
        return Diagnosis("error", "wrong-executor", str(failed.failure))
    return None


def _beyond_this_card(failed: FailedTrial) -> Diagnosis | None:
    """Neither says anything of Paddle's kernels."""
    failures = [failed.failure, *([failed.failure_in(DYNAMIC)] if failed.failure.is_opaque else [])]
    for failure in filter(None, failures if failed.seen.host.cards else ()):
        if _NO_MACHINE_CODE.search(failure.text):
            return Diagnosis("not-run", "unsupported-card", f"this build cannot run on this card: {summary(failure)}")
        if NO_MEMORY.search(str(failure)):
            return Diagnosis("not-run", "out-of-memory", f"the card ran out of memory: {summary(failure)}")
    return None


def _op_bug(failed: FailedTrial) -> Diagnosis | None:
    """What the op's code raises in dynamic mode is its bug in every mode, however a mode wraps the exception."""
    eager = failed.failure_in(DYNAMIC)
    if eager and eager.origin == "op-bug":
        return Diagnosis("error", "op-bug", f"a bug in the op, not in Paddle: {eager}")
    if failed.failure.origin != "op-bug":
        return None
    if eager is None and not failed.seen.dry_run and _UNUSABLE_RESULT.search(failed.failure.text):
        return Diagnosis("error", None, f"Paddle returned something else than in dynamic mode: {failed.failure}")
    return Diagnosis("error", "op-bug", f"a bug in the op, not in Paddle: {failed.failure}")


def _no_kernel(failed: FailedTrial) -> Diagnosis | None:
    for pattern in _NO_KERNEL:
        if match := pattern.search(failed.failure.text):
            name, dtype = match["name"].rstrip("_"), match.groupdict().get("dtype")
            dtype = _C_DTYPES.get(dtype or "", dtype) or failed.seen.job.dtype
            if not failed.seen.host.kernels.has(name, failed.seen.host.device, dtype):
                kernel = kernel_named(name, failed.seen.host)
                return Diagnosis("blocked", "no-kernel", lacking(kernel, failed.seen.host.device, dtype), kernel)
    return None


def _needs_gpu_wheel(failed: FailedTrial) -> Diagnosis | None:
    if "not supported in CPU-only PaddlePaddle" not in failed.failure.text:
        return None
    kernel = next((kernel_named(name, failed.seen.host) for name in failed.seen.case.fused), None)
    return Diagnosis("blocked", "no-kernel", f"the function needs a GPU build: {summary(failed.failure)}", kernel)


def _beyond_this_processor(failed: FailedTrial) -> Diagnosis | None:
    """For bfloat16 the static modes turn to oneDNN, which has it only with AVX-512."""
    failures = [failed.failure, *([failed.failure_in(LEGACY)] if failed.failure.is_opaque else [])]
    refused = any(failure and "could not create a primitive descriptor" in failure.text for failure in failures)
    if refused and failed.seen.job.dtype == "bfloat16" and failed.seen.host.lacks_avx512:
        return Diagnosis("blocked", "no-kernel", "the only bfloat16 cpu kernel is oneDNN's, which needs AVX-512")
    return None


def _absent(failed: FailedTrial) -> Diagnosis | None:
    for pattern, cause in ((_NO_API, "no-api"), (_NO_OPTION, "no-option")):
        if failed.fails_everywhere(pattern):
            failure = failed.failure_in(DYNAMIC) or failed.failure
            return Diagnosis("absent", cause, f"not in this release: {shortened(failure.text, 200)}")
    # An input beside the main one can stand for an option, as scales that are packed into integers do.
    others = {dtype for _, dtype in failed.seen.case.inputs.values()} - {failed.seen.job.dtype}
    match = _OTHER_DTYPE_NEEDED.search(failed.failure.text)
    if match and match[1] in others and failed.fails_everywhere(_OTHER_DTYPE_NEEDED):
        return Diagnosis("absent", "no-option", f"not in this release: {match[0]}")
    return None


def _missing_from_legacy(failed: FailedTrial) -> Diagnosis | None:
    if failed.seen.ir_of(failed.mode) != "legacy":
        return None
    if _RETIRED.search(failed.failure.text):
        return Diagnosis("blocked", "legacy-retired", f"legacy support is retired: {summary(failed.failure)}")
    if _LEGACY_BRANCH_BROKEN.search(failed.failure.text):
        message = f"the function's legacy branch no longer works: {summary(failed.failure)}"
        return Diagnosis("blocked", "legacy-retired", message)
    if f"'Variable' object has no attribute '{failed.seen.job.op.rpartition('.')[2]}'" in failed.failure.text:
        return Diagnosis("blocked", "no-legacy-op", "a legacy program's variables have no such method")
    if match := _NO_LEGACY_OP.search(failed.failure.text):
        name = match[1] or match[2]
        message = f"this build has no legacy operator {name}"
        return Diagnosis("blocked", "no-legacy-op", message, kernel_named(name, failed.seen.host))
    return None


def _missing_from_pir(failed: FailedTrial) -> Diagnosis | None:
    text = failed.failure.text
    if match := _NO_PIR_OP.search(text):
        return Diagnosis(
            "blocked", "no-pir-op", f"PIR has no operator {match[1]}", kernel_named(match[1], failed.seen.host)
        )
    if failed.seen.ir_of(failed.mode) != "pir":
        return None
    if match := _NO_PIR_GRAD.search(text):
        name = listed(failed.trial.ops_without_backward) or match[1] or "an operator"
        return Diagnosis("blocked", "no-pir-grad", f"PIR has no backward for {name}")
    if match := _NO_PIR_GRAD_FOR_OPTION.search(text):
        return Diagnosis("blocked", "no-pir-grad", f"PIR has no backward for {match[1]} {match[2]}")
    if failed.trial.variant.trainable and failed.seen.case.allowed.sparse and _NO_PIR_SPARSE_GRAD in text:
        return Diagnosis("blocked", "no-pir-grad", "PIR cannot carry a gradient through a sparse tensor")
    if failed.failure.origin == "paddle" and _NO_PIR_API.search(text):
        return Diagnosis("blocked", "no-pir-api", f"the Python function has no PIR branch: {summary(failed.failure)}")
    return None


def _refused(failed: FailedTrial) -> Diagnosis | None:
    if match := _DTYPE_REJECTED.search(failed.failure.text):
        dtype = "bfloat16" if match[1] == "uint16" else match[1]
        # Any other dtype than an input's was made inside Paddle, and that is a fault.
        if dtype == failed.seen.job.dtype or any(dtype == own for _, own in failed.seen.case.inputs.values()):
            return Diagnosis("blocked", "dtype-rejected", summary(failed.failure))
    witness = failed.failure_in(DYNAMIC)
    if witness and _UNIMPLEMENTED.search(witness.text):
        is_same = _UNIMPLEMENTED.search(failed.failure.text) or failed.failure.is_opaque
        if is_same:
            return Diagnosis("blocked", "unimplemented", f"the kernel refuses the call: {summary(witness)}")
    return None


def _as_in_dynamic_mode(failed: FailedTrial) -> Diagnosis | None:
    """An executor that finds no kernel may say something else, but it names the operator or says nothing."""
    witness = failed.as_in(DYNAMIC)
    if failed.mode == DYNAMIC or witness is None:
        return None
    if not _FAILED_OPERATOR.search(failed.failure.text) and not failed.failure.is_opaque:
        return None
    return _no_kernel(witness)


def _partial_backward(failed: FailedTrial) -> Diagnosis | None:
    whole = failed.seen.trials(failed.mode)[1:2]
    if failed.trial.variant.label and whole and whole[0].failure is None:
        return Diagnosis("error", "partial-backward", f"raised {summary(failed.failure)}")
    return None


_RULES: list[Callable[[FailedTrial], Diagnosis | None]] = [
    _our_side,
    _op_bug,
    _beyond_this_card,
    _no_kernel,
    _needs_gpu_wheel,
    _beyond_this_processor,
    _absent,
    _missing_from_legacy,
    _missing_from_pir,
    _refused,
    _as_in_dynamic_mode,
    _partial_backward,
]
