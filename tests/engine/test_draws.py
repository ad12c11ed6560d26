import pytest

from support import MODES, SPECIMENS, run


@pytest.fixture(scope="module")
def draws(tmp_path_factory):
    return run(tmp_path_factory.mktemp("draws"), "--ops", SPECIMENS / "draws.py")


def test_a_right_dropout_passes_in_every_mode(draws):
    assert draws.outcomes("right") == ["pass"] * 3
    assert draws.verdict("right") == ("migrated", [])


@pytest.mark.parametrize(
    ("op", "kind", "text"),
    [
        ("wrong_rate", "property", "the keep rate is 0."),
        ("unscaled", "value", "elements differ"),
        ("ignores_seed", "property", "the same seed does not repeat the draw"),
        ("ignores_seed", "property", "restoring the generator's state does not repeat"),
    ],
)
@pytest.mark.parametrize("mode", MODES)
def test_a_wrong_draw_is_caught(draws, op, kind, text, mode):
    assert kind in draws.kinds(op, mode)
    assert text in draws.message(op, mode)


def test_a_backward_with_another_mask_is_caught(draws):
    assert draws.kinds("other_mask_backward", "dynamic") == {"grad"}


def test_an_unknown_batch_reaches_the_static_modes_only(draws):
    assert [cell["outcome"] for cell in draws.cells("sees_batch", case="known")] == ["pass"] * 3
    assert [cell["outcome"] for cell in draws.cells("sees_batch", case="unknown")] == ["pass", "mismatch", "mismatch"]


def test_results_name_the_fused_functions_that_no_op_covers(draws):
    assert "paddle.incubate.nn.functional.fused_linear" in draws.results["uncovered"]
