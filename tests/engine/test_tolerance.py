"""Correct arithmetic passes over many seeds, and small faults do not."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from pirmatrix._data.dtypes import narrow, widen
from pirmatrix._judging.expected import Target
from pirmatrix._judging.judges.conditioning import movements, without_noise
from pirmatrix._judging.tolerance import deviation

SEEDS = range(100)


# `stored` rounds an intermediate result as a kernel does when it writes one to memory.
def matmul(stored, x, y):
    return x @ y.T


def softmax(stored, x, y):
    e = stored(np.exp(x - x.max(-1, keepdims=True)))
    return e / e.sum(-1, keepdims=True)


def softmax_gradient(stored, x, y):
    p = stored(softmax(stored, x, y))
    return p * (y - (p * y).sum(-1, keepdims=True))


def layer_norm(stored, x, y):
    return stored((x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5)) * y[0] + y[1]


def swiglu(stored, x, y):
    return stored(x * stored(1 / (1 + np.exp(-x)))) * y


def rope(stored, x, y):
    return stored(x * stored(np.cos(y))) + stored(np.roll(x, 1, -1) * stored(np.sin(y)))


def feed_forward(stored, x, y):
    return stored(np.tanh(stored(x @ y.T / 16))) @ y + x


def computed(formula, dtype, seed):
    rng = np.random.default_rng(seed)
    x, y = (narrow(rng.normal(size=(40, 250)), dtype) for _ in range(2))
    got = formula(lambda a: narrow(a, dtype).astype("float32"), x.astype("float32"), y.astype("float32"))
    return narrow(got, dtype), Target(formula(lambda a: a, widen(x), widen(y)))


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float32"])
@pytest.mark.parametrize("formula", [matmul, softmax, softmax_gradient, layer_norm, swiglu, rope, feed_forward])
def test_correct_arithmetic_passes(formula, dtype):
    assert max(deviation(*computed(formula, dtype, seed), dtype).ratio for seed in SEEDS) < 1


@pytest.mark.parametrize("scale", [1e-20, 1e-6, 1.0, 1e6])
def test_a_factor_of_1_01_is_caught_in_float32_at_any_scale(scale):
    got, target = computed(softmax_gradient, "float32", 0)
    assert deviation(got * np.float32(1.01 * scale), Target(target.value * scale), "float32").wrong


def test_one_element_in_10_000_off_by_1_percent_is_caught_unless_it_is_tiny():
    for seed in SEEDS:
        got, target = computed(layer_norm, "float32", seed)
        sizeable = np.flatnonzero(np.abs(got) > 0.01)
        got.flat[np.random.default_rng(seed).choice(sizeable)] *= 1.01
        assert deviation(got, target, "float32").wrong == 1


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float32"])
def test_a_zeroed_softmax_gradient_is_caught(dtype):
    got, target = computed(softmax_gradient, dtype, 0)
    assert deviation(np.zeros_like(got), target, dtype).wrong > 1000


def test_huge_elements_do_not_excuse_the_rest():
    want = np.array([-1e9] * 10 + [0.5] * 10)
    assert deviation((want + 0.01).astype("float32"), Target(want), "float32").wrong == 10


@pytest.mark.parametrize("scale", [1e-20, 1e-5, 1.0, 1e10])
@pytest.mark.parametrize("size", [3, 32])
def test_one_huge_element_excuses_nothing_at_any_scale(scale, size):
    want = np.random.default_rng(0).uniform(1, 2, size) * scale
    want[0] *= -1e9
    assert deviation(np.minimum(want, 0).astype("float32"), Target(want), "float32").wrong == size - 1


def test_only_a_value_that_has_to_round_may_overflow():
    largest = float(np.finfo("float16").max)
    assert deviation(np.float16([np.inf]), Target(np.array([largest])), "float16").wrong
    assert not deviation(np.float16([np.inf]), Target(np.array([largest - 1])), "float16").wrong


@pytest.mark.parametrize("got", [complex(np.nan, 5), complex(1, np.nan), complex(np.nan, np.nan)])
def test_a_nan_in_one_part_of_a_number_does_not_excuse_the_other(got):
    target = Target(np.array([complex(np.nan, 2), 1]))
    assert deviation(np.complex64([got, 1]), target, "float32").wrong == 1
    assert not deviation(np.complex64([complex(np.nan, 2.000001), 1]), target, "float32").wrong


def test_a_result_that_cancels_to_zero_may_hold_rounding_noise_and_no_more():
    assert not deviation(np.float32([1e-7, 0]), Target(np.zeros(2)), "float32").wrong
    assert deviation(np.float32([1e-3, 0]), Target(np.zeros(2)), "float32").wrong


@pytest.mark.parametrize(("got", "want"), [(np.nan, 1), (1, np.nan), (np.inf, -np.inf), (np.inf, 1), (1e38, np.inf)])
def test_nan_and_infinity_must_be_where_they_are_expected(got, want):
    assert deviation(np.float32([got, 1]), Target(np.float64([want, 1])), "float32").wrong == 1


def test_small_integers_beside_huge_ones_are_no_noise():
    target = Target(np.array([1, 2**60]))
    assert without_noise(target, movements(target.value, [target.value])) is target


def test_integers_are_exact():
    assert deviation(np.array([2**60 + 1]), Target(np.array([2**60])), "float32").wrong == 1


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(arrays("float64", st.integers(0, 20)), st.sampled_from(["float16", "bfloat16", "float32", "float64"]))
def test_the_right_answer_rounded_once_always_passes(want, dtype):
    assert not deviation(narrow(want, dtype), Target(want), dtype).wrong
