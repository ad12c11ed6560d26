"""A cache of keys or of values that a batch shares, in blocks: [blocks, heads, block size, head_dim]."""

from dataclasses import dataclass
from typing import Any

import numpy as np

ZERO_POINT = 128


@dataclass
class PagedCache:
    """One sequence's view of the cache. Tokens go in and come out as [heads, tokens, head_dim]."""

    memory: Any
    table: Any  # the sequence's blocks, in order
    block_size: int
    # Only for a uint8 cache, with one scale for each head.
    quant_scales: Any
    dequant_scales: Any
    round_type: int
    bounds: tuple[float, float]

    def write(self, positions: Any, tokens: Any) -> None:
        if self.quant_scales is not None:
            scaled = tokens * self.quant_scales[:, None, None]
            # Type 0 rounds ties to even, and type 1 away from zero.
            rounded = np.rint(scaled) if self.round_type == 0 else np.trunc(scaled + np.sign(scaled) / 2)
            tokens = np.clip(rounded, *self.bounds) + ZERO_POINT
        self.memory[self._places(positions)] = tokens.swapaxes(0, 1)

    def read(self, length: int) -> Any:
        tokens = self.memory[self._places(np.arange(length))].swapaxes(0, 1)
        if self.dequant_scales is None:
            return tokens
        return (tokens.astype(float) - ZERO_POINT) * self.dequant_scales[:, None, None]

    def _places(self, positions: Any) -> tuple[Any, slice, Any]:
        block, offset = np.divmod(positions, self.block_size)
        return self.table[block], slice(None), offset
