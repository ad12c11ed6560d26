"""`paddle.jit.to_static` with its defaults. SOT turns what it can into graphs, and leaves the rest to Python."""

import contextlib
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import paddle

from ..._cases.source_text import defined
from ..._data import tree
from ..._data.case import Case
from ..._data.errors import Unsuited
from ..._data.text import Verbatim, keyword_argument
from ..._data.trials import Trial
from .. import compat, fallbacks, sot_events
from . import Request, eager
from .eager import RESULTS as RESULTS
from .eager import bound, differentiate, make_tensors, run_eagerly
from .earlier_calls import call_while_frozen, call_with_twice_the_batch
from .setup import Setup


@dataclass
class Watch(eager.Watch):
    events: list[sot_events.Events] = field(default_factory=list)  # of each call

    @contextlib.contextmanager
    def calling(self, inputs: dict[str, Any]) -> Iterator[None]:
        held, arguments = self.case.callee.layer, bound(self.case, self.state, inputs.values())
        with held.holding(paddle, **arguments) if held else contextlib.nullcontext(), sot_events.noted() as events:
            self.events.append(events)
            yield


def steps(setup: Setup, watch: Watch) -> None:
    os.environ.setdefault("MIN_GRAPH_SIZE", "0")  # or a graph of under ten operators would never run
    leaves, inputs = make_tensors(setup)
    function = paddle.jit.to_static(setup.call)
    if setup.thawed:
        with watch.calling(inputs):
            call_while_frozen(setup.layer, lambda: function(*inputs.values()))
    elif setup.rebatched:
        with watch.calling(inputs):
            call_with_twice_the_batch(setup.layer, function, inputs)
    with watch.calling(inputs):
        out = function(*inputs.values())
    differentiate(setup, watch, leaves, inputs, out)


def run(request: Request, trial: Trial) -> None:
    try:
        _run_once(request, trial)
    except Unsuited:  # SOT may give up on what only a process's first call meets, such as a logger's empty cache
        vars(trial).update(vars(Trial(trial.variant)))
        if request.seed is not None:
            paddle.seed(request.seed)
        _run_once(request, trial)


def _run_once(request: Request, trial: Trial) -> None:
    def attempt(setup: Setup, watch: Watch) -> None:
        setup.call = _plain_call(request.case)
        with compat.to_static_cleaned_up(), sot_events.caches_cleared():
            steps(setup, watch)
        _note_graphs(watch.events, trial)

    with fallbacks.in_pir_executor(trial) if paddle.framework.use_pir_api() else contextlib.nullcontext():
        run_eagerly(attempt, request, trial, Watch)


@contextlib.contextmanager
def called_again_and_again(case: Case, state: dict[str, Any], trial: Trial) -> Iterator[Callable[[list[Any]], Any]]:
    def call(tensors: list[Any]) -> Any:
        with watch.calling(dict(zip(case.inputs, tensors, strict=True))):
            return function(*tensors)

    watch, function = Watch(case, trial, state), paddle.jit.to_static(_plain_call(case))
    with compat.to_static_cleaned_up(), sot_events.caches_cleared():
        yield call
    _note_graphs(watch.events, trial)


def _note_graphs(calls: list[sot_events.Events], trial: Trial) -> None:
    programs = calls[-1].programs
    trial.graph_breaks = max(it.breaks for it in calls)
    trial.ops = [name for program in programs for name in compat.op_names(program)]
    if not programs:
        trial.executed = False
        raise Unsuited("SOT left all of the call to Python, so no graph ran")
    trial.ir = "pir" if compat.is_pir_program(programs[0]) else "legacy"
    for program in programs if trial.ir == "legacy" else ():
        fallbacks.note_legacy(program, trial)


def _plain_call(case: Case) -> Callable[..., Any]:
    """It takes a tensor for each input. SOT reads all the code that it meets, so there is none of ours in between."""
    scope: dict[str, Any] = {"paddle": paddle, "np": np}

    def named(_: str, leaf: Any) -> Verbatim:
        if isinstance(leaf, Verbatim):
            return leaf
        scope[name := f"given{len(scope)}"] = leaf
        return Verbatim(name)

    def quoted(value: Any) -> str:
        has_tensors = any(isinstance(leaf, Verbatim) for _, leaf in tree.leaves(value, ""))
        return repr(tree.map_leaves(named, value, "") if has_tensors else named("", value))

    callee, names = case.callee, {path: Verbatim(f"x{place}") for place, path in enumerate(case.inputs)}
    arguments = {name: it for name, it in tree.substitute(case.arguments, names).items() if name not in case.state}
    if callee.text:
        expression = callee.text(arguments, quoted, keyword_argument)
    else:
        function, first = (callee.layer.layer, []) if callee.layer else (callee.function, ["paddle"])
        passed = [*first, *(keyword_argument(name, quoted(it)) for name, it in arguments.items())]
        expression = f"{quoted(function)}({', '.join(passed)})"
    return defined(f"def call({', '.join(names.values())}):\n    return {expression}\n", "call", scope)
