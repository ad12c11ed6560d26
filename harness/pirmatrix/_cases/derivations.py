"""Derived cases of a case. Each changes one thing, and is a case of its own, named `CASE+WHAT`."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np

from .._data import dtypes
from .._data.case import Case, CaseInfo
from .._data.dtypes import Array
from .._data.errors import UsageError, suggestion
from .._data.plan import Derivation, Job
from .._data.results import DERIVATION_MARK
from .given_out import OUT, case_with_out
from .second_order import gradient_case

AXES = ("values", "shapes", "layout")
MAX_GROWTH = 64  # times the inputs' elements, in a derived case's results
MAX_VARIED = 4  # inputs, sizes or dimensions of one case
MAX_SIMPLE_LAYER = 6  # parameters and buffers
LONG = 2**21  # elements of a long reduction, in which a sum that is rounded at each step has lost several digits
ITSELF = Derivation("")
# The catalogue runs these kinds only with --full, --vary or --order.
ONLY_ON_REQUEST = ("tiny", "nan", "inf", "strided_inputs", "strided_cotangents", "second_order")


_CONDITIONS = {
    "zeros": "with zeros",
    "ties": "with equal values",
    "large": "with large values",
    "tiny": "with tiny values",
    "nan": "with a NaN",
    "inf": "with infinities",
    "empty_for_": "with an empty tensor",
    "one_for_": "with a dimension of size 1",
    "zero_dim": "with a 0-d tensor",
    "unknown_dim_": "with a dimension of -1",
    "strided_inputs": "with strided inputs",
    "strided_cotangents": "with strided cotangents",
    "second_order": "in second derivatives",
    "long": "in a long reduction",
    "number": "with a Python number as an operand",
    "fraction": "with a fraction as an operand of integers",
    "mixed": "with operands of two dtypes",
    OUT: "with `out`",
}


def _with_some(value: Array, others: Sequence[float], step: int) -> Array:
    """Equal elements change together, and zeros stay, so that a symmetric or triangular matrix stays one."""
    chosen = value[value != 0][::step][:64]
    changed = value.copy()
    for index, old in enumerate(chosen):
        changed[((value == old) | (value == np.conj(old))) & (value != 0)] = others[index % len(others)]
    return changed


_VALUES: dict[str, Callable[[Array], Array]] = {
    "zeros": lambda value: _with_some(value, [0.0], 5),
    "ties": lambda value: _with_some(value, [float(value.real.max())], 2),
    "large": lambda value: value * 1e3,
    "tiny": lambda value: value * 1e-6,
    "nan": lambda value: _with_some(value, [np.nan], value.size),
    "inf": lambda value: _with_some(value, [np.inf, -np.inf], max(value.size - 1, 1)),
}


def strided(paddle: Any, array: Any, stop_gradient: bool = True) -> Any:
    """The array as a tensor that is not contiguous. Scripts copy this function."""
    if sum(size > 1 for size in array.shape) > 1:
        tensor = paddle.transpose(paddle.to_tensor(array.T.copy()), list(range(array.ndim))[::-1]).detach()
    else:
        tensor = paddle.to_tensor(np.stack([array, np.zeros_like(array)], -1))[..., 0].detach()
    tensor.stop_gradient = stop_gradient
    return tensor


def axes_named(given: Iterable[str]) -> list[str]:
    names = [name.lower() for name in given]
    for name in names:
        if name not in (*AXES, "all"):
            raise UsageError(f"--vary takes {', '.join(AXES)} or all, not {name!r}.{suggestion(name, AXES)}")
    return [axis for axis in AXES if axis in names or "all" in names]


def shares_programs(derivation: Derivation) -> bool:
    """Whether its programs are those of the plain case."""
    return not derivation.dtype and (not derivation.kind or derivation.kind in _VALUES)


def changes_only_graphs(derivation: Derivation | None) -> bool:
    """Whether dynamic mode makes the very call of the plain case."""
    return derivation is not None and derivation.kind == "unknown_dim_"


def derived_job(job: Job, derivation: Derivation) -> Job:
    if not derivation.kind:
        return job
    subject = derivation.path.translate(str.maketrans("[", ".", "]'\" "))
    what = derivation.kind + str("" if derivation.number is None else derivation.number)
    name = ".".join(filter(None, [subject, what]))
    return msgspec.structs.replace(job, case=f"{job.case}{DERIVATION_MARK}{name}", derivation=derivation)


def condition_of(case: str) -> str:
    """In words, what a derived case with this name has that its plain case does not. Empty for a plain case."""
    _, mark, what = case.partition(DERIVATION_MARK)
    kind = what.rpartition(".")[2]
    return _CONDITIONS.get(kind.rstrip("0123456789") if kind not in dtypes.FLOATS else "mixed", kind) if mark else ""


def derivations_of(case: CaseInfo, axes: Sequence[str], order: int) -> Iterator[Derivation]:
    shapes = {path: shape for path, (shape, _) in case.inputs.items() if path not in case.state}
    floats = [path for path, shape in shapes.items() if dtypes.precision(case.inputs[path][1]) and all(shape)]
    if "values" in axes:
        for path in floats[:MAX_VARIED]:
            yield from (Derivation(kind, path) for kind in _VALUES if kind != "ties" or np.prod(shapes[path]) > 1)
    # A saved program declares its shapes, and a sparse operand's parts must fit.
    if case.allowed.forward_only or case.allowed.sparse or case.parts == "operators":
        return
    if "shapes" in axes and shapes:
        first = next(iter(shapes.values()))
        # Indices into a dimension of one element would all be the same, and then no write is the right one.
        indices = {size for path in shapes if floats and "int" in case.inputs[path][1] for size in shapes[path]} - {1}
        sizes = list(dict.fromkeys(size for path in floats or shapes for size in shapes[path] if size))[:MAX_VARIED]
        sizes = [] if case.allowed.linked_sizes else sizes
        yield from (Derivation("empty_for_", number=size) for size in sizes)
        yield from (Derivation("one_for_", number=size) for size in sizes if size > 1 and not indices - {size})
        yield from [Derivation("zero_dim")] if first and all(first) and not case.allowed.linked_sizes else []
        if floats or len(first) > 1:  # a lone row of integers may be a shape, whose length is the result's rank
            yield from (Derivation("unknown_dim_", number=axis) for axis in range(min(len(first), MAX_VARIED + 1)))
    if "layout" in axes and any(np.prod(shape) > 1 for shape in shapes.values()):
        yield from [] if case.allowed.sees_layout else [Derivation("strided_inputs")]
        yield from [Derivation("strided_cotangents")] if case.differentiable else []
    if order == 2 and case.differentiable and not case.allowed.draw and not case.state:
        yield Derivation("second_order")
        alone = case.differentiable[:MAX_VARIED] if len(case.differentiable) > 1 else ()
        yield from (Derivation("second_order", path) for path in alone)


def edges_of(case: CaseInfo, gives_one_number: bool) -> Iterator[Derivation]:
    """Those that ordinary programs meet."""
    if len(case.state) > MAX_SIMPLE_LAYER:  # it is made of layers that have their own edge cases
        yield Derivation("unknown_dim_", number=0)
        return
    yield from (it for it in derivations_of(case, ("values", "shapes"), 1) if it.kind not in ONLY_ON_REQUEST)
    kinds = set(case.inputs.values())
    if (
        gives_one_number
        and not case.parts
        and len(kinds) == 1
        and all(shape and name == "float32" for shape, name in kinds)
    ):
        yield Derivation("long")


def operand_derivations(case: CaseInfo, with_fraction: bool = False) -> Iterator[Derivation]:
    """For a function of two operands that are alike: a Python number in place of each, and two dtypes."""
    floats = [path for path, (_, dtype) in case.inputs.items() if dtype == "float32"]
    operands = floats or [path for path, (_, dtype) in case.inputs.items() if "int" in dtype]
    if len(operands) != 2 or any("[" in path for path in operands):
        return
    first, second = (case.inputs[path][0] for path in operands)
    if first[len(first) - len(second) :] == second:
        yield from (Derivation("number", path) for path in operands if path != next(iter(case.inputs)))
        yield from [Derivation("fraction", operands[1])] if with_fraction else []
        yield Derivation("float64" if floats else "float32", operands[1])


def derived_case(case: Case, derivation: Derivation) -> Case:
    kind, number = derivation.kind, derivation.number
    case = case.with_form(is_known_valid=False, has_gradient=())
    if kind in ("number", "fraction"):
        value = case.arrays[derivation.path].flat[0].item() + (0.5 if kind == "fraction" else 0)
        return case.with_arrays({derivation.path: value}).with_form(is_tentative=True)
    if kind in dtypes.FLOATS:
        mixed = case.with_arrays({derivation.path: case.arrays[derivation.path].astype(kind)})
        return replace(mixed.with_form(is_tentative=True), precision=case.precision or kind)
    if kind == "long":
        arrays = {path: _lengthened(array, case.rng(f"long {path}")) for path, array in case.arrays.items()}
        return replace(case.with_arrays(arrays).with_form(is_ordinary=False, is_tentative=True), grad=())
    if kind == OUT:
        return case_with_out(case)
    if kind == "second_order":
        return gradient_case(case, derivation)
    if kind in ("strided_inputs", "strided_cotangents"):
        return case.with_form(strided="inputs" if kind == "strided_inputs" else "cotangents")
    # A tensor may give the size of the result.
    most = MAX_GROWTH * sum(array.size for array in case.arrays.values()) + 2**20
    allowed = replace(case.allowed, max_elements=case.allowed.max_elements and min(case.allowed.max_elements, most))
    case = replace(case.with_form(is_ordinary=False), allowed=allowed)
    if kind == "unknown_dim_":
        return case.with_form(unknown_axis=number)
    if kind in _VALUES:
        array = case.arrays[derivation.path]
        return case.with_arrays({derivation.path: _like(array, _VALUES[kind](dtypes.widen(array)))})
    first, arrays = next(iter(case.arrays.values())), {}
    for path, array in case.inputs.items():
        if kind == "zero_dim":
            arrays[path] = np.array(array.flat[0]) if array.shape == first.shape else array
        else:  # every dimension of that size, since operands have to agree on some
            arrays[path] = array[
                (*(slice(int(kind == "one_for_") if size == number else None) for size in array.shape), ...)
            ]
        if (
            array.dtype.kind in "iu"
            and array.size
            and dtypes.is_inexact(first)
            and array.max() < (number or first.size)
        ):
            arrays[path] = np.minimum(arrays[path], 0)  # they may be indices into what was cut
    return case.with_arrays({path: _like(case.arrays[path], array) for path, array in arrays.items()})


def _lengthened(array: Array, rng: np.random.Generator) -> Array:
    """Along the first axis, with its own values, each shrunk a little so that their rounding errors differ."""
    shape = (LONG * len(array) // array.size, *array.shape[1:])
    return np.asarray(rng.choice(array.ravel(), shape) * (1 - rng.random(shape, np.float32) / 8))


def _like(original: Array, changed: Array) -> Array:
    """In its dtype, and probabilities that add up to one if it held those."""
    is_positive = dtypes.is_inexact(original) and original.ndim == changed.ndim and np.all(original.real > 0)
    with np.errstate(all="ignore"):
        for axis in range(original.ndim) if is_positive else ():
            if original.shape[axis] > 1 and np.allclose(dtypes.widen(original).sum(axis), 1, rtol=0, atol=1e-6):
                changed = np.abs(changed) / np.abs(changed).sum(axis, keepdims=True)
        return np.array(changed, original.dtype, order="C")
