"""Renumbers one modality's experts for ranks that each hold experts of two modalities, side by side. No backward."""

from typing import Any

import numpy as np

from pirmatrix import Op, StandIn

MODALITIES = 2  # fixed in the kernel


def inputs(
    rng: np.random.Generator,
    dtype: str = "int32",
    tokens: int = 6,
    k: int = 3,
    num_expert_per_modality: int = 2,
    group_size: int = 4,
    modality_offset: int = 1,
    is_group_expert: bool = False,
) -> dict[str, Any]:
    return {
        "expert_id": rng.integers(group_size if is_group_expert else k * group_size, size=(tokens, k)).astype(dtype),
        "num_expert_per_modality": num_expert_per_modality,
        "group_size": group_size,
        "modality_offset": modality_offset,
        "is_group_expert": is_group_expert,
    }


def call(paddle: Any, **arguments: Any) -> Any:
    return paddle.incubate.nn.functional.expand_modality_expert_id(**arguments)


def reference(
    expert_id: Any, num_expert_per_modality: int, group_size: int, modality_offset: int, is_group_expert: bool
) -> Any:
    if is_group_expert:
        # Choice j is then a number within group j.
        expert_id = expert_id + group_size * np.arange(expert_id.shape[1], dtype=expert_id.dtype)
    if num_expert_per_modality <= 0:
        return expert_id
    rank, within = np.divmod(expert_id, num_expert_per_modality)
    return (rank * MODALITIES + modality_offset) * num_expert_per_modality + within


op = Op(
    "expand_modality_expert_id",
    inputs=inputs,
    call=call,
    reference=reference,
    api="paddle.incubate.nn.functional.expand_modality_expert_id",
    fused=("expand_modality_expert_id",),
    counterpart="Tested by looking each expert up in a list of all experts, by rank and then by modality.",
    stand_ins=[StandIn("expand_modality_expert_id", reference, ("int32", "int64"))],
)
