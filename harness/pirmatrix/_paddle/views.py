"""Whether a call in dynamic mode may rely on tensors that share their memory."""

import contextlib
import re
import sys
from collections.abc import Iterator
from types import FrameType
from typing import Any

_WRITES_OR_READS_LAYOUT = re.compile(r"[a-z]\w*_|__setitem\w+|set_value\w*|_?share_\w+|is_contiguous|\w*strides?")


@contextlib.contextmanager
def noting_uses_of_memory(used: list[str]) -> Iterator[None]:
    """The functions called that write in place or ask how a tensor lies. A graph does not show them."""
    before = sys.getprofile()

    def note(frame: FrameType, event: str, function: Any) -> None:
        name = function.__name__ if event == "c_call" else frame.f_code.co_name
        if _WRITES_OR_READS_LAYOUT.fullmatch(name):
            used.append(name)

    sys.setprofile(note)
    try:
        yield
    finally:
        sys.setprofile(before)
