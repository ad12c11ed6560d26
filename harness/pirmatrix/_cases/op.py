"""The description of one op under test."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

from .._data.stand_in import StandIn

NAME = re.compile(r"\w[\w.]*")


@dataclass(frozen=True)
class Op:
    """One op: how to make its inputs, how to call Paddle, and what the answer should be.

    Args:
        name: The op's row in the matrix, and the stem of its case file.
        inputs: `inputs(rng, **case)` returns the arguments by name. Its float64 arrays are rounded to the cell's
            dtype, and other arrays keep theirs. If it has a `dtype` parameter, that gets the dtype's name.
        call: `call(paddle, **arguments)`, the same in every mode. Arrays arrive as tensors, also inside lists.
        reference: `reference(**arguments)` returns what `call` should, computed in float64.
        grad: The arguments to differentiate by. One that is `None` in a case is skipped there.
        api: The public function or class under test, such as `"paddle.nn.functional.softmax"`.
        fused: Operator names, one of which the graph holds unless Paddle has decomposed the call.
        inplace: The arguments that the call may overwrite.
        counterpart: What the reference is tested against, and how that one's arguments differ.
        random: The result is a draw, so the reference is `reference(drawn, **arguments)`. It gets Paddle's outputs
            as a list, asserts what must hold of them, and returns what they should be given that draw.
        stand_ins: Kernels to register where the build has no CPU kernel of that name.
        setup: `setup(paddle)` does slow work, such as compiling an operator, once in each worker and with no timeout
            of a cell's.
    """

    name: str
    inputs: Callable[..., Mapping[str, Any]]
    call: Callable[..., Any]
    reference: Callable[..., Any] | None = None
    grad: Sequence[str] = ()
    _: KW_ONLY
    api: str | None = None
    fused: Sequence[str] = ()
    inplace: Sequence[str] = ()
    counterpart: str | None = None
    random: bool = False
    stand_ins: Sequence[StandIn] = ()
    setup: Callable[[Any], object] | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not NAME.fullmatch(self.name):
            raise ValueError(f"an op's name is made of letters, digits, '_' and '.', not {self.name!r}")
        for field in ("inputs", "call", "reference", "setup"):
            function = getattr(self, field)
            if not callable(function) and (function is not None or field in ("inputs", "call")):
                raise TypeError(f"{self.name}: `{field}` must be a function, not {type(function).__name__}")
        if self.random and self.reference is None:
            raise TypeError(f"{self.name}: a random op needs a `reference`, since modes need not draw alike")
        for field in ("grad", "fused", "inplace"):
            names = getattr(self, field)
            # ("x") is a common slip for ("x",).
            object.__setattr__(self, field, (names,) if isinstance(names, str) else tuple(names))
        if not isinstance(self.stand_ins, Sequence) or not all(isinstance(it, StandIn) for it in self.stand_ins):
            raise TypeError(f"{self.name}: `stand_ins` must be a list of StandIn")
