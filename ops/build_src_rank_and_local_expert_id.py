"""For rows that are sorted by expert, each row's rank and its expert's number within that rank. No backward."""

from typing import Any

import numpy as np

from pirmatrix import Op, StandIn

NAME = "build_src_rank_and_local_expert_id"


def inputs(
    rng: np.random.Generator, dtype: str = "int64", ranks: int = 2, num_local_experts: int = 3, idle: int = 1
) -> dict[str, Any]:
    counts = rng.integers(1, 5, size=ranks * num_local_experts)
    counts[rng.choice(len(counts), idle, replace=False)] = 0
    return {
        "expert_num_global_tensor": counts.astype(dtype),
        "expert_num_global": counts.tolist(),
        "num_local_experts": num_local_experts,
    }


def call(paddle: Any, **arguments: Any) -> Any:
    return tuple(paddle.incubate.nn.functional.build_src_rank_and_local_expert_id(**arguments))


def reference(expert_num_global_tensor: Any, expert_num_global: list[int], num_local_experts: int) -> tuple[Any, Any]:
    # The counts come twice. The kernel takes the number of experts from the list, and their rows from the tensor.
    expert = np.repeat(np.arange(len(expert_num_global), dtype="int32"), expert_num_global_tensor)
    return expert // num_local_experts, expert % num_local_experts


op = Op(
    NAME,
    inputs=inputs,
    call=call,
    reference=reference,
    api=f"paddle.incubate.nn.functional.{NAME}",
    fused=(NAME,),
    counterpart="Tested against a loop over the ranks and their experts.",
    stand_ins=[StandIn(NAME, reference, ("int32", "int64"))],
)
