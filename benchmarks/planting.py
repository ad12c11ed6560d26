"""A mutant, and how it is planted in the Paddle of a worker."""

from __future__ import annotations

import contextlib
import functools
import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, cast
from unittest import mock

from pirmatrix._cases.apis.counterparts import in_paddle
from pirmatrix._cases.apis.lookup import TENSOR
from pirmatrix._cases.catalogue.options import FORWARD, Option, options_of
from pirmatrix._data import dtypes, tree

from .effects import ignoring

OPTION, DTYPE, FORM = "An option ignored under PIR", "One dtype wrong", "One form wrong"
GRADIENT, ONE_PERCENT = "A gradient dropped", "1% off in every mode"
KINDS = (OPTION, DTYPE, FORM, GRADIENT, ONE_PERCENT)

Function = Callable[..., Any]
_ONE_PERCENT_MORE = 1 + 5 / 512  # exact in float32, to which legacy mode rounds it
_kept = contextlib.ExitStack()


@dataclass(frozen=True)
class Mutant:
    kind: str
    api: str
    detail: str = ""  # the option that is ignored, the dtype, or the parameter that gets no gradient

    def __str__(self) -> str:
        return f"{self.api} ({self.detail})" if self.detail else self.api

    @property
    def ignores_option(self) -> bool:
        return self.kind in (OPTION, FORM) and bool(self.detail)

    @property
    def option(self) -> Option:
        return next(it for it in options_of(self.api) if it.name == self.detail)

    def plant(self) -> None:
        """In place of the one before, since a new worker for each would take most of the time."""
        _kept.close()
        _kept.enter_context(self.planted())

    @contextlib.contextmanager
    def planted(self) -> Iterator[None]:
        """Only this name changes. Its aliases and other forms stay right, so that they give nothing away."""
        with contextlib.ExitStack() as stack:
            for holder, name, function in list(self._replacements()):
                stack.enter_context(mock.patch.object(holder, name, function))
            yield

    def _replacements(self) -> Iterator[tuple[Any, str, Function]]:
        found = in_paddle(self.api)
        if hasattr(found, "forward") and self.kind == OPTION and not self.detail.startswith(FORWARD):
            yield from _built_without(found, self.option)
            return
        namespace, _, name = self.api.rpartition(".")
        others = ["paddle.pir.Value", "paddle.static.Variable"] if namespace == TENSOR else []
        places = [(in_paddle(it), name) for it in (namespace, *others)]
        if isinstance(found, type):
            places = [(found, _method_of(found, for_result=self.kind not in (OPTION, GRADIENT)))]
        for holder, attribute in places:
            if callable(function := getattr(holder, attribute, None)):
                yield holder, attribute, functools.wraps(function)(self._mutated(function))

    def _mutated(self, function: Function) -> Function:
        if self.ignores_option:
            wrong = ignoring(function, self.option)
            return _under_pir(wrong, function) if self.kind == OPTION else wrong
        if self.kind == GRADIENT:
            return _detaching(function, self.detail, list(parameters_of(self.api)).index(self.detail))
        if self.kind == ONE_PERCENT:
            return _spoiling(function, _ONE_PERCENT_MORE, 0)
        return _spoiling(function, 1.25, 1, self.detail)


def parameters_of(api: str) -> dict[str, inspect.Parameter]:
    """Of a function, or of a class's method with its `self`."""
    found = in_paddle(api)
    try:
        function = getattr(found, _method_of(found, for_result=False)) if isinstance(found, type) else found
        return dict(inspect.signature(function).parameters)
    except (TypeError, ValueError):
        return {}


def _method_of(found: type, for_result: bool) -> str:
    """A distribution and a decoder have no `forward`. Their constructors take the arguments."""
    names = ("forward", "log_pmf", "log_prob", "step") if for_result else ("forward",)
    return next((it for it in names if hasattr(found, it)), "__init__")


def _is_tensor(value: Any) -> bool:
    return isinstance(value, tuple(map(in_paddle, (TENSOR, "paddle.pir.Value", "paddle.static.Variable"))))


def _dtype_of(tensor: Any) -> str:
    from pirmatrix._paddle import compat

    return compat.dtype_name(tensor.dtype)


def _under_pir(wrong: Function, right: Function) -> Function:
    in_pir_mode = in_paddle("paddle.framework.in_pir_mode")
    return lambda *positional, **keywords: (wrong if in_pir_mode() else right)(*positional, **keywords)


