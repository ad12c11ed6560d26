"""Random programs. They depend on a key and on the catalogue's records, and on nothing of the installed Paddle."""

import functools
import operator
from collections.abc import Callable

import numpy as np

from ..._data import dtypes
from ..._data.case import generator
from ..._data.dtypes import Array
from .draft import Draft
from .graph import Graph
from .sampled_steps import add_any_call, add_common_call

MIN_STEPS, MAX_STEPS, MAX_OUTPUTS = 3, 7, 3
DETACH, NARROW = "detach", "cast_to_float32"  # after these, a gradient is not what differences give
_SHAPES = ((4,), (2, 3), (3, 4), (4, 4), (2, 3, 4), (1, 2, 4, 4))
_ARITHMETIC = {"+": ("add", operator.add), "-": ("subtract", operator.sub), "*": ("multiply", operator.mul)}


@functools.lru_cache(maxsize=1)  # shrinking asks for it again and again
def generated(key: str) -> tuple[Graph, list[Array]]:
    """With every value as NumPy computed it, so that any can become an input. `~number` is a second name for one."""
    draft = Draft(generator(key, "program"))
    draft.new(draft.rng.uniform(-1.5, 1.5, draft.choice(_SHAPES)).astype(np.float32))
    wanted = draft.rng.integers(MIN_STEPS, MAX_STEPS + 1)
    moves = [move for move, weight in _MOVES.items() for _ in range(weight)]
    while len(draft.steps) < wanted:
        draft.choice(moves)(draft)
    return Graph(tuple(draft.steps), _outputs(draft)), [*draft.values, *reversed(draft.values)]


def _outputs(draft: Draft) -> tuple[int, ...]:
    """The last value; most that nothing reads, while the rest are dead code; some that are read; seldom an input."""
    read = {it for step in draft.steps for it in step.operands}
    made = {it for step in draft.steps for it in step.results}
    *earlier, last = sorted(read | made)
    chances = {it: 0.05 if it not in made else 0.3 if it in read else 0.7 for it in earlier}
    return (*[it for it in earlier if draft.rng.random() < chances[it]][1 - MAX_OUTPUTS :], last)


def _float(draft: Draft) -> tuple[int, Array]:
    number = draft.value(dtypes.is_inexact)
    assert number is not None
    return number, draft.values[number]


def _add_view(draft: Draft) -> None:
    number, value = _float(draft)
    order, half = draft.rng.permutation(value.ndim).tolist(), (value.shape or (1,))[-1] // 2
    shape = draft.choice([[-1], [1, -1], [-1, 2], [2, -1], [*value.shape, 1], list(value.shape[::-1] or [1])])
    views: list[tuple[str, str, Callable[[Array], Array]]] = [
        ("reshape", f"{{0}}.reshape({shape})", lambda it: it.reshape(shape)),
        (DETACH, "{0}.detach()", lambda it: it),
        ("assign", "{0}.clone()", lambda it: it),
    ]
    if value.ndim:
        views += [
            ("transpose", f"{{0}}.transpose({order})", lambda it: it.transpose(order)),
            ("slice", f"{{0}}[..., {half}:]", lambda it: it[..., half:]),
            ("slice", "{0}[0]", lambda it: it[0]),
        ]
    name, template, function = draft.choice([views[0], *views])
    draft.add(name, template, [number], function)


def _add_cast(draft: Draft) -> None:
    number = draft.value(lambda it: it.dtype != "int64")
    assert number is not None
    own = draft.values[number].dtype
    dtype = draft.choice(["float32", "float64", "float64"]) if own == "float32" else "float32"
    name = NARROW if own != "bool" and dtype == "float32" else "cast"
    draft.add(name, f"{{0}}.astype({dtype!r})", [number], lambda it: it.astype(np.float64), dtype)


def _add_constant(draft: Draft) -> None:
    """A number or a filled tensor. Passes remove a step with 0 or 1, and fold the others."""
    number, value = _float(draft)
    symbol, constant = draft.choice(list(_ARITHMETIC)), draft.choice([0.0, 1.0, 1.0, 0.5, 2.0, -1.5])
    name, function = _ARITHMETIC[symbol]
    if (symbol, constant) == ("*", 0):  # all that follows would be flat
        return
    shape = draft.choice([None, None, [1], list(value.shape[-1:]), list(value.shape), [2, *value.shape]])
    text = repr(constant) if shape is None else f"paddle.full({shape}, {constant}, {{0}}.dtype)"
    filled, name = np.full(shape or [], constant), name if shape is not None else "scale"
    if draft.rng.random() < 0.7:
        draft.add(name, f"{{0}} {symbol} {text}", [number], lambda it: function(it, filled))
    else:
        draft.add(name, f"{text} {symbol} {{0}}", [number], lambda it: function(filled, it))


def _add_arithmetic(draft: Draft) -> None:
    """Of two values that the program has. NumPy says whether they broadcast."""
    number, value = _float(draft)
    other = draft.choice([it for it, own in enumerate(draft.values) if own.dtype == value.dtype])
    symbol, operands = draft.choice(list(_ARITHMETIC)), draft.choice([[number, other], [other, number]])
    draft.add(_ARITHMETIC[symbol][0], f"{{0}} {symbol} {{1}}", operands, _ARITHMETIC[symbol][1])


_MOVES = {add_common_call: 8, add_any_call: 3, _add_view: 4, _add_arithmetic: 3, _add_constant: 3, _add_cast: 1}
