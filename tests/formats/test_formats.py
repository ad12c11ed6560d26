"""A stored file of each format version opens whole. Add samples; never regenerate these."""

import json
from pathlib import Path

import pytest

from pirmatrix import Op
from pirmatrix._cases.case_files import CaseTable, read_cases
from pirmatrix._data.errors import UsageError
from pirmatrix._data.results_file import read_results, write_results
from pirmatrix._gate.baseline import read_baseline, write_baseline
from pirmatrix._gate.records import CellRecord

HERE = Path(__file__).parent
OP = Op("sample", inputs=lambda rng, **case: {}, call=lambda paddle: None)


def test_results_1_round_trips(tmp_path):
    stored, copy = HERE / "results-1.json", tmp_path / "copy.json"
    results = read_results(stored)
    assert {cell.outcome for cell in results.cells} == {"pass", "mismatch", "blocked"}

    write_results(copy, results)
    assert read_results(copy) == results
    # The writer may add top-level fields, but must lose nothing.
    original, rewritten = json.loads(stored.read_text()), json.loads(copy.read_text())
    assert {key: rewritten.get(key) for key in original} == original


def test_baseline_1_opens_whole(tmp_path):
    baseline = read_baseline(HERE / "baseline-1.json")
    assert (baseline.build.version, baseline.device, baseline.flags, len(baseline.cells)) == ("3.3.1", "cpu", None, 14)
    checks, reason = ("gradients", "reference"), "The scalar is rounded to float32."
    wrong = CellRecord("mismatch", "kernel", checks, ("grad", "value"), reason=reason)
    assert baseline.cells["scale", "basic", "float64", "pir"] == {False: wrong}

    write_baseline(tmp_path / "copy.json", baseline)
    assert read_baseline(tmp_path / "copy.json") == baseline


def test_baseline_2_round_trips(tmp_path):
    stored, copy = HERE / "baseline-2.json", tmp_path / "copy.json"
    baseline = read_baseline(stored)
    attention = baseline.cells["attention", "basic", "bfloat16", "pir"]
    assert (attention[False].outcome, attention[True].unstable_kinds) == ("blocked", {"grad"})
    assert baseline.cells["softmax", "last-axis", "float64", "legacy"][True].compared == (1, 1, 48)

    write_baseline(copy, baseline)
    assert copy.read_text() == stored.read_text()


def test_cases_1_opens_whole():
    values = {"shape": [2, 3], "axis": -1, "scale": 0.5, "causal": True, "norm": "rmsnorm", "options": {"heads": 4}}
    assert read_cases(HERE / "cases-1.toml", OP) == (
        CaseTable("default", {}, ("float32", "float64")),
        CaseTable("every-value", values, ("bfloat16",)),
        CaseTable("large.v2", {"shape": [64, 1024]}, ("float16", "float32"), extended=True, unknown_dims=True),
    )


def test_case_file_2():
    assert [(case.name, case.parameters, case.grad) for case in read_cases(HERE / "cases-2.toml", OP)] == [
        ("default", {}, None),
        ("x_alone", {"shape": [2, 3]}, ("x",)),
        ("forward_only", {}, ()),
    ]


@pytest.mark.parametrize(("schema", "message"), [('"1"', "without quotes"), ("true", "whole number"), ("3", "unknown")])
def test_a_case_file_of_no_known_version_is_refused(tmp_path, schema, message):
    path = tmp_path / "sample.toml"
    path.write_text((HERE / "cases-1.toml").read_text().replace("schema = 1", f"schema = {schema}"))
    with pytest.raises(UsageError, match=rf"sample\.toml:2: .*{message}"):
        read_cases(path, OP)
