"""The description of a CPU kernel of ours."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class StandIn:
    """A kernel with a NumPy body, for builds that have the operator and no CPU kernel.

    Args:
        kernel: The name of the operator and of its kernel, such as `"fused_gemm_epilogue_grad"`.
        body: Takes the kernel's arguments by the names in Paddle's op YAML, with floats as float64, and returns its
            outputs in their order there. If it has a `dtype` parameter, that gets the name of the kernel's dtype.
        dtypes: Those for which the real kernel is registered.
    """

    kernel: str
    body: Callable[..., Any]
    dtypes: Sequence[str]

    def __post_init__(self) -> None:
        from .dtypes import NAMES as DTYPES  # here, so that `import pirmatrix` loads no NumPy

        object.__setattr__(self, "dtypes", (self.dtypes,) if isinstance(self.dtypes, str) else tuple(self.dtypes))
        if not callable(self.body):
            raise TypeError(f"{self.kernel}: `body` must be a function, not {type(self.body).__name__}")
        if unknown := set(self.dtypes) - set(DTYPES):
            raise ValueError(f"{self.kernel}: unknown dtype {min(unknown)!r}")
