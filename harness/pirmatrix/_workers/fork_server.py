"""A process that imports Paddle once, runs no job, and forks a clean worker whenever it is asked to.

A device's runtime does not survive a fork, so a worker on a card starts a new interpreter and imports Paddle itself.
"""

import contextlib
import ctypes
import dataclasses
import functools
import gc
import os
import resource
import signal
import sys
import traceback
import zlib  # noqa: F401 (Paddle 2.6 exports a zlib of its own, which breaks Python's if it is loaded first)
from collections.abc import Callable, Iterable
from multiprocessing.connection import Connection
from multiprocessing.reduction import recv_handle
from typing import NamedTuple, NoReturn

from .._data.errors import UsageError
from .._data.host import Host
from .._data.plan import Settings

POLL_SECONDS = 0.2
YOUNG_OBJECTS = 20_000  # between two runs of the collector. At Python's 700 it runs several times in each trial
_PR_SET_PDEATHSIG = 1


class Fork(NamedTuple):
    """Asks for a worker. Its end of a connection follows."""

    converts: bool  # earlier workers have used `to_static`
    modules: tuple[str, ...]  # which they have imported. SciPy's take as long as twenty cases


class Preload(NamedTuple):
    """Asks to build a model for later workers. The answer says whether there can be any."""

    op_file: str = ""
    name: str = ""
    selected: tuple[str, ...] = ()  # all that a worker for this file sets up


def command(function: str, descriptor: int) -> list[str]:
    """The command line that calls a function of this module in a new interpreter."""
    # Without the current folder on the path, where a `paddle` source tree or a `random.py` may lie.
    code = f"import sys; sys.path[:] = filter(None, sys.path); from {__name__} import {function}; {function}()"
    return [sys.executable, "-u", "-c", code, str(descriptor)]


def main() -> None:
    control = _connection()
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    gc.disable()  # importing Paddle makes many objects and next to no garbage
    environment = dict(os.environ)  # before Paddle adds to it
    with contextlib.suppress(EOFError, OSError):  # the supervisor is gone
        settings, seat, seats = control.recv()
        try:
            host = _import_paddle(settings, seats)
        except UsageError as error:
            control.send(error)
        else:
            from .warming_up import WarmUp

            control.send(host)
            gc.freeze()  # or each worker's collector would walk all of Paddle's objects, and so copy their pages
            gc.set_threshold(YOUNG_OBJECTS)
            gc.enable()
            restart = functools.partial(_restart_on_card, environment, host, seat)
            serve = restart if host.cards else functools.partial(_serve, settings, host, seat)
            _fork_workers(control, serve, WarmUp(settings, bool(host.cards)).before_fork)
    os._exit(0)


def work_on_card() -> None:
    connection = _connection()
    os._exit(_exit_code(functools.partial(_serve, *connection.recv()), connection))


def _connection() -> Connection:
    connection = Connection(int(sys.argv[1]))
    os.set_inheritable(connection.fileno(), False)
    return connection


def _import_paddle(settings: Settings, seats: int) -> Host:
    flags = {name: value for name, value in sorted(os.environ.items()) if name.startswith("FLAGS_")}
    try:
        import paddle  # noqa: F401 (only to see that it can be done)
    except Exception as error:
        raise UsageError(f"Paddle is installed, but `import paddle` fails: {type(error).__name__}: {error}") from None
    from .._paddle.build import describe_host
    from . import worker  # noqa: F401 (once for all workers)

    if settings.uses_torch:
        _import_torch()
    host = describe_host(settings)
    return dataclasses.replace(host, cards=host.cards[:seats], flags=flags)


def _import_torch() -> None:
    try:
        import torch.fx.experimental.symbolic_shapes  # noqa: F401 (or each worker's first gradient would load SymPy)
    except Exception as error:
        is_absent = isinstance(error, ModuleNotFoundError) and error.name == "torch"
        problem = "is not installed" if is_absent else f"fails to load beside Paddle ({type(error).__name__}: {error})"
        raise UsageError(
            f"--against torch needs PyTorch, which {problem}. Install its CPU build, torch==2.13.0+cpu, as "
            "pytorch.org describes. The default build brings CUDA libraries that can break a GPU build of Paddle."
        ) from None
    from .._judging.torch_mapping import evaluation  # noqa: F401 (once for all workers)


def _serve(settings: Settings, host: Host, seat: int, connection: Connection) -> None:
    from .worker import Worker

    Worker(connection, settings, host, seat, connection.recv()).serve()


def _restart_on_card(environment: dict[str, str], host: Host, seat: int, connection: Connection) -> NoReturn:
    os.set_inheritable(connection.fileno(), True)
    environment = environment | host.environment(seat)
    os.execve(sys.executable, command("work_on_card", connection.fileno()), environment)


def _fork_workers(
    control: Connection, serve: Callable[[Connection], None], warm_up: Callable[[Iterable[str], bool], None]
) -> None:
    """Until the supervisor is gone. It sends `Fork` for a worker, and a worker's id for its end and exit code."""
    statuses: dict[int, int | None] = {}  # None while it lives

    def end(pid: int) -> None:
        # The whole group, since the op may have started processes of its own.
        with contextlib.suppress(ProcessLookupError):
            os.killpg(pid, signal.SIGKILL)

    def exit_code(pid: int) -> int:
        if (status := statuses.pop(pid)) is None:
            end(pid)
            _, status = os.waitpid(pid, 0)
        return os.waitstatus_to_exitcode(status)

    try:
        while True:
            while not control.poll(POLL_SECONDS if statuses else None):
                for pid in [pid for pid, status in statuses.items() if status is None]:
                    if (found := os.waitpid(pid, os.WNOHANG))[0]:
                        statuses[pid] = found[1]
                        end(pid)
            if isinstance(order := control.recv(), Fork):
                warm_up(order.modules, order.converts)
                pid = _forked(control, serve)
                statuses[pid] = None
                control.send(pid)
            elif isinstance(order, Preload):
                from .preloading import preload

                control.send(preload(*order))
                gc.freeze()
            else:
                control.send(exit_code(order))
    finally:
        for pid in list(statuses):
            exit_code(pid)


def _forked(control: Connection, serve: Callable[[Connection], None]) -> int:
    connection = Connection(recv_handle(control))
    os.set_inheritable(connection.fileno(), False)
    pid = os.fork()
    if pid == 0:
        control.close()
        if sys.platform == "linux":  # a hung worker could not notice that whoever should end it was killed
            ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        os._exit(_exit_code(serve, connection))
    with contextlib.suppress(OSError):
        os.setpgid(pid, pid)
    connection.close()
    return pid


def _exit_code(serve: Callable[[Connection], None], connection: Connection) -> int:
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
