"""Ops whose behaviour shows which way they were run."""

from pirmatrix import Op


def inputs(rng):
    return {"x": rng.uniform(0.5, 1.5, size=(2, 3))}


def is_translating(paddle):
    on_pir_executor = paddle.get_flags("FLAGS_enable_pir_in_executor")["FLAGS_enable_pir_in_executor"]
    return on_pir_executor and isinstance(paddle.static.default_main_program(), paddle.base.framework.Program)


def wrong_when_translated(paddle, x):
    return paddle.scale(x, 3.0 if not paddle.in_dynamic_mode() and is_translating(paddle) else 2.0)


def wrong_in_a_graph(paddle, x):
    return paddle.scale(x, 2.0 if paddle.in_dynamic_mode() else 3.0)


def branches_on_a_value(paddle, x):
    if paddle.mean(x) > 0:  # noqa: SIM108 (to_static turns this statement into an operator)
        y = paddle.scale(x, 2.0)
    else:
        y = paddle.scale(x, 3.0)
    return y


ops = [
    Op("right", inputs, lambda paddle, x: paddle.scale(x, 2.0), lambda x: 2 * x, grad="x"),
    *(
        Op(call.__name__, inputs, call, lambda x: 2 * x, grad="x")
        for call in (wrong_when_translated, wrong_in_a_graph, branches_on_a_value)
    ),
]
