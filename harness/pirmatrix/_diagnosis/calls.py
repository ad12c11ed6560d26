"""Reading the exceptions of a listed call. Nobody vouches that it is valid, or that it is meant for a graph."""

from __future__ import annotations

import re
from dataclasses import replace

from .._observation import Trial
from .._registry.plan import DEFAULT_MODES, DYNAMIC, LEGACY
from .errors import Explanation, Scene, by_rule, explain, summary

_NO_MEMORY = re.compile(r"MemoryError|ResourceExhausted|bad_alloc")
_DYNAMIC_ONLY = re.compile(
    r"only support '\w+\(\)' in dynamic graph mode|only (?:be )?(?:used|supported|available) in (?:dy|imperative)"
    r"|[Oo]nly supports? (?:dygraph|dynamic)|[Ii]n static graph mode, .* should not be used"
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
        if reason is None or reason.cause == "partial-backward":
            return Explanation("blocked", "rejected", f"no mode accepts the call: {summary(witness.failure)}")
        if found.outcome == "error" and reason.cause in ("no-kernel", "unimplemented", "dtype-rejected"):
            return replace(reason, message=f"{reason.message}\nThis mode raised {summary(scene.failure)}")
    is_static = scene.mode != DYNAMIC and not scene.trial.variant.trainable
    if is_static and (_DYNAMIC_ONLY.search(scene.failure.text) or latitude.is_dynamic_only):
        return Explanation("blocked", "dynamic-only", f"the API is for dynamic mode only: {summary(scene.failure)}")
    return found


def _got_through(trial: Trial, failed: Trial) -> bool:
    """A graph that yields nothing, or a backward that yields no gradient, vouches for nothing."""
    if trial.variant != failed.variant or not trial.finished:
        return False
    return any(trial.grads.values()) if trial.variant.trainable else bool(trial.outputs or trial.executed)
