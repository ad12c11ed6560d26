"""What runs again after a fault: enough to confirm it, and no more."""

import pytest

from support import SPECIMENS, run


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    return run(tmp_path_factory.mktemp("second_look"), "--ops", SPECIMENS / "second_look.py", "-n1")


def workers(done, op, mode):
    """The process of each call."""
    lines = (done.path.parent / f"{op}.calls").read_text().splitlines()
    return [pid for name, pid in map(str.split, lines) if name == mode]


def test_a_crash_that_came_again_in_a_new_worker_is_not_tried_again(done):
    (finding,) = done.cell("a_crash_with_any_frozen")["findings"]
    assert finding["variants"] == ["with y frozen", "with x frozen"]
    assert done.verdict("a_crash_with_any_frozen") == ("diverged", [])
    assert len(set(workers(done, "a_crash_with_any_frozen", "pir"))) == 3  # the third runs the variants that are left


def test_a_single_crash_is_tried_again(done):
    (finding,) = done.cell("b_crash_with_y_frozen")["findings"]
    assert (finding["kind"], finding["variants"]) == ("crash", ["with y frozen"])
    assert done.verdict("b_crash_with_y_frozen") == ("diverged", [])
    assert len(set(workers(done, "b_crash_with_y_frozen", "pir"))) == 3


def test_no_worker_outlives_a_case_that_crashed_and_the_next_crash_has_its_traceback(done):
    assert set(workers(done, "a_crash_with_any_frozen", "pir")).isdisjoint(
        workers(done, "b_crash_with_y_frozen", "pir")
    )
    assert "C++ Traceback" in done.cell("b_crash_with_y_frozen")["findings"][0]["detail"]


def test_a_wrong_number_is_tried_again_with_its_judge_alone(done):
    assert done.outcomes("wrong") == ["pass", "pass", "mismatch"]
    assert [len(set(workers(done, "wrong", mode))) for mode in ("dynamic", "legacy", "pir")] == [2, 1, 2]


def test_the_same_wrong_numbers_are_tried_again_in_one_mode(done):
    assert done.outcomes("wrong_in_every_mode") == ["mismatch"] * 3
    assert [len(set(workers(done, "wrong_in_every_mode", mode))) for mode in ("dynamic", "legacy", "pir")] == [2, 1, 1]
    assert done.cell("wrong_in_every_mode")["findings"][0]["error"] > 0.1


def test_a_worker_that_is_left_with_many_threads_is_replaced(done):
    assert done.outcomes("leaves_threads") == ["pass"] * 3
    assert workers(done, "leaves_threads", "legacy") != workers(done, "leaves_threads", "pir")


def test_only_a_wrong_number_that_comes_again_keeps_its_size(done):
    assert done.verdict("wrong") == ("diverged", [])
    assert done.cell("wrong")["findings"][0]["error"] > 0.1
    assert done.verdict("wrong_once") == ("diverged", ["flaky"])
    assert "error" not in done.cell("wrong_once")["findings"][0]


def test_only_a_call_that_uses_the_generator_is_drawn_many_times(done):
    assert len(workers(done, "wrong", "dynamic")) < 10
    assert done.verdict("rare_coin") == ("unverified", ["random"])


def test_a_crash_by_chance_does_not_hide_the_fault_behind_it(done):
    cell = done.cell("crashes_once_then_raises")
    assert (cell["outcome"], cell["causes"]) == ("crash", ["flaky"])
    assert [it["kind"] for it in cell["findings"]] == ["crash", "exception"]