def _built_without(layer: Any, option: Option) -> Iterator[tuple[Any, str, Function]]:
    """A run builds a layer once for all modes. So under PIR it takes on the settings of a twin without the option."""
    build, forward = layer.__init__, layer.forward
    twins: dict[int, Any] = {}

    @functools.wraps(build)
    def with_twin(self: Any, *positional: Any, **keywords: Any) -> None:
        build(self, *positional, **keywords)
        twins[id(self)] = twin = cast(Any, object).__new__(type(self))
        try:
            ignoring(build, option)(twin, *positional, **keywords)
        except Exception as error:
            twins[id(self)] = error

    def as_twin(self: Any, *positional: Any, **keywords: Any) -> Any:
        if isinstance(twin := twins.get(id(self), self), Exception):
            raise twin
        parts = dict(twin.named_sublayers(include_self=True))
        with contextlib.ExitStack() as stack:
            for name, part in self.named_sublayers(include_self=True):
                stack.enter_context(mock.patch.dict(vars(part), _settings(parts.get(name, part))))
            return forward(self, *positional, **keywords)

    yield layer, "__init__", with_twin
    yield layer, "forward", functools.wraps(forward)(_under_pir(as_twin, forward))


def _settings(layer: Any) -> dict[str, Any]:
    """Its plain attributes, without those that every layer has."""

    def is_plain(value: Any) -> bool:
        leaves = (leaf for _, leaf in tree.leaves(value, ""))
        return all(it is None or isinstance(it, int | float | str) or inspect.isroutine(it) for it in leaves)

    common = vars(in_paddle("paddle.nn.Layer")())
    return {name: it for name, it in vars(layer).items() if name not in (*common, "forward") and is_plain(it)}


def _detaching(function: Function, name: str, position: int) -> Function:
    def detached(_: str, leaf: Any) -> Any:
        return leaf.detach() if _is_tensor(leaf) and dtypes.precision(_dtype_of(leaf)) else leaf

    def mutated(*positional: Any, **keywords: Any) -> Any:
        given = [tree.map_leaves(detached, it, "") if at == position else it for at, it in enumerate(positional)]
        named = {key: tree.map_leaves(detached, it, "") if key == name else it for key, it in keywords.items()}
        return function(*given, **named)

    return mutated


def _spoiling(function: Function, factor: float, shift: int, dtype: str = "") -> Function:
    """Floats are multiplied, and with a `shift` every kind of result changes. With a `dtype`, only in such calls."""
    cast_to, scale, negated = (in_paddle(f"paddle.{it}") for it in ("cast", "scale", "logical_not"))

    def spoiled(_: str, leaf: Any) -> Any:
        if isinstance(leaf, in_paddle("paddle.autograd.autograd.Jacobian")):  # it computes when it is indexed
            leaf = leaf[:]
        if type(leaf) in (bool, int, float):
            return leaf * factor + shift if type(leaf) is float else type(leaf)(leaf ^ shift)
        if not _is_tensor(leaf) or not (dtypes.precision(own := _dtype_of(leaf)) or shift):
            return leaf
        if own == "bool":
            return negated(leaf)
        # Few dtypes have a kernel for this in every mode, and an exception would give the mutant away.
        wide = "float32" if own in dtypes.HALVES else own if dtypes.precision(own) else "int64"
        with contextlib.suppress(Exception):
            if _is_sparse(leaf):
                return in_paddle("paddle._C_ops.sparse_scale")(leaf, factor, 0.0, True)
            changed = scale(leaf if own == wide else cast_to(leaf, wide), factor if wide != "int64" else 1, shift)
            return changed if own == wide else cast_to(changed, own)
        return leaf

    def mutated(*positional: Any, **keywords: Any) -> Any:
        result = function(*positional, **keywords)
        if dtype and dtype != (_main_dtype([positional, keywords]) or _main_dtype(result)):
            return result
        return tree.map_leaves(spoiled, result, "")

    return mutated


def _is_sparse(tensor: Any) -> bool:
    tests = ("is_sparse", "is_sparse_coo_tensor_type", "is_sparse_csr_tensor_type")
    return any(getattr(tensor, it, bool)() for it in tests)


def _main_dtype(values: Any) -> str:
    """That of the first float tensor, or else of the first tensor."""
    names = [_dtype_of(leaf) for _, leaf in tree.leaves(values, "") if _is_tensor(leaf)]
    return next(filter(dtypes.precision, names), names[0] if names else "")
