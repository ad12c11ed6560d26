"""`pirmatrix explain`, as a user runs it."""

import itertools
import json
import re
import shlex

import pytest
from markdown_it import MarkdownIt

from pirmatrix._data.results_file import read_results
from pirmatrix._report.commands import explain_command, repeat_command
from support import RELEASE, SPECIMENS, pirmatrix, refusal, run, write

RELEASED, PLANTED = SPECIMENS / "released.py", SPECIMENS / "planted.py"


def explain(folder, cell, *options, columns=200):
    process = pirmatrix(
        "explain", cell, "--device=cpu", "--shrink=0", *options, cwd=folder, env={"COLUMNS": str(columns)}
    )
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout


@pytest.mark.parametrize(
    ("cell", "hint"),
    [
        ("swiglu", "An id is op[case-dtype-mode]. Did you mean swiglu["),
        ("LSTM[length-float32-pir]", "Did you mean LSTM[lengths-float32-pir]?"),
        ("LSTM[lengths-float32-PIR]", "Did you mean LSTM[lengths-float32-pir]?"),
        ("rnt_loss[unknown_batch-float32-pir]", "Did you mean rnnt_loss[unknown_batch-float32-pir]?"),
        ("lstm[lengths-float32-pir]", "Did you mean LSTM"),
    ],
)
def test_a_near_miss_gets_a_suggestion(tmp_path, cell, hint):
    assert hint in refusal(pirmatrix("explain", cell, cwd=tmp_path))


@pytest.mark.per_build
@pytest.mark.skipif(RELEASE.startswith("2."), reason="a PIR value has no detach() yet")
def test_the_inplace_pass_is_named(tmp_path):
    text = explain(tmp_path, "shared_buffer[default-float64-pir]", "--ops", RELEASED)
    assert "The fault goes away with inplace_pass off (FLAGS_pir_apply_inplace_pass=0)." in text
    assert "it shows the fault" in text
    script = (tmp_path / "repro_shared_buffer_default_float64_pir.py").read_text()
    assert '# paddle.set_flags({"FLAGS_pir_apply_inplace_pass": False})' in script
    assert f"Paddle {RELEASE}" in script
    assert len(script.splitlines()) <= 70


@pytest.mark.per_build
def test_the_failing_variant_is_shown_side_by_side(tmp_path):
    text = explain(tmp_path, "frozen_crash[default-float64-pir]", "--ops", RELEASED, "--out=x.py", columns=100)
    assert max(map(len, text.splitlines())) <= 100
    assert re.search(r"^Graphs: forward and backward with . frozen$", text, re.MULTILINE)
    assert re.search(r"out:f64\[3\] = cross\(a, b\) +\| out:f64\[3\] = cross\(a, b\)", text)
    assert re.search(r"cross_grad +phi .*cpu: .*f64", text)
    assert "Executor passes" not in text  # every mode crashes
    assert "it shows the fault: it was killed by SIGSEGV" in text


def test_a_graph_that_crashes_leaves_the_other_and_no_pass_is_blamed(tmp_path):
    text = explain(tmp_path, "a_segfault[default-float32-pir]", "--ops", SPECIMENS / "hazards.py")
    assert "out:f32[4,6] = scale(x)" in text
    assert "This graph cannot be built: the process was killed by SIGSEGV" in text
    assert "No optional pass matters" in text


@pytest.mark.slow
def test_a_flaky_fault_blames_no_pass(tmp_path):
    """It shows in the first run and in the one that confirms it, and never again."""
    op = """
        from pathlib import Path
        import numpy as np
        from pirmatrix import Op

        def call(paddle, x):
            if type(x).__name__ in ("Tensor", "Variable"):
                return paddle.scale(x, 2.0)
            with open("calls", "a") as calls:
                calls.write(".")
            return paddle.scale(x, 3.0 if len(Path("calls").read_text()) <= 2 else 2.0)

        op = Op("fickle", lambda rng: {"x": np.ones(2)}, call, lambda x: 2 * x)
    """
    text = explain(tmp_path, "fickle[default-float64-pir]", "--ops", write(tmp_path / "fickle.py", op))
    assert "no pass can be blamed" in text
    assert "# paddle.set_flags" not in (tmp_path / "repro_fickle_default_float64_pir.py").read_text()


@pytest.mark.slow
def test_options_come_from_the_last_run_and_differences_are_told(tmp_path):
    op = """
        from pirmatrix import Op
        op = Op("twice", lambda rng: {"x": rng.normal(size=3)}, lambda paddle, x: paddle.scale(x, 2.0), lambda x: 2 * x)
    """
    write(tmp_path / "twice.py", op)
    write(tmp_path / "twice.toml", '[cases.a-float32]\ndtypes = ["float32"]\nextended = true\n')
    done = run(tmp_path, "--ops=twice.py", "--seed=7", "--full", "-n1")
    done.results["build"]["version"] = "1.2.3"
    done.cell("twice")["outcome"] = "crash"
    done.path.write_text(json.dumps(done.results))

    text = explain(tmp_path, "twice[a-float32-float32-pir]")
    assert "Taken from results.json: --ops=twice.py --seed=7" in text
    assert "twice[a-float32-float32-pir]: pass" in text
    assert "The outcome differs: results.json has crash." in text
    assert "The build differs: results.json is from Paddle 1.2.3" in text
    assert re.search(r"scale +phi +CPU float32", text)
    assert not list(tmp_path.glob("repro*"))
    for options in ([], ["--results=results.json"]):
        message = refusal(pirmatrix("explain", "twice[a-float32-pir]", *options, cwd=tmp_path))
        assert "Did you mean twice[a-float32-float32-pir]?" in message


