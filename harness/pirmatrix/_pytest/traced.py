"""Under `pirmatrix trace`: tells the tracer which test is running, and how it ends."""

from collections.abc import Generator

import pytest

from .._tracing import unit_tests


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item: pytest.Item) -> Generator[None, object, object]:
    with unit_tests.running(item.nodeid):
        return (yield)


def pytest_runtest_logreport(report: pytest.TestReport) -> None:
    if unit_tests.current_test() and (report.when == "call" or not report.passed):
        is_expected_failure = report.skipped and hasattr(report, "wasxfail")
        unit_tests.note_ending("failed" if is_expected_failure else report.outcome)
