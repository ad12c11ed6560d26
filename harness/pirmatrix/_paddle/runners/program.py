"""Build a program around the call, in the mode's IR, and run it on the mode's executor."""

import contextlib
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import paddle
from paddle.autograd import ir_backward

from ..._data import dtypes, tree
from ..._data.trials import Tensor, Trial
from .. import call_stacks, compat, fallbacks, programs, rerunning
from ..kernel_notes import noting_kernels
from . import Request, ResultPlaces, WrongExecutor
from .kept import Kept, KeptPrograms
from .result import record_result
from .setup import Setup, setup_of

RESULTS = ResultPlaces("values[{path!r}]", "values[{gradient!r}]", "values[{input!r}]", "grads[{path!r}]")
_kept = KeptPrograms[Kept]()


def steps(setup: Setup, watch: "Watch") -> None:
    with (
        watch.state_kept(),
        paddle.pir_utils.IrGuard()
        if setup.builds_pir
        else getattr(paddle.pir_utils, "OldIrGuard", contextlib.nullcontext)(),
    ):
        paddle.enable_static()
        paddle.set_flags({"FLAGS_enable_pir_in_executor": setup.runs_on_pir})
        if setup.decomposes:
            paddle.base.core._set_prim_all_enabled(True)
        main, startup = paddle.static.Program(), paddle.static.Program()
        with watch.building(main), paddle.static.program_guard(main, startup):
            feed, inputs, outputs = forward(setup, watch, main)
            if setup.trainable:
                fetched = backward(setup, watch, feed, inputs, outputs)
            else:
                fetched = outputs | {f"input {name}": inputs[name] for name in setup.watched}
                if setup.float8:
                    fetched |= {f"input {name}": paddle.cast(inputs[name], "float32") for name in setup.float8}
        watch.built(feed, fetched)
        if not setup.dry_run:  # noqa: SIM102 (a script keeps or drops each `if` as a whole)
            if watch.has_work():
                with watch.executing(setup, startup, feed, fetched):
                    values = execute(setup, watch, main, startup, feed, fetched)
                    watch.executed(values)


def forward(setup: Setup, watch: "Watch", main: Any) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
    feed, inputs = {}, {}
    for name, array in setup.arrays.items():
        feed[f"in_{name}"] = array
        inputs[name] = paddle.static.data(f"in_{name}", setup.shapes[name], array.dtype.name)
        inputs[name].stop_gradient = name not in setup.trainable
    if setup.float8:  # Paddle neither feeds nor fetches it
        inputs |= {name: paddle.cast(inputs[name], dtype) for name, dtype in setup.float8.items()}
    with watch.calling():
        out = setup.call(*inputs.values())
    outputs = setup.results(out)
    if setup.decomposes:
        parts = paddle.decomposition.decompose(main, list(outputs.values()))
        outputs = dict(zip(outputs, parts, strict=True))
    watch.returned(inputs, outputs)
    return feed, inputs, outputs


def backward(
    setup: Setup, watch: "Watch", feed: dict[str, Any], inputs: dict[str, Any], outputs: dict[str, Any]
) -> dict[str, Any]:
    """Cotangents are fed, since legacy mode may lack the ops to build a loss, and declared as their outputs are."""
    roots, fed = [], []
    for name, array in setup.cotangents.items():
        if name in outputs and not outputs[name].stop_gradient:
            feed[f"d_{name}"] = array
            fed.append(paddle.static.data(f"d_{name}", outputs[name].shape, array.dtype.name))
            if setup.copied:
                roots.append(paddle.assign(outputs[name]) if name in setup.copied else outputs[name])
            else:
                roots.append(outputs[name])
    wanted = [inputs[name] for name in setup.trainable]
    gradients = pir_gradients if setup.builds_pir else legacy_gradients
    found = gradients(roots, wanted, fed) if roots else [None] * len(wanted)
    grads = dict(zip(setup.trainable, found, strict=True))
    watch.differentiated(grads)
    fetched = outputs | {f"d({name})": grad for name, grad in grads.items() if grad is not None}
    return fetched


def pir_gradients(outputs: list[Any], inputs: list[Any], cotangents: list[Any]) -> list[Any]:
    grads = ir_backward.grad(outputs, inputs, cotangents, allow_unused=True)
    return [grad if grad is not None and "NULL" not in str(grad) else None for grad in grads]


def legacy_gradients(outputs: list[Any], inputs: list[Any], cotangents: list[Any]) -> list[Any]:
    """`static.gradients` drops the inputs that got none from its result, so match the rest up by name."""
    grads = paddle.static.gradients(outputs, inputs, cotangents)
    grads = {grad.name.partition("@GRAD")[0]: grad for grad in grads if grad is not None}
    return [dense(grads[it.name], it) if it.name in grads else None for it in inputs]


