"""`pirmatrix trace`."""

import os
import shlex
import signal
import sys
from pathlib import Path
from typing import Annotated

import typer

from .._data.errors import UsageError
from .._data.text import counted, printable

MAX_NAMED = 5
USERS_ENVIRONMENT = dict(os.environ)  # before `main` adds to it


def trace(
    script: Annotated[
        list[str], typer.Argument(metavar="-- SCRIPT [ARGS]", help="What you give to `python`. Also: -- -m MODULE.")
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The call list to write.")] = Path("calls.txt"),
) -> None:
    """Run a script unchanged, and write the distinct calls that it made to Paddle as a call list."""
    from .._data.files import check_output
    from .._tracing.call_list import CallList, holds_trace, runnable
    from .._tracing.pir_counts import PirCounts
    from .._tracing.script import run_traced

    if not script[0].startswith("-") and not Path(script[0]).exists():
        hint = " Leave out `python`." if script[0].startswith("python") else ""
        raise UsageError(f"{script[0]}: no such file.{hint}")
    check_output(out, "--out", "a call list that `trace` wrote", holds_trace, map(Path, script[:1]))
    status, traced = run_traced(script, USERS_ENVIRONMENT)
    calls = CallList(traced.places, traced.unwritten, tests := PirCounts.of(traced))
    if is_written := bool(traced.places or tests.total):
        calls.write(out)  # first as it is, since resizing may be interrupted
        calls = runnable(traced)
        calls.write(out)
        smaller = f", {calls.resized:,} of them made smaller" * bool(calls.resized)
        _say(f"wrote {counted(len(calls.places), 'distinct call')} to {out}{smaller}.")
    else:
        _say(f"the script made no call to Paddle that can be written, so {out} was not written.")
    for text in (unwritten := calls.unwritten_lines())[:MAX_NAMED]:
        _say(f"not written: {text}.")
    if len(unwritten) > MAX_NAMED and is_written:
        _say(f"the end of {out} names {len(unwritten) - MAX_NAMED:,} more.")
    if tests.total:
        _say(f"{tests.summary}. The end of {out} names each.")
    if calls.places:
        _say(f"next: pirmatrix run {shlex.quote(f'--calls={out}')}")
    _exit_as(status)


def _say(text: str) -> None:
    print(printable(f"pirmatrix: {text}"), file=sys.stderr)


def _exit_as(status: int) -> None:
    if status < 0:
        if -status != signal.SIGKILL:
            signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
    raise typer.Exit(status)
