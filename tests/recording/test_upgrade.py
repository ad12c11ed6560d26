"""What is new since a recording, and what an upgrading user reads first."""

import re

import pytest

from support import RELEASE, SPECIMENS, pirmatrix, run

MODELS = SPECIMENS / "upgraded.py"
OPTIONS = "--ops", MODELS, "--modes", "dynamic,to_static", "-n1"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("upgrade")


@pytest.fixture(scope="module")
def old(folder):
    return run(folder, *OPTIONS, "--record", "old.zip", out="old.json", env={"EVENTS": "old.log"})


@pytest.fixture(scope="module")
def new(folder, old):
    return run(folder, *OPTIONS, "--against", "old.zip", out="new.json", env={"EVENTS": "new.log", "UPGRADED": "1"})


def test_each_fault_is_new_the_same_or_fixed(new):
    changes = {op: [cell.get("change") for cell in new.cells(op)] for op in new.ops}
    assert changes == {
        "always_wrong": [None, "same"],
        "broken": [None, "new"],
        "mended": [None, "fixed"],
        "normed": ["same", "same"],
        "raises": [None, "same"],
    }


def test_the_output_leads_with_the_answer_and_then_the_new_fault(new):
    text = " ".join(new.process.stdout.partition("\n")[2].split())
    answer = "has new faults in 1 op, only old faults in 3 ops and a fault fixed in 1 op."
    assert f"Against Paddle {RELEASE}, {RELEASE} {answer} 4 distinct faults" in text
    assert text.index("It is new since the recording.") < text.index("The recorded build has it too.")
    assert "New since the recording (1 op) broken" in text
    for name in "markdown", "html":
        assert "new faults in 1 op" in pirmatrix("report", new.path, "--format", name).stdout


def test_a_report_of_both_runs_calls_no_old_fault_worse(folder, new):
    shown = pirmatrix("report", "old.json", "new.json", "-v", cwd=folder).stdout
    assert re.findall(r"^  regressed: (\w+)", shown, re.MULTILINE) == ["broken"]


def test_a_fault_that_needs_a_frozen_weight_says_how_to_leave_it_out(folder, new):
    shown = " ".join(pirmatrix("report", new.path, "-v").stdout.split())
    assert re.search("with the parameters frozen.*If your code never does that, leave it out with --no-variants", shown)
    without = run(folder, "normed", *OPTIONS, "--against", "old.zip", "--no-variants", "--strict")
    assert (without.process.returncode, [cell["backward"] for cell in without.cells("normed")]) == (0, ["pass"] * 2)
    assert not any("change" in cell for cell in without.cells("normed"))


def test_an_exception_of_to_static_keeps_its_cause_and_its_line(old):
    line = next(number for number, row in enumerate(MODELS.read_text().splitlines(), 1) if "no such head" in row)
    assert (
        old.message("raises", "to_static") == f"raised KeyError: 'no such head'\nIt was raised at upgraded.py:{line}."
    )


def test_a_model_is_set_up_once_and_built_twice_however_many_workers_it_takes(folder, old):
    events = (folder / "old.log").read_text().split()
    assert (events[0], events.count("setup"), events.count("build")) == ("setup", 1, 2 * 4)


@pytest.mark.per_build
def test_a_recording_runs_pir_unasked_only_where_users_get_it(tmp_path):
    done = run(tmp_path, "broken", "--ops", MODELS, "--record", "old.zip", "-n1", env={"EVENTS": "log"})
    assert done.cell("broken")["outcome"] == ("not-run" if RELEASE.startswith("2.") else "pass")
