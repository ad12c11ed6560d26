"""Noting the kernels that PIR's executor runs, as it chose them."""

import contextlib
from collections.abc import Hashable, Iterator

from .._data.case import Case
from .._data.trials import Trial
from . import device
from .fallbacks import chosen_kernels, lowered_programs

_NEVER_RUN = ("data", "feed")  # the executor skips them
_ON_HOST = ("CPU", "ONEDNN")

_known: dict[Hashable, list[tuple[str, str]]] = {}
_known_for = ""  # the key of a case and its derived cases


@contextlib.contextmanager
def noting_kernels(case: Case, trial: Trial) -> Iterator[None]:
    """Around the run of the trial's program. One that raises notes nothing, since it is not known how far it got."""
    global _known_for
    if case.key != _known_for:
        _known.clear()
        _known_for = case.key
    # Printing a program costs a tenth of its trial, and other shapes and values do not change its kernels.
    key = tuple(trial.ops), tuple(array.dtype for array in case.arrays.values())
    if key in _known:
        yield
    else:
        programs: list[str] = []
        with lowered_programs(programs):
            yield
        _known[key] = sorted({found for program in programs for found in _on_device(program)})
    trial.kernels = _known[key]


def _on_device(program: str) -> Iterator[tuple[str, str]]:
    """Those of the main block only: a branch or the body of a loop may not be reached."""
    lines = [line for line in program.splitlines() if line.lstrip().startswith("(")]
    depth = min((len(line) - len(line.lstrip()) for line in lines), default=0)
    for _, kernel, key in chosen_kernels("\n".join(line for line in lines if line[depth] == "(")):
        backend, dtype = key.rsplit(" ", 1)
        is_own = backend.upper() != "ONEDNN" if device.current()[0] == "cpu" else backend.upper() not in _ON_HOST
        if is_own and kernel not in _NEVER_RUN:
            yield kernel, dtype
