"""The first sublayer whose inputs agree with the judge's, and whose output does not."""

from collections.abc import Sequence
from typing import Any

from .._data.case import Case
from .._data.modes import DYNAMIC, LEGACY, MODES, PIR, TO_STATIC
from .._data.text import listed
from .._data.traces import Point, Trace, distance
from .._data.trials import FORWARD, Variant
from .._judging.cells import judge_mode
from .._judging.exceptions import failed_operator
from .._judging.observations import Observations
from .search import VANISHES, Location, Search, plotted


def whole_trace(seen: Observations) -> Trace:
    return _trace(seen, DYNAMIC, _whole_variant(seen))


def find(search: Search, found: Location) -> None:
    seen, trial, difference = search.seen, search.fault.trial, found.difference
    if trial.death:
        return
    # A saved layer is the program that `to_static` makes.
    mode = TO_STATIC if MODES[search.mode].is_deployed else search.mode
    is_backward = search.fault.finding.phase == "backward"
    got = _trace(seen, mode, trial.variant if is_backward else FORWARD)
    if trial.failure:
        _find_raising(search, got, found)
    elif got.problem:
        found.note("The values inside the model could not be fetched in this mode.")
    elif (expected := _expected(search, mode, is_backward)) is None:
        found.note("No other run has the values inside the model to compare with.")
    else:
        errors = search.errors(got, expected, is_backward)
        difference.errors = plotted((it.layer, error) for it, error in errors if it.side == "output")
        # The gradient of a parameter may be zero but for rounding, so only that of the finding counts.
        errors = [it for it in errors if it[0].side != "parameter" or search.fault.subject == ("gradient", it[0].key)]
        if wrong := [point for point, error in errors if error > 1]:
            _blame(search, mode, got, expected, wrong[-1] if is_backward else wrong[0], found)
        elif search.fault.subject and search.fault.subject.role == "input":
            difference.layer = search.fault.subject.path.removeprefix("self.").rpartition(".")[0]
        elif search.fault.finding.kind in ("value", "grad") and not difference.pass_ and _dynamic_mode_is_right(search):
            found.note(VANISHES if mode == search.mode else "The program is right before it is saved.")


def _dynamic_mode_is_right(search: Search) -> bool:
    """Otherwise the values inside agree only because both sides have the fault."""
    return bool(search.recorded) or not judge_mode(search.seen, DYNAMIC).cell.failed


def _trace(seen: Observations, mode: str, variant: Variant, steps: Sequence[int] = ()) -> Trace:
    return seen.in_worker(_in_worker, mode, variant, tuple(steps))


def _in_worker(case: Case, runner: Any, mode: str, variant: Variant, steps: Sequence[int]) -> Trace:
    from .._paddle.probes import trace_layer

    return trace_layer(case, runner, mode, variant, steps)


def _whole_variant(seen: Observations) -> Variant:
    return next((trial.variant for trial in seen.trials(DYNAMIC)[1:2] if trial.finished), FORWARD)


def _expected(search: Search, mode: str, is_backward: bool) -> Trace | None:
    """Dynamic mode with all trainable also judges its own frozen variants."""
    variant = _whole_variant(search.seen) if is_backward else FORWARD
    if search.recorded:
        return search.recorded
    if mode == DYNAMIC and variant == (search.fault.trial.variant if is_backward else FORWARD):
        return None
    trace = _trace(search.seen, DYNAMIC, variant)
    return None if trace.problem else trace


def _blame(search: Search, mode: str, got: Trace, expected: Trace, point: Point, found: Location) -> None:
    is_backward = found.difference.phase == "backward"
    # A value comes from the code before its point, and a gradient from the code after it.
    found.difference.layer = layer = (
        point.outer if point.side == ("output" if is_backward else "input") else point.layer
    )
    if not layer:
        found.note("That is in the model's own forward, outside its sublayers.")
    graph = got if got.operators else _trace(search.seen, TO_STATIC, FORWARD)
    found.operators = _operators(graph)
    points = [it for it in graph.points if it.key == point.key] if not is_backward else []
    own = [place for place, (_, owner) in enumerate(found.operators) if owner == layer]
    found.suspects = points[0].steps if points and points[0].steps else own
    if len(found.suspects) > 1 and got.operators and not is_backward:
        wanted = next(it.value for it in expected.points if it.key == point.key)
        found.suspects = _narrowed(search, mode, point, wanted)
    _name_operator(found)


def _narrowed(search: Search, mode: str, point: Point, wanted: list[float]) -> list[int]:
    """The operator after the last one whose result is right: the sublayer's expected output, or as in another IR."""
    seen, right, other_mode = search.seen, [wanted], LEGACY if MODES[mode].ir != "legacy" else PIR
    other = _trace(seen, other_mode, FORWARD) if not search.recorded else Trace()
    twin = next((it for it in other.points if it.key == point.key and it.steps), None)
    if has_twin := bool(twin and distance(twin.value, wanted) <= search.tolerance):
        right += [it.value for it in _trace(seen, other_mode, FORWARD, twin.steps if twin else ()).points]
    results = _trace(seen, mode, FORWARD, point.steps).points
    agreeing = [it.steps[0] for it in results if any(distance(it.value, value) <= search.tolerance for value in right)]
    later = [step for step in point.steps if step > max(agreeing, default=-1)]
    return later[:1] if later and results and (has_twin or agreeing) else point.steps


def _find_raising(search: Search, got: Trace, found: Location) -> None:
    assert search.fault.trial.failure is not None
    found.difference.layer = got.raised_in or ""
    found.difference.op = name = failed_operator(search.fault.trial.failure)
    if got.raised_in is None and name:
        found.operators = _operators(got if got.operators else _trace(search.seen, TO_STATIC, FORWARD))
        found.suspects = [i for i, (op, _) in enumerate(found.operators) if op == name.removesuffix("_grad")]
        layers = {found.operators[place][1] for place in found.suspects}
        found.difference.layer = layers.pop() if len(layers) == 1 else ""


def layers_of_operators(seen: Observations) -> list[tuple[str, str]]:
    """Each operator of the layer's converted program, with its sublayer."""
    return _operators(_trace(seen, TO_STATIC, FORWARD))


def _operators(trace: Trace) -> list[tuple[str, str]]:
    owners = {step: it.layer if it.side == "output" else it.outer for it in trace.points for step in it.steps}
    return [(name, owners.get(place, "")) for place, name in enumerate(trace.operators)]


def _name_operator(found: Location) -> None:
    names = list(dict.fromkeys(found.operators[place][0] for place in found.suspects))
    if len(names) == 1:
        found.difference.op = names[0] + "_grad" * (found.difference.phase == "backward")
    elif names:
        found.note(f"Its operators there are {listed(names[:8])}{' among others' * (len(names) > 8)}.")
