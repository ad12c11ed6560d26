"""What a case is given, as a recording keeps it, and how a later run takes that over."""

import hashlib
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from .._data import dtypes, tree
from .._data.case import Case, CaseInfo, Replacement
from .._data.dtypes import Array
from .._data.recording import Given, RecordedJob
from .observations import Paddle, Recorded

Outputs = dict[str, tuple[tuple[int, ...], str]]  # the shape and dtype of each


def given_to(case: Case, _: Paddle, outputs: Outputs) -> Given:
    """This runs in a worker. `outputs` are those that get cotangents."""
    own = {name: value for name, value in case.arguments.items() if name not in case.state}
    outline = tree.outline(own, lambda leaf: "array" if isinstance(leaf, np.ndarray) else _described(leaf))
    cotangents = {
        path: case.cotangent(path, np.zeros(shape, dtypes.numpy_dtype(dtype)))
        for path, (shape, dtype) in outputs.items()
    }
    computed = case.callee.layer.computed if case.callee.layer else ()
    return Given(_digest(outline), case.arrays, cotangents, case.info.differentiable, computed)


def shapes_of(arrays: Mapping[str, Array]) -> Outputs:
    return {path: (array.shape, dtypes.name_of(array)) for path, array in arrays.items()}


def taken_over(entry: RecordedJob, own: Given, case: CaseInfo) -> tuple[Recorded, Replacement | None]:
    """The entry as this run can use it, and the arrays that the case needs to be given the same."""
    assert entry.given is not None
    old, shapes = entry.given, shapes_of(entry.given.arrays)
    if not any(entry.modes.values()):  # as when that build lacked the layer
        return Recorded(entry), None
    if own.arguments != old.arguments:
        return Recorded(entry, "the recording has other arguments"), None
    if set(own.trainable) != set(old.trainable):
        return Recorded(entry, "the recording has gradients of other inputs"), None
    differing = [path for path, array in own.arrays.items() if not _is_same(array, old.arrays.get(path, array))]
    recomputed = [path for path in differing if path in own.computed and path in old.computed]
    unfit = [
        path
        for path in differing
        if shapes[path][1] != case.inputs[path][1]
        or (shapes[path] != case.inputs[path] and path not in case.form.guessed)
    ]
    if stated := [path for path in differing if path in case.form.stated]:
        return Recorded(entry, f"the recording has other values of {stated[0]} than --inputs"), None
    if changed := [path for path in unfit if path not in recomputed]:
        return Recorded(entry, f"the recording has another shape or dtype of {changed[0]}"), None
    arrays = {path: old.arrays[path] for path in differing if path not in unfit}
    cotangents = {path: it for path, it in old.cotangents.items() if not _is_same(it, own.cotangents[path])}
    recorded = Recorded(entry, own_state={path: own.arrays[path] for path in recomputed})
    return recorded, Replacement(arrays, cotangents) if arrays or cotangents else None


def format_1_digest(case: Case, _: Paddle) -> str:
    """All that a recording of that format has of its inputs. This runs in a worker."""
    cotangent, program = case.cotangent(tree.OUT, np.zeros(8)), case.callee.program
    given = {
        "arguments": case.arguments,
        "cotangent": cotangent,
        "seed": case.paddle_seed,
        "strided": case.form.strided,
    }
    if program and program.parameters:
        given["parameters"] = np.memmap(program.parameters, mode="r") if program.parameters.stat().st_size else ""
    return _digest(f"{case.key} {tree.outline(given, _described)}")


def _is_same(one: Array, other: Array) -> bool:
    return (one.shape, one.dtype) == (other.shape, other.dtype) and one.tobytes() == other.tobytes()


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()


def _described(leaf: Any) -> str:
    if isinstance(leaf, np.ndarray | np.generic):
        return f"{leaf.dtype.name}{leaf.shape} {hashlib.sha256(leaf.tobytes()).hexdigest()}"
    if isinstance(leaf, set | frozenset):
        return repr(sorted(map(_described, leaf)))
    return repr(leaf) if isinstance(leaf, str) else re.sub(r" at 0x\w+", "", repr(leaf))
