"""An object that a case's call takes for `paddle`, and that computes with PyTorch."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch

from ..._cases.apis.counterparts import Unmapped, dtype_name, in_paddle, only_if, signature_of
from ..._cases.apis.forms import form_names
from ..._cases.apis.lookup import all_records
from ..._data import dtypes, tree
from ..tolerance import TOLERANCES, allowed_tolerance
from .rows import Row, row_for


@dataclass
class Translation:
    """One run of a case's call."""

    precision: str | None
    tolerance: float = 0.0  # the least that its results need

    def call(self, name: str, /, *positional: Any, **keywords: Any) -> Any:
        operands = [leaf for _, leaf in tree.leaves([positional, keywords], "") if isinstance(leaf, Tensor)]
        row = row_for(name)
        allowed, is_inplace = row.allowed, row.is_inplace
        is_taken = not allowed.needs_finite or all(it.value.isfinite().all() for it in operands)
        only_if(is_taken, f"NaN or infinity in {name}")

        def unwrapped(_: str, leaf: Any) -> Any:
            if isinstance(leaf, slice):
                return slice(*(unwrapped("", part) for part in (leaf.start, leaf.stop, leaf.step)))
            # The backward of an in-place API needs the value that it overwrites.
            return leaf if not isinstance(leaf, Tensor) else leaf.value.clone() if is_inplace else leaf.value

        positional, keywords = tree.map_leaves(unwrapped, (positional, keywords), "")
        signature = _signature(name, row)
        try:
            bound = signature.bind(*positional, **keywords)
        except TypeError:
            raise Unmapped(f"no mapping for this way to pass arguments to {name}") from None
        bound.apply_defaults()
        if (dtype := bound.arguments.get("dtype")) is not None:
            # Paddle rounds to this dtype, whatever the inputs are.
            self.tolerance = max(self.tolerance, TOLERANCES.get(dtypes.precision(dtype_name(dtype)) or "", 0.0))
        self.tolerance = max(self.tolerance, allowed_tolerance(allowed, self.precision))
        result = row.call(bound.arguments, signature.parameters)
        is_free = any(it.is_free for it in operands)
        is_tied = allowed.tied_indices and not bound.arguments.get("stable") and _has_ties(operands[0].value, bound)

        # Of values and their indices, only the second depend on the order.
        result = tuple(result) if isinstance(result, tuple) else result
        values = result[0] if isinstance(result, tuple) and result else None

        def wrapped(_: str, leaf: Any) -> Any:
            if not torch.is_tensor(leaf):
                return leaf
            return Tensor(self, leaf, is_free or (is_tied and not leaf.is_floating_point() and leaf is not values))

        result = tree.map_leaves(wrapped, result, "")
        return operands[0].overwritten(result) if is_inplace else result


class Namespace:
    """`paddle`, or anything under it."""

    def __init__(self, translation: Translation, name: str = "") -> None:
        self._translation, self._name = translation, name
        # A call line checks where its function is from.
        self.__module__ = getattr(in_paddle(f"paddle.{name}"), "__module__", "")

    def __getattr__(self, name: str) -> Any:
        if not self._name and name in dtypes.NAMES:
            return name
        return Namespace(self._translation, f"{self._name}.{name}".lstrip("."))

    def __call__(self, /, *positional: Any, **keywords: Any) -> Any:
        return self._translation.call(self._name, *positional, **keywords)

    def __bool__(self) -> bool:
        raise Unmapped(f"no mapping for paddle.{self._name}")


class Tensor:
    """Has Paddle's methods and operators. PyTorch's own, under the same names, often do something else."""

    __slots__ = ("_translation", "is_free", "value")  # so that setting `stop_gradient` fails, and is not ignored
    __array_ufunc__ = None

    def __init__(self, translation: Translation, value: Any, is_free: bool = False) -> None:
        self._translation, self.value = translation, value
        self.is_free = is_free  # it follows from a choice among ties

    @property
    def shape(self) -> list[int]:
        return list(self.value.shape)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def dtype(self) -> str:
        return str(self.value.dtype).removeprefix("torch.")

    @property
    def stop_gradient(self) -> bool:
        return not self.value.requires_grad

    @property
    def T(self) -> Any:
        return self.transpose(list(range(self.ndim))[::-1])

    def __getattr__(self, name: str) -> Any:
        row_for(f"Tensor.{name}")  # now, since it may be an attribute that is never called
        return functools.partial(self._translation.call, f"Tensor.{name}", self)

    def __iter__(self) -> Any:
        return iter(self.unbind())

    def overwritten(self, new: "Tensor") -> "Tensor":
        is_alike = (self.shape, self.dtype) == (new.shape, new.dtype)
        self.value, self.is_free = self.value.copy_(new.value) if is_alike else new.value, new.is_free
        return self


def _operator(name: str) -> Callable[..., Any]:
    return lambda self, *others: self._translation.call(name, self, *others)


for _name in (*all_records(), *form_names()):
    if _name.startswith("paddle.Tensor.__"):  # Python looks for these in the class
        setattr(Tensor, _name.removeprefix("paddle.Tensor."), _operator(_name.removeprefix("paddle.")))


@functools.cache
def _signature(name: str, row: Row) -> inspect.Signature:
    """Paddle's own. A method that is written in C++ has none, and then its function's or its adapter's serves."""
    own = (
        []
        if name.startswith("Tensor.__")
        else [in_paddle(f"paddle.{it}") for it in (name, name.removeprefix("Tensor."))]
    )
    for function in (*own, *([] if row.is_direct else [row.function])):
        if (signature := signature_of(function)) is not None:
            return signature
    raise Unmapped(f"this build does not say which arguments paddle.{name} takes")


def _has_ties(x: Any, bound: inspect.BoundArguments) -> bool:
    axis = bound.arguments.get("axis")
    ordered = (x.movedim(axis, -1) if isinstance(axis, int) and x.ndim else x.flatten()).sort().values
    return bool(x.isnan().any() or (ordered[..., 1:] == ordered[..., :-1]).any())
