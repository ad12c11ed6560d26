"""Randomness is observed, so it excuses no other difference."""

import pytest

from support import RELEASE, run, write

# Every process of the run loads this, which plants a fault: in a graph, each result comes out reversed.
BEND = """
    import pirmatrix._cases.calls.caller as calls

    plain = calls.Caller._result

    def bent(self, paddle, positional, keywords):
        result = plain(self, paddle, positional, keywords)
        return result if paddle.in_dynamic_mode() else paddle.flip(result, 0)

    calls.Caller._result = bent
"""


@pytest.mark.skipif(RELEASE != "3.3.1", reason="one build is enough")
def test_a_reordered_draw_passes_unverified_and_a_reordered_result_fails(tmp_path):
    write(tmp_path / "site" / "sitecustomize.py", BEND)
    write(tmp_path / "calls.txt", 'paddle.rand(list[9,], )\npaddle.tanh(Tensor([9],"float32"), )\n')
    done = run(
        tmp_path, "--calls", "calls.txt", "--modes", "pir", "-n", "1", env={"PYTHONPATH": str(tmp_path / "site")}
    )
    assert (done.outcomes("paddle.rand"), done.verdict("paddle.rand")) == (["pass"], ("unverified", ["random"]))
    assert (done.outcomes("paddle.tanh"), done.verdict("paddle.tanh")) == (["mismatch"], ("diverged", []))


TWO_DRAWS = """
    from pirmatrix import Op

    def op(name, second):
        def call(paddle, x):
            return getattr(paddle, second)(x + paddle.rand([6], x.dtype))

        return Op(name, lambda rng: {"x": rng.uniform(1, 2, 6)}, call, None, grad=())

    ops = [op("ordered", "poisson"), op("unordered", "standard_gamma")]
"""


@pytest.mark.skipif(RELEASE != "3.3.1", reason="one build is enough")
def test_draws_that_an_executor_does_not_keep_in_order_are_not_compared_even_if_they_agree(tmp_path):
    write(tmp_path / "two.py", TWO_DRAWS)
    done = run(tmp_path, "--ops", "two.py", "--modes", "pir", "-n", "1")
    assert done.verdict("ordered") == ("migrated", [])
    assert done.verdict("unordered") == ("unverified", ["random"])
