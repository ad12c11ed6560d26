"""`paddle`: random numbers. NumPy judges the calls that leave nothing to chance."""

from typing import Any

import numpy as np

from ... import allowances as allow
from ... import makers as m
from ...counterparts import Typed, only_if
from ...formulas import full_like, nearly
from ...record import Namespace

api = Namespace("paddle")


def _bernoulli(x: Any, p: Any = 0.5) -> Any:
    only_if(np.isin(p, (0, 1)).all(), "a random result")
    return np.zeros_like(x) + p


def _normal(mean: Any = 0.0, std: Any = 1.0, shape: Any = None) -> Any:
    only_if(not np.any(std), "a random result")
    return np.zeros(shape or ()) + mean + std


api(
    "bernoulli",
    "f32[4,4]",
    certain="f32[4,4], p=1.0",
    inputs={"x": m.PROBABILITY},
    numpy=lambda x, p=None: _bernoulli(x, x if p is None else p),
)
api(
    "bernoulli_",
    "f32[4,4]",
    certain="f32[4,4], 1.0",
    tensor="f32[4,4], f32[4]",
    inputs={"x": m.PROBABILITY, "p": m.PROBABILITY},
    numpy=_bernoulli,
)
api(
    "cauchy_",
    "f32[4,4]",
    options="f32[4,4], 3.0, 0.5",
    no_spread="f32[3], 3.0, 1e-30",
    inputs={"x": None, "loc": None, "scale": m.POSITIVE},
    numpy=lambda x, loc=0, scale=1: nearly(loc + np.zeros_like(x), np.all(scale < 1e-29)),
)
api(
    "log_normal_",
    "f32[4,4]",
    options="f32[4,4], 0.5, 0.25",
    no_spread="f32[3], 0.5, 0.0",
    numpy=lambda x, mean=1.0, std=2.0: np.exp(_normal(mean, std)) + np.zeros_like(x),
)
api(
    "normal_",
    "f32[4,4]",
    options="f32[4,4], 3.0, 0.5",
    no_spread="f32[2,3], 3.0, 0.0",
    numpy=lambda x, mean=0.0, std=1.0: _normal(mean, std) + np.zeros_like(x),
)
api(
    "poisson",
    "f32[4,4]",
    certain="f32[3]{0,1e9,1e9}",
    inputs={"x": m.POSITIVE},
    allows=[allow.because("A count near 1e9 has a spread of 3e-5 of itself", "certain", least_tolerance=1e-3)],
    numpy=lambda x: nearly(x, np.isin(x, (0, 1e9)).all()),
)


_NOT_REPARAMETRISED = allow.because("No gradient passes through its draws", constant=("x", "probs"))


api(
    "standard_gamma",
    "f32[4,4]",
    certain="f32[2]{1e30,3e30}",
    inputs={"x": m.POSITIVE},
    allows=[_NOT_REPARAMETRISED],
    numpy=lambda x: nearly(x, ((x > 1e29) & (x < 1e31)).all()),
)
api(
    "geometric_",
    "f32[4,4], 0.3",
    tensor="f32[4,4], f32[4,4]",
    certain="f32[3], 1.0",
    inputs={"x": None, "probs": m.PROBABILITY},
    allows=[_NOT_REPARAMETRISED],
    numpy=lambda x, probs: nearly(np.zeros_like(x), np.all(probs == 1)),  # failures, as in `distribution.Geometric`
)
api(
    "binomial",
    "i64[4,4], f32[4,4]",
    certain="i64[2], f32[2]{0,1}",
    inputs={"count": m.digits, "prob": m.PROBABILITY},
    numpy=lambda count, prob: (count * _bernoulli(prob, prob)).astype(np.int64),
)


def _multinomial(x: Any, num_samples: int = 1, replacement: bool = False) -> Any:
    only_if((np.count_nonzero(x, -1) == 1).all() and (replacement or num_samples == 1), "a random result")
    return np.repeat(x.argmax(-1)[..., None], num_samples, -1)


api(
    "multinomial",
    "f32[3,5], 2",
    replacement="f32[3,5], 6, replacement=True",
    certain="f32[2,3]{0,0,2,0,5,0}, 2, True",
    inputs={"x": m.PROBABILITY, "num_samples": m.ONE},
    numpy=_multinomial,
)
api(
    "normal",
    "0.5, 2.0, [2,3]",
    tensors="f32[2,3], f32[2,3]",
    no_spread="0.5, 0.0, [2,3]",
    vectors="f32[3], f32[3]",
    inputs={"mean": None, "std": m.POSITIVE, "shape": m.small},
    numpy=_normal,
)
api(
    "log_normal",
    "0.5, 2.0, [2,3]",
    tensors="f32[2,3], f32[2,3]",
    no_spread="0.5, 0.0, [2,3]",
    inputs={"mean": None, "std": m.POSITIVE, "shape": m.small},
    numpy=lambda mean=1.0, std=2.0, shape=None: np.exp(_normal(mean, std, shape)),
)


def _randint(low: int = 0, high: int | None = None, shape: Any = (1,), dtype: str | None = None) -> Any:
    low, high = (0, low) if high is None else (low, high)
    only_if(high == low + 1, "a random result")
    return np.full(shape, low)


api(
    "randint",
    "0, 9, [2,3]",
    high_only="9, shape=[2,3]",
    certain="3, 4, [2,3]",
    dtype='0, 9, [3], dtype="int32"',
    inputs={"low": m.ONE, "high": m.between(5, 9), "shape": m.small},
    numpy=_randint,
)
api(
    "randint_like",
    "i64[2,3], 0, 9",
    certain='f32[2,3], 3, 4, "int32"',
    numpy=lambda x, low=0, high=None, dtype=None: full_like(x, _randint(low, high, []), dtype),
)
api(
    "randperm",
    "6",
    dtype='6, dtype="int32"',
    certain="1",
    numpy=lambda n, dtype="int64": nearly(Typed(np.zeros(1), dtype), n == 1),
)
