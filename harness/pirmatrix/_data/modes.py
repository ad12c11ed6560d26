"""The modes. Each is described here and nowhere else: its IR, what runs it, and how a script repeats it."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal

from .errors import UsageError, suggestion

DYNAMIC, LEGACY, PIR = DEFAULT_MODES = "dynamic", "legacy", "pir"
TRANSLATED, TO_STATIC, SAVED, PREDICTOR = "translated", "to_static", "saved", "predictor"
MODES_OF_LAYER = (*DEFAULT_MODES, TO_STATIC)
MODES_OF_FILE = {"legacy": (LEGACY, TRANSLATED, SAVED, PREDICTOR), "pir": (PIR, SAVED, PREDICTOR)}  # by its IR
Ir = Literal["legacy", "pir"]


@dataclass(frozen=True)
class Mode:
    runner: str  # the module of `_paddle.runners` that makes the call
    ir: Ir | None = None  # what the Python function builds
    executor: Ir | None = None  # for a mode that builds a program and hands it to an executor itself
    has_backward: bool = True  # a deployed model has none, and does not hand back its inputs either
    converts: bool = False  # with `to_static`, in the IR that the build's users get
    decomposes: bool = False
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
_PIR = Mode(
    "program",
    ir="pir",
    executor="pir",
    opening=("with paddle.pir_utils.IrGuard():",),
    gradients=("grads = paddle.autograd.ir_backward.grad({outputs}, {inputs}, {cotangents}, allow_unused=True)",),
    absent="isinstance(x, paddle.pir.Value) and 'NULL' in str(x)",
)
_FUNCTION = ("def function({names}):", "    return {call}")
_SAVING = (
    *_FUNCTION,
    "given = {{'x%d' % index: tensor for index, tensor in enumerate([{names}])}}",
    "specs = [paddle.static.InputSpec.from_tensor(tensor, name) for name, tensor in given.items()]",
    "prefix = tempfile.mkdtemp() + '/model'",
    "paddle.jit.save(paddle.jit.to_static(function, specs, full_graph=True), prefix)",
)
_AS_RETURNED = "out = paddle.utils.pack_sequence_as(function({names}), out)  # in the form that the function gives"
MODES = {
    DYNAMIC: Mode("eager"),
    LEGACY: _LEGACY,
    PIR: _PIR,
    # The PIR executor translates a legacy program first. Old saved models run this way.
    TRANSLATED: replace(
        _LEGACY, executor="pir", environment=_LEGACY.environment | {"FLAGS_enable_pir_in_executor": "1"}
    ),
    TO_STATIC: Mode(
        "to_static",
        converts=True,
        calling=(*_FUNCTION, "out = paddle.jit.to_static(function, backend=None, full_graph=True)({names})"),
    ),
    SAVED: Mode(
        "saved",
        has_backward=False,
        converts=True,
        calling=(*_SAVING, "out = paddle.utils.flatten(paddle.jit.load(prefix)({names}))", _AS_RETURNED),
    ),
    PREDICTOR: Mode(
        "predictor",
        has_backward=False,
        converts=True,
        calling=(
            *_SAVING,
            "program = prefix + ('.json' if paddle.framework.use_pir_api() else '.pdmodel')",
            "parameters = prefix + '.pdiparams' if os.path.exists(prefix + '.pdiparams') else ''",
            "predictor = paddle.inference.create_predictor(paddle.inference.Config(program, parameters))",
            "for name in predictor.get_input_names():",
            "    predictor.get_input_handle(name).copy_from_cpu(given[name].numpy())",
            "predictor.run()",
            "out = [predictor.get_output_handle(name).copy_to_cpu() for name in predictor.get_output_names()]",
            "out = [paddle.to_tensor(array) for array in out]",
            _AS_RETURNED,
        ),
    ),
    "prim": replace(
        _PIR,
        decomposes=True,
        opening=("paddle.base.core._set_prim_all_enabled(True)", *_PIR.opening),
        calling=(
            "out = {call}",
            "parts = paddle.decomposition.decompose(paddle.static.default_main_program(), paddle.utils.flatten(out))",
            "out = paddle.utils.pack_sequence_as(out, parts)",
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
