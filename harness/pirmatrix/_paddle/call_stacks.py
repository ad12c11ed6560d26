"""Paddle formats the whole Python stack into each operator that it builds, which is a quarter of its time."""

import contextlib
import functools
import sys
import traceback
from collections.abc import Callable, Iterator
from types import FrameType

_EAGER_RUNNER = f"{__package__}.runners.eager"
_EMPTY = traceback.StackSummary()


def left_out() -> contextlib.AbstractContextManager[None]:
    return _extracted_by(lambda *_, **__: _EMPTY)


def only_converted() -> contextlib.AbstractContextManager[None]:
    """The errors of `to_static` quote those frames."""
    return _extracted_by(_converted_stack)


@contextlib.contextmanager
def _extracted_by(function: Callable[..., traceback.StackSummary]) -> Iterator[None]:
    before, traceback.extract_stack = traceback.extract_stack, function
    try:
        yield
    finally:
        traceback.extract_stack = before


def _converted_stack(f: FrameType | None = None, limit: int | None = None) -> traceback.StackSummary:
    frame: FrameType | None = f or sys._getframe(1)
    places = []
    while frame and frame.f_globals.get("__name__") != _EAGER_RUNNER:
        places.append((frame.f_code.co_filename, frame.f_lineno, frame.f_code.co_name))
        frame = frame.f_back
    return _summary(tuple(places[:limit]))


@functools.lru_cache(maxsize=2**10)
def _summary(places: tuple[tuple[str, int, str], ...]) -> traceback.StackSummary:
    """Shared, since Paddle never frees one, and Python's collector would walk them all."""
    return traceback.StackSummary(_frame_summary(*it) for it in reversed(places))


@functools.lru_cache(maxsize=2**12)
def _frame_summary(file: str, line: int, name: str) -> traceback.FrameSummary:
    return traceback.FrameSummary(file, line, name)
