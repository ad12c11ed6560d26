"""A layer that is built once, in dynamic mode, and then called in every mode on the tensors that it is given."""

import contextlib
import inspect
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from ..._data import tree
from ..._data.errors import NeedsConversion

_HOLDERS = ("_parameters", "_buffers")


_DROPOUTS = ("dropout", "alpha_dropout", "feature_alpha_dropout")  # the others call these


@dataclass
class HeldLayer:
    layer: Any
    state: dict[str, Any]
    computed: tuple[str, ...]
    training: bool
    drops: bool  # whether its dropout works in training
    build: Callable[[Any], Any]

    def __call__(self, paddle: Any, /, **arguments: Any) -> Any:
        """`arguments` are those of `forward`, and a tensor for each path of `state`."""
        is_converting = paddle.base.dygraph.base.in_to_static_mode()
        with self.holding(paddle, **arguments):
            inputs = {name: it for name, it in arguments.items() if name not in self.state}
            return (paddle.jit.dy2static.Call(self.layer) if is_converting else self.layer)(**inputs)

    @contextlib.contextmanager
    def holding(self, paddle: Any, /, **arguments: Any) -> Iterator[None]:
        given = {path: arguments[path] for path in self.state}
        is_converting = paddle.base.dygraph.base.in_to_static_mode()
        tensors = {id(self.state[path]): tensor for path, tensor in given.items()}
        is_program = not paddle.in_dynamic_mode() and not is_converting
        has_backward = not all(getattr(it, "stop_gradient", True) for _, it in tree.leaves(arguments, ""))
        stops_dropout = self.training and not self.drops
        with (
            self._changes_undone(),
            _no_branch_on_variables(paddle) if is_program else contextlib.nullcontext(),
            _without_dropout(paddle) if stops_dropout else contextlib.nullcontext(),
        ):
            places = list(self._places())
            for holder, key in places:
                held = holder[key]
                if is_program and isinstance(held, paddle.base.core.eager.Tensor) and not held._is_initialized():
                    holder[key] = _scratch(paddle, held)
                holder[key] = tensors.get(id(held), holder[key])
            before = [holder[key] for holder, key in places]
            for part in self.layer.sublayers(include_self=True):
                part.training = self.training  # train() and eval() would also switch the whole process's tracer
                # In eval mode an RNN's kernel keeps nothing for a backward. Without dropout it is the same function.
                if (stops_dropout or (has_backward and not self.training)) and hasattr(part, "could_use_cudnn"):
                    part.training, part.dropout = True, 0.0
            yield
            for (holder, key), old in zip(places, before, strict=True):
                # A buffer that `forward` replaces is updated state too. Conversion sees to that itself.
                if holder[key] is not old and any(old is it for it in given.values()) and not is_converting:
                    with paddle.no_grad():
                        paddle.assign(holder[key], old)

    def _places(self) -> Iterator[tuple[Any, Any]]:
        """Each container and key under which a sublayer may hold a tensor. Some keep theirs in a list as well."""
        for part in self.layer.sublayers(include_self=True):
            for name in _HOLDERS:
                yield from ((getattr(part, name), key) for key in list(getattr(part, name)))
            for held in vars(part).values():
                yield from ((held, index) for index in range(len(held) if isinstance(held, list) else 0))

    @contextlib.contextmanager
    def _changes_undone(self) -> Iterator[None]:
        """One call must not reach the next. Conversion, for one, replaces each `forward`."""
        parts = self.layer.sublayers(include_self=True)
        containers = [vars(part) for part in parts]
        containers += [it for part in parts for it in vars(part).values() if isinstance(it, list | dict)]
        copies = [container.copy() for container in containers]
        try:
            yield
        finally:
            for container, copy in zip(containers, copies, strict=True):
                container.clear()
                container.extend(copy) if isinstance(container, list) else container.update(copy)


def _scratch(paddle: Any, like: Any) -> Any:
    """For a buffer that holds nothing yet, such as an RNN's dropout state."""
    value = paddle.cast(paddle.zeros([1], "int32"), "uint8" if "UINT8" in like.dtype.name else "float32")
    value.stop_gradient = True
    return value


@contextlib.contextmanager
def _without_dropout(paddle: Any) -> Iterator[None]:
    """The functions' bodies are replaced, since a model may hold them under any name."""

    def keep_all(x: Any, *_: Any, **__: Any) -> Any:
        return x

    functional = paddle.nn.functional
    functions = [inspect.unwrap(getattr(functional, name)) for name in _DROPOUTS if hasattr(functional, name)]
    with contextlib.ExitStack() as stack:
        for function in functions:
            stack.callback(setattr, function, "__code__", function.__code__)
            function.__code__ = keep_all.__code__
        yield


@contextlib.contextmanager
def _no_branch_on_variables(paddle: Any) -> Iterator[None]:
    """To Python a legacy variable is always true, as is 2.6's PIR value, so an `if` would silently take one branch."""

    def refuse(_: Any) -> bool:
        if sys._getframe(1).f_globals.get("__name__", "").partition(".")[0] == "paddle":
            return True
        raise NeedsConversion("branches on a tensor's value")

    kinds = {paddle.base.framework.Variable, paddle.pir.Value, getattr(paddle.pir, "OpResult", paddle.pir.Value)}
    always_true = [kind for kind in kinds if not hasattr(kind, "__bool__")]
    for kind in always_true:
        kind.__bool__ = refuse
    try:
        yield
    finally:
        for kind in always_true:
            del kind.__bool__
