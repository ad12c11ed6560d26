"""The gate on two real runs, of which the second is worse in ways that leave each cell's outcome as it was."""

import pytest

from support import SPECIMENS, pirmatrix, run

WORSE = "much_larger other_gradient other_variant to_nan raises_always raises_otherwise fewer_elements fewer_gradients"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("worsening")
    run(folder, "--ops", SPECIMENS / "worsening.py", out="base.json")
    run(folder, "--ops", SPECIMENS / "worsening.py", out="head.json", env={"WORSE": "1"})
    assert pirmatrix("gate", "base.json", "--baseline", "baseline.json", "--update", cwd=folder).returncode == 0
    return folder


@pytest.mark.parametrize("baseline", ["base.json", "baseline.json"])
def test_each_worsening_fails_the_gate_and_noise_does_not(folder, baseline):
    gated = pirmatrix("gate", "head.json", "--baseline", baseline, cwd=folder)
    regressed = {line.split()[0].partition("[")[0] for line in gated.stdout.splitlines() if "[default-" in line[:40]}
    assert (gated.returncode, regressed - {"pirmatrix", "Explain:"}) == (1, set(WORSE.split())), gated.stdout
    assert pirmatrix("gate", "base.json", "--baseline", baseline, "--require-current", cwd=folder).returncode == 0