def dense(grad: Any, like: Any) -> Any:
    """A gradient that holds some rows only cannot be fetched, but can be added to zeros."""
    if grad.type.name != "SELECTED_ROWS":
        return grad
    zeros, total = (grad.block.create_var(shape=like.shape, dtype=like.dtype) for _ in range(2))
    grad.block.append_op(type="fill_any_like", inputs={"X": like}, outputs={"Out": zeros}, attrs={"value": 0.0})
    grad.block.append_op(type="sum", inputs={"X": [zeros, grad]}, outputs={"Out": total})
    return total


def execute(
    setup: Setup, watch: "Watch", main: Any, startup: Any, feed: dict[str, Any], fetched: dict[str, Any]
) -> dict[str, Any]:
    """A value that the program declares and never writes is None."""
    executor, scope = paddle.static.Executor(setup.place), paddle.base.core.Scope()
    if startup.global_block().ops:
        executor.run(startup, scope=scope)
    # Paddle's own conversion to NumPy refuses a tensor that has sequence offsets.
    tensors = executor.run(main, feed, list(fetched.values()), scope=scope, return_numpy=False)
    values = {name: np.array(it) if it._is_initialized() else None for name, it in zip(fetched, tensors, strict=True)}
    watch.release(executor, scope, feed)
    return values


@dataclass
class Watch:
    request: Request
    trial: Trial
    main: Any = None
    float8: dict[str, Any] = field(default_factory=dict)  # the outputs that are fetched as float32, before that cast
    tensors: dict[str, Tensor] = field(default_factory=dict)  # by the name that each is fetched under
    key: Hashable | None = None  # if the program may be kept
    ran: tuple[Any, Any, list[str]] | None = None  # then its executor, its scope and what was fed

    def release(self, executor: Any, scope: Any, feed: dict[str, Any]) -> None:
        if self.key is None:
            compat.release(executor, scope, feed)
        else:
            self.ran = executor, scope, list(feed)

    @contextlib.contextmanager
    def state_kept(self) -> Iterator[None]:
        with compat.mode_kept(), call_stacks.left_out():
            yield

    @contextlib.contextmanager
    def building(self, main: Any) -> Iterator[None]:
        self.main = main
        with paddle.utils.unique_name.guard():
            yield

    @contextlib.contextmanager
    def calling(self) -> Iterator[None]:
        try:
            with compat.custom_backward_refused():
                yield
        finally:
            self.trial.ops = compat.op_names(self.main)
            if paddle.in_dynamic_mode():
                raise WrongExecutor("the call switched to dynamic mode")

    def results(self, out: Any) -> dict[str, Any]:
        outputs = record_result(out, compat.is_graph_value, self.trial)
        self.float8 = {path: it for path, it in outputs.items() if compat.dtype_name(it.dtype) in dtypes.FLOAT8}
        return outputs | {path: paddle.cast(value, "float32") for path, value in self.float8.items()}

    def returned(self, inputs: dict[str, Any], outputs: dict[str, Any]) -> None:
        trial, mode = self.trial, self.request.mode
        if mode.decomposes:
            left = compat.op_names(self.main)
            trial.decomposed_ops, trial.ops = list(Counter(trial.ops) - Counter(left)), left
        trial.outputs.update({path: self._declared(path, value) for path, value in (outputs | self.float8).items()})
        if trial.variant.trainable:
            wanted = (outputs[path] for path in self.request.cotangents if path in outputs)
            trial.ops_without_backward = compat.ops_without_backward(self.main, wanted)
        else:
            trial.repeated_outputs = list(_repeated(outputs, inputs.values() if mode.ir == "legacy" else ()))

    def differentiated(self, grads: dict[str, Any]) -> None:
        trial = self.trial
        trial.grads = {path: None if it is None else self._declared(f"d({path})", it) for path, it in grads.items()}
        trial.ops = compat.op_names(self.main)
        # A gradient may be decomposed where its forward is not.
        if self.request.mode.decomposes and any(trial.grads.values()):
            trial.decomposed_ops += [] if any(name.endswith("_grad") for name in trial.ops) else ["the backward"]

    def built(self, feed: dict[str, Any], fetched: dict[str, Any]) -> None:
        if not self.request.reads_graph:
            return
        labels = {f"in_{path}": path for path in self.request.case.arrays}
        labels |= {f"d_{path}": f"d({path})" for path in self.request.cotangents if f"d_{path}" in feed}
        self.trial.nodes = programs.read(self.main, labels, {name: fetched[name] for name in self.tensors})
        if self.request.dry_run and self.request.mode.ir == "legacy":
            self.trial.translated = programs.translated(self.main, labels)

    def has_work(self) -> bool:
        """A call that returns nothing may still overwrite an input."""
        return bool(self.tensors or (self.request.case.watched and self.trial.ops and not self.trial.variant.trainable))

    @contextlib.contextmanager
    def executing(self, setup: Setup, startup: Any, feed: dict[str, Any], fetched: dict[str, Any]) -> Iterator[None]:
        def alone(name: str) -> Any:
            block = self.main.global_block()
            for op in [op for op in block.ops if op.name() == "pd_op.fetch"]:
                block.remove_op(op)
            with contextlib.suppress(RuntimeError):
                return execute(setup, self, self.main, startup, feed, {name: fetched[name]})[name]
            return None

        if not setup.builds_pir:
            self.main.clone = lambda: self.main  # it starts once, so the executor need not copy it, which it does twice
        if self.key is not None and not (_kept.has_room() and rerunning.can_rerun(self.main, self.trial.ops, startup)):
            self.key = None
        notes_kernels = self.request.notes_kernels and setup.runs_on_pir
        starts: list[tuple[Any, ...]] = []
        with (
            compat.executors_used() as used,
            noting_kernels(self.request.case, self.trial) if notes_kernels else contextlib.nullcontext(),
            fallbacks.in_program(self.main, self.trial),
            rerunning.noting_starts(starts),
        ):
            try:
                yield
            except RuntimeError as error:
                # 2.6 raises where 3.x returns None, and does not say for which value.
                if "Tensor not initialized yet" not in str(error) or not setup.builds_pir:
                    raise
                self.key = None
                values = {name: alone(name) for name in fetched}
                if all(value is None for value in values.values()):
                    raise
                self.executed(values)
        self.trial.executed = used == {self.request.mode.executor}
        if not self.trial.executed:
            ran_on = " and ".join(sorted(used)) or "no"
            raise WrongExecutor(f"the program ran on {ran_on} executor, not {self.request.mode.executor}")
        if self.ran and len(starts) == 1:
            started = rerunning.StartedProgram(*self.ran, starts[0], "pir" if setup.runs_on_pir else "legacy")
            _kept.programs[self.key] = Kept.after(started, list(fetched), self.trial, self.tensors)

    def executed(self, values: dict[str, Any]) -> None:
        for name, tensor in self.tensors.items():
            tensor.value = None if values[name] is None else compat.as_declared(values[name], tensor.declared_dtype)
        arrays = self.request.case.arrays
        self.trial.changed_inputs = {
            path: compat.as_declared(value, dtypes.name_of(arrays[path]))
            for path in arrays
            if (value := values.get(f"input {path}")) is not None
        }

    def _declared(self, name: str, value: Any) -> Tensor:
        self.tensors[name] = Tensor(declared_shape=tuple(value.shape), declared_dtype=compat.dtype_name(value.dtype))
        return self.tensors[name]


