"""Starting a run's nodes on its machines, checking that they are alike, and ending them."""

import contextlib
import itertools
import os
import pickle
import signal
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from multiprocessing import TimeoutError as PoolTimeout
from multiprocessing.pool import AsyncResult, ThreadPool
from typing import TYPE_CHECKING, TypeVar

import execnet
import msgspec

from .._data.errors import UsageError
from .._data.plan import Derivation, Job, Settings
from .._data.reach import UsedCode
from .._data.results import Selection, all_libraries
from . import identity
from .machines import Machine
from .messages import NodeInfo, NodeSetup, common
from .user_code import UserCode

if TYPE_CHECKING:
    from .xdist_internals import Link

START_SECONDS = 120
EXIT_SECONDS = 10
_GONE = (OSError, EOFError, execnet.RemoteError)  # what execnet raises when the other end is no more
# Nothing of the user's own pytest set-up, or of the current folder, may reach a run.
_ENVIRONMENT = {"PYTEST_ADDOPTS": "", "PYTEST_PLUGINS": "", "PYTHONSAFEPATH": "1"}
_STARTUP = f"""
import os, sys
sys.path[:] = filter(None, sys.path)
os.environ.update({_ENVIRONMENT})
from {__package__}.node import NodePlugin
NodePlugin(*channel.receive())
"""
T = TypeVar("T")
Fetch = Callable[[str], bytes | None]


@dataclass(eq=False)
class Node:
    machine: Machine
    gateway: execnet.Gateway
    startup: execnet.Channel  # takes its `NodeSetup`, then closes
    control: execnet.Channel  # gives its `NodeInfo`, or why it cannot work. The node ends when this is closed
    entries: execnet.Channel  # gives a job's id, and takes its recorded entry, or why that cannot be read
    questions: execnet.Channel  # takes the name of a method of `JobRunner` and its arguments, and gives the answer
    host: str
    setup: NodeSetup | None = None
    info: NodeInfo | None = None

    def set_up(self, setup: NodeSetup | None, fetch: Fetch) -> None:
        def answer(job: str) -> None:
            with contextlib.suppress(*_GONE):
                try:
                    self.entries.send(fetch(job))
                except UsageError as error:
                    self.entries.send(str(error))

        self.setup = setup
        with contextlib.suppress(*_GONE):  # which the wait for its answer will tell
            self.entries.setcallback(answer)
            self.startup.send((self.control, self.entries, self.questions, pickle.dumps(setup)))

    def close(self) -> None:
        for channel in (self.control, self.startup):
            with contextlib.suppress(*_GONE):
                channel.close()

    @contextlib.contextmanager
    def starting(self) -> Iterator[None]:
        try:
            yield
        except _GONE as error:
            raise UsageError(f"a node on {self.machine.name} did not start: {_explained(error)}") from None


