"""Cases that differ only in their values share a program, and no verdict depends on that."""

import pytest

from support import RELEASE, SPECIMENS, judged, run

shares = pytest.mark.skipif(RELEASE.startswith("2."), reason="2.6 cannot empty a scope, so nothing is shared")


def varied(folder, op, *options, **env):
    notes = folder / "notes"
    notes.touch()
    arguments = "--ops", SPECIMENS / "shared_programs.py", op, "-n1", *options
    return run(folder, *arguments, env={"NOTES": str(notes), **env}), notes.read_text().splitlines()


@shares
@pytest.mark.per_build
def test_each_program_is_built_once_for_all_values_and_again_for_another_shape(tmp_path):
    cases = "--case", "default+?.zeros", "--case", "default+?.ties", "--case", "default+one_for_4"
    results, notes = varied(tmp_path, "counted", "--vary", "values,shapes", *cases)
    assert results.outcomes("counted") == ["pass"] * 3 * 5
    assert notes.count("counted legacy") == notes.count("counted pir") == 2 * 2  # a forward and a backward


def test_a_random_op_is_built_for_each_trial(tmp_path):
    counts = []
    for cases in (["--case", "default+x.zeros"], ["--case", "default+x.zeros", "--case", "default+x.ties"]):
        (folder := tmp_path / str(len(cases))).mkdir()
        counts.append(varied(folder, "drawing", "--vary", "values", *cases)[1].count("drawing pir"))
    assert counts[1] == 2 * counts[0] > 0


@pytest.mark.per_build
def test_a_value_of_the_run_before_cannot_pass_for_a_result(tmp_path):
    # Without Paddle's own freeing, every tensor would keep its memory from one run to the next.
    options = "--vary", "values", "--case", "default+y.*", "--mode", "legacy,pir"
    results, _ = varied(tmp_path, "reads_before_writing", *options, FLAGS_eager_delete_tensor_gb="-1")
    assert results.outcomes("reads_before_writing") == ["mismatch"] * 2 * 6


@pytest.mark.per_build
def test_an_exception_reads_the_same_after_other_values_and_spoils_no_later_case(tmp_path):
    (tmp_path / "alone").mkdir()
    alone, _ = varied(tmp_path / "alone", "refuses_large", "--vary", "values", "--case", "default+x.large")
    together, _ = varied(tmp_path, "refuses_large", "--vary", "values")
    assert together.cells("refuses_large", case="default+x.large") == alone.cells("refuses_large")
    assert alone.kinds("refuses_large") == {"exception"}
    assert together.cell("refuses_large", case="default+x.tiny")["outcome"] == "pass"


@pytest.mark.parametrize(
    ("api", "axis", "ending"),
    [
        ("paddle.nn.BatchNorm1D", "values", ".large"),
        ("paddle.unique", "values", ".large"),
        ("paddle.nn.functional.relu_", "values", ".large"),
        ("paddle.nn.functional.layer_norm", "shapes", "default+unknown_dim_0"),
    ],
)
def test_a_cell_is_the_same_alone_as_after_its_plain_case(api, axis, ending):
    together = judged(api, vary=[axis], dtypes=["float32"])
    case = next(cell["case"] for cell in together.cells(api) if cell["case"].endswith(ending))
    judged("paddle.tanh", dtypes=["float32"])
    alone = judged(api, vary=[axis], dtypes=["float32"], cases=[case])
    assert alone.cells(api) == together.cells(api, case=case)
