"""The modes. Each is described here and nowhere else: its IR, what runs it, and how a script repeats it."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal

from .errors import UsageError, suggestion

DYNAMIC, LEGACY, PIR = DEFAULT_MODES = "dynamic", "legacy", "pir"
Ir = Literal["legacy", "pir"]


@dataclass(frozen=True)
class Mode:
    runner: str  # the module of `_paddle.runners` that makes the call
    ir: Ir | None = None  # what the Python function builds
    executor: Ir | None = None  # for a mode that builds a program and hands it to an executor itself
    has_backward: bool = True
    # The parts of a script.
    environment: dict[str, str] = field(default_factory=dict)  # set before Paddle is imported
    opening: tuple[str, ...] = ()  # if it ends in a `with`, the rest of the script is inside that
    calling: tuple[str, ...] = ("out = {call}",)  # {names} are those of the inputs
    gradients: tuple[str, ...] = ()  # sets `grads`, a list in the order of {inputs}
    absent: str = "isinstance(x, paddle.Tensor) and not x._is_initialized()"  # whether `x` stands for no tensor


_LEGACY = Mode(
    "program",
    ir="legacy",
    executor="legacy",
    environment={"FLAGS_enable_pir_api": "0"},
    opening=("paddle.enable_static()",),
    gradients=(
        "grads = paddle.static.gradients({outputs}, {inputs}, {cotangents})",
        "grads = {{grad.name.partition('@GRAD')[0]: grad for grad in grads if grad is not None}}",
        "grads = [grads.get(item.name) for item in {inputs}]  # None where there is no gradient",
    ),
    absent="",
)
MODES = {
    DYNAMIC: Mode("eager"),
    LEGACY: _LEGACY,
    PIR: Mode(
        "program",
        ir="pir",
        executor="pir",
        opening=("with paddle.pir_utils.IrGuard():",),
        gradients=("grads = paddle.autograd.ir_backward.grad({outputs}, {inputs}, {cotangents}, allow_unused=True)",),
        absent="isinstance(x, paddle.pir.Value) and 'NULL' in str(x)",
    ),
    # The PIR executor translates a legacy program first. Old saved models run this way.
    "translated": replace(
        _LEGACY, executor="pir", environment=_LEGACY.environment | {"FLAGS_enable_pir_in_executor": "1"}
    ),
    "to_static": Mode(
        "to_static",
        ir="pir",
        environment={"FLAGS_enable_pir_api": "1"},
        calling=(
            "def function({names}):",
            "    return {call}",
            "out = paddle.jit.to_static(function, backend=None, full_graph=True)({names})",
        ),
    ),
}


def modes_named(given: Iterable[str]) -> tuple[str, ...]:
    """In the order in which they run. None given means the default ones."""
    names = [name.lower() for name in given]
    for name in names:
        if name not in MODES:
            raise UsageError(f"unknown mode {name!r}.{suggestion(name, MODES)}")
    return tuple(mode for mode in MODES if mode in names) or DEFAULT_MODES


def mode_title(mode: str) -> str:
    return "PIR" if mode == PIR else mode