class Cluster:
    def __init__(self, machines: Sequence[Machine]) -> None:
        self.machines, self.nodes = machines, list[Node]()
        self.is_plain = len(machines) == 1 and machines[0].is_plain
        self._code = UserCode()
        self._local = execnet.Group()
        self._links: dict[str, Link] = {}
        self._answers: list[tuple[Machine, NodeInfo]] = []
        self._environment = {name: os.environ[name] for name in _ENVIRONMENT if name in os.environ}
        os.environ.update(_ENVIRONMENT)

    def warm_up(self) -> None:
        """Let one node load its modules while this process selects the jobs. Every run needs that one."""
        if self.machines[0].shares_installation:
            _at_once(self._open, self.machines[:1], START_SECONDS)

    def start(
        self, settings: Settings, code: UserCode, jobs: int, fetch: Fetch = lambda _: None, records: bool = False
    ) -> None:
        self._code, self._fetch, early = code, fetch, self.nodes[:]
        if far := {machine.address: machine for machine in self.machines if machine.address}:
            from .xdist_internals import CONNECT_SECONDS, Link  # here, since it loads pytest

            def connect(machine: Machine) -> None:
                self._links[machine.address] = Link(machine.address)

            _at_once(connect, list(far.values()), CONNECT_SECONDS + 5)
        wanted = [machine for machine in self.machines for _ in range(machine.nodes_for(jobs))]
        self.nodes = early + _at_once(self._open, wanted[len(early) :], START_SECONDS)
        seats, taken = Counter(node.host for node in self.nodes), Counter[str]()
        for node in self.nodes:
            copies = None if node.machine.shares_installation else code
            node.set_up(NodeSetup(settings, taken[node.host], seats[node.host], copies, records), fetch)
            taken[node.host] += 1

    def info(self) -> NodeInfo:
        """Wait for every node, and speak for them all."""
        infos = list(map(self._check, self.nodes))
        notes = (self._about(machine, note) for machine, info in self._answers for note in info.notes)
        return msgspec.structs.replace(
            infos[0],
            cards=common(info.cards for info in infos) or (),
            notes=tuple(dict.fromkeys(notes)),
            avx512=common(info.avx512 for info in infos),
            libraries=all_libraries(info.libraries for info in infos),
        )

    def derivations(self, jobs: Sequence[Job], selection: Selection) -> list[list[Derivation]]:
        """They follow from a case's inputs, and making those may need Paddle."""
        return self._ask("derivations", jobs, selection, list[list[Derivation]])

    def used_code(self, jobs: Sequence[Job], notes_functions: bool) -> list[UsedCode | None]:
        return self._ask("used_code", jobs, notes_functions, list[UsedCode | None])

    def _ask(self, method: str, jobs: Sequence[Job], argument: object, kind: type[list[T]]) -> list[T]:
        """An answer for each job. An op's jobs go to one node."""
        nodes = itertools.cycle(self.nodes)
        node_of = {op: next(nodes) for op in dict.fromkeys(job.op for job in jobs)}
        asked, answers = dict.fromkeys(node_of.values()), {}
        for node in asked:
            self._check(node)
            with node.starting():
                node.questions.send(pickle.dumps((method, [job for job in jobs if node_of[job.op] is node], argument)))
        for node in asked:
            with node.starting():
                answers[node] = iter(msgspec.msgpack.decode(node.questions.receive(), type=kind))
        return [next(answers[node_of[job.op]]) for job in jobs]

    def node_at(self, gateway: execnet.Gateway) -> Node:
        return next(node for node in self.nodes if node.gateway is gateway)

    def replace(self, node: Node) -> Node:
        """A new node in the same seat."""
        (successor,) = _at_once(self._open, [node.machine], START_SECONDS)
        successor.set_up(node.setup, self._fetch)
        self._check(successor)
        return successor

    def close(self) -> None:
        for node in self.nodes:
            node.close()
        for node in self.nodes:
            if node.setup:
                node.gateway.join(EXIT_SECONDS)
        self._local.terminate(EXIT_SECONDS)
        while self._links:
            self._links.popitem()[1].close()
        for name in _ENVIRONMENT:
            os.environ.pop(name, None)
        os.environ.update(self._environment)

    def _check(self, node: Node) -> NodeInfo:
        """Wait until it has imported Paddle, and refuse it if it is unlike the first."""
        if node.info:
            return node.info
        with node.starting():
            node.startup.waitclose()
            info: NodeInfo | str = msgspec.msgpack.decode(node.control.receive(), type=NodeInfo | str)
        if isinstance(info, str):
            raise UsageError(self._about(node.machine, info))
        self._answers.append((node.machine, info))
        other, first = self._answers[0]
        if what := first.difference(info):
            raise UsageError(
                f"the machines' {what} differ: {other.name} has {first}, and {node.machine.name} has {info}"
            )
        node.info = info
        return info

    def _about(self, machine: Machine, text: str) -> str:
        return text if self.is_plain else f"{machine.name}: {text}"

    def _open(self, machine: Machine) -> Node:
        spec = f"{machine.node_spec}//execmodel=main_thread_only"
        gateway = self._links[machine.address].open(spec) if machine.address else self._local.makegateway(spec)
        host = identity.host() if machine.shares_installation else self._identify(machine, gateway)
        channels = gateway.remote_exec(_STARTUP), gateway.newchannel(), gateway.newchannel(), gateway.newchannel()
        self.nodes.append(node := Node(machine, gateway, *channels, host))
        return node

    def _identify(self, machine: Machine, gateway: execnet.Gateway) -> str:
        channel = gateway.remote_exec(identity)
        version, ops, host = channel.receive()
        channel.waitclose()
        if version is None:
            raise UsageError(f"{machine.name}: pirmatrix is not installed there. Install it beside Paddle.")
        if version != (ours := identity.pirmatrix_version()):
            raise UsageError(f"pirmatrix differs: this machine has {ours}, and {machine.name} has {version}")
        if self._code.uses_installed_ops and ops != (ours := identity.installed_ops()):
            raise UsageError(f"the installed ops differ: this machine has {ours}, and {machine.name} has {ops}")
        return str(host)


def _at_once(start: Callable[[Machine], T], machines: Sequence[Machine], seconds: float) -> list[T]:
    """In threads, since execnet waits for ever on a machine that does not answer."""
    if not machines:
        return []
    # The threads and their nodes inherit this mask. Ctrl-C then reaches this thread alone, which stops them in order.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        pool = ThreadPool(min(len(machines), 32))
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
    with pool:
        answers = [(machine, pool.apply_async(start, [machine])) for machine in machines]
        return [_awaited(machine, answer, seconds) for machine, answer in answers]


def _awaited(machine: Machine, answer: "AsyncResult[T]", seconds: float) -> T:
    try:
        return answer.get(seconds)
    except PoolTimeout:
        busy = ". A socket server serves one run at a time." if machine.address.startswith("socket") else ""
        why = f"no answer in {seconds:g} s{busy}"
    except execnet.HostNotFound:
        why = "no such host" if machine.address.startswith("socket") else "ssh could not connect"
    except AssertionError:  # execnet asserts what the other end says first
        why = "what answers is not execnet. Is it another program's port, or does a login script print something?"
    except _GONE as error:
        why = _explained(error)
    raise UsageError(f"cannot {'reach' if machine.address else 'start'} {machine.name}: {why}")


def _explained(error: BaseException) -> str:
    if isinstance(error, execnet.RemoteError):
        return str(error).strip().rpartition("\n")[2]
    if isinstance(error, OSError) and error.errno:
        return os.strerror(error.errno) if error.errno > 0 else str(error)
    return "the connection closed"
