"""The middle of a script: make the call as the cell's mode does, and check the finding's subject."""

from collections.abc import Iterator

from .._data import dtypes
from .._data.modes import MODES
from .checks import ENDINGS, check, complaint
from .recipe import Operand, Reproduction


def steps(repro: Reproduction) -> tuple[list[str], list[str]]:
    """The lines that run in the mode, and those that check."""
    is_program = MODES[repro.cell.mode].executor
    tensor = _subject_in_program(repro) if is_program else _eager_subject(repro)
    found = repro.fault.subject and repro.fault.trial.tensor(repro.fault.subject)
    array = "values[0]" if is_program else f"{_fetchable(tensor, _subject_dtype(repro))}.numpy()"
    array = f"np.asarray({tensor})" if found and found.is_python else array
    return list(_program(repro, tensor) if is_program else _eager(repro)), check(repro, tensor, array)


def _eager(repro: Reproduction) -> Iterator[str]:
    recipe, trainable = repro.recipe, repro.fault.trial.variant.trainable
    for path, operand in recipe.inputs.items():
        name, tensor = operand.name, _tensor(operand, ", stop_gradient=False" if path in trainable else "")
        if path in trainable and operand.is_overwritten:
            yield f"{name} = ({name}_leaf := {tensor}).clone()  # a leaf may not be overwritten"
        else:
            yield f"{name} = {tensor}{_frozen(repro, path)}"
    yield from _call(repro)
    if trainable:
        tensors = {path: f"paddle.to_tensor(arrays[{it.name!r}])" for path, it in recipe.cotangents.items()}
        for path, it in recipe.cotangents.items():
            if it.strided_by:
                yield f"if not {path}.stop_gradient:  # a hook, since backward() makes its cotangents contiguous"
                yield f"    {path}.register_hook(lambda cotangent: {it.strided_by}(paddle, cotangent.numpy()))"
        # Before 3.3 the engine fails if one root lies upstream of another.
        lines, outputs, cotangents = _roots(repro, tensors, ".clone()")
        yield from lines
        yield f"paddle.autograd.backward({outputs}, {cotangents})"


def _tensor(operand: Operand, options: str) -> str:
    opening = f"{operand.strided_by}(paddle, " if operand.strided_by else "paddle.to_tensor("
    return _restored(f"{opening}arrays[{operand.name!r}]{options})", operand)


def _restored(tensor: str, operand: Operand) -> str:
    return f"paddle.cast({tensor}, {operand.value.dtype.name!r})" if dtypes.is_float8(operand.value) else tensor


def _fetchable(tensor: str, dtype: str | None) -> str:
    return f"paddle.cast({tensor}, 'float32')" if dtype in dtypes.FLOAT8 else tensor


def _subject_dtype(repro: Reproduction) -> str | None:
    role, path = repro.fault.subject or ("output", "out")
    value = repro.fault.trial.values.get(path) if role == "output" else repro.recipe.inputs[path].value
    return None if value is None else value.dtype.name


def _eager_subject(repro: Reproduction) -> str:
    role, path = repro.fault.subject or ("output", "out")
    if role == "output":
        return path
    operand = repro.recipe.inputs[path]
    return operand.name if role == "input" else f"{operand.name}{'_leaf' * operand.is_overwritten}.grad"


