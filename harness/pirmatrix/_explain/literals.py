"""Arrays as exact Python expressions."""

import base64
import zlib
from typing import Any

import numpy as np

from .._data.dtypes import Array, is_float8

MAX_LITERAL = 48  # elements
WIDTH = 100

# By the name that a script calls them. Paddle takes and returns bfloat16 as uint16.
HELPERS = {
    "unpack": """\
def unpack(dtype, shape, text):
    return np.frombuffer(zlib.decompress(base64.b64decode(text)), dtype).reshape(shape).copy()""",
    "to_bfloat16": """\
def to_bfloat16(array):
    return np.asarray(array.view("uint32") >> 16, "uint16")""",
    "from_bfloat16": """\
def from_bfloat16(array):
    return np.asarray(array.astype("uint32") << 16, "uint32").view("float32")""",
}


def array_text(array: Array, digits: int | None = None, indent: int = 0) -> str:
    """Bit for bit, or to `digits` significant digits. Continuation lines are indented by `indent`."""
    if array.dtype.name == "bfloat16":
        return f"to_bfloat16({array_text(array.astype(np.float32), digits, indent)})"
    if is_float8(array):  # a script casts it, as Paddle takes no such array
        return array_text(array.astype(np.float32), digits, indent)
    dtype, flat = array.dtype.name, array.ravel()
    if array.size == 0:
        return f"np.zeros({array.shape}, {dtype!r})"
    if array.size > 4 and flat.tobytes() == flat[:1].tobytes() * array.size:
        return f"np.full({array.shape}, {number_text(flat[0], digits)}, {dtype!r})"
    if array.size > MAX_LITERAL:
        return f"unpack({dtype!r}, {array.shape}, {base64.b64encode(zlib.compress(array.tobytes(), 9)).decode()!r})"
    text = _nested(array, digits)
    if len(text) > WIDTH - 20:
        text = _filled(text, " " * (indent + 4))
    return f"np.array({text}, {dtype!r})"


def _filled(text: str, margin: str) -> str:
    lines = [""]
    for word in text.split(" "):
        if len(lines[-1]) + len(word) > WIDTH - (20 if len(lines) == 1 else 0):
            lines.append("")
        lines[-1] += word + " "
    return f"\n{margin}".join(line.rstrip() for line in lines)


def _nested(array: Any, digits: int | None) -> str:
    return f"[{', '.join(_nested(row, digits) for row in array)}]" if array.ndim else number_text(array[()], digits)


def number_text(value: Any, digits: int | None) -> str:
    if value.dtype.kind == "c":
        return f"complex({number_text(value.real, digits)}, {number_text(value.imag, digits)})"
    if value.dtype.kind != "f":
        return repr(value.item())
    if not np.isfinite(value):
        return str(value).replace("inf", "np.inf").replace("nan", "np.nan")
    if digits:
        return repr(float(f"{value:.{digits}g}"))
    # The shortest digits are read as a float64 first, which in rare cases rounds to a neighbour.
    short = float(np.format_float_scientific(value, unique=True))
    return repr(short if value.dtype.type(short) == value else float(value))
