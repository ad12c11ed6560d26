"""Puts a wrapper around each of Paddle's functions, under every name that Paddle's own modules have for it.

Paddle's `api_tracer` sets only the public name, and so misses what layers have imported for themselves.
"""

import contextlib
import functools
import importlib
import inspect
import os
import re
import sys
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import paddle

from .._cases.call_syntax import OPTIMIZERS
from .._cases.calls.policy import FUNCTION_NAMESPACES, is_admitted, is_tensor_function
from .._data.names import fit_of_name
from . import journal, pir_programs, unit_tests
from .tracer import Tracer

Arguments = tuple[str, tuple[Any, ...], dict[str, Any]]  # with the API's name
Noting = Callable[[tuple[Any, ...], dict[str, Any]], Any]

_COMPUTES_NOTHING = re.compile(
    r"is_(tensor|complex|floating_point|integer)|tolist|create_.*|broadcast_shapes?"
    r"|__(len|bool|nonzero|int|float|complex|index)__"
)
_RUNS_PROGRAMS = ("data", "fetch", "run_program", "pir_run_program", "coalesce_tensor")
_METHODS_WITHOUT_FUNCTION = ("astype", "contiguous", "detach", "fill_", "fill_diagonal_", "zero_")
_TAKES_DATA = {
    "to_tensor": 0,
    "as_tensor": 0,
    "asarray": 0,
    "tensor": 0,
    "assign": 0,
    "__setitem__": 2,
}  # at this place
_inside = threading.local()  # a call that is part of another is not noted


def install() -> None:
    if journal.VARIABLE not in os.environ:
        return
    tracer = Tracer()

    def noting(arguments: Callable[..., Arguments], *first: Any) -> Noting:
        return lambda positional, keywords: tracer.note(*arguments(*first, positional, keywords))

    def wrap(function: Any, note: Noting = lambda *_: None) -> Any:
        return _wrapped(function, note, tracer)

    wrappers = {id(it): wrap(it, noting(_of_function, api)) for api, it in sorted(_functions(), key=_fit)}
    convolve = paddle.nn.functional.conv._conv_nd
    wrappers[id(convolve)] = wrap(convolve, noting(_of_convolution, inspect.signature(convolve)))
    wrappers |= {id(it): wrap(it) for it in (paddle.save, paddle.load)}
    for name, operator in _operators():
        why = "it is an operator that is called with no public function"
        wrappers.setdefault(id(operator), wrap(operator, lambda *_, name=name, why=why: tracer.count(name, why)))
    for owner, name, method in list(_methods()):
        setattr(owner, name, wrap(method, noting(_of_function, f"paddle.Tensor.{name}")))
    for owner, name in list(_not_looked_into()):
        setattr(owner, name, wrap(getattr(owner, name)))
    for kind, start in [(it, it.__init__) for it in _optimizers() if it is not paddle.optimizer.Optimizer]:
        kind.__init__ = wrap(start, noting(_of_optimizer, kind.__name__, inspect.signature(start)))
    _tell_sot(wrappers)
    unit_tests.watch_unittest()
    pir_programs.watch(unit_tests.note_pir_program)
    for module in [it for name, it in sys.modules.items() if name.startswith("paddle") and "libpaddle" not in name]:
        vars(module).update({name: wrappers[id(it)] for name, it in vars(module).items() if id(it) in wrappers})


def _wrapped(function: Any, note: Noting, tracer: Tracer) -> Any:
    @functools.wraps(function)
    def call(*positional: Any, **keywords: Any) -> Any:
        is_outermost, noted = not getattr(_inside, "is_set", False), None
        try:
            if is_outermost:
                _inside.is_set = True
                with contextlib.suppress(TypeError, ValueError, LookupError):  # Paddle will refuse them too
                    noted = note(positional, keywords)
            return function(*positional, **keywords)
        except Exception as error:
            if noted:
                tracer.take_back(*noted)
            error.__traceback__ = error.__traceback__ and error.__traceback__.tb_next  # without this frame
            raise
        finally:
            _inside.is_set = not is_outermost

    # OpTest matches its attributes to the parameters by `getfullargspec`, which does not look behind a wrapper.
    with contextlib.suppress(TypeError, ValueError):
        if (own := inspect.signature(function, follow_wrapped=False)) == inspect.signature(function):
            vars(call)["__signature__"] = own
    call.__module__ = getattr(function, "__module__", None) or "paddle"  # or `to_static` would rewrite it
    return call


def _functions() -> Iterator[tuple[str, Any]]:
    for namespace in filter(sys.modules.__contains__, reversed(FUNCTION_NAMESPACES)):
        for name, function in vars(sys.modules[namespace]).items():
            if _is_traced(f"{namespace}.{name}") and is_tensor_function(function):
                yield f"{namespace}.{name}", function


