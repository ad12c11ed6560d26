"""A process that imports Paddle once, runs nothing, and forks a clean worker whenever it is asked to."""

from __future__ import annotations

import contextlib
import dataclasses
import os
import resource
import signal
import sys
import traceback
import zlib  # noqa: F401 (Paddle 2.6 exports a zlib of its own, which breaks Python's if it is loaded first)
from collections.abc import Callable
from multiprocessing.connection import Connection
from multiprocessing.reduction import recv_handle

from .._errors import UsageError
from .._registry.loader import load
from .._registry.plan import Settings

POLL_SECONDS = 0.2


def main() -> None:
    control = Connection(int(sys.argv[1]))
    os.set_inheritable(control.fileno(), False)
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with contextlib.suppress(EOFError, OSError):  # the supervisor is gone
        try:
            serve = _prepare(control, control.recv())
        except UsageError as error:
            control.send(error)
        else:
            while True:
                _raise_one(control, serve)
    os._exit(0)


def _prepare(control: Connection, settings: Settings) -> Callable[[Connection], None]:
    entries = load(settings.ops_paths)
    try:
        import paddle
    except Exception as error:
        raise UsageError(f"Paddle is installed, but `import paddle` fails: {type(error).__name__}: {error}") from None
    from .._paddle import stand_ins
    from .._paddle.build import describe_host
    from .worker import Worker

    host = describe_host()
    # The kernel table is read first, so that it never lists a stand-in.
    kit = stand_ins.prepare([entry.op for entry in entries.values()], host, settings)
    control.send(dataclasses.replace(host, notes=(*host.notes, *kit.notes)))
    return lambda connection: Worker(connection, entries, settings, paddle.CPUPlace(), kit).serve()


def _raise_one(control: Connection, serve: Callable[[Connection], None]) -> None:
    """Fork a worker, and when told to, end it and report its exit code."""
    connection = Connection(recv_handle(control))
    os.set_inheritable(connection.fileno(), False)
    pid = os.fork()
    if pid == 0:
        control.close()
        os._exit(_live(serve, connection))
    with contextlib.suppress(OSError):
        os.setpgid(pid, pid)
    connection.close()
    ended = status = 0
    try:
        control.send(pid)
        while not ended and not control.poll(POLL_SECONDS):
            ended, status = os.waitpid(pid, os.WNOHANG)
    finally:
        # The whole group, since the op may have started processes of its own.
        with contextlib.suppress(ProcessLookupError):
            os.killpg(pid, signal.SIGKILL)
        if not ended:
            _, status = os.waitpid(pid, 0)
    control.recv()
    control.send(os.waitstatus_to_exitcode(status))


def _live(serve: Callable[[Connection], None], connection: Connection) -> int:
    try:
        os.setpgid(0, 0)
        serve(connection)
    except SystemExit as exit_:
        if exit_.code is None or isinstance(exit_.code, int):
            return exit_.code or 0
        print(exit_.code, file=sys.stderr)
    except BaseException:
        traceback.print_exc()
    return 1
