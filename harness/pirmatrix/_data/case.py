"""A case: its inputs, its call, and what it is allowed to do. It is a value, and does not say where it came from."""

from __future__ import annotations

import hashlib
import uuid
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Literal, Protocol

import numpy as np

from . import dtypes, tree
from .dtypes import Array
from .modes import Ir
from .stand_in import StandIn
from .text import Verbatim, listed, shortened
from .trials import Variant

MAX_TEXT = 1000
MAX_ALONE = 16  # inputs or outputs tried alone, so that a call with hundreds of them stays linear


@dataclass(frozen=True)
class SavedFiles:
    program: Path
    parameters: Path | None
    parameter_count: int = 0

    @property
    def ir(self) -> Ir:
        return "pir" if self.program.suffix.lower() == ".json" else "legacy"

    @property
    def suffix(self) -> str:
        """By which Paddle's loaders know the program's format."""
        return ".json" if self.ir == "pir" else ".pdmodel"


class Layer(Protocol):
    """The layer that a case calls."""

    layer: Any
    state: dict[str, Any]  # its own parameters and buffers, by the path of the argument that holds their values
    computed: tuple[str, ...]  # those of them that it computes or loads, and does not draw
    training: bool

    @property
    def build(self) -> Callable[[Any], Any]:
        """`build(paddle)` makes another."""

    def holding(self, paddle: Any, /, **arguments: Any) -> AbstractContextManager[None]:
        """Around a call of `layer` itself, which does not take the state among these arguments."""


@dataclass(frozen=True)
class Training:
    optimizer: Callable[[Any, list[Any]], Any]  # optimizer(paddle, parameters)
    steps: int
    parameters: tuple[str, ...]  # by path
    minimizes: bool = False  # dynamic mode calls `minimize`, as the static ones do, and not `step`


@dataclass(frozen=True)
class Callee:
    """What a case calls."""

    function: Callable[..., Any]  # function(paddle, **arguments)
    text: Callable[..., str] | None = None  # for a script, in place of the function's source
    api: str = ""  # the dotted name of what it tests
    parameters: tuple[str, ...] = ()  # that API's names for arg0, arg1 and so on
    fused: tuple[str, ...] = ()
    stand_ins: tuple[StandIn, ...] = ()
    layer: Layer | None = None  # which the function calls
    training: Training | None = None  # of that layer, in place of one call
    program: SavedFiles | None = None  # in place of the function; the arguments are its inputs
    counterpart: Callable[..., Any] | None = None  # counterpart(precision, **arguments), in NumPy
    plain_form: Callable[..., Any] | None = None  # like `function`, which is a method, operator or in-place form of it


@dataclass(frozen=True)
class Allowed:
    """What a call may do and not be at fault."""

    overwrite: tuple[str, ...] = ()  # these arguments
    draw: bool = False  # its reference takes what Paddle drew
    unset: tuple[str, ...] = ()  # the outputs that may hold anything
    unseeded: tuple[str, ...] = ()  # the outputs that it draws without Paddle's seed
    signs: dict[str, int] = field(default_factory=dict)  # a decomposition's factors, each with its vectors' axis
    dynamic_only: bool = False
    static_only: bool = False
    conversion_only: bool = False  # its Python code may be such that only `to_static` can make its graph
    surrogate_gradient: bool = False  # where the result is flat, its gradient is that of another, smooth function
    kink_at_zero: bool = False  # its gradient there is a convention, even where its slope is the same on both sides
    shifts_input: bool = False  # it first adds constants to its input, and so loses the low digits of a tiny one
    sees_layout: bool = False  # its result may depend on how its inputs lie in memory
    tied_indices: bool = False  # at a tie or a NaN, its integer results are a convention
    needs_finite: bool = False  # how far a NaN or an infinity spreads depends on the algorithm
    least_tolerance: float = 0.0  # against a counterpart
    roughness: float = 1.0  # how many times the usual tolerance a sound algorithm may need, against a counterpart
    constant: tuple[str, ...] = ()  # the API's parameters that get no gradient
    not_derivatives: tuple[str, ...] = ()  # its operators whose gradient is not their derivative
    other_gradient: bool = False  # its gradient is not its derivative
    linked_sizes: bool = False  # other arguments must fit its tensors' sizes, so those cannot be varied alone
    written_position: int = 0  # of the argument that its in-place form overwrites
    forward_only: bool = False  # it may have gradients, and they are not tried
    sparse: bool = False  # its operands are mostly zeros, and each comes in parts that must fit
    no_gradient: bool = False  # for an input that is tried only because it is a float
    flat_result: bool = True  # one that is the same everywhere, or for any input, still counts as checked
    max_elements: int | None = None  # in its results, if anyone may have written the call


