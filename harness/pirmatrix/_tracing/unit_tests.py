"""Which test of a traced script is running, and how each one ends. This imports no Paddle."""

import contextlib
import functools
import os
import sys
import unittest
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from . import journal

VARIABLE = "PIRMATRIX_TRACED_TEST"  # so that a process which a test starts counts for it
_with_pir: set[str] = set()


def current_test() -> str:
    return os.environ.get(VARIABLE, "")


@contextlib.contextmanager
def running(test: str) -> Iterator[None]:
    os.environ[VARIABLE] = test = " ".join(test.encode("ascii", "backslashreplace").decode().replace("\0", "").split())
    journal.note("test", test, journal.UNFINISHED)
    try:
        yield
    finally:
        os.environ.pop(VARIABLE, None)


def note_ending(ending: journal.Ending) -> None:
    journal.note("test", current_test(), ending)


def note_pir_program() -> None:
    if (test := current_test()) and test not in _with_pir:
        _with_pir.add(test)
        journal.note("pir", test)


def watch_unittest() -> None:
    """Under pytest, our plugin has named the test already."""

    @functools.wraps(run := unittest.TestCase.run)
    def run_and_note(test: unittest.TestCase, result: Any = None) -> Any:
        if current_test() or not isinstance(result, unittest.TestResult):
            return run(test, result)
        with running(_name_of(test)):
            failed, skipped = len(result.errors) + len(result.failures), len(result.skipped)
            returned = run(test, result)
            has_failed = len(result.errors) + len(result.failures) > failed
            note_ending("failed" if has_failed else "skipped" if len(result.skipped) > skipped else "passed")
            return returned

    unittest.TestCase.run = run_and_note  # type: ignore[method-assign,assignment]


def _name_of(test: unittest.TestCase) -> str:
    """As pytest would write it."""
    module = type(test).__module__
    file = Path(getattr(sys.modules.get(module), "__file__", None) or module).name
    return f"{file}::{test.id().removeprefix(f'{module}.').replace('.', '::')}"