def run(request: Request, trial: Trial) -> None:
    key = _kept.key(request, trial.variant)
    if key in _kept.programs and _has_run_again(key, request, trial):
        return
    case, setup, watch = request.case, setup_of(request, trial.variant), Watch(request, trial, key=key)

    def call(*values: Any) -> Any:
        arguments = tree.substitute(case.arguments, dict(zip(case.arrays, values, strict=True)))
        return case.callee.function(paddle, **arguments)

    setup.call, setup.results = call, watch.results
    steps(setup, watch)


def release_executors() -> None:
    _kept.clear()


def _has_run_again(key: Hashable, request: Request, trial: Trial) -> bool:
    """If the kept program raises, a new one says how. So no failure depends on what ran before."""
    kept = _kept.programs[key]
    feed = {f"in_{path}": compat.to_paddle(array) for path, array in request.case.arrays.items()}
    feed |= {f"d_{path}": compat.to_paddle(array) for path, array in request.cotangents.items()}
    try:
        values = kept.program.run(feed)
    except Exception:
        _kept.drop(key)
        paddle.seed(request.seed)
        return False
    Watch(request, trial, tensors=kept.copied_into(trial)).executed(dict(zip(kept.fetched, values, strict=True)))
    return True


def _repeated(outputs: Mapping[str, Any], inputs: Iterable[Any]) -> Iterator[str]:
    """A value that is returned twice would keep one cotangent, and a legacy input that is returned as it is, none."""
    taken = set(map(compat.value_name, inputs))
    for path, value in outputs.items():
        if compat.value_name(value) in taken:
            yield path
        taken.add(compat.value_name(value))
