"""The machines of a run, as `--tx` and `-n` name them."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass

from .._data.errors import UsageError, suggestion

MAX_NODES = 1024
JOBS_PER_IMPORT = 25  # about as many as a worker runs while another imports Paddle
_KINDS = ("popen", "socket", "ssh", "vagrant_ssh")
_NODE_KEYS = ("chdir", "nice", "dont_write_bytecode")
_KEYS = (*_KINDS, *_NODE_KEYS, "python", "ssh_config", "id", "execmodel")
_SWITCHES = ("popen", "dont_write_bytecode")


@dataclass(frozen=True)
class Machine:
    name: str = "popen"  # as typed, less the variables, which may hold secrets
    nodes: int = 1  # each has one worker at a time
    address: str = ""  # execnet's spec for the connection to it; empty for this machine
    node_spec: str = "popen"  # and for each node, once there
    jobs_per_node: int = 1  # fewer than this are not worth another node

    def nodes_for(self, jobs: int) -> int:
        return max(1, min(self.nodes, jobs // self.jobs_per_node))

    @property
    def is_plain(self) -> bool:
        """Whether it is just this machine, as `-n` gives it."""
        return (self.name, self.address, self.node_spec) == ("popen", "", "popen")

    @property
    def shares_installation(self) -> bool:
        """Whether its nodes have this process's Python and files."""
        return not self.address and "//python=" not in self.node_spec


def machines_of(specs: Sequence[str] = (), workers: str = "auto") -> list[Machine]:
    if workers.lower() == "auto":
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        return list(map(_parsed, specs)) or [Machine(nodes=cores, jobs_per_node=JOBS_PER_IMPORT)]
    if specs:
        raise UsageError(
            "-n does not go with --tx. Write --tx 'N*SPEC' for N workers there, or --tx 'N*popen' for here."
        )
    if not workers.isdecimal():
        raise UsageError(f"-n takes a number of workers or auto, not {workers!r}")
    return [Machine(nodes=max(int(workers), 1))]  # pytest users write -n 0 for "one at a time"


def _parsed(spec: str) -> Machine:
    try:
        return _machine(spec.strip())
    except ValueError as why:
        raise UsageError(f"--tx {_without_variables(spec)}: {why}") from None


def _machine(text: str) -> Machine:
    repeated = re.fullmatch(r"(-?\d{1,9}) *\* *(.*)", text, re.ASCII | re.DOTALL)
    nodes, spec = (int(repeated[1]), repeated[2]) if repeated else (1, text)
    if not 1 <= nodes <= MAX_NODES:
        raise ValueError(f"N*SPEC takes from 1 to {MAX_NODES:,} workers")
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
    own = [part for key, part in parts.items() if key in _NODE_KEYS or key.startswith("env:")]
    way = "//".join(parts[key] for key in (*kinds, "ssh_config", "python") if key in parts)
    address, node = ("", way) if kinds == ["popen"] else (way, "popen")
    return Machine(_without_variables(spec), nodes, address, "//".join([node, *own]))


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
