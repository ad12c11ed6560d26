"""The longest prompt and the longest cached sequence of a batch, for block_multihead_attention."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pirmatrix import Op, StandIn


def inputs(
    rng: np.random.Generator, shape: Sequence[int] = (5, 1), batch: int | None = None, decoding: bool = True
) -> dict[str, Any]:
    # All different, so that the two results cannot be swapped unseen, and longest at the end of the batch.
    lengths = np.sort(rng.permutation(1000)[: 2 * shape[0]].reshape(2, *shape), axis=1).astype("int32")
    return {
        "seq_lens_encoder": lengths[0],
        "seq_lens_decoder": lengths[1] * decoding,
        "batch_size": np.ones(batch or shape[0], "int32"),
    }


def call(paddle: Any, seq_lens_encoder: Any, seq_lens_decoder: Any, batch_size: Any) -> Any:
    return tuple(paddle.incubate.nn.functional.blha_get_max_len(seq_lens_encoder, seq_lens_decoder, batch_size))


def reference(seq_lens_encoder: Any, seq_lens_decoder: Any, batch_size: Any) -> tuple[Any, ...]:
    # The batch size is the length of that tensor. Its values are not read.
    counted = (lengths.ravel()[: len(batch_size)] for lengths in (seq_lens_encoder, seq_lens_decoder))
    return tuple(lengths.max(initial=0, keepdims=True) for lengths in counted)


STAND_IN = StandIn("blha_get_max_len", reference, ("int32", "int64"))

op = Op(
    "blha_get_max_len",
    inputs=inputs,
    call=call,
    reference=reference,
    api="paddle.incubate.nn.functional.blha_get_max_len",
    fused=("blha_get_max_len",),
    counterpart="Tested against Python's max over the lengths of the batch.",
    stand_ins=[STAND_IN],
)
