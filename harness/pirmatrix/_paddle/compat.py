"""Paddle's private APIs, and everything that differs between its releases. Each difference is probed, not looked up."""

import contextlib
import ctypes
import functools
import operator
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import paddle
from paddle import pir_utils
from paddle.base import core

from .._data import dtypes
from .._data.dtypes import Array
from .._data.errors import NeedsConversion
from .._data.kernels import KernelTable
from .._data.modes import Ir
from . import call_stacks, dead_values

CPUPlace = core.CPUPlace
_SHORT_DTYPES = {"fp16": "float16", "fp32": "float32", "fp64": "float64", "bf16": "bfloat16", "uint16": "bfloat16"}
_SHORT_DTYPES |= {"fp8_e4m3fn": "float8_e4m3fn", "fp8_e5m2": "float8_e5m2"}
_CONTROL_FLOW = {"while", "if", "pylayer", "conditional_block"}
_PIR_EXECUTOR_FLAG = "FLAGS_enable_pir_in_executor"
_SET_GLOG_FILE_OPENER = "_ZN6google38InstallSymbolizeOpenObjectFileCallbackEPFimRmS0_PciE"
_FLAG_NAMES = core.globals().keys()
_all_flags = operator.itemgetter(*_FLAG_NAMES)


@functools.lru_cache(maxsize=None, typed=True)  # each IR has its own enum, and their numbers overlap
def dtype_name(dtype: Any) -> str:
    name = dtype.name.lower()
    return _SHORT_DTYPES.get(name, name)


def to_paddle(array: Array) -> Array:
    """A private copy, as Paddle takes it: bfloat16 travels as uint16, and float8 as float32."""
    if dtypes.is_float8(array):
        return array.astype(np.float32)
    return array.copy().view(np.uint16) if dtypes.name_of(array) == "bfloat16" else array.copy()


def as_declared(fetched: Array, dtype: str | None) -> Array:
    """Undoes `to_paddle` for an array of our own."""
    if dtype in dtypes.FLOAT8:
        return fetched.astype(dtypes.numpy_dtype(dtype))
    return fetched.view(dtypes.numpy_dtype("bfloat16")) if fetched.dtype == np.uint16 else fetched


def from_paddle(array: Array) -> Array:
    return as_declared(np.array(array), None)


def eager_array(tensor: Any) -> Array:
    """A sparse embedding's gradient holds some rows only, and `numpy` does not say which."""
    array = from_paddle(tensor.numpy())
    if (name := dtype_name(tensor.dtype)) in dtypes.FLOAT8:
        return array.view(dtypes.numpy_dtype(name))
    if not tensor.is_selected_rows():
        return array
    rows = tensor.get_selected_rows()
    whole = np.zeros((rows.height(), *array.shape[1:]), array.dtype)
    np.add.at(whole, rows.rows(), array)
    return whole


def is_eager_tensor(value: Any) -> bool:
    return isinstance(value, core.eager.Tensor)


def is_graph_value(value: Any) -> bool:
    return isinstance(value, core.pir.Value | paddle.base.framework.Variable) and not is_eager_tensor(value)


def is_pir_program(program: Any) -> bool:
    return isinstance(program, core.pir.Program)


def is_absent(value: Any) -> bool:
    """An optional output that the op did not produce. Each mode has its own way to say None."""
    if is_eager_tensor(value):
        is_empty = 0 in value.shape and dtype_name(value.dtype) in dtypes.NAMES
        return not value._is_initialized() and not is_empty
    if isinstance(value, core.pir.Value):
        # In 2.6 only an op's result can say so, and an operand cannot.
        return not value.initialized() if hasattr(value, "initialized") else "NULL" in str(value)
    return value is None


@contextlib.contextmanager
def mode_kept() -> Iterator[None]:
    """Around code that leaves dynamic mode, chooses an executor or turns decomposition on."""
    dead_values.collect()
    try:
        with flags({_PIR_EXECUTOR_FLAG: core.globals()[_PIR_EXECUTOR_FLAG]}):
            yield
    finally:
        if core._is_fwd_prim_enabled():
            core._set_prim_all_enabled(False)
        if not paddle.in_dynamic_mode():
            paddle.disable_static()


@contextlib.contextmanager
def static_mode(ir: Ir) -> Iterator[None]:
    """For reading saved programs."""
    guard = pir_utils.IrGuard if ir == "pir" else getattr(pir_utils, "OldIrGuard", contextlib.nullcontext)
    with mode_kept(), guard(), executor_of(ir):
        paddle.enable_static()
        yield


