"""Failing cells become distinct faults: one cause is one fault, and two causes are never one."""

import msgspec
import pytest

from pirmatrix._data.results import Results
from pirmatrix._data.results_file import read_results
from pirmatrix._report.faults import wording
from pirmatrix._report.faults.grouping import Spread
from pirmatrix._report.model import build_report
from support import MODES, judged, on_latest

GRADIENT = {"kind": "grad", "phase": "backward", "subject": "gradient of x", "origin": "norm_grad", "message": "wrong"}
CRASH = {"kind": "crash", "phase": "backward", "origin": "norm_grad", "message": "killed", "got": "SIGSEGV"}


def run_of(files, cells, ops=()):
    (run,) = build_report({"": read_results(files.folder / files.write(ops, cells))}).runs
    return run


def real_faults(*calls):
    (run,) = build_report({"": msgspec.convert({"schema": 1, **judged(*calls).results}, Results)}).runs
    return run.faults


def job(files, op, finding, failing=MODES, ran=MODES, **fields):
    outcome = "crash" if finding["kind"] == "crash" else "mismatch"
    wrong = {"outcome": outcome, "findings": [finding]}
    return [files.cell(op, mode=mode, **fields) | (wrong if mode in failing else {}) for mode in ran]


def test_one_operator_that_fails_alike_in_several_apis_is_one_fault(files):
    cells = [cell for op in ("layer", "function") for case in "ab" for cell in job(files, op, GRADIENT, case=case)]
    (fault,) = run_of(files, cells).faults
    assert (fault.origin, sorted(fault.ops), len(fault.cells)) == ("norm_grad", ["function", "layer"], 12)
    assert wording.sentence(fault) == "wrong gradient of x; in every mode"


@pytest.mark.parametrize(
    ("other", "failing"),
    [
        (CRASH, MODES),
        (GRADIENT | {"subject": "gradient of bias"}, MODES),
        (GRADIENT | {"origin": "scale_grad"}, MODES),
        (GRADIENT, ["pir"]),
    ],
)
def test_two_faults_of_one_op_stay_two(files, other, failing):
    cells = job(files, "layer", GRADIENT) + job(files, "layer", other, failing, case="second")
    assert len(run_of(files, cells).faults) == 2


def test_errors_differ_by_their_words_and_not_by_their_numbers(files):
    errors = ["ValueError: axis 3 is out of range", "ValueError: axis 12 is out of range", "ValueError: no bias"]
    raised = [{"kind": "exception", "phase": "forward", "origin": "norm", "message": it, "got": it} for it in errors]
    cells = [cell for n, finding in enumerate(raised) for cell in job(files, "layer", finding, case=str(n))]
    assert sorted(len(fault.cells) for fault in run_of(files, cells).faults) == [3, 6]


@pytest.mark.parametrize(
    ("failing", "ran", "spread"),
    [
        (["pir"], MODES, Spread.PIR_ALONE),
        (["pir"], ["pir"], Spread.PIR_UNCOMPARED),
        (MODES, MODES, Spread.EVERY_MODE),
        (["legacy", "pir"], MODES, Spread.SOME_MODES),
        (["legacy"], MODES, Spread.OTHER_MODES),
    ],
)
def test_a_fault_says_which_modes_have_it(files, failing, ran, spread):
    assert [fault.spread for fault in run_of(files, job(files, "layer", GRADIENT, failing, ran)).faults] == [spread]


def test_a_case_that_no_other_mode_can_run_is_not_wrong_only_under_pir(files):
    blocked = [files.cell("layer", "blocked", "none", mode=mode) for mode in ("dynamic", "legacy")]
    run = run_of(files, blocked + job(files, "layer", GRADIENT, ran=["pir"]))
    assert wording.headline(run.faults) == "1 distinct fault: 1 under PIR where no other mode ran"


def test_a_migrated_op_with_a_crash_in_another_mode_is_counted_apart(files):
    cells = job(files, "layer", CRASH, ["legacy"]) + job(files, "right", CRASH, [])
    run = run_of(files, cells, [files.op("layer"), files.op("right")])
    assert (run.score, run.migrated_with_faults) == ("2/2", {"layer": True})


def test_what_is_dynamic_only_by_design_is_no_blocker(files):
    causes = {"eager": "dynamic-only", "old": "no-pir-api"}
    ops = [files.op(name, "blocked", cause) for name, cause in causes.items()]
    cells = [files.cell(name, "blocked", "none", causes=[cause]) for name, cause in causes.items()]
    assert [blocker.name for blocker in run_of(files, cells, ops).blockers] == ["no-pir-api"]


@pytest.mark.parametrize("name", ["terminal", "markdown", "junit", "html"])
def test_every_format_names_the_fault_before_any_other_op(files, name):
    cells = job(files, "a_right", GRADIENT, []) + job(files, "layer", GRADIENT)
    text = files.report(name, files.write([files.op("a_right"), files.op("layer", "diverged")], cells))
    assert text.index("norm_grad") < text.index("a_right")
    assert "wrong gradient of x; in every mode" in " ".join(text.split())


@on_latest
def test_paddles_layer_norm_gradient_is_one_fault_of_the_function_and_the_layer():
    faults = real_faults("paddle.nn.functional.layer_norm", "paddle.nn.LayerNorm")
    (frozen,) = [it for it in faults if it.origin == "layer_norm_grad" and len(it.ops) == 2 and it.symptom.needs]
    assert wording.sentence(frozen) == "wrong gradient of x with weight and bias frozen; in every mode"


@on_latest
def test_an_operator_that_was_built_is_not_blamed_for_what_stops_the_next():
    (fault,) = real_faults("fused_act_dequant")
    assert "fused_act_dequant" in fault.origin