@dataclass(frozen=True)
class Form:
    """How a case's inputs were chosen, and how they are passed."""

    is_ordinary: bool = True  # nobody chose its values or shapes to be at the edge of what the call takes
    is_known_valid: bool = False  # it is a sample call of the API, so no mode may refuse it
    is_tentative: bool = False  # the API need not take such inputs, and dynamic mode says whether it does
    has_gradient: tuple[str, ...] = ()  # the inputs that must get one, if the result depends on them
    order: int = 1  # 2 if its outputs are gradients
    unknown_axis: int | None = None  # one that programs declare as -1
    strided: Literal["", "inputs", "cotangents"] = ""  # which tensors are not contiguous in dynamic mode
    has_variants: bool = True  # of its backward, with inputs frozen or outputs unused
    is_thawed: bool = False  # a converted layer is first called with its parameters frozen
    stated: tuple[str, ...] = ()  # the inputs whose values the user gave in a file
    guessed: tuple[str, ...] = ()  # the inputs whose shapes nobody gave


@dataclass(frozen=True)
class CaseInfo:
    """The plain part of a case, for the process that judges, which runs none of its code."""

    precision: str | None
    fingerprint: str  # of the inputs
    inputs: dict[str, tuple[tuple[int, ...], str]]  # the shape and dtype of each
    input_scale: float
    differentiable: tuple[str, ...]
    overwritable: tuple[str, ...] = ()
    has_reference: bool = False
    fused: tuple[str, ...] = ()
    allowed: Allowed = field(default_factory=Allowed)
    form: Form = Form()
    state: tuple[str, ...] = ()  # the inputs that are a layer's parameters and buffers
    depth: int = 0  # how many of those a model has, as a measure of how far rounding errors add up
    parts: Literal["", "layers", "operators"] = ""  # among which the start of a fault can be looked for
    has_counterpart: bool = False
    has_plain_form: bool = False
    is_one_layer: bool = False  # with no sublayers
    trains: bool = False
    api: str = ""
    parameters: tuple[str, ...] = ()
    arguments: str = ""  # for people, unless the case has a line of its own


