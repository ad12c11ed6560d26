"""Reading what Paddle's C++ prints."""

import contextlib
import os
import tempfile
from collections.abc import Iterator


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
