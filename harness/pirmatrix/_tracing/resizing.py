"""Smaller forms of a call that is too large to check. The installed Paddle says which of them are valid."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from .._cases.call_syntax import Call, RangedTensor, StatedTensor, TensorSpec
from .._cases.call_text import line_of
from .._cases.calls.caller import CallLine
from .._cases.calls.lists import dtype_of
from .._cases.calls.policy import elements_of
from .._data import dtypes, tree
from .._data.modes import DYNAMIC
from .._data.plan import Job, Settings
from .._data.trials import Trial
from .._workers.requests import Observe
from .._workers.supervisor import Supervisor

ROOMY = 2**20  # elements. A call with more takes so long that it might be taken for a hang
BATCH, SMALL, MAX_SIZES, MAX_TRIES = 2, 16, 6, 24


class Resizer:
    def __init__(self) -> None:
        self._supervisor = Supervisor(Settings(device="cpu"))  # it starts Paddle when it is first asked

    def close(self) -> None:
        self._supervisor.close()

    def fitted(self, call: Call) -> Call:
        """Itself, if it is small enough or no smaller form is valid."""
        if elements_of(call) <= ROOMY:
            return call
        small = {line_of(it): it for it in _candidates(call) if elements_of(it) <= ROOMY}
        return next(filter(self._is_valid, itertools.islice(small.values(), MAX_TRIES)), call)

    def _is_valid(self, call: Call) -> bool:
        line = line_of(call)
        answers, _ = self._supervisor.ask(Observe(Job(call.api, line, dtype_of(call), CallLine(line)), DYNAMIC))
        forward = next((it for it in answers if isinstance(it, Trial)), None)
        return forward is not None and forward.has_result and all(it.size for it in forward.values.values())


def _candidates(call: Call) -> Iterator[Call]:
    """Those with the fewest changes first. Sizes that are equal stay equal, but the batch may change alone."""
    found = {size for it in call.tensors for size in it.shape} or set(_integers(call))
    sizes = sorted((size for size in found if size > SMALL), reverse=True)[:MAX_SIZES]
    for count in range(len(sizes) + 1):
        for chosen in itertools.combinations(sizes, count):
            for cuts_batch, changes_options in itertools.product((True, False), repeat=2):
                yield _resized(call, {size: _smaller(size) for size in chosen}, cuts_batch, changes_options)


def _integers(call: Call) -> Iterator[int]:
    return (leaf for _, leaf in tree.leaves(call.arguments, "") if type(leaf) is int)


def _smaller(size: int) -> int:
    while size > SMALL and not size % 2:  # halves keep the ratios that many APIs need
        size //= 2
    return size if size <= 4 * SMALL else SMALL + size % SMALL


def _resized(call: Call, sizes: Mapping[int, int], cuts_batch: bool, changes_options: bool) -> Call:
    first = call.tensors[0].shape if call.tensors else ()
    batch = first[0] if cuts_batch and first and first[0] > BATCH else None

    def shape_of(old: Any, is_batched: bool) -> list[Any]:
        new = [sizes.get(it, it) if type(it) is int else it for it in old]
        return [BATCH, *new[1:]] if is_batched and old and old[0] == batch else new

    def changed(value: Any) -> Any:
        if isinstance(value, TensorSpec):
            # A weight may have the batch's size by chance, and then mostly differs in the sizes that follow.
            is_batched = len(value.shape) != len(first) or value.shape[2:] == first[2:] or 1 in value.shape
            return _with_shape(value, tuple(shape_of(value.shape, is_batched)))
        if isinstance(value, list | tuple):
            items = list(map(changed, value))
            return type(value)(
                shape_of(value, True) if changes_options and all(type(it) is int for it in value) else items
            )
        return sizes.get(value, value) if changes_options and type(value) is int else value

    return Call(
        call.api, tuple(map(changed, call.positional)), {name: changed(it) for name, it in call.keywords.items()}
    )


def _with_shape(tensor: TensorSpec, shape: tuple[int, ...]) -> TensorSpec:
    """Integers are made anew, since an index may no longer be in bounds, and not every kernel would notice."""
    if isinstance(tensor, RangedTensor) and dtypes.precision(tensor.dtype):
        return replace(tensor, shape=shape)
    is_safe = isinstance(tensor, StatedTensor) and shape == tensor.shape and max(map(abs, tensor.values)) < BATCH
    return tensor if is_safe else TensorSpec(shape, tensor.dtype)
