"""Noticing that a PIR program has run to its end."""

import functools
import importlib
from collections.abc import Callable
from typing import Any

import paddle


def watch(note: Callable[[], None]) -> None:
    def noted(owner: type, name: str, counts: Callable[..., bool] = lambda **_: True) -> None:
        @functools.wraps(run := getattr(owner, name))
        def run_and_note(*positional: Any, **keywords: Any) -> Any:
            result = run(*positional, **keywords)
            if counts(**keywords):
                note()
            return result

        setattr(owner, name, run_and_note)

    # A startup program is neither fed nor read.
    noted(paddle.static.Executor, "_run_pir_impl", lambda feed, fetch_list, **_: bool(feed or fetch_list))
    converted = importlib.import_module("paddle.jit.dy2static.pir_partial_program").PartialProgramLayer
    for name in {"__call__", "sot_call"}.intersection(vars(converted)):
        noted(converted, name)
