"""The kinds of values that a record's `inputs` can ask for.

By default floats are signed and of magnitude 0.1 to 0.9. Integers are 0 or 1 in a call with floats, else 1 to 9.
A maker returns as many values as the tensor has, or values that broadcast to it. On a malformed call it may raise.
"""

import functools
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..._data import dtypes, tree
from ..call_syntax import TensorSpec

_MAX_ENTRIES = 4096


@dataclass
class Slot:
    """The tensor to fill, and the call around it. Arguments go by their names in the record's `inputs`."""

    spec: TensorSpec
    rng: np.random.Generator
    name: str
    start: int  # how many numbers come before it in its argument, as in shape=[2, Tensor([1], "int32")]
    written: Mapping[str, Any]  # the arguments as the line has them
    value: Callable[[str], Any]  # another argument as Paddle will get it, or None

    def __post_init__(self) -> None:
        self.shape, self.size = self.spec.shape, self.spec.size
        self.is_inexact = dtypes.precision(self.spec.dtype) is not None

    def shape_of(self, name: str) -> tuple[int, ...]:
        return tuple(self.written[name].shape)

    def numbers(self, name: str) -> list[Any]:
        leaves = tree.leaves(self.value(name), "")
        return [number for _, leaf in leaves if leaf is not None for number in np.ravel(leaf).tolist()]

    def number(self, name: str, default: int = 0) -> int:
        return int([*self.numbers(name), default][0])

    def entries(self) -> list[Any]:
        """The whole of its argument as one list, with None for each number that a tensor is to supply."""
        if self.size > _MAX_ENTRIES:
            raise ValueError(f"{self.name} is too long to be a list of sizes or axes")
        leaves = tree.leaves(self.written[self.name], "")
        return [n for _, leaf in leaves for n in ([None] * leaf.size if isinstance(leaf, TensorSpec) else [leaf])]

    def share(self, whole: Any) -> Any:
        """Its part of values for the whole argument."""
        return whole[self.start : self.start + self.size]


Maker = Callable[[Slot], Any]
Count = Callable[[Slot], int]


# Counts, read from other arguments


def dim(name: str, axis: int | str = 0, default: int = 0) -> Count:
    """A size of the tensor `name`. The axis may be the name of an argument."""
    return lambda s: (s.shape_of(name) or (1,))[s.number(axis, default) if isinstance(axis, str) else axis]


def size(name: str) -> Count:
    return lambda s: math.prod(s.shape_of(name))


def given(name: str, position: int = 0) -> Count:
    return lambda s: int(s.numbers(name)[position])


def length(name: str) -> Count:
    return lambda s: len(s.written[name])


def receivers(s: Slot) -> int:
    """How many rows the result of passing messages has."""
    return max(s.number("out_size"), 0) or s.shape_of("x")[0]


# Plain values and domains


def signed(s: Slot) -> Any:
    """Of magnitude 0.1 to 0.9: clear of the kinks and poles at 0 and 1."""
    is_complex = s.spec.dtype in dtypes.COMPLEX
    values = s.rng.uniform(-0.8, 0.8, (1 + is_complex, *s.shape))
    values += np.copysign(0.1, values)
    return values[0] + 1j * values[1] if is_complex else values[0]


def digits(s: Slot) -> Any:
    return s.rng.integers(1, 10, s.shape)


def coin(s: Slot) -> Any:
    return s.rng.integers(0, 2, s.shape)


def signs(s: Slot) -> Any:
    return 2 * coin(s) - 1


def any_sign(s: Slot) -> Any:
    """As by default, but half of the integers are negative. No number is zero."""
    if s.is_inexact or s.spec.dtype == "bool":
        return signed(s) if s.is_inexact else coin(s)
    is_negative = (s.rng.permutation(s.size + 1)[1:] % 2 == 1) & (s.spec.dtype != "uint8")
    return digits(s).ravel() * np.where(is_negative, -1, 1)


def zeros(s: Slot) -> Any:
    return 0


def exactly(count: Count | float) -> Maker:
    return lambda s: count(s) if callable(count) else count


def between(low: float, high: float) -> Maker:
    """Integers include both ends, and keep to what their dtype can hold."""
    return functools.partial(_between, low, high)