def _program(repro: Reproduction, subject: str) -> Iterator[str]:
    recipe, trial, kind = repro.recipe, repro.fault.trial, repro.fault.finding.kind
    for path, it in recipe.inputs.items():
        dtype = "float32" if dtypes.is_float8(it.value) else it.value.dtype.name
        declared = f"paddle.static.data({it.name!r}, {list(it.declared_shape)}, {dtype!r})"
        yield f"{it.name} = {_restored(declared, it)}{_frozen(repro, path)}"
    names = [recipe.inputs[path].name for path in trial.variant.trainable]
    if len(names) > 3:
        yield from (f"for trainable in [{', '.join(names)}]:", "    trainable.stop_gradient = False")
    elif names:
        yield " = ".join([*(f"{name}.stop_gradient" for name in names), "False"])
    yield from _call(repro)
    if names:
        for path, it in recipe.cotangents.items():
            yield f"{it.name} = paddle.static.data({it.name!r}, {path}.shape, {it.value.dtype.name!r})"
        lines, outputs, cotangents = _roots(repro, {path: it.name for path, it in recipe.cotangents.items()})
        yield from lines
        for line in MODES[repro.cell.mode].gradients:
            yield line.format(outputs=outputs, inputs=f"[{', '.join(names)}]", cotangents=cotangents)
    if repro.dry_run or not (kind in ENDINGS or (trial.executed and kind not in ("structure", "missing-grad"))):
        return
    yield "executor = paddle.static.Executor(place)"
    if repro.has_startup:
        yield "startup = paddle.static.default_startup_program()"
        yield from ("if startup.global_block().ops:", "    executor.run(startup)")
    # What is fetched decides which buffers the executor may reuse, so it is what the run fetched.
    fetched = [path for path, tensor in repro.forward.outputs.items() if not tensor.is_python]
    if repro.forward.structure is None:  # the call never returned, so its results are not known
        fetched = ["*(item for item in paddle.utils.flatten(out) if not absent(item) and not np.isscalar(item))"]
    if names:
        grads = [f"grads[{index}]" for index, path in enumerate(trial.variant.trainable) if trial.grads.get(path)]
        fetched += grads if trial.finished else ["*(grad for grad in grads if not absent(grad))"]
    else:
        fetched += [operand.name for operand in recipe.inputs.values()]
    fetched.sort(key=lambda text: text != subject)
    dtype_of = {path: tensor.declared_dtype for path, tensor in repro.forward.outputs.items()}
    dtype_of |= {operand.name: operand.value.dtype.name for operand in recipe.inputs.values()}
    fetched = [_fetchable(text, dtype_of.get(text)) for text in fetched]
    yield f"values = executor.run(feed=arrays, fetch_list=[{', '.join(fetched)}])"


def _subject_in_program(repro: Reproduction) -> str:
    role, path = repro.fault.subject or ("output", "out")
    if role == "gradient":
        return f"grads[{repro.fault.trial.variant.trainable.index(path)}]"
    return path if role == "output" else repro.recipe.inputs[path].name


def _call(repro: Reproduction) -> list[str]:
    names = ", ".join(operand.name for operand in repro.recipe.inputs.values())
    return [line.format(call=repro.recipe.call, names=names) for line in MODES[repro.cell.mode].calling]


def _frozen(repro: Reproduction, path: str) -> str:
    trainable = repro.fault.trial.variant.trainable
    return "  # frozen" if trainable and path not in trainable and path in repro.case.differentiable else ""


def _roots(repro: Reproduction, cotangents: dict[str, str], suffix: str = "") -> tuple[list[str], str, str]:
    """Lines to put first, then the outputs to differentiate and their cotangents. A stopped output is left out."""
    fault = repro.fault
    is_missing = fault.finding.kind == "missing-grad"
    roots = {path: f"paddle.assign({path})" if path in fault.trial.copied_outputs else path for path in cotangents}
    stopped = f"{complaint(fault.finding)}, as the result has stop_gradient set"
    if len(cotangents) == 1:
        ((path, cotangent),) = cotangents.items()
        lines = [f"# Only {path} gets a cotangent; the other outputs are unused."] if fault.trial.variant.output else []
        lines += [f"assert not {path}.stop_gradient, {stopped!r}"] if is_missing else []
        return lines, f"[{roots[path]}]", f"[{cotangent}]"
    pairs = ", ".join(f"({roots[path]}, {cotangent})" for path, cotangent in cotangents.items())
    lines = [f"used = [pair for pair in [{pairs}] if not pair[0].stop_gradient]"]
    lines += [f"assert used, {stopped!r}"] if is_missing else []
    return lines, f"[y{suffix} for y, _ in used]", "[dy for _, dy in used]"
