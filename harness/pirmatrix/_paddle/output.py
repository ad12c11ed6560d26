"""Reading what Paddle's C++ prints."""

import contextlib
import ctypes
import os
import tempfile
from collections.abc import Iterator

_FULLY_BUFFERED, _UNBUFFERED = 0, 2
_libc = ctypes.CDLL(None)
_buffer = ctypes.create_string_buffer(2**16)


@contextlib.contextmanager
def captured(descriptor: int, texts: list[str]) -> Iterator[None]:
    """Adds to `texts` on exit."""
    with tempfile.TemporaryFile() as log:
        original = os.dup(descriptor)
        os.dup2(log.fileno(), descriptor)
        try:
            yield
        finally:
            os.dup2(original, descriptor)
            os.close(original)
            log.seek(0)
            texts.append(log.read().decode(errors="replace"))


@contextlib.contextmanager
def stdout_buffered() -> Iterator[None]:
    """A worker's is not, so that a crash loses nothing. But Paddle prints a program one word at a time."""
    stdout = ctypes.c_void_p.in_dll(_libc, "stdout")
    _libc.fflush(stdout)
    _libc.setvbuf(stdout, _buffer, _FULLY_BUFFERED, ctypes.c_size_t(len(_buffer)))
    try:
        yield
    finally:
        _libc.fflush(stdout)
        _libc.setvbuf(stdout, None, _UNBUFFERED, ctypes.c_size_t(0))
