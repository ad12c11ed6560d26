"""Right results that look wrong to a judge, each beside a real fault of the same kind."""

import pytest

from support import RELEASE, judged, needs_torch, on_latest, run, write

F, FAILED = "paddle.nn.functional", ("mismatch", "error", "crash")


def failing(done):
    return [
        (cell["case"], cell["mode"], cell["findings"]) for cell in done.results["cells"] if cell["outcome"] in FAILED
    ]


@needs_torch
@on_latest
@pytest.mark.parametrize(
    ("call", "derivation"),
    [
        (f'{F}.tanhshrink(Tensor([3, 9],"float64"))', "tiny"),
        ('paddle.multigammaln(Tensor([7],"float32"), 3)', "tiny"),
        ('paddle.sinh(Tensor([4096],"float64"))', "large"),
        ('paddle.cosh(Tensor([4096],"float32"))', "large"),
        ('paddle.linalg.corrcoef(Tensor([10],"float64"))', "large"),
        ("paddle.linalg.corrcoef", "ties"),
        (f'{F}.softshrink(Tensor([3, 9],"float64"), 0)', "zeros"),
        ('paddle.renorm(Tensor([3, 4],"float64"), 2.0, 0, 0.5)', "large"),
        ('paddle.renorm(Tensor([3, 4],"float64"), 1.0, -1, 0.5)', "ties"),
    ],
)
def test_rounding_and_conventions_are_no_fault(call, derivation):
    done = judged(call, vary=["values"], cases=[f"*+arg0.{derivation}"], against=("torch",), modes=("dynamic",))
    assert failing(done) == []
    assert not any("torch" in cell.get("not_judged", ()) for cell in done.results["cells"])


@needs_torch
def test_a_tiny_result_that_is_lost_is_still_a_fault(tmp_path):
    source = """
        from pirmatrix import Op

        def call(paddle, x):
            return paddle.log(x + 1) if type(x).__module__.startswith("paddle") else paddle.log1p(x)

        op = Op("naive", lambda rng: {"x": rng.uniform(1, 2, 9) * 1e-13}, call)
    """
    done = run(tmp_path, "--ops", write(tmp_path / "naive.py", source), "--against", "torch", "--modes", "dynamic")
    assert done.kinds("naive", "dynamic") == {"value"}


@on_latest
@pytest.mark.parametrize(
    ("api", "modes"),
    [("paddle.tanh_", ()), ("paddle.scatter_", ()), (f"{F}.pixel_shuffle", ("saved", "predictor"))],
)
def test_our_own_leaves_and_feeds_are_no_fault_of_second_derivatives(api, modes):
    assert failing(judged(api, order=2, modes=modes, cases=["default+*second_order"])) == []


@on_latest
@pytest.mark.parametrize("api", ["paddle.divide_", "paddle.where_"])
def test_a_second_derivative_need_not_update_an_input(api):
    cells = judged(api, order=2).results["cells"]
    assert "input-changed" not in {finding["kind"] for cell in cells for finding in cell["findings"]}


def test_infinity_outside_the_domain_is_no_fault():
    cells = judged('paddle.logit(Tensor([2, 3],"int32"))').results["cells"]
    assert "not-finite" not in {finding["kind"] for cell in cells for finding in cell["findings"]}


VIEWS = """
    from pirmatrix import Op

    def written(paddle, x):
        copy = x * 1
        paddle.transpose(copy, [1, 0]).scale_(3.0)
        return copy

    inputs = lambda rng: {"x": rng.normal(size=(2, 3))}
    as_complex = Op("as_complex", inputs, lambda paddle, x: paddle.real(paddle.as_complex(paddle.transpose(x, [1, 0]))))
    through_a_view = Op("through_a_view", inputs, written)
"""


@pytest.mark.per_build
def test_pir_is_not_blamed_for_a_view_that_dynamic_mode_misreads_and_is_for_a_write_that_it_loses(tmp_path):
    done = run(tmp_path, "--ops", write(tmp_path / "views.py", VIEWS), "-n1")
    assert "value" not in done.kinds("as_complex")
    if RELEASE.startswith("2."):
        assert "(by contiguous tensors)" in done.message("as_complex", "dynamic")
    assert (done.cell("through_a_view", "dynamic")["outcome"], done.kinds("through_a_view")) == ("pass", {"value"})


def test_a_gradient_that_is_truly_zero_is_checked_whatever_the_processor_rounds():
    done = judged("paddle.nn.MultiHeadAttention", cases=["masked"], dtypes=["float32", "float64"], modes=("dynamic",))
    cells = done.cells("paddle.nn.MultiHeadAttention")
    assert {(cell["compared"]["gradients"], *cell.get("causes", ())) for cell in cells} == {(12,)}
