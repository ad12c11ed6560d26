"""Noticing the kernels that Paddle runs on the CPU when it was asked for a device. It does so quietly in every mode."""

import contextlib
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import paddle
from paddle.base import core

from .._data import tree
from .._data.host import Host
from .._data.programs import kernel_dtype
from .._data.trials import MOVED, Trial
from . import compat
from .output import captured, stdout_buffered
from .profiling import MOVES_TENSORS, noting_calls
from .programs import legacy_dtypes

_REFUSED = re.compile(r"kernel with key \([^,]+, [^,]+, (?P<dtype>\w+)\) of kernel `(?P<name>\w+)`")
_LOWERED = "IR after lowering"
_STATEMENT = re.compile(
    r'\s*\((?P<results>[^)]*)\) = "?[\w.]+(?:\(\w+\))?"?\s*(?:\[id:\d+\]\s*)?\((?P<operands>[^)]*)\)'
)
_VALUE = re.compile(r"%\w+")
_KEY = re.compile(r"<backend:(?P<backend>[^|]+)\|layout:[^|]+\|dtype:(?P<dtype>\w+)")
_KERNEL_NAME = re.compile(r'kernel_name:"?(\w+)')
_OP_NAME = re.compile(r'\bop_name:"?([\w.]+)')
_PLUMBING = re.compile(r"data|feed|fetch|memcpy(?:_\w+)?|shadow_\w+")
_CONSTANTS = ("full", "fill_constant", "assign_value")  # which Paddle may keep on the host, as for `arange`
_COPIES = ("assign", "assign_raw")  # a backward gets its own copy of each constant
_SHAPES = ("shape", "shape64", "full_int_array")  # on the host by design

_host: Host | None = None  # None on the CPU, where there is nothing to fall back from
_old_style_calls: dict[str, str] = {}
_moves: list[str] = []


def watch(host: Host) -> None:
    """From now on this process runs its trials on the host's device."""
    global _host
    _host = host
    # These operators fall back whatever the flag says, so each call is noted and looked up.
    operators = paddle._legacy_C_ops
    for name, function in list(vars(operators).items()):
        for kernel in host.kernels.behind_legacy(name.rstrip("_"))[:1] if callable(function) else ():
            setattr(operators, name, _noting(kernel, function))


def in_dynamic_mode(attempt: Callable[[], Iterable[Any]], trial: Trial) -> None:
    """Run `attempt`, which returns its outputs, with fallback forbidden; and if that stops it, once more as usual."""
    if _host is None:
        attempt()
        return
    _old_style_calls.clear()
    _moves.clear()
    seed = core.default_cpu_generator().initial_seed()
    try:
        with compat.flags({"FLAGS_enable_api_kernel_fallback": False}):
            outputs = attempt()
    except Exception as error:
        if not (refused := _REFUSED.search(str(error))):
            raise
        paddle.seed(seed)
        with _recording({refused["name"]: refused["dtype"]}, trial, _host):
            outputs = attempt()
    for name, dtype in _old_style_calls.items():
        for kernel in (name, f"{name}_grad") if trial.variant.trainable else (name,):
            if _host.kernels.has(kernel, "cpu", dtype) and not _host.kernels.has(kernel, _host.device, dtype):
                trial.fallbacks[kernel] = dtype
    # A kernel follows its operands, so a call that moves them to the CPU is refused nothing. But a device's own
    # kernel may also put its result on the host.
    strays = [output for output in outputs if output.place.is_cpu_place() and _is_inexact(_dtype(output))]
    if strays and _moves and not trial.fallbacks:
        trial.fallbacks[MOVED] = _dtype(strays[0])


def noting_moves() -> contextlib.AbstractContextManager[None]:
    """Around the call itself, within `in_dynamic_mode`."""
    return noting_calls(MOVES_TENSORS, _moves) if _host else contextlib.nullcontext()


@contextlib.contextmanager
def in_program(program: Any, trial: Trial) -> Iterator[None]:
    """Around an executor's run of a program in either IR."""
    if _host is None or core.globals()["FLAGS_enable_pir_in_executor"]:
        with in_pir_executor(trial):
            yield
    else:
        with _recording(dict(_missing_from_device(program, _host)), trial, _host):
            yield


def note_legacy(program: Any, trial: Trial) -> None:
    """For a legacy program that has run."""
    trial.fallbacks.update(_missing_from_device(program, _host) if _host else ())


