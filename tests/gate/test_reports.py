"""The committed baselines."""

import pytest

from pirmatrix._gate.baseline import read_baseline
from pirmatrix._sources.op_files import find_ops
from support import ROOT


@pytest.mark.parametrize("path", sorted((ROOT / "reports").glob("*.json")), ids=lambda path: path.stem)
def test_a_baseline_holds_every_op_and_a_reason_for_every_failure(path):
    baseline = read_baseline(path)
    assert {key.op for key in baseline.cells} == set(find_ops())
    records = [(key, record) for key, by_processor in baseline.cells.items() for record in by_processor.values()]
    assert [str(key) for key, record in records if record.failed and not record.reason] == []
