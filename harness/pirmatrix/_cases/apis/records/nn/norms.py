"""`paddle.nn`: normalisation."""

from typing import Any

import numpy as np

from ... import allowances as allow
from ...counterparts import only_if
from ...record import Namespace
from ..nn_functional import norms
from .wrappers import like

api = Namespace("paddle.nn")

_OPTIONS = f"momentum=0.75, epsilon={norms.EPSILON}"
_BARE = "weight_attr=False, bias_attr=False"


def _batch_norm(
    x: Any,
    state: Any,
    training: bool,
    momentum: float = 0.9,
    epsilon: float = 1e-5,
    data_format: str = "NCHW",
    use_global_stats: bool | None = None,
) -> Any:
    tensors = state["_mean"], state["_variance"], state.get("weight"), state.get("bias")
    return norms.batch_norm(x, *tensors, training, momentum, epsilon, data_format, use_global_stats)


api(
    "BatchNorm1D",
    "(2)(f32[2,2,4])",
    training="(2).train()(f32[6,2])",
    channels_last=f'(2, {_OPTIONS}, data_format="NLC").train()(f32[2,3,2])',
    global_statistics=f"(2, {_BARE}, use_global_stats=True).train()(f32[3,2])",
    numpy=_batch_norm,
)
api(
    "BatchNorm2D",
    "(2)(f32[2,2,2,3])",
    training="(2).train()(f32[2,2,2,3])",
    global_statistics="(2, use_global_stats=True).train()(f32[2,2,2,3])",
    channels_last=f'(2, {_OPTIONS}, data_format="NHWC").train()(f32[2,1,3,2])',
    no_parameters=f"(2, {_BARE}).train()(f32[2,2,1,3])",
    numpy=_batch_norm,
)
api(
    "BatchNorm3D",
    "(2)(f32[2,2,2,2,2])",
    training='(2, data_format="NDHWC").train()(f32[2,2,2,2,2])',
    batch_statistics=f"(2, {_OPTIONS}, use_global_stats=False)(f32[2,2,1,1,3])",
    no_parameters=f"(2, {_BARE})(f32[2,2,1,1,3])",
    numpy=_batch_norm,
)
api(
    "SyncBatchNorm",
    "(2)(f32[2,2,2,3])",
    channels_last=f'(2, {_OPTIONS}, data_format="NHWC").train()(f32[2,1,3,2])',
    numpy=_batch_norm,
)


def _old_batch_norm(
    x: Any,
    state: Any,
    training: bool,
    act: str | None = None,
    is_test: bool = False,
    momentum: float = 0.9,
    epsilon: float = 1e-5,
    dtype: str = "float32",
    data_layout: str = "NCHW",
    use_global_stats: bool = False,
    trainable_statistics: bool = False,
) -> Any:
    only_if(act in (None, "tanh"), "this activation")
    is_global = use_global_stats or not (training or trainable_statistics)
    result = _batch_norm(x, state, training, momentum, epsilon, data_layout, is_global)
    return np.tanh(result) if act else result


api(
    "BatchNorm",
    "(2)(f32[2,2,2,3])",
    training="(2).train()(f32[2,2,2,3])",
    channels_last=f'(2, act="tanh", {_OPTIONS}, data_layout="NHWC").train()(f32[2,1,3,2])',
    test='(2, is_test=True, dtype="float64")(f64[3,2])',
    global_statistics="(2, use_global_stats=True).train()(f32[3,2])",
    batch_statistics="(2, trainable_statistics=True)(f32[4,2])",
    inert={
        "in_place": "Paddle never reads it",
        "moving_mean_name": "It only names a parameter",
        "moving_variance_name": "It only names a parameter",
        "do_model_average_for_mean_and_var": "Only an optimiser reads it",
    },
    numpy=_old_batch_norm,
)


def _instance_norm(x: Any, scale: Any = None, bias: Any = None, epsilon: float = 1e-5) -> Any:
    return norms.instance_norm(x, weight=scale, bias=bias, eps=epsilon)


