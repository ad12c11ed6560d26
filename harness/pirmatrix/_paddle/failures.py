"""Whose exception it is: Paddle's, ours, or that of the op's own code."""

import contextlib
import dis
import functools
import inspect
import re
import sys
import sysconfig
import traceback
from dataclasses import replace
from pathlib import Path
from types import FrameType
from typing import Any

import paddle
from paddle.jit.dy2static.error import ERROR_DATA

from .._cases.calls.policy import NotCalled
from .._data.errors import LoadRefused, NeedsConversion, Unsuited, WrongResult, misspelt
from .._data.trials import Failure
from .runners import WrongExecutor

MAX_TEXT = 20_000
_PADDLE, _OURS = str(Path(paddle.__file__).parent) + "/", str(Path(__file__).parent) + "/"
_LIBRARIES = ("<", *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")))
_NOT_THE_USERS = re.compile(
    rf"^(?:<|{re.escape(_PADDLE)}|{re.escape(str(Path(__file__).parent.parent))}/)|/to_static_tmp/|/decorator(?:\.py$|/)"
    rf"|^{re.escape(sysconfig.get_path('stdlib'))}/(?!site-packages)"
)
_FOR_ALL_APIS = re.compile(
    r"^paddle\.(?:base\.(?!layers\.math_op_patch|variable_index)|autograd\.(?:ir_)?backward|utils|jit|pir_utils|_)"
    r"|^paddle\.(?:nn\.layer\.layers|static\.input)|\.(?:<\w+>|wrapper|__call__)$"
)
_BAD_ARGUMENTS = re.compile(r"([\w.<>]+)\(\) (?:got an unexpected keyword argument '(\w+)'|takes|missing|got multiple)")
# Paddle's compiled functions leave no frame, so they are known by what they raise.
_FROM_CPP = (RuntimeError, OSError, MemoryError, SystemError, NotImplementedError)
_PADDLES_WORDS = re.compile(r"paddle|Tensor|Value\b|Variable|::|^\([A-Z]\w+\) |incompatible function|^\w+\(\): |\[Hint")


def failure_of(error: Exception) -> Failure:
    return replace(_attributed(error), cause=_cause(error), place=_place(error), function=_function(error))


def _cause(error: BaseException | None) -> Failure | None:
    """Each converted function on the way out wraps it again, and so does SOT."""
    if error is not None and hasattr(error, ERROR_DATA):
        inner = getattr(error, ERROR_DATA).error_value
        deeper = _cause(inner.__context__)
    elif error is not None and type(error).__name__ == "InnerError" and (inner := error.__cause__):
        deeper = _cause(inner)
    else:
        return None
    return deeper or Failure(type(inner).__name__, str(inner)[-MAX_TEXT:])


def _place(error: Exception) -> str:
    """A converted function's lines are only in the text."""
    frames = [(_file(frame), str(line)) for frame, line in traceback.walk_tb(error.__traceback__)]
    frames += re.findall(r'File "([^"]+)", line (\d+)', str(error))
    own = [f"{Path(file).name}:{line}" for file, line in frames if not _NOT_THE_USERS.search(file)]
    return own[-1] if own else ""


def _function(error: Exception) -> str:
    frames = (frame for frame, _ in traceback.walk_tb(error.__traceback__) if _package(frame) == "paddle")
    names = [f"{it.f_globals['__name__']}.{it.f_code.co_name}" for it in frames]
    return next((name for name in reversed(names) if not _FOR_ALL_APIS.search(name)), "")


def _attributed(error: Exception) -> Failure:
    kind, text = type(error).__name__, str(error)[-MAX_TEXT:]
    if isinstance(error, WrongExecutor):
        return Failure("wrong executor", text, "executor")
    if isinstance(error, NotCalled):
        return Failure("", text, "policy")
    if isinstance(error, LoadRefused):
        return Failure("", text, "loader")
    if isinstance(error, NeedsConversion):
        return Failure("", text, "conversion")
    if isinstance(error, WrongResult):
        return Failure("TypeError", text, "op-bug")
    if isinstance(error, Unsuited):
        return Failure("", text, "unsuited")
    frames = list(traceback.walk_tb(error.__traceback__))
    caller = next((frame for frame, _ in frames if not _file(frame).startswith(_OURS)), frames[0][0])
    # An installed package of ops lies among the libraries.
    frame, line = [it for it in frames if not _is_library(it[0]) or _package(it[0]) == _package(caller)][-1]
    if _file(frame).startswith(_OURS):
        return Failure(kind, text, "harness")
    hint = _misspelt_keyword(text) or _misspelt_attribute(error, frame)
    if hint or not (_file(frame).startswith(_PADDLE) or (frame is frames[-1][0] and _is_from_paddle(error, frame))):
        where = "" if _package(frame) in ("paddle", "pirmatrix") else f" ({Path(_file(frame)).name}:{line})"
        return Failure(kind, text + where + f". Did you mean {hint}?" * bool(hint), "op-bug")
    is_direct = any(_package(it) not in ("paddle", "pirmatrix") for it, _ in frames[-2:])
    return Failure(kind, text, is_check=_is_raise_statement(error), is_direct=is_direct)


def _is_from_paddle(error: Exception, frame: FrameType) -> bool:
    """For an exception whose last frame is the op's own."""
    if isinstance(error, NameError) or _is_raise_statement(error):
        return False
    if isinstance(error, TypeError) and (match := _BAD_ARGUMENTS.match(str(error))):
        # A helper of the op's may have the name of the function that it tests.
        read = {it.argval for it in dis.get_instructions(frame.f_code) if it.opname in ("LOAD_GLOBAL", "LOAD_DEREF")}
        own = {**frame.f_globals, **frame.f_locals}.get(match[1]) if match[1] in read else None
        return _is_paddles(own) if own else bool(_paddle_functions(match[1]))
    return type(error) in _FROM_CPP or bool(_PADDLES_WORDS.search(str(error)))


def _is_raise_statement(error: Exception) -> bool:
    """Or an `assert`."""
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    return last is not None and dis.opname[last.tb_frame.f_code.co_code[last.tb_lasti]] == "RAISE_VARARGS"


def _misspelt_attribute(error: Exception, frame: FrameType) -> str | None:
    if not isinstance(error, AttributeError) or not error.name or _file(frame).startswith(_PADDLE):
        return None
    # A graph's values lack some of a tensor's methods, and that is no misspelling.
    is_tensor = not inspect.ismodule(error.obj) and _is_paddles(type(error.obj))
    return misspelt(error.name, dir(paddle.Tensor if is_tensor else error.obj))


def _misspelt_keyword(text: str) -> str | None:
    match, names = _BAD_ARGUMENTS.match(text), set[str]()
    for function in _paddle_functions(match[1]) if match and match[2] else ():
        with contextlib.suppress(ValueError):  # a compiled function has no signature
            names.update(inspect.signature(function).parameters)
    return misspelt(match[2], names) if match and names else None


@functools.cache
def _paddle_functions(qualified_name: str) -> list[Any]:
    """Those that go by this name in a message. A nested one cannot be reached, so the one around it stands in."""
    first, *rest = qualified_name.partition(".<locals>")[0].split(".")
    found = [
        vars(module).get(first) for name, module in list(sys.modules.items()) if name.partition(".")[0] == "paddle"
    ]
    found = [functools.reduce(lambda it, name: getattr(it, name, None), rest, it) for it in found if _is_paddles(it)]
    return [it for it in [*found, getattr(paddle.Tensor, first, None)] if callable(it)]


def _is_paddles(value: Any) -> bool:
    return str(getattr(value, "__module__", "")).partition(".")[0] == "paddle"


def _is_library(frame: FrameType) -> bool:
    return _file(frame).startswith(_LIBRARIES) and _package(frame) not in ("paddle", "pirmatrix")


def _package(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__", "")).partition(".")[0]


def _file(frame: FrameType) -> str:
    return frame.f_code.co_filename
