"""The committed baselines."""

import pytest

from pirmatrix._gate.baseline import read_baseline
from pirmatrix._sources.op_files import find_ops
from support import ROOT


@pytest.mark.parametrize("path", sorted((ROOT / "reports").glob("*.json")), ids=lambda path: path.stem)
def test_a_baseline_holds_every_op_and_a_reason_for_every_failure(path):
    baseline, _ = read_baseline(path)
    assert {key.op for key in baseline.cells} == set(find_ops())
    assert [str(key) for key, cell in baseline.cells.items() if cell.failed and key not in baseline.reasons] == []
