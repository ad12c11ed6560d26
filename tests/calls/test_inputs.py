"""The arrays made for a listed call are ones that the API accepts, and that tell something."""

import subprocess
import sys
import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pirmatrix._cases.apis.lookup import all_records
from pirmatrix._cases.call_syntax import Call, TensorSpec, parse
from pirmatrix._cases.calls.inputs import make_inputs
from pirmatrix._cases.calls.sparse import is_sparse
from pirmatrix._data import tree
from pirmatrix._data.dtypes import NAMES


def tensor(*shape, dtype="float32"):
    return f'Tensor({list(shape)},"{dtype}")'


def ints(*shape):
    return tensor(*shape, dtype="int64")


def int32(*shape):
    return tensor(*shape, dtype="int32")


def mask(*shape):
    return tensor(*shape, dtype="bool")


def made(line, seed=0):
    return list(make_inputs(parse(f"paddle.{line}"), np.random.default_rng(seed)).values())


F = "nn.functional"
# With the default values each of these is rejected, crashes or gives NaN.
DEMANDING = [
    f"log({tensor(20)})",
    f"acosh(x={tensor(20)})",
    f"Tensor.sqrt_({tensor(20)})",
    f"pow({tensor(20)}, {tensor(20)})",
    f"multigammaln({tensor(20)}, 5)",
    f"gather({ints(2, 3)}, {ints(9)}, axis={ints(1)})",
    f"gather_nd({tensor(1, 4)}, {ints(9, 2)})",
    f"scatter_nd({ints(9, 1)}, {ints(9)}, list[3,])",
    f"put_along_axis(arr={ints(2, 3)}, indices={ints(2, 2)}, values={ints(2, 2)}, axis=1)",
    f"Tensor.__getitem__({ints(9, 9, 2)}, tuple(Ellipsis,{ints(7)},))",
    f"Tensor.__setitem__({tensor(20, 3)}, {mask(20)}, {tensor(3, 3)})",
    f"index_put({tensor(9, 9)}, tuple({mask(9)},{ints(2)},), {tensor(2)})",
    f"geometric.segment_mean({tensor(20, 2)}, {int32(20)})",
    f"geometric.send_u_recv({ints(3, 2)}, {ints(9)}, {ints(9)}, out_size=2)",
    f"{F}.one_hot({ints(20)}, 3)",
    f"{F}.batch_norm({tensor(2, 9)}, {tensor(9)}, {tensor(9)}, {tensor(9)}, {tensor(9)})",
    f"{F}.binary_cross_entropy({tensor(20)}, {tensor(20)})",
    f"{F}.ctc_loss({tensor(4, 5, 3)}, {int32(5, 4)}, {ints(5)}, {ints(5)}, blank=1)",
    f"{F}.rnnt_loss({tensor(3, 5, 3, 4)}, {int32(3, 2)}, {int32(3)}, {int32(3)})",
    f"{F}.affine_grid({tensor(5, 2, 3)}, {int32(4)})",
    f"{F}.conv2d_transpose({tensor(1, 2, 3, 4)}, {tensor(2, 1, 3, 2)}, stride=2, output_size={int32(2)})",
    f"linalg.cholesky({tensor(2, 30, 30)})",
    f"linalg.lu_unpack({tensor(2, 5, 4)}, {int32(2, 4)})",
    f"reshape({tensor(6, 10)}, list[{int32(1)},5,{int32(1)},])",
    f"expand({tensor(1, 7)}, {int32(3)})",
    f"split({tensor(5, 6)}, 3, axis={int32(1)})",
    f"split({tensor(2, 11)}, list[{int32(1)},4,{int32(1)},], 1)",
    f"vision.ops.roi_align({tensor(3, 2, 8, 6)}, {tensor(7, 4)}, {int32(3)}, 2, 0.5)",
]
CALL_EACH = """
import sys
import numpy as np, paddle
from pirmatrix._data import tree
from pirmatrix._cases.calls.inputs import make_inputs
from pirmatrix._cases.calls.sparse import is_sparse
from pirmatrix._cases.calls.caller import Caller
from pirmatrix._cases.call_syntax import parse

for line in sys.stdin.read().splitlines():
    call = parse("paddle." + line)
    for seed in range(5):
        print(line, seed, flush=True)
        arguments = make_inputs(call, np.random.default_rng(seed))
        tensors = {path: paddle.to_tensor(array) for path, array in tree.arrays(arguments).items()}
        result = Caller(call)(paddle, **tree.substitute(arguments, tensors))
        values = np.concatenate([leaf.numpy().ravel() for _, leaf in tree.leaves(result, "")])
        assert np.isfinite(values).all() and values.any(), values
"""


