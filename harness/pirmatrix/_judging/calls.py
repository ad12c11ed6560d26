"""Reading the exceptions of a listed call. Nobody vouches that it is valid, or that it is meant for a graph."""

from __future__ import annotations

import re
from dataclasses import replace

from .._data.modes import DEFAULT_MODES, DYNAMIC, LEGACY
from .._data.trials import Brief, Observations, Trial
from .exceptions import Explanation, Scene, by_rule, explain, summary

_READS_VALUES = re.compile(r"\w+\((?:Tensor|Value)\) is not supported in static graph mode")
_WRONG_TENSOR_TYPE = "please check the type of input tensors"
_NO_MEMORY = re.compile(r"MemoryError|ResourceExhausted|bad_alloc")
_DYNAMIC_ONLY = re.compile(
    r"only support '\w+\(\)' in dynamic graph mode|only (?:be )?(?:used|supported|available) in (?:dy|imperative)"
    r"|[Oo]nly supports? (?:dygraph|dynamic)|In static mode, the __setitem__ .* should not be used"
    r"|(?:Variable|Value)' object has no attribute '[a-z]\w*_'"  # an in-place method
)


def explain_call(scene: Scene) -> Explanation:
    found, latitude = explain(scene), scene.brief.latitude
    if latitude is None or scene.failure.origin not in ("paddle", "harness"):
        return found
    witness = scene.as_in(DYNAMIC if DYNAMIC in scene.observations else LEGACY)
    trials = [trial for mode in DEFAULT_MODES for trial in scene.observations.get(mode, [])]
    if witness and not any(_got_through(trial, scene.trial) for trial in trials):
        if _NO_MEMORY.search(str(witness.failure)):
            return Explanation("not-run", "too-large", f"the call is too large: {summary(witness.failure)}")
        reason = by_rule(witness)
        if reason is None or reason.cause == "partial-backward" or _WRONG_TENSOR_TYPE in witness.failure.text:
            return Explanation("blocked", "rejected", f"every mode raises: {summary(witness.failure)}")
        if found.outcome == "error" and reason.cause in ("no-kernel", "unimplemented", "dtype-rejected"):
            return replace(reason, message=f"{reason.message}\nThis mode raised {summary(scene.failure)}")
    is_static = scene.mode != DYNAMIC and not scene.trial.variant.trainable
    if is_static and (_DYNAMIC_ONLY.search(scene.failure.text) or latitude.is_dynamic_only):
        return Explanation("blocked", "dynamic-only", f"the API is for dynamic mode only: {summary(scene.failure)}")
    if scene.mode in ("pir", "to_static") and _READS_VALUES.search(scene.failure.text):
        message = f"the Python function needs a tensor's values, which a graph does not have: {summary(scene.failure)}"
        return Explanation("blocked", "no-pir-api", message)
    return found


def graph_substitute(mode: str, observations: Observations, brief: Brief) -> Explanation | None:
    """Some dynamic-only APIs do not raise in a graph, and hand back something else, as `item` does its tensor."""
    if not (brief.latitude and brief.latitude.is_dynamic_only) or mode == DYNAMIC or DYNAMIC not in observations:
        return None
    own, eager = observations[mode][0], observations[DYNAMIC][0]
    if not own.finished or (own.has_result and own.structure == eager.structure):
        return None
    return Explanation("blocked", "dynamic-only", f"the API is for dynamic mode only: a graph gets {own.structure}")


def _got_through(trial: Trial, failed: Trial) -> bool:
    """A graph that yields nothing, or a backward that yields no gradient, vouches for nothing."""
    if trial.variant != failed.variant or not trial.finished:
        return False
    return any(trial.grads.values()) if trial.variant.trainable else bool(trial.outputs or trial.executed)