for name, shape, small in (("1D", "2,2,4", "2,2,3"), ("2D", "2,2,2,3", "2,2,1,3"), ("3D", "2,2,2,2,2", "1,2,2,1,2")):
    api(
        f"InstanceNorm{name}",
        f"(2)(f32[{shape}])",
        no_parameters=f"(2, epsilon={norms.EPSILON}, {_BARE})(f32[{small}])",
        inert=norms.INSTANCE_NORM_INERT,
        numpy=_instance_norm,
    )


def _group_norm(
    x: Any, state: Any, num_groups: int, epsilon: float = 1e-5, affine: bool = True, data_format: str = "NCHW"
) -> Any:
    weight, bias = (state.get(name) if affine else None for name in ("weight", "bias"))
    return norms.group_norm(x, num_groups, epsilon, weight, bias, data_format)


api(
    "GroupNorm",
    "(2, 4)(f32[2,4,2,2])",
    channels_last='(2, 4, epsilon=0.25, bias_attr=False, data_format="NHWC")(f32[2,1,2,4])',
    no_parameters="(2, 4, affine=False)(f32[2,4,2])",
    inert={"dtype": "The case gives the parameters its own dtype"},
    numpy=_group_norm,
)


def _layer_norm(
    x: Any, state: Any, normalized_shape: Any, epsilon: float = 1e-5, elementwise_affine: bool = True, bias: Any = None
) -> Any:

    weight = state.get("weight") if elementwise_affine else None
    return norms.layer_norm(x, normalized_shape, weight, state.get("bias") if elementwise_affine else None, epsilon)


api(
    "LayerNorm",
    "(4)(f32[2,4])",
    no_parameters=f"(4, {_BARE})(f32[2,4])",
    not_affine=f"([2,3], epsilon={norms.EPSILON}, elementwise_affine=False)(f32[2,2,3])",
    no_bias="(4, bias=False)(f32[2,4])",
    inert={"dtype": "The case gives the parameters its own dtype"},
    numpy=_layer_norm,
)
api(
    "LocalResponseNorm",
    "(3, alpha=0.5)(f32[1,4,2,2])",
    one_channel="(1, alpha=0.5, beta=1.5, k=2.0)(f32[1,3,2])",
    channels_last='(3, alpha=0.5, data_format="NLC")(f32[1,3,4])',
    **like(norms.api, "local_response_norm"),
)


def _spectral_norm(
    x: Any, weight_u: Any, weight_v: Any, dim: int = 0, power_iters: int = 1, eps: float = 1e-12, dtype: str = "float32"
) -> Any:
    matrix, u, v = np.moveaxis(x, dim, 0).reshape(len(weight_u), len(weight_v)), weight_u, weight_v
    for _ in range(power_iters):
        v = matrix.T @ u / (np.linalg.norm(matrix.T @ u) + eps)
        u = matrix @ v / (np.linalg.norm(matrix @ v) + eps)
    return x / (u @ matrix @ v)


api(
    "SpectralNorm",
    "([3,4], power_iters=2)(f32[3,4])",
    options='([2,3,2], dim=1, eps=0.25, dtype="float64")(f64[2,3,2])',
    allows=[allow.because("It takes the estimated singular vectors for constants", not_derivatives=("spectral_norm",))],
    numpy=_spectral_norm,
)
api(
    "CosineSimilarity",
    "()(f32[2,4], f32[2,4])",
    epsilon="(axis=0, eps=0.5)(f32[2,2]{0.1,0.9,-0.2,0.8}, f32[2,2]{0.3,0.9,0.1,-0.7})",
    **like(norms.api, "cosine_similarity"),
)
api(
    "PairwiseDistance",
    "()(f32[2,4], f32[2,4])",
    options="(p=3.0, epsilon=0.25, keepdim=True)(f32[2,4], f32[2,4])",
    **like(norms.api, "pairwise_distance"),
)
