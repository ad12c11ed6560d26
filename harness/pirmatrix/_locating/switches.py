"""The optional parts of the PIR executor, and the one without which a fault goes away."""

import contextlib
from dataclasses import dataclass, replace
from typing import Any

from .._data.case import Case
from .._data.trials import Trial
from .._judging.observations import OpBug
from .search import Location, Search


@dataclass(frozen=True)
class Switch:
    name: str
    flag: str
    off: Any

    @property
    def setting(self) -> str:
        return f"{self.flag}={self.off:g}"


SWITCHES = (
    Switch("inplace_pass", "FLAGS_pir_apply_inplace_pass", False),
    Switch("CINN", "FLAGS_use_cinn", False),
    Switch("oneDNN", "FLAGS_use_onednn", False),
    Switch("MKL-DNN", "FLAGS_use_mkldnn", False),
    Switch("garbage collection", "FLAGS_eager_delete_tensor_gb", -1.0),
    Switch("multi-threaded scheduling", "FLAGS_enable_pir_in_executor_trace_run", True),
)


def flags_of_build(*_: object) -> dict[str, Any]:
    """This runs in a worker."""
    from .._paddle.compat import known_flags

    return known_flags([switch.flag for switch in SWITCHES])


def find_cure(search: Search, found: Location) -> None:
    flags = search.seen.in_worker(flags_of_build)
    active = [it for it in SWITCHES if flags.get(it.flag, it.off) != it.off]
    if len(active) > 1 and _is_same_without(search, active):  # as for most faults, which saves a run for each
        return
    for switch in active:
        with contextlib.suppress(OpBug):
            if search.is_cured_in(search.seen.in_worker(_without, search.mode, [switch])):
                found.difference.pass_, found.difference.flag = switch.name, switch.setting
                return


def _is_same_without(search: Search, switches: list[Switch]) -> bool:
    try:
        return search.is_same_in(search.seen.in_worker(_without, search.mode, switches))
    except OpBug:
        return search.fault.trial.death is not None


def _without(case: Case, runner: Any, mode: str, switches: list[Switch]) -> list[Trial]:
    from .._paddle.compat import flags

    own = replace(case, callee=replace(case.callee))  # or it would share the programs that were built with the pass
    with flags({it.flag: it.off for it in switches}):
        return [it for it in runner.observe(own, mode) if isinstance(it, Trial)]
