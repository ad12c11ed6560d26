"""Every case is one that its CUDA kernel accepts. A stand-in or a CPU kernel would take many that it does not.

The limits are read from Paddle 3.x. Paths are under paddle/phi/, but for those that start with python/.
Ops made of primitives alone have no entry.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pytest

from pirmatrix._cases.case_files import CaseTable
from pirmatrix._cases.cases import make_case
from pirmatrix._cases.op_cases import OpCase
from pirmatrix._data.plan import Job
from support import built_in_ops

F16, BF16, F32, F64 = "float16", "bfloat16", "float32", "float64"
FUSION, META, MULTIARY = "kernels/fusion/gpu/", "infermeta/fusion.cc", "infermeta/multiary.cc"
GEMM, TRANSFORMER = FUSION + "fused_gemm_epilogue_kernel.cu", FUSION + "fused_multi_transformer_kernel.cu"
ATTENTION, FEEDFORWARD = FUSION + "fused_attention_kernel.cu", FUSION + "fused_feedforward_kernel.cu"
RESIDUAL_NORM = FUSION + "fused_bias_dropout_residual_layer_norm_kernel.cu"
LAYER_NORM, RMS_NORM = FUSION + "fused_layernorm_kernel.cu", "kernels/gpu/rms_norm_kernel.cu"
RMS_NORM_EXT = "kernels/legacy/gpu/layer_norm_cuda_kernel.cu"
BIAS_ACT, ROPE = FUSION + "fused_bias_act_kernel.cu", FUSION + "fused_rope_kernel.cu"
DECODE, MASK = FUSION + "masked_multihead_attention_kernel.cu", FUSION + "fused_softmax_mask_kernel.cu"
TRIANGLE = FUSION + "fused_softmax_mask_upper_triangle_kernel.cu"
VARIABLE = "kernels/fusion/cutlass/variable_length_memory_efficient_attention_kernel.cu"
RNN, RNNT = "kernels/gpu/rnn_kernel.cu.cc", "kernels/impl/warprnnt_kernel_impl.h"

Limits = dict[str, tuple[str, Callable[[Any], Any]]]  # by what must hold: where that is written, and the check


class Given(dict[str, Any]):
    """A case's arguments as attributes, with `None` for one that it does not pass."""

    __getattr__ = dict.get


class Kernel(NamedTuple):
    source: str
    dtypes: set[str]
    limits: Limits
    elsewhere: tuple[str, ...] = ()  # dtypes that a case may add, for the kernel of another device or release


def of_dtype(dtype: Any, *arrays: Any) -> bool:
    return all(it.dtype == dtype for it in arrays if it is not None)


def within(values: Any, low: int, high: int) -> bool:
    return values is None or bool(low <= np.min(values) and np.max(values) <= high)


def norm_dtype(a: Any) -> str:
    return F64 if a.x.dtype == F64 else F32


def head_size(a: Any) -> int:
    return int(a.qkv_weights[0].shape[-2 if a.trans_qkvw else -1])


def fills_blocks(rows: int, keys: int) -> bool:
    """A block has four warps, and up to 128 keys each warp takes two rows."""
    return rows % (8 if keys <= 128 else 4) == 0


def gemm(weight: str) -> Kernel:
    multiple = {None: 1, "gelu": 8, "relu": 128}
    limits: Limits = {
        "a matrix on the right, a vector for a bias": (
            META,
            lambda a: a.x.ndim >= 2 == a[weight].ndim and (a.bias is None or a.bias.ndim == 1),
        ),
        "only a matrix is transposed": (GEMM, lambda a: a.x.ndim == 2 or not (a.trans_x or a.transpose_x)),
        "the columns suit the activation": (
            META,
            lambda a: a.bias is None or len(a.bias) % multiple[a.activation] == 0,
        ),
    }
    return Kernel(GEMM, {F16, BF16, F32, F64}, limits)


def encoder(source: str, more: Limits) -> Kernel:
    limits: Limits = {
        "x has three axes and more than one feature": (META, lambda a: a.x.ndim == 3 and a.x.shape[2] > 1),
        "the norm's parameters are at least float32": (
            source,
            lambda a: of_dtype(norm_dtype(a), *(it for name, it in a.items() if "ln" in name and "eps" not in name)),
        ),
        "a norm at the end has a residual": (source, lambda a: a.pre_layer_norm or a.add_residual is not False),
        "only training has a backward": (META, lambda a: a.training or not a.grad),
    }
    return Kernel(source, {F16, F32, F64}, limits | more)