@contextlib.contextmanager
def custom_backward_refused() -> Iterator[None]:
    """Outside `to_static` a `PyLayer` makes no graph. By release it raises, or drops its backward."""

    def apply(kind: Any, *arguments: Any, **options: Any) -> Any:
        if sys._getframe(1).f_globals.get("__name__", "").partition(".")[0] != "paddle":
            raise NeedsConversion(f"calls {kind.__name__}, a PyLayer")
        return super(layer, kind).apply(*arguments, **options)

    layer = paddle.autograd.PyLayer
    layer.apply = classmethod(apply)
    try:
        yield
    finally:
        del layer.apply


def executor_of(ir: str | None) -> contextlib.AbstractContextManager[None]:
    return flags({_PIR_EXECUTOR_FLAG: ir == "pir"})


@contextlib.contextmanager
def to_static_cleaned_up() -> Iterator[None]:
    """`to_static` writes the rewritten source to the user's cache, and removes it at an exit that never comes.

    After a trace that raised it also keeps that program's values under its `id`, which a later program may get.
    """
    from paddle.jit.dy2static.utils import get_temp_dir

    _look_up_library_functions()
    dead_values.collect()
    dead_values.expect()
    try:
        with call_stacks.only_converted():
            yield
    finally:
        shutil.rmtree(get_temp_dir(), ignore_errors=True)
        for package in ("dy2static", "pir_dy2static"):
            if module := sys.modules.get(f"paddle.jit.{package}.parameter_recorder"):
                module._global_parameter_recorder.__init__()
                module._global_inplace_map.__init__()


def prepare_to_static() -> None:
    """What a process does for its first conversion, and that runs no kernel."""
    from paddle.jit.dy2static import convert_call_func as converter

    _look_up_library_functions()
    with contextlib.suppress(Exception):  # a conversion would raise it again
        converter.is_unsupported(lambda: None)


@functools.cache
def _look_up_library_functions() -> None:
    """For each call that it converts, Paddle goes through 18,000 of them, which is most of a model's time."""
    from paddle.jit.dy2static import convert_call_func as converter

    if not hasattr(converter, "get_module_functions"):
        return
    listed, is_unsupported = converter.get_module_functions, converter.is_unsupported
    by_id = functools.cache(lambda module: {id(function): function for function in listed(module)})

    def looked_up(function: Any) -> Any:
        converter.get_module_functions = lambda module: [function] if id(function) in by_id(module) else []
        try:
            return is_unsupported(function)
        finally:
            converter.get_module_functions = listed

    converter.is_unsupported = looked_up


@contextlib.contextmanager
def training_flags_kept() -> Iterator[None]:
    """A layer's `eval` switches the whole process's tracer."""
    tracer = paddle.base.framework._dygraph_tracer()
    before = tracer._train_mode
    try:
        yield
    finally:
        tracer._train_mode = before


def refilled(own: Any, tensor: Any, stop_gradient: bool) -> Any:
    """A layer's own parameter or buffer, now with the tensor's memory and no gradient."""
    own.clear_gradient(False)
    tensor._share_underline_tensor_to(own)
    own.stop_gradient = stop_gradient
    return own


@contextlib.contextmanager
def flags(values: dict[str, Any]) -> Iterator[None]:
    registry = core.globals()
    before = {name: registry[name] for name in values}
    try:
        for name, value in values.items():
            registry[name] = value
        yield
    finally:
        for name, value in before.items():
            registry[name] = value


def known_flags(names: Sequence[str]) -> dict[str, Any]:
    registry = core.globals()
    return {name: registry[name] for name in names if name in registry and registry.is_public(name)}


@contextlib.contextmanager
def executors_used() -> Iterator[set[str]]:
    """Collects "legacy" or "pir" for each program that an executor takes on, from what its plan is given."""
    seen: set[str] = set()
    real_plan = core.Plan

    def plan(jobs: Any, programs: dict[str, Any]) -> Any:
        for program in programs.values():
            is_pir = is_pir_program(program)
            if is_pir != core.globals()[_PIR_EXECUTOR_FLAG]:
                raise RuntimeError(f"{_PIR_EXECUTOR_FLAG} does not fit the program")  # going on would segfault
            seen.add("pir" if is_pir else "legacy")
        return real_plan(jobs, programs)

    core.Plan = plan
    try:
        yield seen
    finally:
        core.Plan = real_plan


