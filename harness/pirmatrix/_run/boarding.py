"""A node's first moments. Importing Paddle takes longest, so it starts here, before the node loads pytest."""

from __future__ import annotations

import contextlib
import os
import shutil
import tempfile
import threading
from pathlib import Path
from typing import Any

import msgspec

from .._data.errors import UsageError
from .job_runner import JobRunner
from .orders import Hello, Orders


class Boarding:
    current: Boarding  # this process's, for the pytest plugin to find

    def __init__(self, line: Any, orders: bytes) -> None:
        Boarding.current = self
        given = msgspec.msgpack.decode(orders, type=Orders)
        settings, self._line = given.settings, line
        self._copies: str | None = None
        if given.files and given.files.sources:
            self._copies = tempfile.mkdtemp(prefix="pirmatrix-ops-")
            copies = dict(zip(given.files.sources, given.files.unpack(Path(self._copies)), strict=True))
            op_files = {op: copies.get(file, file) for op, file in settings.op_files.items()}
            settings = msgspec.structs.replace(settings, op_files=op_files)
        self.runner = JobRunner(settings)
        self.runner.supervisor.seat, self.runner.supervisor.seats = given.seat, given.seats
        # The scheduler hangs up to end a run. So does its death.
        line.setcallback(self._leave, endmarker=None)
        threading.Thread(target=self._greet, daemon=True).start()

    def _greet(self) -> None:
        try:
            host = self.runner.start()
            hello = Hello(host.build, host.device, None, host.cards, host.fused_functions, host.notes, host.avx512)
        except Exception as error:  # whatever it is, the scheduler is waiting to hear
            hello = Hello(error=str(error) if isinstance(error, UsageError) else repr(error))
        if hello.error and hello.error.endswith("No module named 'paddle'"):
            hello = Hello(error="Paddle is not installed there. Install the build to test beside pirmatrix.")
        with contextlib.suppress(OSError):
            self._line.send(msgspec.msgpack.encode(hello))

    def _leave(self, _: None) -> None:
        self.runner.close()
        if self._copies:
            shutil.rmtree(self._copies, ignore_errors=True)
        os._exit(0)
