"""What SOT does during a call, read from its private classes."""

import contextlib
import sys
import traceback
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any
from unittest import mock

import paddle


@dataclass
class Events:
    programs: list[Any] = field(default_factory=list)  # that ran
    breaks: int = 0  # how often it gave a part of the code back to Python


@contextlib.contextmanager
def noted() -> Iterator[Events]:
    from paddle.jit.sot.symbolic.compile_cache import FallbackWrapper
    from paddle.jit.sot.utils.exceptions import BreakGraphError, FallbackError, SotErrorBase

    events, run, build = Events(), FallbackWrapper.__call__, SotErrorBase.__init__

    def running(graph: Any, *arguments: Any, **options: Any) -> Any:
        result = run(graph, *arguments, **options)
        events.programs.append(graph.concrete_program.main_program)
        return result

    def raising(error: Exception, *arguments: Any, **options: Any) -> None:
        is_passed_on = isinstance(sys.exc_info()[1], SotErrorBase)
        events.breaks += isinstance(error, BreakGraphError | FallbackError) and not is_passed_on
        build(error, *arguments, **options)

    # SOT's own code calls these, with its hook on new frames switched on.
    with mock.patch.object(FallbackWrapper, "__call__", running), mock.patch.object(SotErrorBase, "__init__", raising):
        yield events


@contextlib.contextmanager
def caches_cleared() -> Iterator[None]:
    """They do not tell frozen parameters from trained ones, so one trial would get the graphs of another.

    SOT also stops looking into code that has run ten times with no graph of its own. It counts by the code's address,
    for the life of the process, so a trial would depend on all that its worker has run.
    """
    from paddle.jit.sot.opcode_translator.executor.executor_cache import OpcodeExecutorCache
    from paddle.jit.sot.symbolic.compile_cache import CompileSIRCache

    look_up = OpcodeExecutorCache.__call__

    def never_given_up(cache: Any, frame: Any, **options: Any) -> Any:
        found = look_up(cache, frame, **options)
        # It also counts for Paddle's own callers, such as a layer's `__call__`, which are never looked up.
        callers = (caller.f_code for caller, _ in traceback.walk_stack(sys._getframe()))
        paddle.base.core.sot_setup_codes_with_graph((found.code or frame.f_code, *callers))
        return found

    try:
        with mock.patch.object(OpcodeExecutorCache, "__call__", never_given_up):
            yield
    finally:
        OpcodeExecutorCache().clear()
        CompileSIRCache().clear()
