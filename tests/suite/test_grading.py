"""What a test does with cells that not every machine can produce."""

import msgspec
import pytest

from pirmatrix._data.results import Results
from pirmatrix._gate.records import Baseline
from pirmatrix._gate.rules import compare_cell
from pirmatrix._gate.update import updated
from pirmatrix._pytest.grading import grade
from support import cell

BLOCKED = cell("blocked", "exception", evidence="none", causes=["no-kernel"])
NEEDS_AVX512 = cell("blocked", evidence="none", causes=["cpu-instruction"])
AROUND_STAND_IN = cell(evidence="stand-in")


def graded(new, old=None):
    """This run has AVX-512, and the baseline's did not."""
    run = msgspec.convert({"ops": [], "cells": [new], "avx512": True}, Results)
    before = old and msgspec.convert({"ops": [], "cells": [old], "avx512": False}, Results)
    baseline = before and updated(Baseline(run.build, run.device), before)
    return grade(run.cells[0], run, baseline and compare_cell(run.cells[0], run, baseline))


@pytest.mark.parametrize(
    ("old", "new", "ending", "text"),
    [
        (None, BLOCKED, "skip", "blocked (no-kernel): add: the exception message"),
        (None, cell("not-run", evidence="none", causes=["dry-run"]), "skip", "not-run (dry-run)"),
        (None, AROUND_STAND_IN, "skip", "unverified (stand-in)"),
        (None, cell(causes=["random"]), "skip", "unverified (random)"),
        (None, cell("mismatch", "grad", evidence="stand-in"), "fail", "the grad message"),
        (None, cell("timeout", "timeout"), "fail", "the timeout message"),
        (cell(), BLOCKED, "fail", "regressed: passed, now blocked (no-kernel)"),
        (cell(), AROUND_STAND_IN, "fail", "regressed: evidence is weaker"),
        (BLOCKED, BLOCKED, "skip", "blocked (no-kernel)"),
        (BLOCKED, cell("crash", "crash"), "fail", "regressed: was blocked"),
        (cell("mismatch", "value", "grad"), cell("mismatch", "grad"), "xfail", "known mismatch: the grad message"),
        (NEEDS_AVX512, cell("crash", "crash"), "fail", "regressed: was blocked (cpu-instruction), now fails"),
        (cell(compared={"elements": 6}), cell(compared={"elements": 3}), "fail", "regressed: compares fewer"),
        (cell("mismatch", "value"), cell("mismatch", "value", compared={}), "xfail", "known mismatch"),
        (NEEDS_AVX512, cell(), "pass", ""),
    ],
)
def test_endings(old, new, ending, text):
    result = graded(new, old)
    assert result.ending == ending
    assert result.text.startswith(text)


@pytest.mark.parametrize("outcome", ["error", "blocked"])
def test_paddles_text_cannot_steer_a_terminal(outcome):
    findings = [{"kind": "exception", "message": "a\x1b[2Jb", "detail": "c\x00"}]
    result = graded(cell(outcome, call="d\x07") | {"findings": findings})
    assert not {"\x1b", "\x00", "\x07"} & set(result.text + result.properties["call"])
