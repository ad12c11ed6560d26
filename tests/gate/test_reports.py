"""The committed baselines."""

import pytest

from pirmatrix._cases.catalogue.entries import catalogue
from pirmatrix._cases.op_files import find_ops
from pirmatrix._cases.optimizers.samples import optimizer_jobs
from pirmatrix._cases.programs.shipped import shipped_jobs
from pirmatrix._gate.baseline import read_baseline
from support import ROOT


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
