"""A case's first derivatives as a case. Checking its gradients checks the second derivatives."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from .._data import dtypes, tree
from .._data.case import Case
from .._data.plan import Derivation
from .._data.text import Verbatim

COTANGENTS = "cotangents"


def gradient_case(case: Case, derivation: Derivation) -> Case:
    """By every differentiable input, or by the one that the derived case names. The cotangents become inputs too."""
    paths = [derivation.path] if derivation.path else list(case.info.differentiable)
    outputs = list(derivation.outputs)
    cotangents = [
        case.cotangent(path, np.zeros(shape, dtypes.numpy_dtype(dtype)))
        for path, (shape, dtype) in derivation.outputs.items()
    ]

    # Autograd refuses to let a leaf be overwritten, and it is we who make each input a leaf.
    def call(paddle: Any, /, cotangents: list[Any], **arguments: Any) -> Any:
        leaves = dict(leaf for name, value in arguments.items() for leaf in tree.leaves(value, name))

        def forward() -> list[Any]:
            passed = tree.substitute(arguments, {path: leaves[path].clone() for path in case.overwritable})
            results = dict(tree.leaves(case.callee.function(paddle, **passed), tree.OUT))
            return [results[path] for path in outputs]

        return first_gradients(paddle, forward, [leaves[path] for path in paths], cotangents)

    def text(arguments: Mapping[str, Any], quote: Callable[..., str], keyword: Callable[[str, str], str]) -> str:
        given = {name: value for name, value in arguments.items() if name != COTANGENTS}
        leaves = dict(leaf for name, value in given.items() for leaf in tree.leaves(value, name))
        given = tree.substitute(given, {path: Verbatim(f"{leaves[path]}.clone()") for path in case.overwritable})
        if case.callee.text:
            inner = case.callee.text(given, quote, keyword)
        else:
            keywords = ", ".join(keyword(name, quote(value)) for name, value in given.items())
            inner = f"{quote(case.callee.function, 'call')}(paddle, {keywords})"
        forward = Verbatim(f"lambda: (lambda out: [{', '.join(outputs)}])({inner})")
        passed = ", ".join(map(quote, [forward, [leaves[path] for path in paths], arguments[COTANGENTS]]))
        return f"{quote(first_gradients)}(paddle, {passed})"

    return replace(
        case.with_form(order=2, is_known_valid=False, has_gradient=()),
        arguments=case.arguments | {COTANGENTS: cotangents},
        # `to_static` rewrites all that it calls, lambdas apart.
        callee=replace(
            case.callee,
            function=lambda paddle, /, **arguments: call(paddle, **arguments),
            text=text,
            counterpart=None,
            plain_form=None,
        ),
        reference=None,
        grad=(*(name for name in case.grad if set(case.paths_in([name])) & set(paths)), COTANGENTS),
        allowed=replace(case.allowed, overwrite=(), no_gradient=True),
    )


def first_gradients(
    paddle: Any, forward: Callable[[], list[Any]], inputs: list[Any], cotangents: list[Any]
) -> list[Any]:
    """Scripts copy this function, so it uses nothing but Paddle."""
    for tensor in inputs:
        tensor.stop_gradient = False
    pairs = [pair for pair in zip(forward(), cotangents, strict=True) if not pair[0].stop_gradient]
    outputs, cotangents = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
    if not pairs:
        return []
    if paddle.in_dynamic_mode():
        grads = paddle.grad(outputs, inputs, cotangents, create_graph=True, allow_unused=True)
    elif paddle.framework.in_pir_mode():
        grads = paddle.autograd.ir_backward.grad(outputs, inputs, cotangents, allow_unused=True)
    else:
        grads = paddle.static.gradients(outputs, inputs, cotangents)
    return [grad for grad in grads if grad is not None]
