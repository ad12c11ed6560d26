"""The operators and the Python functions of Paddle that a case uses."""

import contextlib
import functools
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from types import CodeType, FrameType
from typing import Any

from paddle.base import core

from .._data.case import Case
from .._data.modes import DYNAMIC, LEGACY, PIR
from .._data.reach import UsedCode
from .._data.trials import FORWARD
from . import compat
from .trials import TrialRunner, differentiable_outputs


def used_code(case: Case, runner: TrialRunner, notes_functions: bool, runs: bool) -> UsedCode:
    """Dynamic mode shows what has no graph, and a graph shows the backward and what this device cannot run."""
    functions: dict[CodeType, str] = {}
    with _noting_functions(functions) if notes_functions else contextlib.nullcontext():
        forward, whole = _in_graph(case, runner, PIR)
        forward, whole = (forward, whole) if forward else _in_graph(case, runner, LEGACY)
        forward |= _in_dynamic_mode(case, runner) if runs else set()
    # Before Python 3.11 a method does not know its class.
    names = (
        f"{module}.{getattr(code, 'co_qualname', code.co_name).partition('.')[0]}" for code, module in functions.items()
    )
    return UsedCode(
        sorted(forward), sorted(whole - forward), sorted({name for name in names if name.startswith("paddle.")})
    )


def _in_dynamic_mode(case: Case, runner: TrialRunner) -> set[str]:
    core.clear_low_precision_op_list()  # in spite of its name, it lists operators of every dtype
    with compat.flags({"FLAGS_low_precision_op_list": 1}):
        runner.forward(case, DYNAMIC)
    return _kernels_of(core.get_low_precision_op_list())


def _in_graph(case: Case, runner: TrialRunner, mode: str) -> tuple[set[str], set[str]]:
    """Without the backward, and with it."""
    whole = forward = runner.run(replace(runner.request(case, mode), dry_run=True), FORWARD, None)
    for variant in case.variants(list(differentiable_outputs(forward)))[:1] if forward.finished else ():
        whole = runner.run(replace(runner.request(case, mode, forward, variant), dry_run=True), variant, None)
    named = _kernels_of if mode == LEGACY else set
    return named(forward.ops), named(whole.ops)


def _kernels_of(legacy_names: Iterable[str]) -> set[str]:
    return {_kernel_aliases().get(name, name) for name in legacy_names}


_kernel_aliases = functools.cache(compat.kernel_aliases)


@contextlib.contextmanager
def _noting_functions(modules: dict[CodeType, str]) -> Iterator[None]:
    def note(frame: FrameType, *_: Any) -> None:
        modules[frame.f_code] = str(frame.f_globals.get("__name__"))

    before = sys.gettrace()
    sys.settrace(note)
    try:
        yield
    finally:
        sys.settrace(before)
