"""The n/m of a traced test file: which of its tests really executed a PIR program."""

from collections.abc import Iterator
from dataclasses import dataclass

from .._data.text import counted
from .journal import Traced


@dataclass(frozen=True)
class PirCounts:
    with_pir: list[str]
    without_pir: list[str]
    skipped: list[str]

    @classmethod
    def of(cls, traced: Traced) -> "PirCounts":
        counts = cls([], [], [])
        for test, ending in traced.tests.items():
            has_pir, is_skipped = test in traced.with_pir, ending == "skipped"
            group = counts.skipped if is_skipped else counts.with_pir if has_pir else counts.without_pir
            group.append(test if ending in ("passed", "skipped") else f"{test} ({ending})")
        return counts

    @property
    def total(self) -> int:
        return len(self.with_pir) + len(self.without_pir) + len(self.skipped)

    @property
    def summary(self) -> str:
        return (
            f"{len(self.with_pir):,}/{counted(self.total, 'test')} executed a PIR program, "
            f"{len(self.without_pir):,} did not; skipped here: {len(self.skipped):,}"
        )

    def lines(self) -> Iterator[str]:
        """Those that need a look come first."""
        groups = {"No PIR program": self.without_pir, "Skipped here": self.skipped, "PIR program": self.with_pir}
        return (f"{title}: {test}" for title, tests in groups.items() for test in tests)
