"""Starting a run's nodes on its machines, checking that they are alike, and ending them."""

from __future__ import annotations

import contextlib
import dataclasses
import os
import signal
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from multiprocessing import TimeoutError as PoolTimeout
from multiprocessing.pool import ThreadPool
from typing import Any, TypeVar

import execnet
import msgspec
from execnet.gateway_bootstrap import HostNotFound

from .._data.errors import UsageError
from .._data.plan import Plan, Settings
from . import identity, link
from .machines import Machine
from .orders import Hello, OpFiles, Orders

START_SECONDS = 120
EXIT_SECONDS = 10
GONE = (OSError, EOFError, execnet.RemoteError)  # what execnet raises when the other end is no more
# Nothing of the user's own pytest set-up, or of the current folder, may reach a run.
_ENVIRONMENT = {"PYTEST_ADDOPTS": "", "PYTEST_PLUGINS": "", "PYTHONSAFEPATH": "1"}
_BOARD = f"""
import os, sys
sys.path[:] = filter(None, sys.path)
os.environ.update({_ENVIRONMENT})
from {__package__}.boarding import Boarding
Boarding(*channel.receive())
channel.send(sys.path)
"""
T = TypeVar("T")


@dataclass(eq=False)
class Hand:
    """One node, as the scheduler knows it."""

    machine: Machine
    gateway: execnet.Gateway
    boarding: execnet.Channel  # gives its `sys.path`, then closes
    line: execnet.Channel  # gives its `Hello`. The node ends when this is closed
    host: str
    orders: bytes = b""
    hello: Hello | None = None

    def board(self, orders: bytes) -> None:
        self.orders = orders
        with contextlib.suppress(*GONE):  # which the wait for its greeting will tell
            self.boarding.send((self.line, orders))

    def dismiss(self) -> None:
        for channel in (self.line, self.boarding):
            with contextlib.suppress(*GONE):
                channel.close()