@contextlib.contextmanager
def _recording(missing: dict[str, str], trial: Trial, host: Host) -> Iterator[None]:
    """A kernel that the device lacks fell back if the CPU has it, or if the run got through regardless."""
    trial.fallbacks.update({name: dtype for name, dtype in missing.items() if host.kernels.has(name, "cpu", dtype)})
    yield
    trial.fallbacks.update(missing)


def _noting(kernel: str, function: Callable[..., Any]) -> Callable[..., Any]:
    def call(*arguments: Any, **options: Any) -> Any:
        tensors = [leaf for _, leaf in tree.leaves(list(arguments), tree.OUT) if compat.is_eager_tensor(leaf)]
        if tensors:
            names = list(map(_dtype, tensors))
            _old_style_calls[kernel] = next(filter(_is_inexact, names), names[0])  # beside floats, integers are indices
        return function(*arguments, **options)

    return call


def _missing_from_device(program: Any, host: Host) -> Iterator[tuple[str, str]]:
    for block in program.blocks:
        for op in block.ops:
            if not op._has_kernel(op.type) or _PLUMBING.fullmatch(op.type) or op.type in _SHAPES:
                continue
            is_pinned = op.has_attr("op_device") and op.attr("op_device") == "cpu"
            kernels = [] if is_pinned and op.type in _CONSTANTS else host.kernels.behind_legacy(op.type)
            dtype = kernel_dtype(legacy_dtypes(op), host.kernels.devices(kernels[0])) if kernels else None
            if dtype and (is_pinned or not any(host.kernels.has(it, host.device, dtype) for it in kernels)):
                yield kernels[0], dtype


@contextlib.contextmanager
def lowered_programs(programs: list[str]) -> Iterator[None]:
    """Adds to `programs` on exit. PIR tells which kernels it chose only by printing the lowered program."""
    log, is_nested = list[str](), core.globals()["FLAGS_print_ir"]
    try:
        with captured(1, log), stdout_buffered(), compat.flags({"FLAGS_print_ir": True}):
            yield
    finally:
        print(*log if is_nested else (), end="", flush=True)
        programs += [program.partition("\nIR ")[0] for program in "".join(log).split(_LOWERED)[1:]]


def chosen_kernels(program: str) -> Iterator[tuple[str, str, str]]:
    """Each operator of a lowered program, with its kernel and that kernel's key."""
    for line in program.splitlines():
        operator, name, key = _OP_NAME.search(line), _KERNEL_NAME.search(line), _KEY.search(line)
        if operator and name and key:
            yield compat.plain_name(operator[1]), name[1], f"{key['backend']} {key['dtype']}"


@contextlib.contextmanager
def in_pir_executor(trial: Trial) -> Iterator[None]:
    """Around whatever lowers PIR programs and runs them. Lowering reads no flag that forbids a fallback."""
    if _host is None:
        yield
        return
    programs: list[str] = []
    try:
        with lowered_programs(programs):
            yield
    finally:
        for program in programs:
            trial.fallbacks.update(_lowered_to_cpu(program))
    if not any(_KEY.search(program) and _KERNEL_NAME.search(program) for program in programs):
        raise RuntimeError("Paddle printed no lowered program, so a fallback to the CPU cannot be ruled out")


def _lowered_to_cpu(program: str) -> Iterator[tuple[str, str]]:
    on_host: set[str] = set()  # shapes, constant attributes, and the integers computed from them
    for line in program.splitlines():
        statement, key, name = _STATEMENT.match(line), _KEY.search(line), _KERNEL_NAME.search(line)
        results, operands = map(_VALUE.findall, statement.groups()) if statement else ([], [])
        from_host = bool(operands) and on_host.issuperset(operands)
        if not key or not name or _PLUMBING.fullmatch(name[1]):
            on_host.update(results if from_host else ())
        elif key["backend"].upper() in ("CPU", "ONEDNN"):
            is_constant = name[1] in _CONSTANTS and "Place(cpu)" in line
            stays_on_host = from_host and (name[1] in _COPIES or not _is_inexact(key["dtype"]))
            if is_constant or name[1] in _SHAPES or stays_on_host:
                on_host.update(results)
            else:
                yield name[1], key["dtype"]
        elif name[1] in _SHAPES:
            on_host.update(results)


def _is_inexact(dtype: str) -> bool:
    return "float" in dtype or "complex" in dtype


def _dtype(value: Any) -> str:
    return compat.dtype_name(value.dtype)
