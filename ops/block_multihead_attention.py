"""Attention for serving: some sequences read a prompt, others decode one token, and all share a cache in blocks."""

from typing import Any

from pirmatrix import Op, StandIn

from . import blha_get_max_len
from ._block_attention import block_attention
from ._block_attention_inputs import CACHE_SCALES, inputs
from ._quantised import as_computed


def call(paddle: Any, max_lengths: bool, all_outputs: bool, **arguments: Any) -> Any:
    functional = paddle.incubate.nn.functional
    if max_lengths:
        # They have to be on the CPU, which is where this function leaves them.
        arguments["max_enc_len_this_time"], arguments["max_dec_len_this_time"] = functional.blha_get_max_len(
            arguments["seq_lens_encoder"], arguments["seq_lens_decoder"], arguments["cum_offsets"]
        )
    return compared(functional.block_multihead_attention(**arguments), all_outputs)


def reference(max_lengths: bool, all_outputs: bool, **arguments: Any) -> Any:
    return compared(block_attention(**arguments), all_outputs)


def compared(result: Any, all_outputs: bool) -> tuple[Any, ...]:
    # PIR declares the wrong dtype for the returned qkv. One case shows that, and the others compare it as an input.
    out, qkv, key_cache, value_cache = result
    return (out, qkv, key_cache, value_cache) if all_outputs else (out, key_cache, value_cache)


def kernel(
    dtype: str, dynamic_cachekv_quant: bool, max_enc_len_this_time: Any, max_dec_len_this_time: Any, **rest: Any
) -> tuple[Any, ...]:
    # The real kernel sizes its buffers by these, and skips a phase whose length is 0.
    for given, name in (max_enc_len_this_time, "seq_lens_encoder"), (max_dec_len_this_time, "seq_lens_decoder"):
        if given is not None and given.item() == 0:
            rest[name] = 0 * rest[name]
        elif given is not None and given.item() < rest[name].max():
            raise ValueError(f"{given.item()} is less than the largest of {name}")
    results = block_attention(use_dynamic_cachekv_quant=dynamic_cachekv_quant, **rest)
    return tuple(as_computed(result, dtype, rest["compute_dtype"]) for result in results)


op = Op(
    "block_multihead_attention",
    inputs=inputs,
    call=call,
    reference=reference,
    api="paddle.incubate.nn.functional.block_multihead_attention",
    fused=("block_multihead_attention",),
    # With dynamic quantisation the real kernel also writes a prompt's scales, though they are not among its outputs.
    inplace=("qkv", "key_cache", "value_cache", *CACHE_SCALES),
    counterpart="Tested against Paddle's matmul and softmax, one token and head at a time. PyTorch's "
    "scaled_dot_product_attention takes q, k and v apart and padded, and keeps no cache.",
    stand_ins=[
        StandIn("block_multihead_attention", kernel, ("float16", "bfloat16", "int32")),
        blha_get_max_len.STAND_IN,
    ],
)
