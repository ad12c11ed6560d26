"""The pytest plugin, in a project of a user's."""

from xml.etree import ElementTree

import pytest

from support import pirmatrix, write

pytestmark = pytest.mark.slow

OPS = ("--pirmatrix-ops=ops.py", "--pirmatrix-device=cpu")
KNOWN = {"outcome": "mismatch", "kinds": ["value"], "checks": ["reference"], "reason": "scales by three"}


def pir(op):
    return f"{op}[default-float32-pir]"


def endings(project):
    """For each test in the JUnit file: pass, fail, skip or xfail, and its message."""
    found = {}
    for case in ElementTree.parse(project.folder / "junit.xml").iter("testcase"):
        assert case.get("name") not in found and case.find("error") is None
        failure, skipped = case.find("failure"), case.find("skipped")
        if failure is not None:
            found[case.get("name")] = "fail", failure.text
        elif skipped is not None:
            found[case.get("name")] = skipped.get("type").removeprefix("pytest."), skipped.get("message")
        else:
            found[case.get("name")] = "pass", ""
    return found


def collected(process):
    return [line for line in process.stdout.splitlines() if "::" in line]


@pytest.fixture(scope="module")
def first_run(shared_project):
    process = shared_project.pytest(*OPS, "--pirmatrix-calls=calls.txt", "-Werror")
    return process, endings(shared_project), (shared_project.folder / "calls.log").read_text()


def test_it_does_nothing_unless_asked(project):
    write(project.folder / "pytest.ini", "[pytest]\naddopts = --pirmatrix-baseline=nowhere.json\n")
    write(
        project.folder / "test_own.py",
        """
        import sys

        def test_own():
            assert "pirmatrix._pytest.plugin" in sys.modules
            assert not {"paddle", "numpy", "msgspec", "typer"} & set(sys.modules)
        """,
    )
    assert project.pytest().returncode == 0
    assert list(endings(project)) == ["test_own"]


def test_cells_run_beside_the_users_tests(first_run):
    process, found, _ = first_run
    assert (process.returncode, process.stderr) == (1, "")
    assert len(found) == 1 + 6 * 3 + 1
    assert found["test_own"] == found[pir("right")] == found["wrong[default-float32-dynamic]"] == ("pass", "")
    assert {name for name, (ending, _) in found.items() if ending == "fail"} == {pir("wrong"), pir("dies")}


def test_a_failure_is_its_findings(first_run):
    process, found, _ = first_run
    assert found[pir("wrong")][1].startswith("out: 24 of 24 elements differ")
    assert f"pirmatrix explain '{pir('wrong')}' --ops=ops.py" in found[pir("wrong")][1]
    assert found[pir("dies")][1].startswith("the process was killed by SIGABRT")
    assert "pirmatrix/_pytest" not in process.stdout


def test_what_did_not_pass_on_its_kernel_is_a_skip_with_the_cause(first_run):
    process, found, _ = first_run
    assert found[pir("missing")][0] == found[pir("split")][0] == "skip"
    assert found[pir("missing")][1].startswith("absent (no-api)")
    assert found[pir("split")][1].startswith("unverified (decomposed)")
    assert "Skipped: 3 absent, 2 unverified" in process.stdout


def test_a_refused_line_is_reported_with_its_number(first_run):
    process, found, _ = first_run
    assert found["refused[calls.txt:2]"][0] == "skip"
    assert "\ncalls.txt:2: " in process.stdout


def test_a_job_runs_once_for_all_its_modes(first_run):
    assert first_run[2] == "called\n"


def test_last_failed_and_exit_first(shared_project, first_run):
    process = shared_project.pytest(*OPS, "--lf", "--collect-only", "-q")
    assert collected(process) == [f"pirmatrix::{pir('dies')}", f"pirmatrix::{pir('wrong')}"]
    shared_project.pytest(*OPS, "--lf", "-x")
    assert list(endings(shared_project)) == [pir("dies")]


def test_k_picks_a_mode_of_the_built_in_ops(project):
    arguments = "--pirmatrix", "--pirmatrix-dtype=float64", "--collect-only", "-q", "-k", "swiglu and pir"
    ids = collected(project.pytest(*arguments))
    assert ids and all(it.startswith("pirmatrix::swiglu[") and it.endswith("-float64-pir]") for it in ids)


def test_a_baseline_on_two_workers(project):
    project.baseline(("wrong", KNOWN), ("dies", KNOWN), ("right", KNOWN), ("missing", {}), ("gone", {}))
    process = project.pytest(*OPS, "--pirmatrix-modes=pir", "--pirmatrix-baseline=baseline.json", "-n2")
    found = endings(project)
    assert {name.partition("[")[0]: ending for name, (ending, _) in found.items()} == {
        **{"test_own": "pass", "right": "pass", "wrong": "xfail", "split": "skip"},
        **{"dies": "fail", "missing": "fail", "gone": "fail"},
    }
    assert found[pir("wrong")][1] == "known mismatch: scales by three"
    assert "has gained a finding: crash" in found[pir("dies")][1]
    assert "passed, now absent" in found[pir("missing")][1]
    assert "vanished" in found[pir("gone")][1]
    assert "Improved, new or changed: 2 cells" in process.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--pirmatrix-only=right"], "--pirmatrix-only needs --pirmatrix,"),
        (["--pirmatrix-ops=nowhere.py", "-n2"], "nowhere.py: no such file"),
        ([*OPS, "--pirmatrix-modes=pirr"], "Did you mean pir?"),
        ([*OPS, "--pirmatrix-baseline=baseline.json", "-n2"], "is a baseline for gpu, and this run is on cpu"),
    ],
)
def test_a_mistake_is_a_usage_error(project, arguments, message):
    project.baseline(device="gpu")
    process = project.pytest(*arguments)
    assert process.returncode == pytest.ExitCode.USAGE_ERROR
    assert message in process.stderr and "Traceback" not in process.stdout + process.stderr


def test_the_command_ignores_the_plugins_options(project):
    options = {"PYTEST_ADDOPTS": "--pirmatrix", "PYTEST_PLUGINS": "pirmatrix._pytest.plugin"}
    process = pirmatrix("run", "right", "--ops=ops.py", "--device=cpu", cwd=project.folder, env=options)
    assert "1 op: 1 migrated" in process.stdout


def test_a_line_its_derivations_and_a_recording(project):
    line = 'paddle.add(Tensor([2],"float64"), Tensor([2],"float64"), )'
    pirmatrix("run", "--call", line, "--device", "cpu", "--record", "base.zip", cwd=project.folder)
    options = ("device=cpu", f"call={line}", "modes=pir", "vary=layout", "order=2", "against=base.zip")
    process = project.pytest(*(f"--pirmatrix-{option}" for option in options), "-k", "cells")
    assert {"+strided_inputs", "+second_order"} <= {name[name.find("+") :].split("-")[0] for name in endings(project)}
    assert "cells not compared: the recording lacks this case." in process.stdout
    judges = [
        it.get("value") for it in ElementTree.parse(project.folder / "junit.xml").iterfind(".//*[@name='judges']")
    ]
    assert ["recording" in it for it in judges].count(True) == 1
