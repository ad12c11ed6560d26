"""Cells for suites in unittest's style. `import pirmatrix` loads this, so the engine is imported only on a call."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .suite import Test

__unittest = __tracebackhide__ = True  # a failure shows the findings, and no frame of this file

_Names = str | Iterable[str]
_Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


class CellTest:
    """One cell of `cells()`."""

    def __init__(self, test: Test) -> None:
        self._test = test

    def __repr__(self) -> str:
        return self._test.id

    def check(self) -> None:
        """Run the cell. Return if it passed on Paddle's own kernel, and otherwise skip or fail the calling test."""
        import unittest

        grade = self._test.grade()
        if grade.ending == "fail":
            raise AssertionError(grade.text)
        # unittest cannot be told of an expected failure once a test has begun, so there it is a skip.
        if grade.ending == "xfail" and "pytest" in sys.modules and "PYTEST_CURRENT_TEST" in os.environ:
            sys.modules["pytest"].xfail(grade.text)
        if grade.ending != "pass":
            raise unittest.SkipTest(grade.text)


def cells(
    *only: str,
    ops: _Paths = (),
    calls: _Paths = (),
    baseline: str | os.PathLike[str] | None = None,
    case: _Names = (),
    dtype: _Names = (),
    modes: _Names = (),
    full: bool = False,
    device: str = "auto",
    dry_run: bool = False,
    stand_ins: bool = True,
    seed: int = 0,
    timeout: float = 60,
) -> list[tuple[str, CellTest]]:
    """A name and a cell for each cell of the selected ops, to give to `parameterized.expand`.

        class TestSwiglu(unittest.TestCase):
            @parameterized.expand(pirmatrix.cells("swiglu"))
            def test(self, name, cell):
                cell.check()

    `only` names ops, by name or glob. `baseline` is the gate's, and the rest are the options of `pirmatrix run`.
    Nothing runs until a cell is checked.
    """
    import warnings

    from .._data.results import Selection
    from .._data.text import split
    from .suite import Suite

    selection = Selection(
        ops=split(only),
        cases=split(_listed(case)),
        dtypes=split(_listed(dtype)),
        ops_paths=_listed(ops),
        full=full,
        modes=split(_listed(modes)),
        stand_ins=stand_ins,
        calls=_listed(calls),
    )
    path = None if baseline is None else Path(baseline)
    suite = Suite(selection, path, device=device, dry_run=dry_run, seed=seed, timeout=timeout)
    for refusal in suite.refused:
        warnings.warn(f"refused: {refusal}", stacklevel=2)
    return [(re.sub(r"\W+", "_", test.id).strip("_"), CellTest(test)) for test in suite.tests()]


def _listed(given: _Paths) -> list[str]:
    return [os.fspath(one) for one in ([given] if isinstance(given, str | os.PathLike) else given)]
