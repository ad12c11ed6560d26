"""What a call does in dynamic mode that leaves no trace in its results, seen from the functions that it calls."""

import contextlib
import re
import sys
from collections.abc import Iterator
from types import FrameType
from typing import Any

USES_MEMORY = re.compile(r"[a-z]\w*_|__setitem\w+|set_value\w*|_?share_\w+|is_contiguous|\w*strides?")
MOVES_TENSORS = re.compile(r"cpu|_?to|_copy_to|set_device|numpy|tolist")


@contextlib.contextmanager
def noting_calls(names: re.Pattern[str], called: list[str]) -> Iterator[None]:
    before = sys.getprofile()

    def note(frame: FrameType, event: str, function: Any) -> None:
        name = function.__name__ if event == "c_call" else frame.f_code.co_name
        if names.fullmatch(name):
            called.append(name)

    sys.setprofile(note)
    try:
        yield
    finally:
        sys.setprofile(before)
