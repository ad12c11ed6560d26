"""Time and memory, of a command or an action with all the processes below it."""

from __future__ import annotations

import contextlib
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import psutil

COMMAND = str(Path(sys.executable).with_name("pirmatrix"))
MIB = 2**20


@dataclass(frozen=True)
class Cost:
    """In seconds and MiB."""

    elapsed: float
    cpu: float
    memory: Sequence[float] = ()  # samples of all the processes together
    worker_memory: Sequence[float] = ()  # and of the largest worker


def of_command(command: Sequence[str | Path], folder: Path, environment: Mapping[str, str] | None = None) -> Cost:
    """Memory is sampled five times a second."""
    memory, worker_memory, start, cpu = list[float](), list[float](), time.perf_counter(), _cpu_of_ended()
    with tempfile.TemporaryFile() as output:
        process = psutil.Popen(command, cwd=folder, env=environment, stdout=output, stderr=output)
        while (status := _waited(process)) is None:
            sizes = list(_sizes(process))
            memory.append(sum(size for size, _ in sizes))
            worker_memory += sorted(size for size, is_worker in sizes if is_worker)[-1:]
        if status:
            output.seek(0)
            raise RuntimeError(f"{command} exited with {status}:\n{output.read().decode()[-2000:]}")
    return Cost(time.perf_counter() - start, _cpu_of_ended() - cpu, memory, worker_memory)


def in_turns(actions: Sequence[Callable[[], object]], rounds: int) -> list[Cost]:
    """The mean for each action, after one round that does not count. In turns, a busy moment slows them alike."""
    costs = [[_of_action(action) for action in actions] for _ in range(1 + rounds)][1:]
    return [
        Cost(statistics.mean(it.elapsed for it in own), statistics.mean(it.cpu for it in own))
        for own in zip(*costs, strict=True)
    ]


def cpu_below() -> float:
    """The seconds of all the processes that this one has started, and that those have."""
    times = []
    for child in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):  # it has ended, and counts in its parent
            times += child.cpu_times()[:4]
    return _cpu_of_ended() + float(sum(times))


def _cpu_of_ended() -> float:
    return float(sum(psutil.Process().cpu_times()[2:4]))


def _of_action(action: Callable[[], object]) -> Cost:
    below, own, start = cpu_below(), time.process_time(), time.perf_counter()
    action()
    return Cost(time.perf_counter() - start, time.process_time() - own + cpu_below() - below)


def _waited(process: psutil.Process) -> int | None:
    with contextlib.suppress(psutil.TimeoutExpired, subprocess.TimeoutExpired):
        return int(process.wait(0.2))
    return None


def _sizes(process: psutil.Process) -> Iterator[tuple[float, bool]]:
    """Each one's resident size, and whether it is a worker, which has the command line of its fork server."""
    with contextlib.suppress(psutil.Error):
        for member in (process, *process.children(recursive=True)):
            with contextlib.suppress(psutil.Error):  # it has ended meanwhile
                yield member.memory_info().rss / MIB, member.cmdline() == member.parent().cmdline()
