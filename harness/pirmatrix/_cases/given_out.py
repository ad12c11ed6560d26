"""A call that is also given a tensor to write its result into, as `out`."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from .._data.case import Case
from .._data.text import Verbatim

OUT = "out"


def case_with_out(case: Case) -> Case:
    """Forward only, since Paddle does not promise a gradient through `out`."""
    function, plain_text = case.callee.function, case.callee.text
    assert plain_text is not None

    def text(arguments: Mapping[str, Any], quote: Callable[..., str], keyword: Callable[[str, str], str]) -> str:
        inner = plain_text({**arguments, OUT: Verbatim(OUT)}, quote, keyword)
        return f"{quote(written_to_out)}(paddle, lambda {OUT}: {inner})"

    # `to_static` rewrites all that it calls, lambdas apart.
    callee = replace(
        case.callee,
        function=lambda paddle, /, **given: written_to_out(paddle, lambda out: function(paddle, **given, out=out)),
        text=text,
    )
    return replace(case.with_form(is_tentative=True), callee=callee, grad=())


def written_to_out(paddle: Any, call: Callable[[Any], Any]) -> Any:
    """What `out` holds after the call. Scripts copy this function, so it uses nothing but Paddle.

    Paddle says that a graph does not support `out`, so there it is enough that the call still returns its result.
    """
    like = call(None)
    if like is None:
        return None
    out = tuple(map(paddle.zeros_like, like)) if isinstance(like, tuple) else paddle.zeros_like(like)
    returned = call(out)
    return out if paddle.in_dynamic_mode() else returned
