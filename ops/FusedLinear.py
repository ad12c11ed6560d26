"""The layer around `fused_linear`."""

from typing import Any

from pirmatrix import Op

from ._gemm_epilogue import STAND_INS
from ._layers import built, replace_parameters
from .fused_linear import inputs, reference


def call(paddle: Any, x: Any, weight: Any, bias: Any, transpose_weight: bool) -> Any:
    in_features, out_features = weight.shape[::-1] if transpose_weight else weight.shape
    options = {"bias_attr": False if bias is None else None, "transpose_weight": transpose_weight}
    layer = built(paddle, lambda: paddle.incubate.nn.FusedLinear(in_features, out_features, **options))
    replace_parameters(layer, [layer.weight, layer.bias], [weight, bias])
    return layer(x)


op = Op(
    "FusedLinear",
    inputs=inputs,
    call=call,
    reference=reference,
    grad=("x", "weight", "bias"),
    api="paddle.incubate.nn.FusedLinear",
    fused=("fused_gemm_epilogue",),
    counterpart="Tested against paddle.nn.functional.linear and PyTorch's F.linear, which takes its weight as "
    "transpose_weight=True does.",
    stand_ins=STAND_INS,
)