def skip_unused_symbols() -> None:
    """On a crash glog looks up each frame in the library's file, for 40 ms, and Paddle prints none of what it finds."""
    with contextlib.suppress(AttributeError, OSError):
        install = ctypes.CDLL(paddle.base.libpaddle.__file__)[_SET_GLOG_FILE_OPENER]
        install(ctypes.CDLL(None).fsync)  # given an address, it fails and does nothing else


def all_flags() -> Any:
    return _all_flags(core.globals())


@contextlib.contextmanager
def all_flags_kept() -> Iterator[None]:
    before = all_flags()
    try:
        yield
    finally:
        for name, old, new in zip(_FLAG_NAMES, before, all_flags(), strict=True):
            if new != old:
                core.globals()[name] = old


def global_state() -> tuple[Any, ...]:
    """Whatever a call could set that would change the next one, apart from flags."""
    return (
        paddle.in_dynamic_mode(),
        paddle.get_default_dtype(),
        paddle.is_grad_enabled(),
        paddle.get_device(),
        paddle.base.framework.global_var._use_pir_api_,
        core._is_fwd_prim_enabled(),
        core._is_bwd_prim_enabled(),
        core._is_eager_prim_enabled(),
        str(getattr(paddle.base.framework._dygraph_tracer(), "_amp_level", None)),
    )


def release(executor: Any, scope: Any, fed: Iterable[str]) -> None:
    """Paddle never frees a scope, and frees a PIR executor with its threads only when Python's collector runs."""
    for cache in vars(executor._executor_cache).values():
        cache.cache_clear()
    scope.erase(scope.local_var_names() if hasattr(scope, "local_var_names") else [*fed, "feed", "fetch"])


def op_names(program: Any) -> list[str]:
    """The operators of a program in either IR, without its plumbing."""
    if is_pir_program(program):
        names = [op.name() for op in program.global_block().ops]
        return [plain_name(name) for name in names if name.startswith("pd_op.") and name != "pd_op.data"]
    return [op.type for op in program.global_block().ops]


def has_control_flow(names: Iterable[str]) -> bool:
    """Of `op_names`. A PIR program's `num_blocks` does not count the blocks inside its operators."""
    return not _CONTROL_FLOW.isdisjoint(names)


def value_name(value: Any) -> Any:
    """What identifies a value in either IR."""
    return value_key(value) if isinstance(value, core.pir.Value) else value.name


def dataflow(program: Any) -> Iterator[tuple[str, list[Any], dict[Any, Any]]]:
    """Each operator's name, the names of its operands, and its results by their names."""
    block = program.global_block()
    for op in block.ops:
        if is_pir_program(program):
            operands = [value_key(it) for it in op.operands_source() if not is_absent_operand(it)]
            yield plain_name(op.name()), operands, {value_key(it): it for it in op.results() if not is_absent(it)}
        else:
            slots = sorted(op.output_names, key=lambda slot: slot not in ("Out", "Y", "Output"))
            yield op.type, op.input_arg_names, {it: block.var(it) for slot in slots for it in op.output(slot)}


def unused(program: Any, inputs: Sequence[Any], outputs: Iterable[Any]) -> list[int]:
    """The places of the inputs from which no operator of the main block leads to an output."""
    needed = set(map(value_name, outputs))
    for _, operands, results in reversed(list(dataflow(program))):
        needed.update(() if needed.isdisjoint(results) else operands)
    return [place for place, value in enumerate(inputs) if value_name(value) not in needed]


def plain_name(pir_name: str) -> str:
    return pir_name.removeprefix("pd_op.").rstrip("_")


def ops_without_backward(program: Any, outputs: Iterable[Any]) -> list[str]:
    """The PIR ops through which a gradient would have to flow from these outputs, and that have no rule for it."""
    if not is_pir_program(program):
        return []
    reached, lacking = set(map(value_key, outputs)), list[str]()
    for op in reversed(program.global_block().ops):
        name = plain_name(op.name())
        results = [result for result in op.results() if not is_absent(result) and value_key(result) in reached]
        # None flows through a comparison, an index, a detached copy, or an op that reads only a shape.
        if name.endswith(("_like", "share_data")) or not any(
            dtypes.precision(pir_dtype(it) or "float32") for it in results
        ):
            continue
        operands = [operand for operand in op.operands_source() if not is_absent_operand(operand)]
        reached.update(map(value_key, operands))
        if op.name().startswith("pd_op.") and not core.has_vjp(op) and any(map(_is_trainable, operands)):
            lacking.insert(0, name)
    return list(dict.fromkeys(lacking))


