"""A program in either IR, as plain data."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from .kernels import Devices

ABSENT = "absent"  # an optional operand or result that is not there
MADE_FROM = " of "  # in an operand, between the operator that made it and the inputs that it comes from


@dataclass(frozen=True)
class GraphOperator:
    """One operator. Its attributes, operands and results are in terms that compare between programs."""

    name: str
    dtypes: Sequence[str]  # those that may pick its kernel, likeliest first
    statement: str = ""  # for people: "%1:f32[4] = scale(x, 2)"
    attributes: dict[str, str] = field(default_factory=dict)
    operands: dict[str, str] = field(default_factory=dict)
    results: dict[str, str] = field(default_factory=dict)


def kernel_dtype(candidates: Sequence[str], kernels: Devices) -> str | None:
    """The one that picks the kernel. `real_grad` has complex kernels only, so its real cotangent cannot be that."""
    kinds = {"complex" in name for names in kernels.values() for name in names}
    return next((name for name in candidates if ("complex" in name) in kinds), next(iter(candidates), None))
