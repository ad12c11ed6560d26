"""Runs side by side, compared cell by cell."""

import pytest

from pirmatrix._data.results_file import read_results
from pirmatrix._report.model import build_report
from support import pirmatrix


def report_of(files, *names):
    return build_report({name: read_results(files.folder / name) for name in names})


def test_cells_change_under_a_status_that_does_not(files):
    first, second = report_of(files, *files.releases()).runs
    assert first.changes == {}
    assert {str(change.key): (change.direction, change.why) for change in second.all_changes} == {
        "slipped[second-float32-legacy]": ("worse", "passed, now mismatch (value)"),
        "slipped[basic-float32-pir]": ("better", "evidence is stronger: was stand-in, now kernel"),
        "dropped[second-float32-pir]": ("worse", "vanished from the run"),
        "fixed[basic-float32-legacy]": ("better", "was mismatch (value), now passes"),
        "grown[second-float32-pir]": ("different", "is new: pass"),
    }
    assert second.changes["slipped"][0].finding.message == "out: got 1, expected 2"
    assert second.changes["dropped"][0].cell is None
    assert second.changes_headline == "5 cells changed in 4 ops: 2 regressed, 2 better, 1 different"


def test_the_gate_counts_the_same(files):
    old, new = files.releases()
    said = pirmatrix("gate", new, "--baseline", old, cwd=files.folder).stdout
    assert "2 regressed, 2 improved, 1 new or changed" in " ".join(said.split())


def test_ops_that_got_worse_come_first(files):
    assert report_of(files, *files.releases()).op_names == ["dropped", "slipped", "fixed", "grown", "alike"]


def test_each_run_is_compared_with_the_one_before_it(files):
    old, new = files.releases()
    (files.folder / "next.json").write_text((files.folder / new).read_text().replace("3.3.1", "3.4.0"))
    runs = report_of(files, old, new, "next.json").runs
    assert [len(run.all_changes) for run in runs] == [0, 5, 0]
    assert runs[2].changes_headline == "No cell changed"


@pytest.mark.parametrize(
    ("name", "worse", "better"),
    [
        ("terminal", "regressed: slipped[second-float32-legacy]", "better: fixed[basic-float32-legacy]"),
        ("markdown", "| **regressed** | 1 (legacy) | `slipped[second", "| better | 1 (legacy) | `fixed[basic"),
        ("junit", '"worse: passed, now mismatch (value)"', '"better: was mismatch (value), now passes"'),
    ],
)
def test_the_text_formats_mark_worse_and_better(files, name, worse, better):
    text = files.report(name, *files.releases())
    assert worse in text
    assert better in text
    assert "5 cells changed in 4 ops: 2 regressed, 2 better" in text


@pytest.mark.parametrize(
    ("before", "after", "direction", "why"),
    [
        (None, {"outcome": "mismatch"}, "failing", "is new"),
        ({"outcome": "absent", "evidence": "none"}, {"outcome": "mismatch"}, "failing", "absent"),
        ({}, {"outcome": "blocked", "evidence": "none", "causes": ["legacy-retired"]}, "retired", "passed"),
        ({}, {"outcome": "blocked", "evidence": "none", "causes": ["no-kernel"]}, "worse", "passed"),
    ],
)
def test_only_what_worked_before_has_regressed(files, before, after, direction, why):
    same = [files.cell("a")]
    old = files.write([], same + [files.cell("b", mode="legacy") | it for it in [before] if it is not None], "old.json")
    new = files.write([], [*same, files.cell("b", mode="legacy") | after], "new.json")
    (change,) = report_of(files, old, new).runs[1].all_changes
    assert change.direction == direction
    assert why in change.why


def test_a_crash_that_became_blocked_has_gained_neither_a_finding_nor_evidence(files):
    crash = {"outcome": "crash", "evidence": "none", "findings": [{"kind": "crash", "message": "killed"}]}
    held = {"outcome": "blocked", "evidence": "graph", "causes": ["no-kernel"]}
    held["findings"] = [{"kind": "exception", "message": "no kernel", "blocks": True}]
    names = [files.write([], [files.cell("a") | it], f"{n}.json") for n, it in enumerate([crash, held])]
    (change,) = report_of(files, *names).runs[1].all_changes
    assert change.why.startswith("was crash, now blocked")