def _is_trainable(operand: Any) -> bool:
    results = [operand] if hasattr(operand, "stop_gradient") else operand.get_defining_op().results()
    return any(not is_absent(result) and not result.stop_gradient for result in results)


def kernel_table() -> KernelTable:
    return KernelTable(registered_kernels("function"), registered_kernels("structure"), kernel_aliases())


def registered_kernels(kind: str) -> dict[str, dict[str, list[str]]]:
    """Dtypes by device by kernel, for "function" (phi) or "structure" (fluid) kernels."""
    table: dict[str, dict[str, list[str]]] = {}
    for name, keys in core._get_registered_phi_kernels(kind).items():
        devices: dict[str, set[str]] = {}
        # Only dynamic mode uses strided kernels, so they count only where there is no other.
        for key in [key for key in keys if "STRIDED" not in key] or keys:
            backend, _, rest = key.strip("()").partition(", ")
            device = {"GPUDNN": "gpu", "KPS": "gpu", "ONEDNN": "onednn"}.get(backend, backend.lower())
            devices.setdefault(device, set()).add(rest.rpartition(", ")[2])
        if devices:
            table[name] = {device: sorted(names) for device, names in sorted(devices.items())}
    return table


def kernel_aliases() -> dict[str, str]:
    """The kernel of each legacy operator that has another name than its own."""
    pairs = ((name, core._get_phi_kernel_name(name)) for name in core.get_all_op_names())
    return {name: kernel for name, kernel in pairs if kernel not in (name, "deprecated")}


def translate(program: Any, fed: Sequence[str]) -> Any:
    """A legacy program in PIR. 2.6 knows an input only by the feed op that an executor would add."""
    program = program.clone()
    block = program.global_block()
    declared = {name for op in block.ops if op.type == "data" for name in op.output_arg_names}
    holder = block.create_var(name="feed", type=core.VarDesc.VarType.FEED_MINIBATCH, persistable=True)
    for column, name in enumerate(name for name in fed if name not in declared and block.has_var(name)):
        block._prepend_op(
            type="feed", inputs={"X": [holder]}, outputs={"Out": [block.var(name)]}, attrs={"col": column}
        )
    return paddle.pir.translate_to_pir(program.desc)


def signature(op: Any) -> tuple[list[str], dict[str, Any], list[str | None]]:
    """A PIR op's operand names, own attributes and result names. A result that is only for its backward has None."""
    try:
        inputs, attributes, outputs = op.get_input_names(), op.get_attr_names(), op.get_output_names()
    except ValueError:  # control flow is not defined in the op YAML
        return [], {}, []
    values, hidden = op.attrs(), op.get_output_intermediate_status()
    results = [None if is_hidden else name for name, is_hidden in zip(outputs, hidden, strict=True)]
    return inputs, {name: values[name] for name in attributes if name in values}, results


def is_absent_operand(value: Any) -> bool:
    """In 2.6 an operand that was not passed shows it only by having no operator behind it."""
    return is_absent(value) or value.get_defining_op() is None


def value_key(value: Any) -> Any:
    """What identifies a PIR value, whose `==` may build an operator."""
    return value.hash() if hasattr(value, "hash") else hash(value)


def pir_dtype(value: Any) -> str | None:
    """None for whatever is not one tensor."""
    if is_absent_operand(value):
        return None
    if not str(value.type()).removeprefix("pd_op.").removeprefix("builtin.").startswith("tensor<"):
        return None
    return dtype_name(value.dtype)


def legacy_dtype(block: Any, name: str) -> str | None:
    try:
        return dtype_name(block._var_recursive(name).dtype)
    except (ValueError, RuntimeError):  # an empty slot, or not a tensor
        return None


def legacy_input_slots(op: Any) -> list[str]:
    """In the operator's own order. A program keeps them sorted, and a backward op declares none."""
    proto = paddle.base.framework.OpProtoHolder.instance().op_proto_map.get(op.type)
    return [slot.name for slot in proto.inputs if slot.name in op.input_names] if proto else list(op.input_names)
