"""The pytest plugin once it has been asked for: one item for each cell, after the user's own tests."""

from __future__ import annotations

from collections import Counter
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

import pytest

from .._data.errors import UsageError
from .._data.text import counted, printable
from . import workers
from .options import Options
from .suite import Suite, Test

ROOT_ID = "pirmatrix"
MAX_REFUSALS = 100


class Collection:
    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        self.header: list[str] = []

    # Before pytest-xdist starts its workers, where a usage error would come out as a crash.
    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self) -> None:
        try:
            self.suite = Suite(Options.gather(lambda name: self.config.getoption(f"pirmatrix_{name}")))
            self.tests = list(self.suite.tests())
            if not self.config.option.collectonly and not hasattr(self.config, "workerinput"):
                host = self.suite.host()
                facts = f"pirmatrix: {host.build} on {host.device}, seed {self.suite.settings.seed}"
                self.header = [printable(line) for line in (facts, *host.notes)]
        except UsageError as error:
            raise pytest.UsageError(f"pirmatrix: {printable(str(error))}") from None
        if self.config.pluginmanager.has_plugin("dsession"):  # this process runs no test
            workers.close()

    def pytest_report_header(self) -> list[str]:
        return self.header

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        report = yield
        if isinstance(collector, pytest.Session) and report.passed:
            # -k matches the names of an item's parents, so under "pirmatrix" every cell would answer to `-k pir`.
            report.result.append(Cells.from_parent(collector, name="cells", nodeid=ROOT_ID, tests=self.tests))
        return report

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if isinstance(item, CellItem) and isinstance(report.longrepr, tuple):
            report.longrepr = (ROOT_ID, 1, report.longrepr[2])  # a skip would point at this file
            vars(report)["skip_kind"] = item.skip_kind  # pytest-xdist sends it along
        return report

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        lines = [*self._refusals(), *_tallies(terminalreporter.stats)]
        if lines:
            terminalreporter.section("pirmatrix")
            terminalreporter.line("\n".join(lines))

    def pytest_sessionfinish(self) -> None:
        workers.close()

    def _refusals(self) -> Iterator[str]:
        refused = self.suite.refused
        yield from (printable(str(refusal)) for refusal in refused[:MAX_REFUSALS])
        if refused:
            rest = " -rs lists them all." if len(refused) > MAX_REFUSALS else ""
            yield f"{counted(len(refused), 'line')} of the calls could not be run.{rest}"


class Cells(pytest.Collector):
    def __init__(self, *, tests: list[Test], **node: Any) -> None:
        super().__init__(**node)
        self.tests = tests

    def collect(self) -> list[CellItem]:
        # --lf would not know an id again that pytest had made from a name with brackets.
        return [CellItem.from_parent(self, name=it.id, nodeid=f"{ROOT_ID}::{it.id}", test=it) for it in self.tests]


class CellItem(pytest.Item):
    def __init__(self, *, test: Test, **node: Any) -> None:
        super().__init__(**node)
        self.test, self.skip_kind = test, ""

    def runtest(self) -> None:
        try:
            grade = self.test.grade()
        except UsageError as error:
            raise pytest.fail.Exception(f"pirmatrix: {printable(str(error))}", pytrace=False) from None
        self.user_properties.extend(grade.properties.items())
        self.skip_kind = grade.kind
        if grade.ending == "fail":
            pytest.fail(grade.text, pytrace=False)
        if grade.ending == "xfail":
            pytest.xfail(grade.text)
        if grade.ending == "skip":
            pytest.skip(grade.text)

    def reportinfo(self) -> tuple[Path, None, str]:
        return self.config.rootpath / ROOT_ID, None, self.name


def _tallies(stats: dict[str, list[Any]]) -> Iterator[str]:
    """What pytest's own last line hides: why cells were skipped or not compared, and that the baseline is behind."""
    ours = {
        ending: [report for report in stats.get(ending, []) if report.nodeid.startswith(f"{ROOT_ID}::")]
        for ending in ("passed", "skipped", "xfailed")
    }
    if kinds := Counter(getattr(report, "skip_kind", "") or "other" for report in ours["skipped"]):
        yield f"Skipped: {', '.join(f'{count:,} {kind}' for kind, count in kinds.most_common())}. -rs says why."
    properties = [dict(report.user_properties) for reports in ours.values() for report in reports]
    for why, count in Counter(it["not-compared"] for it in properties if "not-compared" in it).most_common():
        yield f"Recording: {counted(count, 'cell')} not compared: {why}."
    if outdating := sum("outdates-baseline" in it for it in properties):
        yield f"Improved, new or changed: {counted(outdating, 'cell')}. `pirmatrix gate --update` renews the baseline."
