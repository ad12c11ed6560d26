"""Running a script as its reader would, and telling the fault from any other way to fail."""

import contextlib
import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from .._data.plan import Settings
from .._data.text import shortened, with_parameter_names
from .._judging.findings import DetailedFinding
from .._workers.deaths import death_by
from .._workers.supervisor import environment_for
from .checks import complaint
from .script import CANNOT_RUN

IMPORT_SECONDS = 60
TAIL_BYTES = 2**17
_RAISED = re.compile(r"^(?:\w+\.)*(\w+)(?::.*)?$", re.MULTILINE)
_HUNG_AT = re.compile(r'Timeout \(.*?File "(?P<file>[^"]+)", line (?P<line>\d+) in (?P<function>\S+)', re.DOTALL)
_LOGGED = re.compile(r"[IW]\d{4} \d\d:|WARNING: Logging before|.*UserWarning: |\s*warnings\.warn")
_TRACEBACK = "Traceback (most recent call last):"


@dataclass(frozen=True)
class Replay:
    shows_fault: bool
    ending: str  # "raised ValueError: ..."
    exit: str = "did not finish in time"  # "was killed by SIGSEGV"
    printed: str = ""  # without the user's folders


def replay(script: str, fault: DetailedFinding, parameters: Sequence[str], settings: Settings) -> Replay:
    status, printed = _run(script, settings)
    if status is None:
        return Replay(False, "did not finish in time")
    raised = _RAISED.search(printed.rpartition(_TRACEBACK)[2]) if _TRACEBACK in printed else None
    ending = death_by(status).how
    kind, death, failure = fault.finding.kind, fault.trial.death, fault.trial.failure
    if kind == "timeout":
        shown = "Timeout (" in printed
        if place := _HUNG_AT.search(printed):
            ending = f"hung in {place['function']} ({Path(place['file']).name}:{place['line']})"
    elif kind == "crash":
        shown = death is not None and death.how == ending and (status < 0 or raised is None)
    elif kind == "exception":
        shown = bool(
            failure and raised and raised[1] == failure.type and _echoes((failure.cause or failure).text, raised)
        )
    else:
        shown = raised is not None and raised[0].startswith(
            with_parameter_names(f"AssertionError: {complaint(fault.finding)}", parameters)
        )
    if raised and status > 0:
        ending = f"raised {shortened(raised[0], 200)}"
    return Replay(shown and status not in (0, CANNOT_RUN), ending, death_by(status).how, _for_others(printed))


def _for_others(printed: str) -> str:
    """Without what Paddle always logs, and without the folders on this machine."""
    lines = (line for line in printed.splitlines() if not _LOGGED.match(line))
    text = re.sub(r"[^\s\"']*/(?:site|dist)-packages/", "", "\n".join(lines))
    return text.replace(f"{Path.home()}/", "~/").replace(f"{sys.base_prefix}/", "").strip()


def _echoes(message: str, raised: re.Match[str]) -> bool:
    """The same error, though with other addresses and names of variables."""
    words, printed = (re.findall("[A-Za-z]{3,}", text) for text in (message[-400:], raised.string[raised.start() :]))
    return sum(map(set(printed).__contains__, words)) >= 0.85 * len(words)


def _run(script: str, settings: Settings) -> tuple[int | None, str]:
    """In an empty folder, so that nothing of the user's is on the import path, and without the workers' junk."""
    environment = environment_for(settings)
    for name in ("MALLOC_PERTURB_", "PYTHONOPTIMIZE"):
        environment.pop(name, None)
    if "PYTHONPATH" in environment:  # where a source build of Paddle may be
        folders = (Path(folder).resolve() for folder in environment["PYTHONPATH"].split(os.pathsep))
        environment["PYTHONPATH"] = os.pathsep.join(str(folder) for folder in folders if folder != Path.cwd())
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "script.py").write_text(script, encoding="utf-8")
        process = subprocess.Popen(
            [sys.executable, "-u", "script.py"],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        tail = bytearray()
        reader = threading.Thread(target=_keep_tail, args=(process.stdout, tail), daemon=True)
        reader.start()
        status = None
        try:
            with contextlib.suppress(subprocess.TimeoutExpired):
                status = process.wait(settings.timeout + IMPORT_SECONDS)
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        reader.join(5)
    return status, tail.decode(errors="replace").replace(f"{folder}/", "")


def _keep_tail(stream: IO[bytes], tail: bytearray) -> None:
    with stream:
        while chunk := os.read(stream.fileno(), TAIL_BYTES):
            tail += chunk
            del tail[:-TAIL_BYTES]
