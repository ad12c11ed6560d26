"""`paddle.nn`: transformers."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import scipy

from ...counterparts import only_if
from ...record import Namespace

api = Namespace("paddle.nn")

State = Mapping[str, Any]


def part(state: State, name: str) -> State:
    """That of a sublayer."""
    return {path.removeprefix(f"{name}."): it for path, it in state.items() if path.startswith(f"{name}.")}


def dropped(x: Any, rate: float, training: bool) -> Any:
    only_if(not training or rate in (0, 1), "a random draw")
    return x * (1 - rate) if training else x


def _linear(x: Any, state: State, name: str) -> Any:
    return x @ state[f"{name}.weight"] + state.get(f"{name}.bias", 0)


def _norm(x: Any, state: State, name: str, epsilon: float = 1e-5) -> Any:
    standard = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + epsilon)
    return standard * state[f"{name}.weight"] + state[f"{name}.bias"]


def _attention(
    query: Any, key: Any = None, value: Any = None, attn_mask: Any = None, *, state: State, training: bool,
    num_heads: int, dropout: float = 0.0, kdim: int | None = None, vdim: int | None = None, need_weights: bool = False,
) -> Any:  # fmt: skip
    """`kdim` and `vdim` show in the shapes of the weights."""
    inputs = {"q_proj": query, "k_proj": query if key is None else key, "v_proj": query if value is None else value}
    q, k, v = (np.stack(np.split(_linear(x, state, name), num_heads, -1), 1) for name, x in inputs.items())
    scores = q @ k.swapaxes(-1, -2) / np.sqrt(q.shape[-1])
    if attn_mask is not None:
        scores = scores + attn_mask if attn_mask.dtype.kind == "f" else np.where(attn_mask, scores, -np.inf)
    weights = dropped(scipy.special.softmax(scores, -1), dropout, training)
    result = _linear((weights @ v).swapaxes(1, 2).reshape(query.shape), state, "out_proj")
    return (result, weights) if need_weights else result


api(
    "MultiHeadAttention",
    "(4, 2)(f32[1,3,4])",
    masked="(4, 2, kdim=3, vdim=2, need_weights=True)(f32[1,2,4], f32[1,3,3], f32[1,3,2], f32[1,2,2,3])",
    bool_mask="(4, 2, bias_attr=False)(f32[1,2,4], attn_mask=bool[2,2]{True,False,True,True})",
    dropout="(4, 2, dropout=1.0).train()(f32[1,2,4])",
    numpy=_attention,
)


def _layer(
    x: Any, memory: Any = None, *, state: State, training: bool, nhead: int, src_mask: Any = None,
    tgt_mask: Any = None, memory_mask: Any = None, dropout: float = 0.1, activation: str = "relu",
    attn_dropout: float | None = None, act_dropout: float | None = None, normalize_before: bool = False,
    layer_norm_eps: float = 1e-5,
) -> Any:  # fmt: skip
    """Of an encoder, or with a `memory` of a decoder."""

    def attend(name: str, x: Any, to: Any, mask: Any) -> Any:
        rate = dropout if attn_dropout is None else attn_dropout
        return _attention(x, to, to, mask, state=part(state, name), training=training, num_heads=nhead, dropout=rate)

    def feed_forward(x: Any) -> Any:
        x = _linear(x, state, "linear1")
        x = x * {"relu": x > 0, "gelu": scipy.special.ndtr(x)}[activation]
        return _linear(dropped(x, dropout if act_dropout is None else act_dropout, training), state, "linear2")

    blocks = [lambda x: attend("self_attn", x, x, src_mask if memory is None else tgt_mask)]
    blocks += [] if memory is None else [lambda x: attend("cross_attn", x, memory, memory_mask)]
    for number, block in enumerate([*blocks, feed_forward], 1):
        if normalize_before:
            x = x + dropped(block(_norm(x, state, f"norm{number}", layer_norm_eps)), dropout, training)
        else:
            x = _norm(x + dropped(block(x), dropout, training), state, f"norm{number}", layer_norm_eps)
    return x


api(
    "TransformerEncoderLayer",
    "(4, 2, 4)(f32[1,3,4])",
    normalize_before='(4, 2, 4, activation="gelu", normalize_before=True)(f32[1,3,4])',
    masked="(4, 2, 4, layer_norm_eps=0.001, bias_attr=False)(f32[1,2,4], src_mask=f32[1,2,2,2])",
    dropout="(4, 2, 4, dropout=0.0, attn_dropout=1.0, act_dropout=1.0).train()(f32[1,2,4])",
    numpy=_layer,
)
api(
    "TransformerDecoderLayer",
    "(4, 2, 4)(f32[1,2,4], f32[1,3,4])",
    masked=(
        '(4, 2, 4, activation="gelu", normalize_before=True, layer_norm_eps=0.001)'
        "(f32[1,2,4], f32[1,3,4], tgt_mask=f32[2,2], memory_mask=f32[2,3])"
    ),
    dropout="(4, 2, 4, dropout=0.0, attn_dropout=1.0, act_dropout=1.0).train()(f32[1,2,4], f32[1,3,4])",
    numpy=_layer,
)


def _stack(x: Any, memory: Any, state: State, count: int, **options: Any) -> Any:
    for index in range(count):
        x = _layer(x, memory, state=part(state, f"layers.{index}"), **options)
    return _norm(x, state, "norm") if "norm.weight" in state else x


def _decoder(
    x: Any, memory: Any, state: State, training: bool, decoder_layer: Any, num_layers: int, norm: Any = None,
    tgt_mask: Any = None, memory_mask: Any = None,
) -> Any:  # fmt: skip
    masks = {"tgt_mask": tgt_mask, "memory_mask": memory_mask}
    return _stack(x, memory, state, num_layers, training=training, nhead=decoder_layer.positional[1], **masks)


def _transformer(
    src: Any, tgt: Any, state: State, training: bool, d_model: int, nhead: int, num_encoder_layers: int,
    num_decoder_layers: int, dim_feedforward: int, dropout: float = 0.1, activation: str = "relu",
    attn_dropout: float | None = None, act_dropout: float | None = None, normalize_before: bool = False,
    src_mask: Any = None, tgt_mask: Any = None, memory_mask: Any = None,
) -> Any:  # fmt: skip
    options = {"training": training, "nhead": nhead, "activation": activation, "normalize_before": normalize_before}
    options |= {"dropout": dropout, "attn_dropout": attn_dropout, "act_dropout": act_dropout}
    options |= {"src_mask": src_mask, "tgt_mask": tgt_mask, "memory_mask": memory_mask}
    memory = _stack(src, None, part(state, "encoder"), num_encoder_layers, **options)
    return _stack(tgt, memory, part(state, "decoder"), num_decoder_layers, **options)


api(
    "TransformerEncoder",
    "(paddle.nn.TransformerEncoderLayer(4, 2, 4), 1)(f32[1,3,4])",
    masked=(
        "(paddle.nn.TransformerEncoderLayer(4, 2, 4), 2, norm=paddle.nn.LayerNorm(4))(f32[1,2,4], src_mask=f32[2,2])"
    ),
    numpy=lambda x, state, training, encoder_layer, num_layers, norm=None, src_mask=None: _stack(
        x, None, state, num_layers, training=training, nhead=encoder_layer.positional[1], src_mask=src_mask
    ),
)
api(
    "TransformerDecoder",
    "(paddle.nn.TransformerDecoderLayer(4, 2, 4), 1)(f32[1,2,4], f32[1,3,4])",
    masked=(
        "(paddle.nn.TransformerDecoderLayer(4, 2, 4), 1, norm=paddle.nn.LayerNorm(4))"
        "(f32[1,2,4], f32[1,3,4], tgt_mask=f32[2,2], memory_mask=f32[2,3])"
    ),
    numpy=_decoder,
)
api(
    "Transformer",
    "(4, 2, 1, 1, 4)(f32[1,3,4], f32[1,2,4])",
    masked=(
        '(4, 2, 1, 1, 4, dropout=0.0, activation="gelu", normalize_before=True).train()'
        "(f32[1,3,4], f32[1,2,4], src_mask=f32[3,3], tgt_mask=f32[2,2], memory_mask=f32[2,3])"
    ),
    dropout="(4, 2, 1, 1, 4, dropout=0.0, attn_dropout=1.0, act_dropout=1.0).train()(f32[1,2,4], f32[1,2,4])",
    numpy=_transformer,
)
