"""Cells for suites in unittest's style. `import pirmatrix` loads this, so the engine is imported only on a call."""

from __future__ import annotations

import os
import re
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .options import Names, Paths
    from .suite import Test

__unittest = __tracebackhide__ = True  # a failure shows the findings, and no frame of this file


class CellTest:
    """One cell of `cells()`."""

    def __init__(self, test: Test) -> None:
        self._test = test

    def __repr__(self) -> str:
        return self._test.id

    def check(self) -> None:
        """Run the cell. Return if it passed on Paddle's own kernel, and otherwise skip or fail the calling test."""
        import unittest
        import warnings

        grade = self._test.grade()
        if grade.ending == "fail":
            raise AssertionError(grade.text)
        # unittest cannot be told of an expected failure once a test has begun, so there it is a skip.
        if grade.ending == "xfail" and "pytest" in sys.modules and "PYTEST_CURRENT_TEST" in os.environ:
            sys.modules["pytest"].xfail(grade.text)
        if grade.ending != "pass":
            raise unittest.SkipTest(grade.text)
        if why := grade.properties.get("not-compared"):
            warnings.warn(f"{self} was not compared with the recording: {why}", stacklevel=2)


def cells(
    *only: str,
    all: bool = False,
    ops: Paths = (),
    calls: Paths = (),
    call: Names = (),
    baseline: str | os.PathLike[str] | None = None,
    case: Names = (),
    dtype: Names = (),
    modes: Names = (),
    vary: Names = (),
    order: int = 1,
    against: Paths = (),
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

    `only` names ops or APIs, by name or glob. `baseline` is the gate's, and the rest are options of `pirmatrix run`.
    Nothing runs until a cell is checked.
    """
    given = dict(locals())
    import warnings

    from .options import Options
    from .suite import Suite

    suite = Suite(Options.gather(given.__getitem__))
    for refusal in suite.refused:
        warnings.warn(f"refused: {refusal}", stacklevel=2)
    return [(re.sub(r"\W+", "_", test.id).strip("_"), CellTest(test)) for test in suite.tests()]