def norm(source: str, more: Limits) -> Kernel:
    limits: Limits = {
        "int8 needs an upper bound of 127": (MULTIARY, lambda a: not a.quant or a.quant["quant_max_bound"] == 127),
        "a weight for each normalised element": (
            MULTIARY,
            lambda a: a.norm_weight is None or a.norm_weight.shape == (math.prod(a.x.shape[a.begin_norm_axis :]),),
        ),
    }
    return Kernel(source, {F16, BF16, F32}, limits | more)


TRANSFORMER_LIMITS: Limits = {
    "no relu": (FUSION + "fused_multi_transformer_helper.cu.h", lambda a: a.activation in ("gelu", "geglu", "swiglu")),
    "the norm's parameters are float32, or for RMS norm like x": (
        FUSION + "fused_multi_transformer_helper.cu.h",
        lambda a: of_dtype(a.x.dtype if a.norm_type == "rmsnorm" else F32, *a.ln_scales, *a.ffn_ln_scales),
    ),
    "a head size that every stage has": (
        FUSION + "fused_multi_transformer_op.cu.h",
        lambda a: head_size(a) in (32, 64, 96, 128, 192),
    ),
    "at most 4 sequences without seq_lens": (TRANSFORMER, lambda a: a.seq_lens is not None or len(a.x) <= 4),
    "grouped heads need a cache": (TRANSFORMER, lambda a: a.cache_kvs or not a.gqa_group_size),
    "filling the cache needs seq_lens, and with a rotation the qkv bias": (
        TRANSFORMER,
        lambda a: (
            a.time_step or not a.cache_kvs or (a.seq_lens is not None and (a.qkv_biases or not a.rotary_emb_dims))
        ),
    ),
    "decoding takes one token, after the first and inside the cache": (
        TRANSFORMER,
        lambda a: a.time_step is None or (a.x.shape[1] == 1 and 0 < a.time_step < a.cache_kvs[0].shape[3]),
    ),
    "int32 lengths that fit, and a float32 rotation": (
        TRANSFORMER,
        lambda a: (
            of_dtype("int32", a.seq_lens)
            and within(a.seq_lens, 1, a.time_step or a.x.shape[1])
            and of_dtype(F32, a.rotary_embs)
        ),
    ),
}

