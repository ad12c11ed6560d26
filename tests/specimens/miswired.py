"""Rope with a fault planted where its Python function hands over to the operator, and misused stand-ins."""

import dataclasses
import functools
from types import SimpleNamespace
from unittest import mock

from pirmatrix import Op, StandIn
from pirmatrix_ops import fused_rotary_position_embedding as rope


def miswired(name, in_mode, rewire):
    def call(paddle, **arguments):
        def operator(*operands):
            mode = "dynamic" if paddle.in_dynamic_mode() else "pir"
            return paddle._C_ops.fused_rotary_position_embedding(*(rewire(*operands) if mode == in_mode else operands))

        function = paddle.incubate.nn.functional.fused_rotary_position_embedding
        with mock.patch.dict(function.__globals__, _C_ops=SimpleNamespace(fused_rotary_position_embedding=operator)):
            return rope.call(paddle, **arguments)

    return like_rope(name, call=call)


def like_rope(name, **changes):
    inputs = functools.partial(rope.inputs, operands="q", use_neox_rotary_style=False)
    return dataclasses.replace(rope.op, name=name, inputs=inputs, **changes)


def swap_sin_and_cos(q, k, v, sin, cos, *rest):
    return q, k, v, cos, sin, *rest


def drop_style(q, k, v, sin, cos, position_ids, style, *rest):
    return q, k, v, sin, cos, position_ids, True, *rest


ops = [
    like_rope("a_untouched"),
    like_rope("b_no_stand_in", stand_ins=()),
    miswired("swapped_in_pir", "pir", swap_sin_and_cos),
    miswired("dropped_in_pir", "pir", drop_style),
    miswired("dropped_in_dynamic", "dynamic", drop_style),
    like_rope("misfit", stand_ins=[StandIn("fused_rotary_position_embedding", lambda x: x, ["float64"])]),
    like_rope("raises", stand_ins=[StandIn("fused_rotary_position_embedding", lambda **_: 1 / 0, ["float64"])]),
    Op(
        "real_kernel",
        lambda rng: {"x": rng.normal(size=4)},
        lambda paddle, x: paddle.nn.functional.relu(x),
        lambda x: x * (x > 0),
        stand_ins=[StandIn("relu", lambda x: x + 1, ["float64"])],
    ),
]