def test_paddle_accepts_the_inputs_of_demanding_apis_and_gives_finite_results():
    process = subprocess.run(
        [sys.executable, "-c", CALL_EACH], input="\n".join(DEMANDING), capture_output=True, text=True, check=False
    )
    assert process.returncode == 0, process.stdout.splitlines()[-1:] + process.stderr.splitlines()[-5:]
    assert len(process.stdout.splitlines()) >= 5 * len(DEMANDING)


def test_defaults():
    floats, index, number = made(f"unheard_of({tensor(99)}, {ints(99)}, 3)")
    assert abs(floats).min() >= 0.1 and abs(floats).max() <= 0.9 and floats.min() < 0 < floats.max()
    assert (set(index), number) == ({0, 1}, 3)
    assert set(made(f"unheard_of({ints(99)})")[0]) == set(range(1, 10))
    assert made(f"unheard_of({tensor(9, dtype='complex64')})")[0].imag.all()


def test_the_generator_alone_decides_the_values():
    line = f"index_add({tensor(9, 2)}, {ints(4)}, 0, {tensor(4, 2)})"
    np.testing.assert_equal(made(line, seed=1), made(line, seed=1))
    assert not np.array_equal(made(line, seed=1)[0], made(line, seed=2)[0])


@pytest.mark.parametrize(
    ("line", "place"),
    [
        (f"gather({tensor(2, 5)}, {ints(99)}, 1)", 1),
        (f"Tensor.gather({tensor(2, 5)}, axis=-1, index={ints(99)})", 2),
        (f"gather({tensor(2, 5)}, 1, {ints(2, 99)})", 2),
        (f"gather(input={tensor(2, 5)}, dim=1, index={ints(2, 99)})", 2),
        (f"{F}.cross_entropy({tensor(99, 5, 2)}, {ints(99, 2)}, axis=1)", 1),
    ],
)
def test_indices_span_their_axis_however_the_call_is_written(line, place):
    assert set(made(line)[place].ravel()) == set(range(5))


def test_no_place_is_written_twice():
    _, index, updates = made(f"scatter({tensor(9, 2)}, {ints(9)}, {tensor(9, 2)})")
    assert sorted(index) == list(range(9)) and abs(updates).max() < 1
    for row in made(f"put_along_axis({tensor(4, 6)}, {ints(4, 6)}, 1.0, 1)")[1]:
        assert sorted(row) == list(range(6))
    for channel in made(f"{F}.max_unpool2d({tensor(1, 3, 4, 4)}, {int32(1, 3, 4, 4)}, 2, padding=1)")[1][0]:
        assert len(np.unique(channel)) == 16 and channel.max() < 6 * 6


@pytest.mark.parametrize("dtype", ["float16", "float32", "int32"])
def test_what_is_sorted_has_no_ties(dtype):
    assert len(np.unique(made(f"argsort({tensor(20, 30, dtype=dtype)})")[0])) == 600


@pytest.mark.parametrize("size", [1, 2, 7, 200])
def test_matrices_are_well_conditioned(size):
    matrices = tensor(3, size, size, dtype="complex128")
    assert np.linalg.cond(made(f"linalg.inv({matrices})")[0]).max() < 10
    assert np.linalg.cond(np.triu(made(f"linalg.triangular_solve({matrices}, {matrices})")[0])).max() < 10
    (hermitian,) = made(f"linalg.cholesky({matrices})")
    assert np.array_equal(hermitian, hermitian.conj().swapaxes(1, 2)) and np.linalg.eigvalsh(hermitian).min() > 0.1


def test_a_mask_selects_no_more_than_the_values_can_fill():
    assert made(f"masked_scatter({tensor(2, 8, 8)}, {mask(8, 8)}, {tensor(7)})")[1].sum() == 3


def test_a_shape_given_as_a_tensor_stays_small():
    assert 1 < made(f"ones({ints(500)})")[0].prod(dtype=float) < 100


SPECS = st.builds(TensorSpec, st.lists(st.integers(0, 4), max_size=4).map(tuple), st.sampled_from(NAMES))
PLAIN = st.sampled_from([None, True, -1, 0, 1, 3, 10**20, 0.5, float("nan"), 1j, "NHWC", ..., slice(1, None)])
VALUES = SPECS | SPECS | PLAIN | st.lists(SPECS | PLAIN, max_size=3) | st.tuples(SPECS | PLAIN, SPECS | PLAIN)


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(st.lists(VALUES, max_size=9))
def test_any_call_gets_arrays_of_its_shapes_and_dtypes(arguments):
    for name in (
        record.name for record in all_records().values() if record.inputs and not is_sparse(Call(record.name, (), {}))
    ):
        call = Call(name, tuple(arguments), {})
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            inputs = make_inputs(call, np.random.default_rng(0))
        pairs = zip(tree.leaves(call.arguments, ""), tree.leaves(inputs, ""), strict=True)
        for (_, written), (_, value) in pairs:
            if isinstance(written, TensorSpec):
                assert TensorSpec(value.shape, value.dtype.name) == written
            else:
                assert value is written
