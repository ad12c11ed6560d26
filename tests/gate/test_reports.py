"""The committed baselines."""

import msgspec
import pytest

from pirmatrix._cases.catalogue.entries import catalogue
from pirmatrix._cases.op_files import find_ops
from pirmatrix._cases.optimizers.samples import optimizer_jobs
from pirmatrix._cases.programs.shipped import shipped_jobs
from pirmatrix._data.results import Results
from pirmatrix._gate.baseline import read_baseline
from pirmatrix._gate.rules import Change, compare_cell
from support import ROOT, cell


@pytest.mark.parametrize("path", sorted((ROOT / "reports").glob("*.json")), ids=lambda path: path.stem)
def test_a_baseline_holds_every_op_and_a_reason_for_every_failure(path):
    baseline = read_baseline(path)
    ops = {key.op for key in baseline.cells}
    assert {op for op in ops if not op.startswith(("paddle.", "program."))} == set(find_ops())
    if path.stem.startswith("whole-api"):
        assert {name for name, api in catalogue().items() if api.form != "alias"} <= ops
        assert {*shipped_jobs(), *optimizer_jobs()} <= ops
    records = [(key, record) for key, by_processor in baseline.cells.items() for record in by_processor.values()]
    assert [str(key) for key, record in records if record.failed and not record.reason] == []


@pytest.mark.parametrize("name", ["paddlepaddle-2.6.2", "paddlepaddle-3.0.0", "paddlepaddle-3.3.1", "whole-api-3.3.1"])
def test_an_lstm_that_reads_past_its_weights_may_raise_in_place_of_its_crash(name):
    raised = cell("error", "exception", op="LSTM", case="no_bias", mode="dynamic", evidence="none")
    run = msgspec.convert({"ops": [], "cells": [raised]}, Results)
    assert compare_cell(run.cells[0], run, read_baseline(ROOT / "reports" / f"{name}.json")).change is Change.CHANGED
