"""Finding the optional part of the PIR executor without which a fault goes away."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from .._data.text import listed
from .._locating.switches import SWITCHES, Switch

CONFIRMATIONS = 5  # each way, so that a fault which shows every other time is blamed once in a thousand

FLAKY = "The fault does not show in every fresh worker, so no pass can be blamed."


@dataclass(frozen=True)
class PassSearch:
    text: str
    cure: dict[str, Any] = field(default_factory=dict)


def isolate(flags: Mapping[str, Any], is_gone: Callable[[dict[str, Any]], bool], is_slow: bool) -> PassSearch:
    """`flags` are the build's, and `is_gone` reruns with others. A slow fault, a hang, is repeated less often."""
    active = [switch for switch in SWITCHES if flags.get(switch.flag, switch.off) != switch.off]
    if not active:
        return PassSearch("This build's executor has no optional pass switched on.")
    cures = [[switch] for switch in active if is_gone(_off([switch]))]
    if len(active) > 1 and is_gone(_off(active)) and not cures:
        cures = [active]
    if not cures:
        names = listed(switch.name for switch in active)
        return PassSearch(f"No optional pass matters: it still fails with {names} off, each alone and all together.")
    holds = all(is_gone(_off(cure)) for cure in cures for _ in range(CONFIRMATIONS))
    if not holds or any(is_gone({}) for _ in range(1 if is_slow else CONFIRMATIONS)):
        return PassSearch(FLAKY)
    return PassSearch(f"The fault goes away {', and also '.join(map(_described, cures))}.", _off(cures[0]))


def _off(switches: Sequence[Switch]) -> dict[str, Any]:
    return {switch.flag: switch.off for switch in switches}


def _described(switches: Sequence[Switch]) -> str:
    settings = " ".join(switch.setting for switch in switches)
    return f"with {listed(switch.name for switch in switches)} off{' together' * (len(switches) > 1)} ({settings})"
