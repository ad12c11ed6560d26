"""A process that imports Paddle once, runs nothing, and forks a clean worker whenever it is asked to.

A device's runtime does not survive a fork, so a worker on a card starts a new interpreter and imports Paddle itself.
"""

from __future__ import annotations

import contextlib
import dataclasses
import gc
import os
import resource
import signal
import sys
import traceback
import zlib  # noqa: F401 (Paddle 2.6 exports a zlib of its own, which breaks Python's if it is loaded first)
from collections.abc import Callable
from multiprocessing.connection import Connection
from multiprocessing.reduction import recv_handle
from typing import NoReturn

from .._dtypes import bfloat16_library
from .._errors import UsageError
from .._registry.loader import load_for
from .._registry.plan import Settings

POLL_SECONDS = 0.2


def command(function: str, descriptor: int) -> list[str]:
    """The command line that calls a function of this module in a new interpreter."""
    # Without the current folder on the path, where a `paddle` source tree or a `random.py` may lie.
    code = f"import sys; sys.path[:] = filter(None, sys.path); from {__name__} import {function}; {function}()"
    return [sys.executable, "-u", "-c", code, str(descriptor)]


def main() -> None:
    control = Connection(int(sys.argv[1]))
    os.set_inheritable(control.fileno(), False)
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    gc.disable()  # importing Paddle makes many objects and next to no garbage
    with contextlib.suppress(EOFError, OSError):  # the supervisor is gone
        try:
            serve = _prepare(control, *control.recv())
        except UsageError as error:
            control.send(error)
        else:
            gc.freeze()  # or each worker's collector would walk all of Paddle's objects, and so copy their pages
            gc.enable()
            _raise_one(control, serve)
            bfloat16_library()  # once for all later workers. A short run has only the first, and may not need it
            while True:
                _raise_one(control, serve)
    os._exit(0)


def _prepare(control: Connection, settings: Settings, seat: int, seats: int) -> Callable[[Connection], None]:
    environment = dict(os.environ)  # before Paddle adds to it
    entries = load_for(settings)
    try:
        import paddle  # noqa: F401 (only to see that it can be done)
    except Exception as error:
        raise UsageError(f"Paddle is installed, but `import paddle` fails: {type(error).__name__}: {error}") from None
    from .._paddle import device, stand_ins
    from .._paddle.build import describe_host
    from .worker import Worker

    host = describe_host(settings)
    host = dataclasses.replace(host, cards=host.cards[:seats])
    place = device.enter()
    # The kernel table is read first, so that it never lists a stand-in.
    kit = stand_ins.prepare([entry.op for entry in entries.values()], host, settings)
    control.send(dataclasses.replace(host, notes=(*host.notes, *kit.notes)))
    if host.cards:
        card = host.cards[seat % len(host.cards)]
        return lambda connection: _start_afresh(connection, environment | device.environment(host.device, card))
    return lambda connection: Worker(connection, entries, settings, place, kit).serve()


def _start_afresh(connection: Connection, environment: dict[str, str]) -> NoReturn:
    os.set_inheritable(connection.fileno(), True)
    os.execve(sys.executable, command("work_on_card", connection.fileno()), environment)


def work_on_card() -> None:
    connection = Connection(int(sys.argv[1]))
    os.set_inheritable(connection.fileno(), False)
    os._exit(_live(_serve_on_card, connection))


def _serve_on_card(connection: Connection) -> None:
    settings, host, seat = connection.recv()
    entries = load_for(settings)
    from .._paddle import device, fallbacks, stand_ins
    from .worker import Worker

    place = device.enter(host.device, host.cards[seat % len(host.cards)])
    fallbacks.watch(host)
    kit = stand_ins.prepare([entry.op for entry in entries.values()], host, settings)
    connection.send(None)
    Worker(connection, entries, settings, place, kit).serve()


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
