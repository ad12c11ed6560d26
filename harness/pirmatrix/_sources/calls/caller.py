"""A line of a call list as a case."""

import functools
import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from ..._data import dtypes, tree
from ..._data.case import Case, generator
from ..._data.text import Verbatim
from ..allowances import allowed_for
from .inputs import fed_dtype, make_inputs
from .policy import MAX_ELEMENTS, NotCalled, is_tensor_function
from .sparse import has_sparse_result, is_sparse, sparse_operands
from .syntax import Call, DtypeSpec, StatedTensor, TensorSpec, parse


def case_of_line(line: str, key: str) -> Case:
    call = parse(line)
    caller, arguments = Caller(call), make_inputs(call, generator(key, "inputs"))
    overwritten = tuple(arguments)[:1] if caller.is_inplace else ()
    forward_only = is_sparse(call) or caller.has_float8
    return Case(
        key,
        dtypes.coarsest(map(fed_dtype, call.tensors)),
        arguments,
        lambda paddle, /, **given: caller(paddle, **given),  # `to_static` rewrites all that it calls, lambdas apart
        grad=() if forward_only else tuple(arguments),
        allowed=replace(allowed_for(call.name), overwrite=overwritten, forward_only=forward_only),
        api="" if caller.has_float8 else call.api,
        is_ordinary=not any(isinstance(tensor, StatedTensor) for tensor in call.tensors),
        max_elements=MAX_ELEMENTS,
        call_text=caller.text,
    )


def without_float8(paddle: Any, result: Any) -> Any:
    """NumPy cannot read float8. Scripts copy this function."""
    if isinstance(result, list | tuple):
        return [without_float8(paddle, item) for item in result]
    is_float8 = any(word in str(getattr(result, "dtype", "")).lower() for word in ("float8", "fp8"))
    return paddle.cast(result, "float32") if is_float8 else result


@dataclass(frozen=True)
class Caller:
    call: Call

    @property
    def is_inplace(self) -> bool:
        name = self.call.name
        is_augmented = name.startswith("__i") and hasattr(operator, f"__{name[3:]}")
        return is_augmented or (name.endswith("_") and name[0] != "_")

    @functools.cached_property
    def float8_inputs(self) -> dict[str, str]:
        """The dtype of each, by path. They are fed as float32, and cast."""
        leaves = (leaf for name, value in self.call.arguments.items() for leaf in tree.leaves(value, name))
        return {path: it.dtype for path, it in leaves if isinstance(it, TensorSpec) and it.dtype in dtypes.FLOAT8}

    @functools.cached_property
    def has_float8(self) -> bool:
        named = (it.name if isinstance(it, DtypeSpec) else it for _, it in tree.leaves(self.call.arguments, ""))
        return bool(self.float8_inputs) or any(name in dtypes.FLOAT8 for name in named)

    def split(self, arguments: Mapping[str, Any]) -> tuple[list[Any], dict[str, Any]]:
        """Positional and keyword arguments. A method's tensor comes first, however it was given."""
        count = max(len(self.call.positional), self.call.is_method)
        return list(arguments.values())[:count], dict(list(arguments.items())[count:])

    def __call__(self, paddle: Any, /, **arguments: Any) -> Any:
        def resolved(path: str, leaf: Any) -> Any:
            if path in self.float8_inputs:
                return paddle.cast(leaf, self.float8_inputs[path])
            if not isinstance(leaf, DtypeSpec):
                return leaf
            if leaf.name in dtypes.FLOAT8:
                return getattr(paddle, leaf.name, leaf.name)  # a build that lacks it refuses the name
            return dtypes.numpy_dtype(leaf.name).type if leaf.is_numpy else getattr(paddle, leaf.name)

        arguments = {key: tree.map_leaves(resolved, value, key) for key, value in arguments.items()}
        arguments |= {key: paddle.sparse.sparse_coo_tensor(**arguments[key]) for key in sparse_operands(self.call)}
        result = self._result(paddle, *self.split(arguments))
        result = result.to_dense() if has_sparse_result(self.call) else result
        return without_float8(paddle, result) if self.has_float8 else result

    def text(
        self, arguments: Mapping[str, Any], quote: Callable[[Any], str], keyword: Callable[[str, str], str]
    ) -> str:
        """The same call as an expression."""

        def written(path: str, leaf: Any) -> Any:
            if path in self.float8_inputs:
                return Verbatim(f"paddle.cast({leaf}, {self.float8_inputs[path]!r})")
            if not isinstance(leaf, DtypeSpec):
                return leaf
            is_numpy = leaf.is_numpy and leaf.name not in dtypes.FLOAT8
            return Verbatim(f"np.dtype({leaf.name!r}).type" if is_numpy else f"paddle.{leaf.name}")

        texts = {key: quote(tree.map_leaves(written, value, key)) for key, value in arguments.items()}
        texts |= {key: f"paddle.sparse.sparse_coo_tensor(**{texts[key]})" for key in sparse_operands(self.call)}
        positional, keywords = self.split(texts)
        passed = [*positional, *(keyword(name, text) for name, text in keywords.items())]
        if self.call.name == "__setitem__":
            text = f"((copy := {passed[0]}.clone()).__setitem__({', '.join(passed[1:])}), copy)[1]"
        else:
            function = f"{passed.pop(0)}.{self.call.name}" if self.call.is_method else self.call.api
            text = f"{function}({', '.join(passed)})" + ".to_dense()" * has_sparse_result(self.call)
        return f"{quote(without_float8)}(paddle, {text})" if self.has_float8 else text

    def _result(self, paddle: Any, positional: list[Any], keywords: dict[str, Any]) -> Any:
        if self.call.name == "__setitem__":
            # In PIR the handle itself is pointed at the new value, and the gradient needs the old one.
            copy = positional[0].clone()
            copy.__setitem__(*positional[1:], **keywords)
            return copy
        if self.call.is_method:
            return getattr(positional[0], self.call.name)(*positional[1:], **keywords)
        function = functools.reduce(getattr, self.call.api.split(".")[1:], paddle)
        if not is_tensor_function(function):
            raise NotCalled(f"{self.call.api} is not a tensor function in this build, so it was not called")
        return function(*positional, **keywords)
