"""Rotary position embeddings, as Paddle's GPU kernels compute them. autograd can differentiate them by the inputs."""

from typing import Any

import autograd.numpy as np


def rotation_angles(positions: Any, head_dim: int, *, adjacent: bool, base: float = 10000.0) -> Any:
    """Each feature's angle at each position. The two features of a pair, adjacent or half a head apart, share one."""
    pair = np.arange(head_dim) // 2 if adjacent else np.arange(head_dim) % (head_dim // 2)
    return positions[..., None] * base ** (-2 * pair / head_dim)


def rotate(x: Any, sin: Any, cos: Any, *, adjacent: bool, blocks: int = 1) -> Any:
    """Rotate pairs of features: neighbours, or those half a block apart when the last axis is cut into `blocks`."""
    feature = np.arange(x.shape[-1])
    distance = 1 if adjacent else x.shape[-1] // blocks // 2
    sign = np.where(feature // distance % 2 == 0, -1, 1)
    return x * cos + sign * x[..., feature - sign * distance] * sin


def fused_rope(
    q: Any,
    k: Any,
    v: Any,
    sin: Any,
    cos: Any,
    position_ids: Any,
    use_neox_rotary_style: bool = True,
    time_major: bool = False,
    rotary_emb_base: float = 10000.0,
) -> tuple[Any, ...]:
    """The `fused_rotary_position_embedding` kernel, with its arguments in its order. It rotates v too."""
    seq_len, head_dim = q.shape[0 if time_major else 1], q.shape[-1]
    # position_ids is [batch, seq_len] even when the inputs are time-major.
    positions = np.arange(seq_len)[None] if position_ids is None else position_ids
    positions = (positions.T if time_major else positions)[..., None]
    if sin is None or cos is None:
        # The kernel's own angles suit adjacent pairs whatever the style, which is why 3.x refuses the other.
        angles = rotation_angles(positions, head_dim, adjacent=True, base=rotary_emb_base)
        sin, cos = np.sin(angles), np.cos(angles)
    else:
        sin, cos = (table.reshape(-1, head_dim)[positions] for table in (sin, cos))
    # Here "NeoX" means adjacent pairs: the opposite of its meaning elsewhere, fused_multi_transformer included.
    return tuple(None if x is None else rotate(x, sin, cos, adjacent=use_neox_rotary_style) for x in (q, k, v))
