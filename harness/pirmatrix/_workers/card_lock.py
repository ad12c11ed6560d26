"""Lets the jobs of several processes share a card, and one of them have it alone."""

import contextlib
import fcntl
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from .._data.files import blaming, cache_folder


@dataclass(frozen=True)
class CardLock:
    """Whoever wants the card alone holds `queue`, so that no new job starts, and waits for `use`."""

    name: str
    free_memory: Callable[[], object]  # Paddle keeps the card's memory for as long as a worker lives

    @contextlib.contextmanager
    def shared(self) -> Iterator[None]:
        self._give_way()
        with contextlib.ExitStack() as job:
            with self._held("queue", fcntl.LOCK_SH):
                job.enter_context(self._held("use", fcntl.LOCK_SH))
            yield
            self._give_way()

    @contextlib.contextmanager
    def alone(self) -> Iterator[None]:
        self.free_memory()
        with self._held("queue", fcntl.LOCK_EX), self._held("use", fcntl.LOCK_EX):
            yield
            self.free_memory()

    def _give_way(self) -> None:
        with self._held("queue", fcntl.LOCK_SH | fcntl.LOCK_NB) as is_free:
            if not is_free:
                self.free_memory()

    @contextlib.contextmanager
    def _held(self, part: str, operation: int) -> Iterator[bool]:
        path = cache_folder() / f"{self.name}.{part}.lock"
        with blaming(f"cannot use {path}"):
            path.parent.mkdir(parents=True, exist_ok=True)
            file = path.open("a+b")
        with file:
            is_held = False
            with contextlib.suppress(BlockingIOError):
                fcntl.flock(file, operation)
                is_held = True
            yield is_held
