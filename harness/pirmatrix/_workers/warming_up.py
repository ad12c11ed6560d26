"""What the fork server does once, so that no worker has to. Each crash of Paddle costs a worker."""

import contextlib
import ctypes
import functools
import gc
import importlib
import inspect
import os
import re
import signal
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from .._cases.calls.caller import case_of_line
from .._data.dtypes import bfloat16_library
from .._data.modes import DEFAULT_MODES
from .._data.plan import Settings
from .._judging.judges import counterpart
from .._paddle import compat, device
from .._paddle.output import captured
from .._paddle.runners import program
from .._paddle.stand_ins import StandIns
from .._paddle.trials import TrialRunner
from .preloading import thread_count

MANY_WORKERS = 8  # in a run with fewer, trials in the fork server would cost more than they save
SAMPLE_SECONDS = 20
_SAMPLE = 'paddle.multiply(Tensor([2, 3], "float32"), Tensor([2, 3], "float32"))'
_BUILT_IN = "pirmatrix_ops"
_HEAPS = re.compile(r"^(\w+)-(\w+) rw-p \w+ 00:00 0 *(?:\[heap\])?$", re.M)
_MADV_COLLAPSE = 25


@dataclass
class WarmUp:
    settings: Settings
    is_on_card: bool
    workers: int = 0

    def before_fork(self, modules: Iterable[str], converts: bool) -> None:
        self.workers += 1
        if self.workers == 1:  # a short run has only one worker, and may need none of it
            return
        for name in modules:
            with contextlib.suppress(Exception):  # the worker that needs it will meet this too
                importlib.import_module(name)
        _prepare(converts)
        if self.workers == MANY_WORKERS + 1 and not self.is_on_card:
            if self._may_run_paddle() and _is_harmless():
                _run_sample()
            _use_huge_pages()
        gc.freeze()

    def _may_run_paddle(self) -> bool:
        """A user's op file may set a flag that Paddle reads only once."""
        packages = {it.partition(".")[0] for it in self.settings.op_files.values()}
        return not self.settings.dry_run and packages <= {_BUILT_IN}


@functools.cache
def _prepare(converts: bool) -> None:
    bfloat16_library()
    compat.skip_unused_symbols()
    inspect.stack()  # legacy operators ask for it, and the first time Python looks up the file of every module
    if converts:
        compat.prepare_to_static()


def _run_sample() -> bool:
    """A process's first trial in each mode registers dialects and fills caches, which takes longer than the trial.

    Returns whether the process is as it was. A worker would wait for an executor's threads, which no fork copies.
    """
    runner, case = TrialRunner(device.enter(), False, StandIns()), case_of_line(_SAMPLE, "")
    before = thread_count(), compat.global_state(), compat.all_flags()
    with captured(1, []), captured(2, []):  # or it would pass for the next worker's output
        counterpart.evaluate(case, runner)
        for mode in DEFAULT_MODES:  # not those that convert, whose state would change later verdicts
            list(runner.observe(case, mode))
        program.release_executors()
        gc.collect()
    return before == (thread_count(), compat.global_state(), compat.all_flags())


def _is_harmless() -> bool:
    """The sample is tried in a copy of this process first, since the build under test may have any fault."""
    if (pid := os.fork()) == 0:
        try:
            signal.alarm(SAMPLE_SECONDS)
            os._exit(0 if _run_sample() else 1)
        finally:
            os._exit(1)
    return os.waitpid(pid, 0)[1] == 0


def _use_huge_pages() -> None:
    """A fork copies the table of pages, and an exit frees it. Linux before 6.1 refuses, which does no harm."""
    madvise = ctypes.CDLL(None).madvise
    for start, end in ((int(it, 16) for it in found) for found in _HEAPS.findall(Path("/proc/self/maps").read_text())):
        madvise(ctypes.c_void_p(start), ctypes.c_size_t(end - start), _MADV_COLLAPSE)
