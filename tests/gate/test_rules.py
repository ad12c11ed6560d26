"""Each rule of the gate, on a pair of files that differ in that alone."""

import pytest

from support import cell, refusal

OTHER = cell(op="other")
NO_KERNEL = cell("blocked", "exception", evidence="none", causes=["no-kernel"])
NEEDS_AVX512 = cell("blocked", "crash", evidence="none", causes=["cpu-instruction"])

WORSE = {
    "passed, now mismatch (grad)": (cell(), cell("mismatch", "grad")),
    "passed, now crash": (cell(), cell("crash", "crash", causes=["flaky"])),
    "passed, now blocked (no-pir-grad)": (cell(), cell("blocked", "missing-grad", causes=["no-pir-grad"])),
    "passed, now absent": (cell(), cell("absent")),
    "passed, now not-run": (cell(), cell("not-run")),
    "is new, and fails": (None, cell("timeout", "timeout")),
    "is new, and was not run": (None, cell("not-run", evidence="none")),
    "was blocked (no-kernel), now fails": (NO_KERNEL, cell("error", "exception")),
    "has gained a finding: shape": (cell("mismatch", "value"), cell("mismatch", "value", "shape")),
    "has gained a finding: grad": (cell("mismatch", "value"), cell("mismatch", "grad")),
    "was mismatch (value), now blocked": (cell("mismatch", "value"), cell("blocked", "exception")),
    "was mismatch (value), now not-run": (cell("mismatch", "value"), cell("not-run")),
    "was blocked (no-kernel), now absent": (NO_KERNEL, cell("absent", evidence="none")),
    "weaker: was kernel, now stand-in": (cell(), cell(evidence="stand-in")),
    "weaker: was kernel, now graph": (cell("mismatch", "value"), cell(evidence="graph")),
    "gradients are no longer checked": (cell("mismatch", "grad", backward="mismatch"), cell()),
    "no reference judges it": (cell(against="reference"), cell(against="dynamic")),
    "in place of the fused one": (cell(), cell(causes=["decomposed"])),
    "vanished": (cell(), None),
    "vanished from": (cell("mismatch", "value"), None),
}
NO_WORSE = {
    "was mismatch (value), now passes": (cell("mismatch", "value"), cell()),
    "was blocked (no-kernel), now passes (stand-in)": (NO_KERNEL, cell(evidence="stand-in")),
    "evidence is stronger": (cell(evidence="stand-in"), cell()),
    "has lost a finding: grad": (cell("mismatch", "value", "grad"), cell("mismatch", "value")),
    "checked for more: gradients": (cell(), cell(backward="pass")),
    "is new: pass": (None, cell()),
    "is new: blocked": (None, NO_KERNEL),
    "is new: not-run (dry-run)": (None, cell("not-run", evidence="none", causes=["dry-run"])),
    "now blocked (no-pir-api)": (NO_KERNEL, NO_KERNEL | {"causes": ["no-pir-api"]}),
}


def beside_another(one):
    return [OTHER, one] if one else [OTHER]


@pytest.mark.parametrize("why", WORSE)
def test_a_cell_that_got_worse_fails_the_gate_and_is_named(gate, why):
    old, new = map(beside_another, WORSE[why])
    done = gate(new, old)
    assert done.returncode == 1
    (line,) = [line for line in done.stdout.splitlines() if line.startswith("  add[basic-float32-pir]")]
    assert why in line
    assert "1 regressed" in done.stdout


@pytest.mark.parametrize("why", NO_WORSE)
def test_other_changes_are_listed_and_pass_unless_a_current_baseline_is_demanded(gate, why):
    old, new = map(beside_another, NO_WORSE[why])
    done = gate(new, old)
    assert (done.returncode, why in done.stdout) == (0, True)
    assert gate(new, old, "--require-current").returncode == 1


def test_a_known_failure_passes_whatever_its_message_and_shows_its_reason(gate):
    known = cell("mismatch", "value", reason="[bold]rounds\nearly")
    again = cell("mismatch", causes=["flaky"]) | {"findings": [{"kind": "value", "message": "other numbers"}]}
    done = gate([again], [known], "--require-current")
    assert done.returncode == 0
    assert "[bold]rounds early" in done.stdout


