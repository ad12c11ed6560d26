"""Shrinking over a predicate, with no Paddle."""

import numpy as np
import pytest

from pirmatrix._data.dtypes import NAMES, numpy_dtype
from pirmatrix._explain.shrinking import shrink


def shrunk(holds, freedom="any", **arrays):
    found = shrink(arrays, lambda it: holds(**it), 60, freedom)
    assert found.is_finished
    return found.arrays


@pytest.mark.parametrize("seed", range(5))
def test_one_bad_element_is_found_among_many(seed):
    rng = np.random.default_rng(seed)
    x = rng.uniform(-1, 1, (37, 5, 64))
    x.flat[rng.integers(x.size)] = -123.456
    assert shrunk(lambda x: (x < -86).any(), x=x)["x"].tolist() == [[[-100]]]


def test_dimensions_that_have_to_agree_are_cut_together():
    x, y = np.random.default_rng(0).normal(size=(2, 6, 6))
    found = shrunk(lambda x, y: x.shape[1] == y.shape[0] >= 3, x=x, y=y)
    assert (found["x"].shape, found["y"].shape) == ((1, 3), (3, 1))
    assert not found["x"].any()


def test_indices_stay_in_range_and_different():
    def holds(x, index):
        assert x.size and index.max() < len(x) and len(set(index)) == len(index)
        return len(index) >= 2

    assert shrunk(holds, x=np.ones((9, 4)), index=np.array([8, 0, 5]))["x"].size <= 6


@pytest.mark.parametrize("freedom", ["distinct", "generic"])
def test_no_zero_or_tie_is_made_where_that_could_be_another_fault(freedom):
    x = shrunk(lambda x: x.size >= 4, freedom, x=np.random.default_rng(0).uniform(-1, 1, 20))["x"]
    assert x.all() and len(set(x)) == 4
    assert (x == x.round()).all() == (freedom == "distinct")


def test_probabilities_still_add_up():
    assert shrunk(lambda p: True, "distinct", p=np.array([[0.25, 0.75], [0.6, 0.4]]))["p"].sum() == 1


@pytest.mark.parametrize("dtype", NAMES)
@pytest.mark.parametrize("shape", [(), (0, 3), (2, 3)])
def test_it_ends_and_keeps_dtype_and_rank(dtype, shape):
    x = np.full(shape, 7.3 - 2.1j if "complex" in dtype else 7.3).astype(numpy_dtype(dtype))
    found = shrunk(lambda x: bool(x.all()), x=x)["x"]
    assert (found.dtype, found.shape) == (x.dtype, tuple(min(size, 1) for size in shape))


def test_a_nan_that_matters_stays():
    found = shrunk(lambda x: x.size > 1 and np.isnan(x).any(), x=np.array([0.37, np.inf, np.nan, 0.5]))
    assert sorted(map(str, found["x"])) == ["0.0", "nan"]


def test_nothing_is_tried_once_the_time_is_up():
    found = shrink({"x": np.ones(9)}, lambda _: True, 0)
    assert (found.arrays["x"].size, found.tries, found.is_finished) == (9, 0, False)
