"""A model's library is imported, and its layer built, in the fork server. Every worker then starts with both."""

import contextlib
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

import filelock
import paddle

from .._cases.models.model import Model
from .._cases.models.state import build_ahead
from .._cases.op_files import ops_in
from .._data.files import cache_folder
from .._paddle import device

MAX_LIBRARY_THREADS = 3  # An executor starts more, and a worker would wait for threads that a fork does not copy
_TASKS = Path("/proc/self/task")
_done: set[Callable[[Any], Any]] = set()


def preload(op_file: str, name: str, selected: Collection[str]) -> bool:
    """Whether this process can still fork. A worker meets any error again, and reports it."""
    before = thread_count()
    with contextlib.suppress(Exception, SystemExit):
        device.enter("cpu", 0)
        models = {it.name: it for it in ops_in(op_file) if isinstance(it, Model) and it.name in selected}
        for setup in filter(None, (it.setup for it in models.values())):
            set_up_once(setup)
        build_ahead(paddle, models[name].build)
    return thread_count() <= before + MAX_LIBRARY_THREADS


def set_up_once(setup: Callable[[Any], Any]) -> None:
    if setup not in _done:
        with filelock.FileLock(cache_folder() / "setup.lock"):  # two builds in one folder would spoil it
            setup(paddle)
        _done.add(setup)


def thread_count() -> int:
    return _TASKS.stat().st_nlink - 2
