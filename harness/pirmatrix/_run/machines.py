"""The machines of a run, as `--tx` and `-n` name them."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass

from .._data.errors import UsageError, suggestion

MAX_WORKERS = 1024
JOBS_PER_IMPORT = 25  # about as many as a worker runs while another imports Paddle
_KINDS = ("popen", "socket", "ssh", "vagrant_ssh")
_WORKER_KEYS = ("chdir", "nice", "dont_write_bytecode")
_KEYS = (*_KINDS, *_WORKER_KEYS, "python", "ssh_config", "id", "execmodel")
_SWITCHES = ("popen", "dont_write_bytecode")


@dataclass(frozen=True)
class Machine:
    name: str = "popen"  # as typed, less the variables, which may hold secrets
    workers: int = 1
    address: str = ""  # execnet's spec for the connection to it; empty for this machine
    node: str = "popen"  # and for each node, once there
    jobs_per_worker: int = 1  # fewer than this are not worth another worker

    def workers_for(self, jobs: int) -> int:
        return max(1, min(self.workers, jobs // self.jobs_per_worker))

    @property
    def is_plain(self) -> bool:
        """Whether it is just this machine, as `-n` gives it."""
        return (self.name, self.address, self.node) == ("popen", "", "popen")

    @property
    def shares_installation(self) -> bool:
        """Whether its nodes have this process's Python and files."""
        return not self.address and "//python=" not in self.node


def machines_of(specs: Iterable[str]) -> list[Machine]:
    machines = []
    for spec in specs:
        try:
            machines.append(_machine(spec.strip()))
        except ValueError as why:
            raise UsageError(f"--tx {_without_variables(spec)}: {why}") from None
    return machines


def _machine(text: str) -> Machine:
    repeated = re.fullmatch(r"(-?\d{1,9}) *\* *(.*)", text, re.ASCII | re.DOTALL)
    workers, spec = (int(repeated[1]), repeated[2]) if repeated else (1, text)
    if not 1 <= workers <= MAX_WORKERS:
        raise ValueError(f"N*SPEC takes from 1 to {MAX_WORKERS:,} workers")
    parts: dict[str, str] = {}
    for part in filter(None, spec.split("//")):
        key, _, value = part.partition("=")
        _check(key, value)
        if key in parts:
            raise ValueError(f"{key} is given twice")
        parts[key] = part
    kinds = [kind for kind in _KINDS if kind in parts]
    if len(kinds) != 1:
        raise ValueError("expected one of popen, socket=HOST:PORT and ssh=HOST")
    if kinds == ["socket"] and "python" in parts:
        raise ValueError("a socket server's workers run on the Python that it was started with")
    own = [part for key, part in parts.items() if key in _WORKER_KEYS or key.startswith("env:")]
    way = "//".join(parts[key] for key in (*kinds, "ssh_config", "python") if key in parts)
    address, node = ("", way) if kinds == ["popen"] else (way, "popen")
    return Machine(_without_variables(spec), workers, address, "//".join([node, *own]))


def _check(key: str, value: str) -> None:
    if key in ("via", "installvia"):
        raise ValueError(f"{key} is not needed. For several workers on one machine, write N*SPEC.")
    if re.fullmatch(r"env:\w+", key):
        return
    if key not in _KEYS:
        raise ValueError(f"unknown key {key!r}.{suggestion(key, _KEYS)}")
    if not value and key not in _SWITCHES:
        raise ValueError(f"{key} needs a value, as in {key}=...")
    if key == "nice" and not re.fullmatch(r"-?\d{1,2}", value, re.ASCII):
        raise ValueError("nice takes a number")
    if key == "socket":
        place = re.fullmatch(r"[^:\s]+:(\d{1,5})", value, re.ASCII)
        if not place or not 0 < int(place[1]) < 2**16:
            raise ValueError("expected socket=HOST:PORT")


def _without_variables(spec: str) -> str:
    return re.sub(r"(env:\w+)=.*?(?=//|$)", r"\1", spec)
