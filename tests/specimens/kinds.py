"""Ops whose dtypes and attributes are out of the ordinary. Each fault is named in its op's name."""

import ml_dtypes
import numpy as np

from pirmatrix import Op, StandIn

FLOAT8 = ml_dtypes.float8_e4m3fn


def matrix(rng):
    return {"x": rng.normal(size=(8, 16)).astype("float32")}


def rounded(x):
    return x.astype(FLOAT8)


def one_element_a_step_off(x):
    result = rounded(x)
    result.view("uint8")[0, 0] += 1
    return result


def one_element_two_steps_off(x):
    result = rounded(x)
    result.view("uint8")[0, 0] += 2
    return result


def to_float8(paddle, x):
    return paddle.cast(x, "float8_e4m3fn")


def split_call(paddle, x):
    return paddle.incubate.nn.functional.fused_transpose_wlch_split_quant(x, [128, 256])


def split_body(x, tokens_per_expert, pow_2_scales):
    """No quantisation: it only shows what it was handed."""
    columns = x.shape[-1]
    outs = [np.full((columns, count), len(tokens_per_expert), FLOAT8) for count in tokens_per_expert]
    return outs, [np.full((count // 128, columns), count, "float32") for count in tokens_per_expert]


def split_op(name, body):
    return Op(
        name,
        lambda rng: {"x": np.ones((3, 128, 1, 4), ml_dtypes.bfloat16)},
        split_call,
        lambda x: split_body(x, [128, 256], False),
        stand_ins=[StandIn("fused_transpose_wlch_split_quant", body, ["bfloat16"])],
    )


def wrong_dtype_body(x, tokens_per_expert, pow_2_scales):
    outs, scales = split_body(x, tokens_per_expert, pow_2_scales)
    return outs, [scale.astype("float16") for scale in scales]


ops = [
    Op("to_float8", matrix, to_float8, rounded),
    Op("near_a_tie", matrix, to_float8, one_element_a_step_off),
    Op("two_steps_off", matrix, to_float8, one_element_two_steps_off),
    Op("scaled_by_4_percent", matrix, lambda paddle, x: to_float8(paddle, paddle.scale(x, 1.04)), rounded),
    Op("not_rounded", matrix, lambda paddle, x: paddle.assign(x), rounded),
    Op(
        "from_float8",
        lambda rng: {"x": rounded(rng.normal(size=(8, 16)))},
        lambda paddle, x: paddle.cast(x, "float32"),
        lambda x: x,
    ),
    split_op("int_array", split_body),
    split_op("stand_in_of_wrong_dtype", wrong_dtype_body),
]
