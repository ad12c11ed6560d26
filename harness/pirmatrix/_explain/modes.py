"""Each mode's part of a script. A new mode is one more row of `SCRIPT_MODES`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from .._data.modes import DYNAMIC, LEGACY, PIR
from .checks import Access, complaint, needs_values
from .fault import ENDINGS, Fault
from .recipe import Recipe


@dataclass(frozen=True)
class Scene:
    fault: Fault
    recipe: Recipe
    dry_run: bool
    has_startup: bool


@dataclass(frozen=True)
class ScriptMode:
    body: Callable[[ScriptMode, Scene], Iterator[str]]
    access: Callable[[Scene], Access]
    absent: str  # whether `x`, which is not None, stands for no tensor
    environment: dict[str, str] = field(default_factory=dict)  # set before Paddle is imported
    opening: tuple[str, ...] = ()  # if it ends in a `with`, the rest of the script is inside that
    gradients: tuple[str, ...] = ()  # sets `grads`, a list in the order of {inputs}
    calling: tuple[str, ...] = ("out = {call}",)  # {names} are those of the inputs

    def call(self, recipe: Recipe) -> list[str]:
        names = ", ".join(operand.name for operand in recipe.inputs.values())
        return [line.format(call=recipe.call, names=names) for line in self.calling]


def _eager(mode: ScriptMode, scene: Scene) -> Iterator[str]:
    recipe, trainable = scene.recipe, scene.fault.trial.variant.trainable
    for path, operand in recipe.inputs.items():
        name, option = operand.name, ", stop_gradient=False" if path in trainable else ""
        tensor = f"paddle.to_tensor(arrays[{name!r}]{option})"
        if path in trainable and operand.is_overwritten:
            yield f"{name} = ({name}_leaf := {tensor}).clone()  # a leaf may not be overwritten"
        else:
            yield f"{name} = {tensor}{_frozen(scene, path)}"
    yield from mode.call(recipe)
    if trainable:
        tensors = {path: f"paddle.to_tensor(arrays[{it.name!r}])" for path, it in recipe.cotangents.items()}
        # Before 3.3 the engine fails if one root lies upstream of another.
        lines, outputs, cotangents = _roots(scene, tensors, ".clone()")
        yield from lines
        yield f"paddle.autograd.backward({outputs}, {cotangents})"


def _eager_access(scene: Scene) -> Access:
    fault, tensor = scene.fault, scene.fault.path
    if fault.is_gradient or fault.is_input:
        operand = scene.recipe.inputs[fault.path]
        leaf = f"{operand.name}_leaf" if operand.is_overwritten else operand.name
        tensor = f"{leaf}.grad" if fault.is_gradient else operand.name
    return Access(tensor, f"np.asarray({tensor})" if _is_number(fault) else f"{tensor}.numpy()")


def _static(mode: ScriptMode, scene: Scene) -> Iterator[str]:
    fault, recipe, trainable = scene.fault, scene.recipe, scene.fault.trial.variant.trainable
    for path, it in recipe.inputs.items():
        declared = f"{it.name!r}, {list(it.declared_shape)}, {it.value.dtype.name!r}"
        yield f"{it.name} = paddle.static.data({declared}){_frozen(scene, path)}"
    names = [recipe.inputs[path].name for path in trainable]
    if len(names) > 3:
        yield from (f"for trainable in [{', '.join(names)}]:", "    trainable.stop_gradient = False")
    elif names:
        yield " = ".join([*(f"{name}.stop_gradient" for name in names), "False"])
    yield from mode.call(recipe)
    if names:
        for path, it in recipe.cotangents.items():
            yield f"{it.name} = paddle.static.data({it.name!r}, {path}.shape, {it.value.dtype.name!r})"
        lines, outputs, cotangents = _roots(scene, {path: it.name for path, it in recipe.cotangents.items()})
        yield from lines
        for line in mode.gradients:
            yield line.format(outputs=outputs, inputs=f"[{', '.join(names)}]", cotangents=cotangents)
    if scene.dry_run or not (needs_values(fault) or fault.finding.kind in ENDINGS):
        return
    yield "executor = paddle.static.Executor(place)"
    if scene.has_startup:
        yield from (
            "startup = paddle.static.default_startup_program()",
            "if startup.global_block().ops:",
            "    executor.run(startup)",
        )
    # What is fetched decides which buffers the executor may reuse, so it is what the run fetched.
    subject, fetched = _static_access(scene).tensor, _outputs(fault)
    if names:
        grads = [f"grads[{index}]" for index, path in enumerate(trainable) if fault.trial.grads.get(path)]
        fetched += grads if fault.trial.finished else ["*(grad for grad in grads if not absent(grad))"]
    else:
        fetched += [operand.name for operand in recipe.inputs.values()]
    fetched.sort(key=lambda text: text != subject)
    yield f"values = executor.run(feed=arrays, fetch_list=[{', '.join(fetched)}])"


def _static_access(scene: Scene) -> Access:
    fault, tensor = scene.fault, scene.fault.path
    if fault.is_gradient:
        tensor = f"grads[{fault.trial.variant.trainable.index(fault.path)}]"
    elif fault.is_input:
        tensor = scene.recipe.inputs[fault.path].name
    return Access(tensor, f"np.asarray({tensor})" if _is_number(fault) else "values[0]")


def _is_number(fault: Fault) -> bool:
    tensor = fault.tensor_in(fault.trial)
    return tensor is not None and tensor.is_number


def _outputs(fault: Fault) -> list[str]:
    if fault.forward.structure is None:  # the call never returned, so its results are not known
        return ["*(item for item in paddle.utils.flatten(out) if not absent(item) and not np.isscalar(item))"]
    return [path for path, tensor in fault.forward.outputs.items() if not tensor.is_number]


def _frozen(scene: Scene, path: str) -> str:
    trainable = scene.fault.trial.variant.trainable
    return "  # frozen" if trainable and path not in trainable and path in scene.fault.brief.differentiable else ""


def _roots(scene: Scene, cotangents: dict[str, str], suffix: str = "") -> tuple[list[str], str, str]:
    """Lines to put first, then the outputs to differentiate and their cotangents. A stopped output is left out."""
    fault = scene.fault
    is_missing = fault.finding.kind == "missing-grad"
    stopped = f"{complaint(fault)}, as the result has stop_gradient set"
    if len(cotangents) == 1:
        ((path, cotangent),) = cotangents.items()
        lines = [f"# Only {path} gets a cotangent; the other outputs are unused."] if fault.trial.variant.output else []
        lines += [f"assert not {path}.stop_gradient, {stopped!r}"] if is_missing else []
        return lines, f"[{path}]", f"[{cotangent}]"
    pairs = ", ".join(f"({path}, {cotangent})" for path, cotangent in cotangents.items())
    lines = [f"used = [pair for pair in [{pairs}] if not pair[0].stop_gradient]"]
    lines += [f"assert used, {stopped!r}"] if is_missing else []
    return lines, f"[y{suffix} for y, _ in used]", "[dy for _, dy in used]"


SCRIPT_MODES = {
    DYNAMIC: ScriptMode(_eager, _eager_access, absent="isinstance(x, paddle.Tensor) and not x._is_initialized()"),
    LEGACY: ScriptMode(
        _static,
        _static_access,
        absent="False",
        environment={"FLAGS_enable_pir_api": "0"},
        opening=("paddle.enable_static()",),
        gradients=(
            "grads = paddle.static.gradients({outputs}, {inputs}, {cotangents})",
            "grads = {{grad.name.partition('@GRAD')[0]: grad for grad in grads if grad is not None}}",
            "grads = [grads.get(item.name) for item in {inputs}]  # None where there is no gradient",
        ),
    ),
    PIR: ScriptMode(
        _static,
        _static_access,
        absent="isinstance(x, paddle.pir.Value) and 'NULL' in str(x)",
        opening=("with paddle.pir_utils.IrGuard():",),
        gradients=("grads = paddle.autograd.ir_backward.grad({outputs}, {inputs}, {cotangents}, allow_unused=True)",),
    ),
}
SCRIPT_MODES["translated"] = replace(
    SCRIPT_MODES[LEGACY], environment={"FLAGS_enable_pir_api": "0", "FLAGS_enable_pir_in_executor": "1"}
)
SCRIPT_MODES["to_static"] = replace(
    SCRIPT_MODES[DYNAMIC],
    environment={"FLAGS_enable_pir_api": "1"},
    calling=(
        "def function({names}):",
        "    return {call}",
        "out = paddle.jit.to_static(function, full_graph=True)({names})",
    ),
)