@dataclass(frozen=True)
class Case:
    key: str  # all that is random about it, such as its cotangents, follows from this
    precision: str | None  # the coarsest float dtype among the inputs that it was made with
    arguments: dict[str, Any]
    callee: Callee
    reference: Callable[..., Any] | None = None
    grad: tuple[str, ...] = ()
    allowed: Allowed = field(default_factory=Allowed)
    form: Form = Form()
    cotangents: Mapping[str, Array] = field(default_factory=dict)  # by output, in place of drawn ones

    def with_arrays(self, arrays: Mapping[str, Array]) -> Case:
        """A copy with other inputs at these paths. A NumPy scalar, as arithmetic makes of a 0-d array, is an array."""
        arrays = {path: np.asarray(it) if isinstance(it, np.generic) else it for path, it in arrays.items()}
        return replace(self, arguments=tree.substitute(self.arguments, arrays))

    def with_form(self, **changes: Any) -> Case:
        return replace(self, form=replace(self.form, **changes))

    @cached_property
    def arrays(self) -> dict[str, Array]:
        return tree.arrays(self.arguments)

    def paths_in(self, names: Collection[str]) -> tuple[str, ...]:
        """Of the arrays in these arguments."""
        wanted = set(names)
        return tuple(tree.arrays({name: value for name, value in self.arguments.items() if name in wanted}))

    @property
    def state(self) -> dict[str, Any]:
        return self.callee.layer.state if self.callee.layer else {}

    @cached_property
    def inputs(self) -> dict[str, Array]:
        """The arrays that are not a layer's state."""
        return {path: it for path, it in self.arrays.items() if path not in self.state}

    @cached_property
    def overwritable(self) -> tuple[str, ...]:
        return self.paths_in(self.allowed.overwrite)

    def can_be_written(self, result: Array) -> bool:
        """An in-place form keeps an integer operand's dtype, where its function may widen it or give floats."""
        written = [self.arrays[path].dtype for path in self.overwritable if path in self.inputs]
        return all(it.kind not in "iu" or result.dtype in (it, np.dtype(bool)) for it in written)

    @cached_property
    def watched(self) -> list[str]:
        """The arrays that the call might overwrite, which a model's trained parameters are not."""
        return [path for path in self.arrays if path in self.inputs or path in self.overwritable]

    @cached_property
    def info(self) -> CaseInfo:
        sizes = [np.abs(dtypes.widen(array)) for array in self.inputs.values() if dtypes.is_inexact(array)]
        scale = max((float(np.max(size, initial=0, where=np.isfinite(size))) for size in sizes), default=1.0)
        fingerprint, program = hashlib.sha256(), self.callee.program
        for array in self.arrays.values():
            fingerprint.update(array.tobytes())
        return CaseInfo(
            self.precision,
            fingerprint.hexdigest(),
            {path: (array.shape, dtypes.name_of(array)) for path, array in self.arrays.items()},
            min(scale, 1.0),
            tuple(path for path in self.paths_in(self.grad) if dtypes.is_inexact(self.arrays[path])),
            self.overwritable,
            self.reference is not None,
            self.callee.fused,
            self.allowed,
            self.form,
            tuple(self.state),
            program.parameter_count if program else len(self.state),
            "operators" if program else "layers" if self.callee.layer and not self.callee.training else "",
            self.callee.counterpart is not None,
            self.callee.plain_form is not None,
            self.callee.layer is not None and not self.callee.layer.layer.sublayers(),
            self.callee.training is not None,
            self.callee.api,
            self.callee.parameters,
            "" if self.callee.text else self._arguments_text(),
        )

    def _arguments_text(self) -> str:
        def brief(_: str, leaf: Any) -> Any:
            if isinstance(leaf, np.ndarray):
                return Verbatim(dtypes.abbreviated(dtypes.name_of(leaf)) + str(list(leaf.shape)).replace(" ", ""))
            return leaf if tree.is_literal(leaf) or type(leaf) in (bool, int, float) else Verbatim(type(leaf).__name__)

        given = ((name, it) for name, it in self.arguments.items() if it is not None and name not in self.state)
        return shortened(", ".join(f"{name}={tree.map_leaves(brief, it, '')!r}" for name, it in given), MAX_TEXT)

    def rng(self, purpose: str) -> np.random.Generator:
        return generator(self.key, purpose)

    @property
    def paddle_seed(self) -> int:
        return _paddle_seed(self.key)

    def declared_shape(self, path: str) -> tuple[int, ...]:
        """The unknown axis is -1 in the inputs that have the first one's rank, and its size there."""
        first, array, axis = next(iter(self.arrays.values())), self.arrays[path], self.form.unknown_axis
        if axis is None or path in self.state or not axis < array.ndim == first.ndim:
            return tuple(array.shape)
        return tuple(
            -1 if (index, size) == (axis, first.shape[axis]) else size for index, size in enumerate(array.shape)
        )

    def cotangent(self, path: str, like: Array) -> Array:
        """Random, so that no gradient cancels, and exact in the case's precision, so that all modes get the same."""
        key, given = (path, like.shape, like.dtype.kind == "c"), self.cotangents.get(path)
        if given is not None and (path, given.shape, given.dtype.kind == "c") == key:
            return given.astype(like.dtype)
        if key not in self._drawn:
            rng = self.rng(f"cotangent {path}")
            value: Any = rng.normal(size=like.shape)
            value = value + 1j * rng.normal(size=like.shape) if like.dtype.kind == "c" else value
            self._drawn[key] = dtypes.narrow(np.asarray(value), self.precision or "float32")
        return self._drawn[key].astype(like.dtype)

    @cached_property
    def _drawn(self) -> dict[tuple[Any, ...], Array]:
        return {}

    def variants(self, outputs: Sequence[str]) -> list[Variant]:
        """Every input trainable, each input alone, and each of the inexact `outputs` alone."""
        inputs = self.info.differentiable
        if not inputs or not outputs:
            return []
        if not self.form.has_variants:
            return [Variant(inputs)]
        if self.callee.layer:  # as it is trained, and as it is used inside another model
            given = tuple(path for path in inputs if path in self.inputs)
            parts = {"the parameters": given, "the inputs": tuple(path for path in inputs if path not in self.inputs)}
            frozen_parts = (Variant(paths, label=f"with {name} frozen") for name, paths in parts.items() if paths)
            return list(dict.fromkeys([Variant(inputs), *frozen_parts]))
        groups: dict[str, tuple[str, ...]] = {path: (path,) for path in inputs}
        if len(groups) > MAX_ALONE:
            groups = {name: tuple(filter(groups.__contains__, self.paths_in([name]))) for name in self.grad}
        variants = [Variant(inputs)]
        for name, paths in groups.items():
            if paths:
                frozen = [other for other in groups if other != name and groups[other]]
                label = f"with {listed(frozen)} frozen" if len(frozen) <= 3 else f"with only {name} trainable"
                variants.append(Variant(paths, label=label))
        spread = list(outputs[: MAX_ALONE - 1]) + list(outputs[MAX_ALONE - 1 :][-1:])
        variants += [Variant(inputs, path, f"with only {path} used") for path in spread if len(outputs) > 1]
        return list(dict.fromkeys(variants))


@dataclass(frozen=True)
class Replacement:
    """Arrays in place of a case's own: smaller ones, or those of a recording."""

    arrays: Mapping[str, Array] = field(compare=False)
    cotangents: Mapping[str, Array] = field(default_factory=dict, compare=False)
    token: str = field(default_factory=lambda: uuid.uuid4().hex)  # so that a worker knows it again

    def applied_to(self, case: Case) -> Case:
        return replace(case.with_arrays(self.arrays), cotangents=self.cotangents)


@lru_cache(maxsize=1)  # differences make many copies of one case
def _paddle_seed(key: str) -> int:
    return int(generator(key, "paddle").integers(1, 2**31))


def generator(key: str, purpose: str) -> np.random.Generator:
    return np.random.default_rng(int.from_bytes(hashlib.sha256(f"{key} {purpose}".encode()).digest()[:16], "big"))