def _fit(named: tuple[str, Any]) -> tuple[bool, int]:
    """Of a function's names, the last in this order is its own, which other releases are likeliest to have."""
    return fit_of_name(named[0], named[1].__name__, named[1].__module__)


def _methods() -> Iterator[tuple[type, str, Any]]:
    for owner in paddle.Tensor, paddle.base.framework.Variable, paddle.pir.Value:
        for name in dir(owner):
            computes = name.startswith("__") or name in _METHODS_WITHOUT_FUNCTION or hasattr(paddle, name.rstrip("_"))
            method = inspect.getattr_static(owner, name)
            is_method = inspect.isfunction(method) or (inspect.ismethoddescriptor(method) and callable(method))
            if computes and is_method and _is_traced(f"paddle.Tensor.{name}"):
                yield owner, name, getattr(owner, name)


def _is_traced(api: str) -> bool:
    return is_admitted(api) and not _COMPUTES_NOTHING.fullmatch(api.rpartition(".")[2])


def _operators() -> Iterator[tuple[str, Any]]:
    for module in "_C_ops", "_legacy_C_ops":
        for name, operator in vars(getattr(paddle, module)).items():
            if inspect.isbuiltin(operator) and name not in _RUNS_PROGRAMS:
                yield f"paddle.{module}.{name}", operator


def _optimizers() -> list[Any]:
    return [getattr(paddle.optimizer, name) for name in paddle.optimizer.__all__]


def _not_looked_into() -> Iterator[tuple[type, str]]:
    """What these call is not the user's computation, or has the optimizer's line."""
    yield paddle.nn.Layer, "create_parameter"
    yield from ((paddle.Tensor, name) for name in ("__str__", "__repr__", "set_value"))
    yield from ((it, name) for it in _optimizers() for name in ("step", "minimize") if name in vars(it))


def _tell_sot(wrappers: dict[int, Any]) -> None:
    """It knows Paddle's functions by identity, and would turn the code of any other into a graph."""
    known = importlib.import_module("paddle.jit.sot.utils.paddle_api_config").paddle_api_list
    known += [wrappers[id(it)] for it in known if id(it) in wrappers]
    paddle.framework.core.eval_frame_skip_file_prefix((str(Path(__file__).parent.parent),))


def _of_function(api: str, positional: tuple[Any, ...], keywords: dict[str, Any]) -> Arguments:
    """The user's data may come as Python numbers, and is then described as a tensor is."""
    keywords = {name: it for name, it in keywords.items() if name != "name"}
    if (place := _TAKES_DATA.get(api.rpartition(".")[2])) is not None:
        if len(positional) == place:
            positional = (*positional, keywords.pop(next((it for it in ("data", "obj", "x") if it in keywords), "")))
        if isinstance(data := positional[place], list | tuple) or (not place and isinstance(data, float)):
            array = np.asarray(data)
            array = array.astype(paddle.get_default_dtype()) if array.dtype.kind == "f" else array
            positional = (*positional[:place], array, *positional[place + 1 :])
    return api, positional, keywords


def _of_convolution(signature: inspect.Signature, positional: tuple[Any, ...], keywords: dict[str, Any]) -> Arguments:
    """The layers call a private function, whose padding is already worked out."""
    given = signature.bind(*positional, **keywords).arguments
    options = {name: given[name] for name in ("bias", "stride", "padding", "dilation", "groups", "data_format")}
    if given["padding_algorithm"] in ("SAME", "VALID"):
        options["padding"] = given["padding_algorithm"]
    return f"paddle.nn.functional.conv{given['x'].ndim - 2}d", (given["x"], given["weight"]), options


def _of_optimizer(
    name: str, signature: inspect.Signature, positional: tuple[Any, ...], keywords: dict[str, Any]
) -> Arguments:
    """Without functions that choose among the user's parameters, since the line trains a small model of ours."""
    _, *given = signature.bind(*positional, **keywords).arguments.items()
    options = {key: _plain_option(it) for key, it in given if key != "name" and not inspect.isroutine(it)}
    parameters = options.pop("parameters", None)
    if isinstance(parameters, list | tuple) and parameters and isinstance(parameters[0], dict):
        options["parameters"] = "groups"
    return f"{OPTIMIZERS}.{name}", (), options


def _plain_option(value: Any) -> Any:
    if isinstance(value, paddle.optimizer.lr.LRScheduler):
        return float(value.base_lr or value.last_lr)
    kind = type(value).__name__
    fields = {"ClipGradByValue": ("max", "min"), "L1Decay": ("_coeff",), "L2Decay": ("_coeff",)}
    fields |= dict.fromkeys(("ClipGradByNorm", "ClipGradByGlobalNorm"), ("clip_norm",))
    return (kind, *(getattr(value, name) for name in fields[kind])) if kind in fields else value
