"""`pirmatrix.cells`, as suites in unittest's style use it."""

import contextlib
import os
import re
import signal
import unittest

import pytest

import pirmatrix
from pirmatrix._data.errors import UsageError
from support import ROOT, write

KNOWN = {"outcome": "mismatch", "kinds": ["value"], "reason": "scales by three"}


@pytest.fixture
def documented(project):
    """The manual's example, on the project's ops."""
    project.baseline(("wrong", KNOWN))
    (example,) = re.findall(r"^```python\n(.*?)^```", (ROOT / "docs/pytest.md").read_text(), re.DOTALL | re.MULTILINE)
    arguments = 'ops="ops.py", modes="pir", device="cpu", baseline="baseline.json"'
    write(project.folder / "test_cells.py", re.sub(r"cells\(.*\)\)", f"cells({arguments}))", example))
    return project


def test_under_unittest(documented):
    output = documented.python("-m", "unittest", "-v", "test_cells").stderr
    endings = dict(re.findall(r"^test_\d_(\w+)_default_float32_pir .* \.\.\. (\w+)", output, re.MULTILINE))
    assert endings == {"dies": "FAIL", "missing": "skipped", "right": "ok", "split": "skipped", "wrong": "skipped"}
    assert "skipped 'known mismatch: scales by three'" in output
    assert "AssertionError: regressed: is new, and fails: crash\nthe process was killed by SIGABRT" in output
    assert "Warning" not in output and "pirmatrix/_pytest" not in output


def test_under_pytest(documented):
    output = documented.pytest("test_cells.py", "-rx").stdout
    assert "1 failed, 1 passed, 2 skipped, 1 xfailed" in output
    assert "test_4_wrong_default_float32_pir - known mismatch: scales by three" in output


def test_a_dry_run_is_no_pass(project):
    ((_, cell),) = pirmatrix.cells("right", ops=project.folder / "ops.py", modes="pir", device="cpu", dry_run=True)
    with pytest.raises(unittest.SkipTest, match=r"unverified \(graph\)"):
        cell.check()


def test_a_cell_that_is_cut_short_leaves_no_answer_for_the_next(tmp_path):
    source = """
        import os, signal
        from pirmatrix import Op

        def inputs(rng):
            return {"x": rng.normal(size=3)}

        def interrupting(paddle, x):
            os.kill(PID, signal.SIGUSR1)
            return x + 1

        ops = [Op("cut", inputs, interrupting), Op("next", inputs, lambda paddle, x: x * 2, lambda x: x * 2)]
    """
    path = write(tmp_path / "ops.py", source.replace("PID", str(os.getpid())))
    (_, cut), (_, following) = pirmatrix.cells(ops=path, modes="dynamic", device="cpu")
    before = signal.signal(signal.SIGUSR1, lambda *_: pytest.fail("out of time"))
    try:
        with pytest.raises(pytest.fail.Exception, match="out of time"):
            cut.check()
    finally:
        signal.signal(signal.SIGUSR1, before)
    with contextlib.suppress(unittest.SkipTest):
        return following.check()
    pytest.fail("it was skipped")


def test_a_refused_line_warns_and_is_a_skip(project):
    with pytest.warns(UserWarning, match=r"calls\.txt:2: "):
        *found, (_, refused) = pirmatrix.cells(calls=project.folder / "calls.txt")
    assert [name.rpartition("_")[2] for name, _ in found] == ["dynamic", "legacy", "pir"]
    with pytest.raises(unittest.SkipTest, match=r"calls\.txt:2: "):
        refused.check()


def test_only_cells_that_were_asked_for_can_vanish(project):
    write(project.folder / "right.toml", "[cases.default]\n[cases.large]\nextended = true\n")
    others = ("right", {"cases": ["large", "renamed"]}), ("right", {"modes": ["legacy"]}), ("gone", {})
    project.baseline(*others, full=True)
    found = pirmatrix.cells(
        "right", ops=project.folder / "ops.py", modes="pir", baseline=project.folder / "baseline.json"
    )
    assert [name for name, _ in found] == ["right_default_float32_pir", "right_renamed_float32_pir"]
    with pytest.raises(AssertionError, match="vanished"):
        found[1][1].check()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [({"timeout": 0}, "above 0"), ({"seed": 2**63}, "64 bits"), ({"baseline": "nowhere.json"}, "No such file")],
)
def test_a_mistake_is_refused_at_once(arguments, message):
    with pytest.raises(UsageError, match=message):
        pirmatrix.cells("swiglu", **arguments)


def test_only_derivations_that_were_asked_for_can_vanish(project):
    project.baseline(("right", {"cases": ["default", "default+x.nan", "default+strided_inputs", "default+y.nan"]}))

    def names(**more):
        files = {"ops": project.folder / "ops.py", "baseline": project.folder / "baseline.json"}
        return " ".join(name for name, _ in pirmatrix.cells("right", modes="pir", **files, **more))

    assert names() == "right_default_float32_pir"
    varied = names(vary="values", case="default")
    assert "x_nan" in varied and "y_nan" in varied and "strided" not in varied


def test_a_recording_judges_cells_and_a_bad_one_is_refused_at_once(project):
    with pytest.raises(UsageError, match="not a pirmatrix recording"):
        pirmatrix.cells("swiglu", against=project.folder / "calls.txt")
    lines = ['paddle.tanh(Tensor([3],"float64", values=list[-1,0.5,2,]), )', 'paddle.tanh(Tensor([2],"float32"), )']
    options = {"modes": "pir", "device": "cpu", "against": ROOT / "tests/formats/recording-1-tanh.zip"}
    with pytest.raises(UsageError, match="none of this run's cases"):
        pirmatrix.cells(call=lines[1], **options)
    (_, recorded), (_, other) = pirmatrix.cells(call=lines, **options)
    recorded.check()
    with pytest.warns(UserWarning, match="not compared with the recording: the recording lacks this case"):
        other.check()
