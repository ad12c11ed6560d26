"""The built-in ops in PyTorch. Each takes its op's arguments, and works in their dtype and on their device.

They share no maths with the references, so that each side checks the other.
"""

from collections.abc import Callable
from typing import Any

from . import activations, attention, decoder, draws, encoder, linear, norms, rotary, sequences, sphere

COUNTERPARTS: dict[str, Callable[..., Any]] = {
    "FusedLinear": linear.fused_linear,
    "FusedMultiTransformer": decoder.fused_multi_transformer,
    "LSTM": sequences.lstm,
    "fused_bias_act": activations.fused_bias_act,
    "fused_bias_dropout_residual_layer_norm": encoder.fused_bias_dropout_residual_layer_norm,
    "fused_dropout_add": draws.fused_dropout_add,
    "fused_feedforward": encoder.fused_feedforward,
    "fused_layer_norm": norms.fused_layer_norm,
    "fused_linear": linear.fused_linear,
    "fused_linear_activation": linear.fused_linear_activation,
    "fused_matmul_bias": linear.fused_matmul_bias,
    "fused_multi_head_attention": encoder.fused_multi_head_attention,
    "fused_multi_transformer": decoder.fused_multi_transformer,
    "fused_rms_norm": norms.fused_rms_norm,
    "fused_rms_norm_ext": norms.fused_rms_norm_ext,
    "fused_rotary_position_embedding": rotary.fused_rotary_position_embedding,
    "gqa_attention": attention.gqa_attention,
    "masked_multihead_attention": decoder.masked_multihead_attention,
    "rng_state": draws.rng_state,
    "rnnt_loss": sequences.rnnt_loss,
    "scaled_dot_product_attention": attention.scaled_dot_product_attention,
    "softmax_mask_fuse": attention.softmax_mask_fuse,
    "softmax_mask_fuse_upper_triangle": attention.softmax_mask_fuse_upper_triangle,
    "spherical_harmonics": sphere.spherical_harmonics,
    "swiglu": activations.swiglu,
    "variable_length_memory_efficient_attention": attention.variable_length_memory_efficient_attention,
}

# The reason for each case that PyTorch cannot express.
INEXPRESSIBLE = {("LSTM", "empty_sequence"): "a PackedSequence cannot hold a sequence of length 0"}