def test_a_gained_finding_is_the_one_that_is_quoted(gate):
    done = gate([cell("mismatch", "value", "shape")], [cell("mismatch", "value")])
    assert "the shape message" in done.stdout


@pytest.mark.parametrize(
    ("run", "why"),
    [
        ({"cells": []}, "empty"),
        ({"cells": [cell("not-run")]}, "empty"),
        ({"cells": [OTHER], "complete": False}, "incomplete"),
        ({"cells": [OTHER], "shards": {"held": [2], "count": 3, "plan": "", "jobs": {}}}, "lacks shards 1 and 3 of 3"),
    ],
)
def test_a_run_that_is_not_whole_fails_even_against_itself_and_updates_nothing(gate, tmp_path, run, why):
    done = gate(run, run)
    assert (done.returncode, why in done.stdout) == (1, True)
    before = (tmp_path / "base.json").read_bytes()
    assert gate(run, None, "--update").returncode == 1
    assert (tmp_path / "base.json").read_bytes() == before


def test_a_baseline_that_is_not_a_whole_run_is_refused(gate):
    assert "incomplete" in refusal(gate([OTHER], {"cells": [OTHER], "complete": False}))


def test_some_ops_only_has_to_be_said(gate):
    run, baseline = {"cells": [cell()], "selection": {"ops": ["add"]}}, [cell(), OTHER]
    silent = gate(run, baseline)
    assert (silent.returncode, "--only" in silent.stdout) == (1, True)
    assert gate(run, baseline, "--only", "A*").returncode == 0
    assert gate(run, baseline, "--only", "add,other").returncode == 1
    assert gate(run, baseline, "--only", "add", "--only", "misspelt").returncode == 1


def test_only_excuses_neither_a_missing_case_nor_another_op_that_ran(gate):
    assert gate([cell()], [cell(), cell(case="large")], "--only", "add").returncode == 1
    assert gate([cell(), cell("mismatch", "value", op="other")], [cell(), OTHER], "--only", "add").returncode == 1


def test_another_device_is_refused_and_another_version_is_not(gate):
    assert "for gpu" in refusal(gate([cell()], {"cells": [cell()], "device": "gpu"}))
    assert gate([cell()], {"cells": [cell()], "build": {"version": "2.6.2"}}).returncode == 0


@pytest.mark.parametrize("limited", [NEEDS_AVX512, NO_KERNEL | {"dtype": "bfloat16"}], ids=["kernel", "onednn"])
def test_a_cell_that_needs_avx512_is_excused_only_between_unlike_processors(gate, limited):
    def on(avx512, one):
        return {"avx512": avx512, "cells": [one | {"dtype": limited["dtype"]}]}

    for run, baseline in (on(False, limited), on(True, cell())), (on(True, cell()), on(False, limited)):
        done = gate(run, baseline, "--require-current")
        assert (done.returncode, "1 not compared" in done.stdout) == (0, True)
    for avx512 in True, None:
        done = gate(on(avx512, cell("crash", "crash")), on(False, limited))
        assert (done.returncode, "processor could not run it" in done.stdout) == (1, True)
    assert gate(on(False, limited), on(False, cell())).returncode == 1
    assert gate(on(True, limited), on(False, cell())).returncode == 1


def test_many_regressions_take_few_lines(gate):
    old = [cell(op=f"op{op}", case=f"c{case}") for op in range(100) for case in range(5)]
    new = [one | {"outcome": "crash"} for one in old]
    assert len(gate(new, old).stdout.splitlines()) < 50
    unfolded = gate(new, old, "-v").stdout
    assert unfolded.count("passed, now crash") == unfolded.count("pirmatrix explain") == 500
    assert "more cell" not in unfolded


def test_stale_results_fail_and_update_nothing(gate, tmp_path):
    journal = tmp_path / "run.json.journal"
    journal.touch()
    done = gate([cell()], [cell()])
    assert (done.returncode, "delete run.json.journal" in done.stdout) == (1, True)
    before = (tmp_path / "base.json").read_bytes()
    assert (gate(None, None, "--update").returncode, (tmp_path / "base.json").read_bytes()) == (1, before)
    journal.unlink()
    assert gate(None, None).returncode == 0