def _between(low: float, high: float, s: Slot) -> Any:
    if s.is_inexact:
        real = s.rng.uniform(low, high, s.shape)
        return real + 1j * np.imag(signed(s)) if s.spec.dtype in dtypes.COMPLEX else real
    least = max(math.ceil(low), 0) if s.spec.dtype in ("uint8", "bool") else math.ceil(low)
    return s.rng.integers(least, max(least, int(high)) + 1, s.shape)


def is_only_a_range(maker: Maker) -> bool:
    """It asks nothing of how the elements stand to one another."""
    return maker in (signed, any_sign) or getattr(maker, "func", None) is _between


def few(s: Slot) -> Any:
    """So that some are equal, and some zero."""
    return s.rng.integers(0, 3, s.shape)


def nonzero(s: Slot) -> Any:
    return signed(s) if s.is_inexact else digits(s)


def near_one(s: Slot) -> Any:
    """So that a long product neither vanishes nor overflows."""
    return signs(s) * (np.exp(signed(s) / 4) if s.is_inexact else 1 + 2 * coin(s))


def distinct(s: Slot) -> Any:
    """No ties, as far as the dtype has room."""
    order = s.rng.permutation(s.size)
    return (order + s.rng.uniform(0.2, 0.4) - s.size // 2) * 1.6 / s.size if s.is_inexact else order + 1


def distinct_signed(s: Slot) -> Any:
    """The same, with negative integers too."""
    return distinct(s) - (s.size // 2 if s.spec.dtype.startswith("int") else 0)


def ascending(s: Slot) -> Any:
    return np.sort(distinct(s).reshape(s.shape or 1))


def special(s: Slot) -> Any:
    """Some of them NaN or infinite."""
    if not s.is_inexact:
        return digits(s)
    return np.where(coin(s), signed(s), s.rng.choice([np.nan, np.inf, -np.inf], s.shape))


def above(count: Count) -> Maker:
    return lambda s: count(s) + between(1, 3)(s)


def distribution(axis: int | str = -1) -> Maker:
    """Probabilities that sum to one."""

    def make(s: Slot) -> Any:
        weights = s.rng.uniform(0.1, 0.9, s.shape or 1)
        return weights / weights.sum(s.number(axis, -1) if isinstance(axis, str) else axis, keepdims=True)

    return make


def log_probabilities(s: Slot) -> Any:
    return np.log(distribution()(s))


# Indices


def below(count: Count) -> Maker:
    return lambda s: s.rng.integers(0, max(count(s), 1), s.shape)


def in_order(s: Slot) -> Any:
    return np.arange(s.shape[-1])


def up_to(count: Count) -> Maker:
    return lambda s: s.rng.integers(1, count(s) + 1, s.shape)


def unique_below(count: Count, axis: str | None = None) -> Maker:
    """For writes, where the last of two would win. Unique throughout, or along the axis that an argument gives."""

    def make(s: Slot) -> Any:
        if axis is None or not s.shape:
            return _sample(s, count(s))
        return _unique_along(s, s.shape, s.number(axis), count(s))

    return make


def _sample(s: Slot, count: int) -> Any:
    return np.resize(s.rng.choice(count, min(count, s.size), replace=False), s.size)


def _unique_along(s: Slot, shape: tuple[int, ...], axis: int, count: int) -> Any:
    """One sample, shifted at random in each row."""
    sample = np.resize(s.rng.choice(count, min(count, shape[axis]), replace=False), shape[axis])
    shifts = s.rng.integers(0, count, (*np.delete(shape, axis), 1))
    return np.moveaxis((sample + shifts) % count, -1, axis)


def coordinates(name: str) -> Maker:
    """Rows that each address a part of the tensor `name`, or of the shape that `name` gives."""

    def make(s: Slot) -> Any:
        sizes = s.shape_of(name) if name != "shape" else s.numbers(name)
        return s.rng.integers(0, sizes[: s.shape[-1]], s.shape)

    return make


def subscript(s: Slot) -> Any:
    """A tensor in `x[...]`. A mask selects as many as the other subscripts do, or as `value` has rows."""
    whole = s.written[s.name]
    is_one_axis = isinstance(whole, list) and s.name == "item"
    parts = list(whole) if isinstance(whole, list | tuple) and not is_one_axis else [whole]
    place = [any(leaf is s.spec for _, leaf in tree.leaves(part, "")) for part in parts].index(True)
    shape, taken = s.shape_of("x"), [_axes_taken(part) for part in parts]
    if s.spec.dtype != "bool":
        return _sample(s, shape[-sum(taken[place:]) if ... in parts[:place] else sum(taken[:place])])
    tensors = [part for part in parts if isinstance(part, TensorSpec)]
    wanted = [part.shape[-1] for part in tensors if part.dtype != "bool" and part.shape]
    rank = len(shape) - sum(_axes_taken(part) for part in parts if not isinstance(part, slice)) + 1
    if len(value := getattr(s.written.get("value"), "shape", ())) >= rank > 0:
        wanted.append(value[-rank + sum(isinstance(part, slice) for part in parts[:place])])
    half = (min(part.size for part in tensors if part.dtype == "bool") + 1) // 2
    return s.rng.permutation(s.size) < next((count for count in wanted if count > 1), half)


def _axes_taken(part: Any) -> int:
    if isinstance(part, TensorSpec) and part.dtype == "bool":
        return len(part.shape)
    return 0 if part is None or part is ... or isinstance(part, bool) else 1


def mask_for_values(s: Slot) -> Any:
    """True at half of its places, or at as many as `value` can fill."""
    repeats = max(size("x")(s) // s.size, 1)
    return s.rng.permutation(s.size) < min((s.size + 1) // 2, size("value")(s) // repeats)


def segment_ids(s: Slot) -> Any:
    """Ascending from zero, with no segment left empty."""
    steps = coin(s).ravel()
    return np.cumsum(steps) - steps[0]


def parts_of(total: Count) -> Maker:
    """Sizes that add up to a total, as even as can be, with those that the line gives as numbers."""

    def make(s: Slot) -> Any:
        entries = s.entries()
        rest, count = total(s) - sum(filter(None, entries)) - 2 * entries.count(-1), entries.count(None)
        order = entries[: s.start].count(None) + np.arange(s.size)
        return rest // count + (order < rest % count)

    return make


def offsets(total: Count) -> Maker:
    """Where each of some even parts starts, and where the last ends."""
    return lambda s: np.arange(s.shape[-1]) * total(s) // max(s.shape[-1] - 1, 1)


def pivots(name: str) -> Maker:
    """As LAPACK counts them: row i was swapped with one from i on, counted from 1."""
    return lambda s: s.rng.integers(np.arange(s.shape[-1]), s.shape_of(name)[-2], s.shape) + 1


def unpool_indices(s: Slot) -> Any:
    """Different places in each channel of the result, which is taken to be as small as the arguments allow."""
    pooled = np.array(s.shape[2:])
    kernel = np.array(s.numbers("kernel_size"))
    sizes = (pooled - 1) * (s.numbers("stride") or kernel) + kernel - 2 * np.array(s.numbers("padding") or 0)
    places = math.prod(s.numbers("output_size")[-len(pooled) :] or sizes.tolist())
    return _unique_along(s, (*s.shape[:2], math.prod(s.shape[2:])), -1, places)


# Labels


def labels(classes: Count) -> Maker:
    """Classes, or a distribution over them where the labels are soft."""

    def make(s: Slot) -> Any:
        if s.is_inexact and s.shape == s.shape_of("x"):
            return distribution("axis")(s)
        return below(classes)(s)

    return make


def transcript(classes: Count) -> Maker:
    """Never the blank, and no class twice running, so that each label needs only one time step."""

    def make(s: Slot) -> Any:
        others = classes(s) - 1
        chosen = np.cumsum(s.rng.integers(1, max(others, 2), s.shape), -1) % others
        return chosen + (chosen >= s.number("blank"))

    return make


def lengths(longest: Count, within: str | None = None) -> Maker:
    """The first is full, as some kernels demand. None exceeds its fellow in the argument `within`."""

    def make(s: Slot) -> Any:
        full = longest(s)
        values = s.rng.integers((full + 1) // 2, full + 1, s.size)
        values[0] = full
        return np.minimum(values, s.numbers(within)) if within else values

    return make


# Matrices


def dominant(s: Slot) -> Any:
    """A diagonal spread around 1, plus noise. Each triangle is well conditioned too, and no determinant overflows."""
    rows, columns = s.shape[-2:]
    matrix = signed(s) * 0.5 / (rows**0.5 + columns**0.5)
    diagonal = np.arange(min(rows, columns))
    matrix[..., diagonal, diagonal] += 0.7 * 2 ** (s.rng.permutation(diagonal) / max(len(diagonal) - 1, 1))
    return matrix if s.is_inexact else np.ceil(matrix) * (abs(matrix) > 0.3)


def well_conditioned(s: Slot) -> Any:
    """With its rows shuffled, so that a factorisation has to pivot."""
    return positive_definite(s) if s.number("hermitian") else s.rng.permutation(dominant(s), axis=-2)


def factor(s: Slot) -> Any:
    """Triangular, since a gradient may read the half that the function does not."""
    return (np.triu if s.number("upper") else np.tril)(dominant(s))


def positive_definite(s: Slot) -> Any:
    matrix = dominant(s)
    return (matrix + matrix.swapaxes(-1, -2).conj()) / 2


# Shapes and axes that are given as tensors


def small(s: Slot) -> Any:
    """Sizes or repeats, whose product is at most 81 however many they are."""
    return np.where(s.start + np.arange(s.size) < 4, s.rng.integers(2, 4, s.size), 1)


def axes(s: Slot) -> Any:
    """The first axes that the argument does not name already."""
    entries = s.entries()
    rank = len(getattr(s.written.get("x"), "shape", ()))
    named = {entry + rank * (entry < 0) for entry in entries if entry is not None}
    free = [axis for axis in range(len(entries)) if axis not in named]
    return free[entries[: s.start].count(None) :][: s.size]


def divisible_axis(s: Slot) -> Any:
    """The first axis of `x` that can be cut into `sections`."""
    sections, sizes = s.written["sections"], np.array(s.shape_of("x"))
    if isinstance(sections, int):
        return np.argmax(sizes % sections == 0)
    is_known = isinstance(sections, list | tuple) and all(isinstance(part, int) and part >= 0 for part in sections)
    return np.argmax(sizes == sum(sections) if is_known else sizes)


def factors_of(total: Count) -> Maker:
    """A shape with that many elements, given the sizes that the line has as numbers."""

    def make(s: Slot) -> Any:
        entries = s.entries()
        rest = total(s) // max(math.prod(entry for entry in entries if entry is not None and entry > 0), 1)
        sizes = [1] * entries.count(None)
        for place in range(min(len(sizes) - 1, 8)):
            sizes[place] = next((prime for prime in (2, 3, 5, 7) if rest % prime == 0), 1)
            rest //= sizes[place]
        sizes[-1] = rest
        return sizes[entries[: s.start].count(None) :][: s.size]

    return make


def expanded(s: Slot) -> Any:
    """A shape that `x` broadcasts to."""
    count = len(s.entries())
    sizes = np.array(((1,) * count + s.shape_of("x"))[-count:])
    return s.share(np.where((sizes == 1) & (np.cumsum(sizes == 1) <= 3), 2, sizes))


def cropped(s: Slot) -> Any:
    """What the offsets leave of `x`, or half of that."""
    return s.share((np.subtract(s.shape_of("x"), s.numbers("offsets") or 0) + 1) // 2)


def transposed_size(s: Slot) -> Any:
    """The least height and width that a transposed convolution can give."""
    sizes = s.shape_of("x")[1:3] if s.written.get("data_format") == "NHWC" else s.shape_of("x")[2:]
    reach = np.subtract(s.shape_of("weight")[2:], 1) * (s.numbers("dilation") or 1) + 1
    padding = np.multiply(s.numbers("padding") or 0, 2)
    return s.share(np.subtract(sizes, 1) * (s.numbers("stride") or 1) + reach - padding)


def grid_shape(s: Slot) -> Any:
    return s.share([s.shape_of("theta")[0], 2, 3, 4, 5])


# Boxes


def boxes(extent: Callable[[Slot], float] | float) -> Maker:
    """Corners x1, y1, x2, y2 within a square."""

    def make(s: Slot) -> Any:
        corners = s.rng.uniform([0, 0, 0.55, 0.55], [0.45, 0.45, 1, 1], (s.size // 4, 4))
        return corners * (extent(s) if callable(extent) else extent)

    return make


def image_extent(s: Slot) -> float:
    """The side of the image that the feature map `x` stands for."""
    return (min(s.shape_of("x")[2:]) - 1) / float(s.value("spatial_scale") or 1)


# Those that many records share

POSITIVE = between(0.2, 3)
PROBABILITY = between(0.1, 0.9)
WIDE = between(-9, 9)
ONE = exactly(1)
IMAGE_SIZE = between(32, 64)
ALONG_X = dim("x", "axis")
ROW_OF_X = below(dim("x"))
NODE = below(lambda s: s.shape_of("colptr")[0] - 1)
