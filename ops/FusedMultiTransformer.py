"""The layer around `fused_multi_transformer`."""

from typing import Any

from pirmatrix import Op

from . import fused_multi_transformer as function
from ._layers import built, replace_parameters

WEIGHTS = ("ln_scales", "qkv_weights", "linear_weights", "ffn_ln_scales", "ffn1_weights", "ffn2_weights")
BIASES = ("ln_biases", "qkv_biases", "linear_biases", "ffn_ln_biases", "ffn1_biases", "ffn2_biases")
FORWARD = ("attn_mask", "pre_caches", "rotary_embs", "rotary_emb_dims", "seq_lens")


def call(
    paddle: Any, x: Any, cache_kvs: Any, time_step: int | None, pre_layer_norm: bool, pack: int, **options: Any
) -> Any:
    parameters = {name: options.pop(name) for name in (*WEIGHTS, *BIASES)}
    forward = {name: options.pop(name) for name in FORWARD}
    for name in BIASES:
        # 3.x makes a bias only if it is given an attribute.
        options[f"{name.removesuffix('es')}_attrs"] = False if parameters[name] is None else paddle.ParamAttr()
    width, head_dim = x.shape[-1], parameters["qkv_weights"][0].shape[-2 if options["trans_qkvw"] else -1]
    options |= {
        "embed_dim": width,
        "num_heads": width // head_dim,
        "dim_feedforward": parameters["ffn2_weights"][0].shape[0],
        "normalize_before": pre_layer_norm,
        "num_layers": len(parameters["qkv_weights"]),
    }
    layer = built(paddle, lambda: paddle.incubate.nn.FusedMultiTransformer(**options))
    layer.training = False  # eval() would also switch the whole process's tracer.
    for name, tensors in parameters.items():
        if tensors is not None:
            replace_parameters(layer, getattr(layer, name), tensors)
    if time_step is not None:
        forward["time_step"] = paddle.tensor.fill_constant([1], "int32", time_step, force_cpu=True)
    return layer(x, caches=cache_kvs, **forward)


op = Op(
    "FusedMultiTransformer",
    inputs=function.inputs,
    call=call,
    reference=function.reference,
    api="paddle.incubate.nn.FusedMultiTransformer",
    fused=function.op.fused,
    inplace=function.op.inplace,
    counterpart="Shares the reference of fused_multi_transformer, which is tested against "
    "torch.nn.TransformerEncoderLayer; that calls normalize_before norm_first and has no cache or rotation.",
    stand_ins=function.op.stand_ins,
)