@pytest.mark.skipif(not RELEASE.startswith("3.3"), reason="the fault is that of one release")
@pytest.mark.slow
def test_the_printed_commands_lead_from_a_line_to_a_small_script(tmp_path):
    line = 'paddle.prod(Tensor([2, 3],"float64"), )'
    lines = [f"--call={it}" for it in ("paddle.ones(list[2,], )", line, line)]
    results = read_results(run(tmp_path, *lines, "--vary=values", "--modes=pir", "-n1").path)
    cell = next(it for it in results.cells if it.case.endswith(".2+arg0.zeros"))
    (tmp_path / "results.json").unlink()
    repeat, again = (shlex.split(command(results, cell))[1:] for command in (repeat_command, explain_command))
    assert lines[0] not in repeat + again

    assert pirmatrix(*repeat, cwd=tmp_path).returncode == 0
    assert [(it.id, it.outcome) for it in read_results(tmp_path / "cell.json").cells] == [(cell.id, "mismatch")]
    text = explain(tmp_path, *again[1:], "--out=x.py", "--shrink=60")
    assert re.search("Judges: .*differences", text)
    assert "Shrunk from 6 to 1 element" in text
    assert "it shows the fault" in text
    assert 'np.array([[0.0]], "float64")' in (tmp_path / "x.py").read_text()


def test_a_blocked_cell_shows_its_next_step(tmp_path):
    (tmp_path / "results.json").write_text("another program's")
    op = """
        import numpy as np
        from pirmatrix import Op
        op = Op("narrow", lambda rng: {"x": np.ones(3, "float16")}, lambda paddle, x: paddle.erfinv(x))
    """
    text = explain(tmp_path, "narrow[default-float16-dynamic]", "--ops", write(tmp_path / "narrow.py", op))
    assert "narrow[default-float16-dynamic]: blocked" in text
    assert "Next step: Run on a build and device that have the kernel" in text
    assert re.search(r"erfinv +phi .*cpu: f32 f64", text)


def test_a_script_that_misses_the_fault_is_not_passed_off(tmp_path):
    op = """
        import sys
        import numpy as np
        from pirmatrix import Op

        def call(paddle, x):
            assert "pirmatrix" in sys.modules, "another failure"
            return paddle.scale(x, 3.0)

        op = Op("shy", lambda rng: {"x": np.ones(2)}, call, lambda x: 2 * x)
    """
    text = explain(tmp_path, "shy[default-float64-dynamic]", "--ops", write(tmp_path / "shy.py", op))
    assert "it does not show the fault: it raised AssertionError: another failure" in text


@pytest.mark.slow
def test_a_read_of_unwritten_memory_is_told_and_made_to_repeat(tmp_path):
    op = """
        import numpy as np
        from pirmatrix import Op

        def call(paddle, x):
            is_junk = (np.empty(5000, "uint8")[100:-100] == 0x5A).all()
            return paddle.cast(x, "junk") if is_junk else paddle.scale(x, 2.0)

        op = Op("junk", lambda rng: {"x": np.ones(2)}, call, lambda x: 2 * x)
    """
    text = explain(tmp_path, "junk[default-float64-dynamic]", "--ops", write(tmp_path / "junk.py", op))
    assert "The fault depends on what fresh or freed memory holds" in text
    assert "it shows the fault: it raised TypeError" in text


def test_the_bug_report_holds_the_versions_the_script_and_what_it_printed(tmp_path):
    explain(tmp_path, "frozen_crash[default-float64-pir]", "--ops", RELEASED, "--out=x.py", "--issue=bug.md")
    tokens = MarkdownIt().parse((tmp_path / "bug.md").read_text(encoding="utf-8"))
    title, *headings = (text.content for it, text in itertools.pairwise(tokens) if it.type == "heading_open")
    script, printed, versions = (it.content for it in tokens if it.type == "fence")
    assert re.search("cross_grad.* crashes in the backward with . frozen", title.replace("\\", ""))
    assert headings == ["bug描述 Describe the Bug", "其他补充信息 Additional Supplementary Information"]
    assert script == (tmp_path / "x.py").read_text()
    assert printed.endswith("[the script was killed by SIGSEGV]\n")
    assert f"Paddle {RELEASE}" in versions


@pytest.mark.parametrize(("name", "why"), [("notes.md", "notes.md"), ("x.py", "both be written")])
def test_the_bug_report_replaces_no_other_file(tmp_path, name, why):
    notes = write(tmp_path / "notes.md", "# Mine")
    arguments = "frozen_crash[default-float64-pir]", "--ops", RELEASED, "--out=x.py", f"--issue={name}"
    assert why in refusal(pirmatrix("explain", *arguments, cwd=tmp_path))
    assert notes.read_text() == "# Mine"
