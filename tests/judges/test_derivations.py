"""Derived cases and second derivatives: Paddle's real faults are found, and what mathematics requires is none."""

import numpy as np
import pytest

from pirmatrix._cases.cases import make_case
from pirmatrix._cases.selection import select, with_derivations
from pirmatrix._data.results import Selection
from support import RELEASE, judged, on_latest, pirmatrix, refusal, run, warm_runner, write

on_3_0 = pytest.mark.skipif(RELEASE != "3.0.0", reason="the fault is that release's")


def varied(line, **selected):
    done = judged(line, modes=("dynamic", "pir"), **selected)
    done.by_derivation = {(cell["case"].partition("+")[2], cell["mode"]): cell for cell in done.results["cells"]}
    done.failing = {
        key for key, cell in done.by_derivation.items() if cell["outcome"] in ("crash", "error", "mismatch")
    }
    return done


def cases_of(line, *axes):
    selection = Selection(lines=[line], vary=list(axes))
    jobs = with_derivations(select(selection).jobs, selection, warm_runner().derivations)
    return {job.case.partition("+")[2]: make_case(job, 0, {}) for job in jobs}


def test_each_derivation_has_a_stable_name_and_changes_one_thing():
    cases = cases_of('paddle.matmul(Tensor([4, 3],"float32"), Tensor([3, 2],"float32"), )', "all")
    values = [
        f"{name}.{kind}" for name in ("arg0", "arg1") for kind in ("zeros", "ties", "large", "tiny", "nan", "inf")
    ]
    shapes = [f"{kind}_for_{size}" for kind in ("empty", "one") for size in (4, 3, 2)]
    others = ["zero_dim", "unknown_dim_0", "unknown_dim_1", "strided_inputs", "strided_cotangents"]
    assert list(cases) == ["", *values, *shapes, *others]
    assert np.isnan(cases["arg1.nan"].arrays["arg1"]).sum() == 1
    np.testing.assert_array_equal(cases["arg1.nan"].arrays["arg0"], cases[""].arrays["arg0"])
    assert [array.shape for array in cases["empty_for_3"].arrays.values()] == [(4, 0), (0, 2)]


def test_a_symmetric_matrix_stays_one_and_probabilities_add_up():
    for case in cases_of('paddle.linalg.eigh(Tensor([4, 4],"float64"), )', "values").values():
        np.testing.assert_array_equal(case.arrays["arg0"], case.arrays["arg0"].T)
    line = 'paddle.nn.functional.cross_entropy(Tensor([2, 5],"float64"), Tensor([2, 5],"float64"), soft_label=True, )'
    np.testing.assert_allclose(cases_of(line, "values")["arg1.zeros"].arrays["arg1"].sum(-1), 1)


@pytest.mark.parametrize("api", ["log", "max", "linalg.cholesky"])
def test_right_functions_pass_every_derivation(api):
    done = varied(f'paddle.{api}(Tensor([3, 3],"float64"), )', vary=["values", "layout"], order=2)
    assert (done.failing, done.ops[f"paddle.{api}"]["status"]) == (set(), "migrated")


@on_latest
def test_a_zero_in_a_product():
    done = varied('paddle.prod(Tensor([4],"float64"), )', vary=["values"])
    assert done.failing == {("arg0.zeros", "dynamic"), ("arg0.zeros", "pir")}
    (finding,) = done.by_derivation["arg0.zeros", "pir"]["findings"]
    assert (finding["got"], np.isfinite(float(finding["expected"]))) == ("nan", True)


@on_latest
def test_an_empty_operand_is_a_fault_and_a_refused_shape_is_not():
    done = varied('paddle.mm(Tensor([5, 2],"float32"), Tensor([2, 3],"float32"), )', vary=["shapes"])
    assert done.by_derivation["empty_for_5", "pir"]["causes"] == ["partial-backward"]
    assert done.by_derivation["zero_dim", "pir"]["causes"] == ["rejected"]


@on_latest
def test_a_size_that_is_unknown():
    done = varied('paddle.dsplit(Tensor([1, 1, 4],"float32"), 2, )', vary=["shapes"], cases=["*+unknown*"])
    assert done.failing == {("unknown_dim_2", "pir")}


@pytest.mark.per_build
@on_3_0
def test_a_transposed_cotangent():
    done = varied('paddle.view(Tensor([8],"float64"), list[4,2,], )', vary=["layout"])
    assert done.failing == {("strided_cotangents", "dynamic")}


@pytest.mark.per_build
@on_3_0
def test_a_second_derivative_with_the_wrong_sign():
    done = varied('paddle.subtract(Tensor([3, 2],"float64"), Tensor([2],"float64"), )', order=2)
    (finding,) = done.by_derivation["arg1.second_order", "dynamic"]["findings"]
    assert float(finding["got"]) == pytest.approx(-float(finding["expected"]))


@on_latest
def test_second_derivatives_are_checked_or_have_a_cause():
    lines = 'paddle.tanh(Tensor([3],"float64"), )', 'paddle.erf(Tensor([3],"float64"), )'
    done = judged(*lines, order=2, modes=("dynamic",), cases=["*+second_order"])
    checked, lacking = done.cell("paddle.tanh", "dynamic"), done.cell("paddle.erf", "dynamic")
    assert (checked["outcome"], checked["judges"], checked["compared"]["gradients"]) == ("pass", ["differences"], 2)
    assert "no-second-derivative" in lacking["causes"]


def test_an_op_with_a_reference_is_varied_too(tmp_path):
    op = """
        import autograd.numpy as np
        from pirmatrix import Op

        inputs = lambda rng: {"x": rng.normal(size=(2, 3))}
        ops = [
            Op("relu", inputs, lambda paddle, x: paddle.nn.functional.relu(x), lambda x: x * (x >= 0), grad="x"),
            Op("picky", inputs, lambda paddle, x: x * {(2, 3): 2}[tuple(x.shape)]),
            Op("capped", inputs, lambda paddle, x: paddle.clip(x, -50, 50), lambda x: x * 1, grad="x"),
        ]
    """
    cases = "--case=*+x.zeros,*+x.large,*+one_for_2"
    done = run(tmp_path, "--ops", write(tmp_path / "ops.py", op), "--vary=all", cases, "--modes=pir")
    assert (done.outcomes("relu"), done.outcomes("capped")) == (["pass"] * 3, ["pass", "mismatch", "pass"])
    assert done.cell("picky", case="default+one_for_2")["causes"] == ["rejected"]


def test_an_unknown_axis_of_derivation_is_refused(tmp_path):
    assert "Did you mean values?" in refusal(pirmatrix("run", "swiglu", "--vary", "value", cwd=tmp_path))


@pytest.mark.parametrize(
    ("api", "case"),
    [("paddle.distribution.Normal", "log_prob+zero_dim"), ("paddle.nn.functional.hinge_embedding_loss", "default")],
)
def test_differences_judge_a_0_d_input_and_a_result_that_other_inputs_make_zero(api, case):
    cells = judged(api, modes=("dynamic",), cases=[case], dtypes=["float32"]).cells(api, case=case)
    assert [(cell["outcome"], "differences" in cell["judges"]) for cell in cells] == [("pass", True)]
