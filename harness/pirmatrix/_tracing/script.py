"""Running the user's script, as Python would, with the tracer in each of its processes."""

import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from . import journal


def run_traced(arguments: Sequence[str], environment: Mapping[str, str]) -> tuple[int, journal.Traced]:
    """Also returns its exit status, which is negative for a signal."""
    with tempfile.NamedTemporaryFile(prefix="pirmatrix-trace-") as file:
        folders = filter(None, [str(Path(__file__).with_name("startup")), environment.get("PYTHONPATH")])
        own = {"PYTHONPATH": os.pathsep.join(folders), journal.VARIABLE: file.name}
        script = subprocess.Popen([sys.executable, *arguments], env={**environment, **own}, close_fds=False)
        # A terminal sends Ctrl-C to the script itself. A second one would interrupt its cleaning up.
        sent_on = (signal.SIGTERM, signal.SIGHUP, *(() if _is_in_foreground() else (signal.SIGINT,)))
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        for number in sent_on:
            signal.signal(number, lambda number, _: script.send_signal(number))
        status = script.wait()
        for number in (signal.SIGINT, *sent_on):
            signal.signal(number, signal.default_int_handler)
        return status, journal.read_journal(Path(file.name))


def _is_in_foreground() -> bool:
    try:
        with Path(os.ctermid()).open("rb", buffering=0) as terminal:
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return False