KERNELS = {
    "fused_linear": gemm("weight"),
    "FusedLinear": gemm("weight"),
    "fused_matmul_bias": gemm("y"),
    "fused_linear_activation": gemm("y"),
    "fused_multi_transformer": Kernel(TRANSFORMER, {F16, BF16}, TRANSFORMER_LIMITS, elsewhere=(F32,)),
    "FusedMultiTransformer": Kernel(TRANSFORMER, {F16, BF16}, TRANSFORMER_LIMITS, elsewhere=(F32,)),
    "fused_bias_dropout_residual_layer_norm": encoder(
        RESIDUAL_NORM, {"epsilon is at most 0.001": (META, lambda a: a.ln_epsilon <= 1e-3)}
    ),
    "fused_feedforward": encoder(
        FEEDFORWARD, {"relu or gelu": (FUSION + "fused_dropout_helper.h", lambda a: a.activation in ("relu", "gelu"))}
    ),
    "fused_multi_head_attention": encoder(
        ATTENTION,
        {
            "epsilon is at most 0.001": (
                "../fluid/operators/fused/fused_attention_op.cc",
                lambda a: max(a.pre_ln_epsilon, a.ln_epsilon) <= 1e-3,
            ),
            "the mask has x's dtype": (FUSION + "fmha_ref.h", lambda a: of_dtype(a.x.dtype, a.attn_mask)),
            "the backward knows no cache": (FUSION + "fmha_ref.h", lambda a: a.cache_kv is None or not a.grad),
        },
    ),
    "fused_layer_norm": norm(
        LAYER_NORM,
        {
            "float32 parameters": (LAYER_NORM, lambda a: of_dtype(F32, a.norm_weight, a.norm_bias)),
            "int8 reads both parameters": (
                LAYER_NORM,
                lambda a: not a.quant or (a.norm_weight is not None and a.norm_bias is not None),
            ),
        },
    ),
    "fused_rms_norm": norm(
        RMS_NORM,
        {
            "parameters like x": (RMS_NORM, lambda a: of_dtype(a.x.dtype, a.norm_weight, a.norm_bias)),
            "only the plain norm has a backward": (
                "kernels/gpu/rms_norm_grad_kernel.cu",
                lambda a: not a.grad or (not a.quant and all(it is None for it in (a.bias, a.residual, a.norm_bias))),
            ),
        },
    ),
    "fused_rms_norm_ext": Kernel(
        RMS_NORM_EXT, {BF16, F32}, {"invvar has no cotangent": (RMS_NORM_EXT, lambda a: not (a.with_invvar and a.grad))}
    ),
    "fused_bias_act": Kernel(
        BIAS_ACT,
        {F16, BF16, F32},
        {
            "two axes or more": (MULTIARY, lambda a: a.x.ndim >= 2),
            "a gate takes half of the columns": (
                MULTIARY,
                lambda a: "glu" not in a.act_method or a.x.shape[-1] % 2 == 0,
            ),
            "shift and smooth come together": (BIAS_ACT, lambda a: (a.shift is None) == (a.smooth is None)),
            "int32 needs float32 scales and a compute_dtype": (
                BIAS_ACT,
                lambda a: a.x.dtype != "int32" or (a.dequant_scales.dtype == F32 and a.compute_dtype),
            ),
        },
    ),
    "masked_multihead_attention": Kernel(
        DECODE,
        {F16, BF16, F32},
        {
            "a head size that it has": (DECODE, lambda a: a.cache_kv.shape[4] in (16, 32, 64, 80, 96, 128, 192)),
            "query heads in whole groups": (MULTIARY, lambda a: a.x.shape[1] % math.prod(a.cache_kv.shape[2::2]) == 0),
            "a float32 rotation": (MULTIARY, lambda a: of_dtype(F32, a.rotary_tensor)),
            "the new token fits the cache and the mask": (
                DECODE,
                lambda a: (
                    within(a.sequence_lengths, 0, a.cache_kv.shape[3] - 1)
                    if a.src_mask is None
                    else within(a.sequence_lengths, 0, a.src_mask.shape[3] - 1)
                    and a.src_mask.shape[3] <= a.cache_kv.shape[3]
                ),
            ),
            "a mask or lengths say where the cache ends": (
                DECODE,
                lambda a: a.src_mask is not None or a.sequence_lengths is not None,
            ),
            "beams and int32 need a key head for each query head": (
                DECODE,
                lambda a: (
                    (a.beam_cache_offset is None and a.qkv_out_scale is None)
                    or a.x.shape[1] == 3 * math.prod(a.cache_kv.shape[2::2])
                ),
            ),
        },
    ),
    "variable_length_memory_efficient_attention": Kernel(
        VARIABLE,
        {F16, BF16, F32},
        {
            "heads of whole 16-byte vectors": (
                VARIABLE,
                lambda a: all(it.shape[3] * it.itemsize % 16 == 0 for it in (a.query, a.value)),
            ),
            "query heads in whole groups": (META, lambda a: a.query.shape[1] % a.key.shape[1] == 0),
            "int32 lengths that fit": (
                VARIABLE,
                lambda a: (
                    of_dtype("int32", a.seq_lens, a.kv_seq_lens)
                    and within(a.seq_lens, 1, a.query.shape[2])
                    and within(a.kv_seq_lens, 1, a.key.shape[2] - (a.pre_cache_length or 0))
                ),
            ),
            "the mask has the query's dtype": (VARIABLE, lambda a: of_dtype(a.query.dtype, a.mask)),
        },
    ),
    "fused_rotary_position_embedding": Kernel(
        ROPE,
        {F16, BF16, F32, F64},
        {
            "an even head size": (ROPE, lambda a: a.q.shape[3] % 2 == 0),
            "query heads in whole groups": (
                ROPE,
                lambda a: all(a.q.shape[2] % it.shape[2] == 0 for it in (a.k, a.v) if it is not None),
            ),
            "tables like q, and int64 positions inside them": (
                ROPE,
                lambda a: (
                    of_dtype(a.q.dtype, a.sin, a.cos)
                    and of_dtype("int64", a.position_ids)
                    and (a.sin is None or within(a.position_ids, 0, a.sin.size // a.q.shape[3] - 1))
                ),
            ),
            "without tables, adjacent pairs at their own positions": (
                "python/paddle/incubate/nn/functional/fused_rotary_position_embedding.py",
                lambda a: a.sin is not None or (a.use_neox_rotary_style and a.position_ids is None),
            ),
        },
    ),
    "softmax_mask_fuse": Kernel(
        MASK,
        {F16, F32},
        {
            "32 to 8191 keys, in fours": (MASK, lambda a: 32 <= a.x.shape[3] < 8192 and a.x.shape[3] % 4 == 0),
            "the queries fill whole blocks": (MASK, lambda a: fills_blocks(*a.x.shape[2:])),
            "one mask for all heads": (MASK, lambda a: a.mask.shape == (len(a.x), 1, *a.x.shape[2:])),
            "the mask is float32 or like x": (MASK, lambda a: a.mask.dtype in (a.x.dtype, F32)),
        },
        elsewhere=(F64,),
    ),
    "softmax_mask_fuse_upper_triangle": Kernel(
        TRIANGLE,
        {F16, BF16, F32},
        {
            "a square of 32 to 16384": (TRIANGLE, lambda a: 32 <= a.x.shape[2] == a.x.shape[3] <= 16384),
            "the queries fill whole blocks": (TRIANGLE, lambda a: fills_blocks(*a.x.shape[2:])),
            "small matrices come in pairs": (
                TRIANGLE,
                lambda a: a.x.shape[3] > 128 or math.prod(a.x.shape[:2]) % 2 == 0,
            ),
        },
    ),
    "scaled_dot_product_attention": Kernel(
        "kernels/fusion/cutlass/memory_efficient_attention_kernel.cu",
        {F16, BF16, F32},
        {
            "without a mask, a head size for flash attention": (
                "python/paddle/nn/functional/sdpa.py",
                lambda a: a.attn_mask is not None or (a.query.shape[-1] % 8 == 0 and a.query.shape[-1] <= 256),
            )
        },
    ),
    "swiglu": Kernel(
        "kernels/gpu/swiglu_kernel.cu",
        {F16, BF16, F32, F64},
        {
            "two equal halves": (
                "kernels/swiglu_kernel.h",
                lambda a: a.x.shape[-1] % 2 == 0 if a.y is None else a.x.shape == a.y.shape,
            )
        },
    ),
    "fused_dropout_add": Kernel(FUSION + "fused_dropout_add_kernel.cu", {F16, BF16, F32, F64}, {}),
    "LSTM": Kernel(
        RNN,
        {F32, F64},
        {
            "int32 lengths that fit": (
                RNN,
                lambda a: of_dtype("int32", a.lengths) and within(a.lengths, 0, a.x.shape[0 if a.time_major else 1]),
            )
        },
    ),
    "rnnt_loss": Kernel(
        "kernels/gpu/warprnnt_kernel.cu",
        {F32, F64},
        {
            "the blank is a class": (MULTIARY, lambda a: 0 <= a.blank < a.x.shape[3]),
            "one label fewer than x has rows": (RNNT, lambda a: a.label.shape == (len(a.x), a.x.shape[2] - 1)),
            "int32 labels, and lengths that fit": (
                RNNT,
                lambda a: (
                    of_dtype("int32", a.label, a.input_lengths, a.label_lengths)
                    and within(a.input_lengths, 1, a.x.shape[1])
                    and within(a.label_lengths, 0, a.label.shape[1])
                ),
            ),
        },
    ),
}


def broken_limits(name: str, dtype: str, parameters: dict[str, Any], grad: tuple[str, ...] | None = None) -> list[str]:
    maker = OpCase(name, CaseTable("any", parameters, (dtype,), grad=grad))
    case = make_case(Job(name, "any", dtype, maker), 0, {name: built_in_ops()[name].op})
    given = Given(case.arguments, grad=case.info.differentiable)
    return [f"{limit} ({source})" for limit, (source, holds) in KERNELS[name].limits.items() if not holds(given)]


@pytest.mark.parametrize("name", KERNELS)
def test_every_case_is_within_its_kernels_limits(name: str) -> None:
    kernel = KERNELS[name]
    for case in built_in_ops()[name].cases:
        assert kernel.dtypes & set(case.dtypes), f"{case.name} has no dtype of {kernel.source}"
        assert set(case.dtypes) <= {*kernel.dtypes, *kernel.elsewhere}, f"{case.name}, against {kernel.source}"
        for dtype in case.dtypes:
            assert broken_limits(name, dtype, case.parameters, case.grad) == [], f"{case.name}-{dtype}"


@pytest.mark.parametrize(
    ("name", "parameters", "limit"),
    [
        ("softmax_mask_fuse_upper_triangle", {"length": 33}, "whole blocks"),
        ("softmax_mask_fuse_upper_triangle", {"batch": 3, "heads": 1}, "in pairs"),
        ("fused_linear_activation", {"activation": "relu"}, "suit the activation"),
        ("fused_feedforward", {"training": False}, "only training"),
        ("fused_multi_transformer", {"head_dim": 16}, "head size"),
        ("variable_length_memory_efficient_attention", {"head_dim": 5}, "16-byte"),
    ],
)
def test_a_case_beyond_a_limit_is_noticed(name: str, parameters: dict[str, Any], limit: str) -> None:
    (broken,) = broken_limits(name, F32, parameters)
    assert limit in broken
