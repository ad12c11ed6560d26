"""What can be told of a worker that has died, or is stuck in dying."""

import contextlib
import re
import signal
from collections.abc import Iterator
from pathlib import Path

from .._data.trials import Death

TAIL_LINES = 20
LOWEST_HEAP_ADDRESS = 2**44  # a fault below it comes from a null pointer, which fails in the same way each time
_FATAL_MASKS = {1 << (it - 1): it for it in (signal.SIGSEGV, signal.SIGABRT, signal.SIGBUS, signal.SIGFPE)}
_NOISE = re.compile(
    r"[IW]\d{4} \d\d:|-+$|\s*$|\s*\[(Time|Signal)Info|Error Message Summary|\d+ +phi::KernelImpl<"
    r"|.*Warning: |\s*warnings\.warn"
)
# glibc aborts after these words.
DAMAGED_HEAP = re.compile(
    rb"^(?:(?:malloc|malloc_consolidate|free|realloc|munmap_chunk)\(\): |double free or corruption"
    rb"|corrupted (?:size|double)|Fatal glibc error: malloc)",
    re.M,
)
_FAULT_ADDRESS = re.compile(rb"SIG(?:SEGV|BUS) \(@0x([0-9a-f]+)\)")
_BLOCKED = re.compile(r"^SigBlk:\s*(\w+)", re.M)
_CPP_ARGUMENTS = re.compile(r"^(\d+ {2,3}[^(]+)\(.*")


def death_by(code: int | None, printed: bytes = b"", is_stuck: bool = False) -> Death:
    """`code` is the exit code, if that is known."""
    is_wild = any(int(address, 16) >= LOWEST_HEAP_ADDRESS for address in _FAULT_ADDRESS.findall(printed))
    damages_memory, output = is_stuck or is_wild or bool(DAMAGED_HEAP.search(printed)), useful_output(printed)
    if code is not None and code < 0:
        name = next((known.name for known in signal.Signals if known == -code), f"signal {-code}")
        return Death("crash", f"was killed by {name}", output, name, damages_memory)
    return Death("crash", "vanished" if code is None else f"exited with status {code}", output)


def fatal_signal_in_hand(pid: int) -> int | None:
    """Paddle's handler calls malloc, so after a crash inside malloc it waits for ever, with its signal blocked."""
    masks = (int(mask, 16) for status in _thread_statuses(pid) for mask in _BLOCKED.findall(status))
    return next(filter(None, map(_FATAL_MASKS.get, masks)), None)


def is_asleep(pid: int) -> bool:
    return all("\nState:\tS" in status for status in _thread_statuses(pid))


def _thread_statuses(pid: int) -> Iterator[str]:
    for status in Path(f"/proc/{pid}/task").glob("*/status"):
        with contextlib.suppress(OSError):  # the thread has ended
            yield status.read_text(errors="replace")


def useful_output(printed: bytes) -> str:
    lines = [line for line in printed.decode(errors="replace").splitlines() if not _NOISE.match(line[:300])]
    return "\n".join(_CPP_ARGUMENTS.sub(r"\1", line)[-300:] for line in lines[-TAIL_LINES:])