class Crew:
    def __init__(self, machines: Sequence[Machine]) -> None:
        self.machines, self.hands = machines, list[Hand]()
        self._settings = Settings()
        os.environ.update(_ENVIRONMENT)
        self._local = execnet.Group()
        self._links: dict[str, link.Link] = {}
        self._first: Hand | None = None

    def warm_up(self) -> None:
        """Let one node load its modules while this process selects the jobs. Every run needs that one."""
        if self.machines[0].shares_installation:
            _at_once(self._open, self.machines[:1], START_SECONDS)

    def start(self, plan: Plan, files: OpFiles) -> None:
        self._settings, early = plan.settings, self.hands[:]
        far = list({machine.address: machine for machine in self.machines if machine.address}.values())
        _at_once(self._connect, far, link.CONNECT_SECONDS + 5)
        wanted = [machine for machine in self.machines for _ in range(machine.workers_for(len(plan.jobs)))]
        hands = early + _at_once(self._open, wanted[len(early) :], START_SECONDS)
        seats, taken = Counter(hand.host for hand in hands), Counter[str]()
        for hand in hands:
            copies = None if hand.machine.shares_installation else files
            orders = Orders(self._settings, taken[hand.host], seats[hand.host], copies)
            taken[hand.host] += 1
            hand.board(msgspec.msgpack.encode(orders))
        self.hands = hands

    def replace(self, hand: Hand) -> Hand:
        """A new node in the same seat."""
        (successor,) = _at_once(self._open, [hand.machine], START_SECONDS)
        successor.board(hand.orders)
        return successor

    def greet(self, hand: Hand) -> None:
        """Wait until it has imported Paddle, and refuse it if it is unlike the first."""
        hello = msgspec.msgpack.decode(hand.line.receive(), type=Hello)
        if hello.error:
            raise UsageError(self._about(hand.machine, hello.error))
        hand.hello = hello
        first = self._first = self._first or hand
        assert first.hello is not None
        if (first.hello.build, first.hello.device) != (hello.build, hello.device):
            what = "Paddle builds" if first.hello.build != hello.build else "devices"
            raise UsageError(
                f"the machines' {what} differ: {first.machine.name} has {first.hello}, "
                f"and {hand.machine.name} has {hello}"
            )

    def hello(self) -> Hello:
        """One greeting for all of them."""
        greetings = [(hand.machine, hand.hello) for hand in self.hands if hand.hello]
        processors = {hello.avx512 for _, hello in greetings}
        notes = (self._about(machine, note) for machine, hello in greetings for note in hello.notes)
        return dataclasses.replace(
            greetings[0][1],
            cards=greetings[0][1].cards if len({hello.cards for _, hello in greetings}) == 1 else (),
            notes=tuple(dict.fromkeys(notes)),
            avx512=processors.pop() if len(processors) == 1 else None,
        )

    def close(self) -> None:
        for hand in self.hands:
            hand.dismiss()
        for hand in self.hands:
            if hand.orders:
                hand.gateway.join(EXIT_SECONDS)
        self._local.terminate(EXIT_SECONDS)
        while self._links:
            self._links.popitem()[1].close()

    def _about(self, machine: Machine, text: str) -> str:
        return text if len(self.machines) == 1 and machine.is_plain else f"{machine.name}: {text}"

    def _connect(self, machine: Machine) -> None:
        self._links[machine.address] = link.Link(machine.address)

    def _open(self, machine: Machine) -> Hand:
        spec = f"{machine.node}//execmodel=main_thread_only"
        gateway = self._links[machine.address].open(spec) if machine.address else self._local.makegateway(spec)
        host = identity.host() if machine.shares_installation else self._identify(machine, gateway)
        hand = Hand(machine, gateway, gateway.remote_exec(_BOARD), gateway.newchannel(), host)
        self.hands.append(hand)
        return hand

    def _identify(self, machine: Machine, gateway: execnet.Gateway) -> str:
        channel = gateway.remote_exec(identity)
        version, ops, host = channel.receive()
        channel.waitclose()
        if version is None:
            raise UsageError(f"{machine.name}: pirmatrix is not installed there. Install it beside Paddle.")
        if version != (ours := identity.pirmatrix_version()):
            raise UsageError(f"pirmatrix differs: this machine has {ours}, and {machine.name} has {version}")
        uses_installed_ops = not all(file.startswith("/") for file in self._settings.op_files.values())
        if uses_installed_ops and ops != (ours := identity.installed_ops()):
            raise UsageError(f"the installed ops differ: this machine has {ours}, and {machine.name} has {ops}")
        return str(host)


def _at_once(start: Callable[[Machine], T], machines: Sequence[Machine], seconds: float) -> list[T]:
    """In threads, since execnet waits for ever on a machine that does not answer."""
    if not machines:
        return []
    with _deaf_to_ctrl_c():
        pool = ThreadPool(min(len(machines), 32))
    with pool:
        answers = [(machine, pool.apply_async(start, [machine])) for machine in machines]
        return [_awaited(machine, answer, seconds) for machine, answer in answers]


def _awaited(machine: Machine, answer: Any, seconds: float) -> Any:
    try:
        return answer.get(seconds)
    except PoolTimeout:
        busy = ". A socket server serves one run at a time." if machine.address.startswith("socket") else ""
        why = f"no answer in {seconds:g} s{busy}"
    except HostNotFound:
        why = "no such host" if machine.address.startswith("socket") else "ssh could not connect"
    except AssertionError:  # execnet asserts what the other end says first
        why = "what answers is not execnet. Is it another program's port, or does a login script print something?"
    except GONE as error:
        why = explained(error)
    raise UsageError(f"cannot {'reach' if machine.address else 'start'} {machine.name}: {why}")


def explained(error: BaseException) -> str:
    if isinstance(error, execnet.RemoteError):
        return str(error).strip().rpartition("\n")[2]
    if isinstance(error, OSError) and error.errno:
        return os.strerror(error.errno) if error.errno > 0 else str(error)
    return "the connection closed"


@contextlib.contextmanager
def _deaf_to_ctrl_c() -> Iterator[None]:
    """Threads and their nodes inherit the mask. Ctrl-C then reaches this thread alone, which stops them in order."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
