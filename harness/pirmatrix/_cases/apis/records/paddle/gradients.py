"""`paddle.grad`."""

from typing import Any

import numpy as np

from ... import allowances as allow
from ...record import Namespace

api = Namespace("paddle")


def of_sines(paddle: Any, grad: Any, x: Any, weights: Any) -> Any:
    """The first derivative, and through its graph the second."""
    x, unused = x.detach(), x.detach()
    x.stop_gradient = unused.stop_gradient = False
    first, _ = grad(x.sin(), [x, unused], weights.detach(), retain_graph=True, create_graph=True, allow_unused=True)
    return first.detach(), grad(first, x)[0].detach()


api(
    "grad",
    "f32[3], f32[3]",
    usage=of_sines,
    inputs={"x": None, "weights": None},
    allows=[allow.DYNAMIC_ONLY, allow.because("The sample differentiates by a copy", constant=("x", "weights"))],
    inert={"only_inputs": "It takes no other value", "dump_backward_graph_path": "It only writes a file"},
    numpy=lambda x, weights: (np.cos(x) * weights, -np.sin(x) * weights),
)
