"""The checker is checked: planted faults are caught on real Paddle, and correct ops pass in silence."""

import pytest

from support import SPECIMENS, pirmatrix, run

pytestmark = pytest.mark.per_build


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    return run(tmp_path_factory.mktemp("planted"), "--ops", SPECIMENS / "planted.py")


@pytest.mark.parametrize(
    ("op", "kind"),
    [
        ("gradient_1_01", "grad"),
        ("gradient_1_01_differenced", "grad"),
        ("gradient_1_01_projected", "grad"),
        ("gradient_1_01_no_reference", "grad"),
        ("one_in_ten_thousand", "value"),
        ("zeroed_softmax_gradient", "grad"),
        ("swapped_outputs", "value"),
        ("no_gradient", "missing-grad"),
        ("nan", "value"),
        ("reshaped", "shape"),
        ("widened", "dtype"),
        ("wrapped", "structure"),
        ("nothing_returned", "structure"),
        ("no_reference", "value"),
    ],
)
def test_a_fault_under_pir_is_pinned_on_pir(planted, op, kind):
    assert planted.kinds(op) == {kind}
    assert planted.outcomes(op) == ["pass", "pass", "mismatch"]
    assert planted.verdict(op) == ("diverged", [])
    assert planted.ops[op]["faulty_modes"] == ["pir"]


def test_correct_ops_pass_in_silence(planted):
    names = [name for name in planted.ops if name.startswith("right")]
    assert len(names) == 7
    for name in names:
        assert [(c["outcome"], c["evidence"], c["findings"]) for c in planted.cells(name)] == [
            ("pass", "kernel", [])
        ] * 3
        assert planted.verdict(name) == ("migrated", [])


def test_a_finding_says_where_and_by_how_much(planted):
    expected = "out: 1 of 10,000 elements differ\nworst at [1234]: got 1.414, expected 1.4."
    assert planted.message("one_in_ten_thousand") == expected


def test_a_finding_has_its_facts_as_fields(planted):
    (value,), (grad,) = (planted.cell(op)["findings"] for op in ("one_in_ten_thousand", "gradient_1_01"))
    assert [value[key] for key in ("subject", "variant", "got", "expected", "wrong")] == [
        "out",
        "forward",
        "1.414",
        "1.4",
        1,
    ]
    assert [grad[key] for key in ("subject", "phase", "variant")] == ["gradient of x", "backward", "all trainable"]
    assert 0.005 < grad["error"] < 0.01
    assert planted.cell("right")["compared"] == {"outputs": 1, "gradients": 1, "elements": 48}


def test_an_overwritten_input_is_shown_and_does_not_demote_pir(planted):
    assert planted.kinds("overwrites", "dynamic") == {"input-changed"}
    assert planted.verdict("overwrites") == ("migrated", [])
    assert planted.ops["overwrites"]["faulty_modes"] == ["dynamic"]


def test_an_update_in_place_that_pir_leaves_out_is_a_fault(planted):
    assert planted.message("overwrites_in_dynamic_mode_alone") == "input x was not updated in place"


def test_an_unexplained_error_stays_an_error_and_stays_text(planted):
    assert planted.cell("raises")["outcome"] == "error"
    assert planted.verdict("raises") == ("diverged", [])
    shown = pirmatrix("report", planted.path, "-v").stdout
    assert "[red]odd[/red]" in shown
    assert "\x1b" not in shown + planted.process.stdout


@pytest.mark.parametrize(
    ("op", "verdict"),
    [
        ("empty", ("unverified", ["no-elements"])),
        ("decomposed", ("unverified", ["decomposed"])),
        ("leaves_static_mode", ("unverified", ["wrong-executor"])),
        ("eager_result", ("unverified", ["wrong-executor"])),
        ("only_pir_runs", ("unverified", ["nothing-to-compare"])),
        ("missing_api", ("absent", ["no-api"])),
        ("missing_option", ("absent", ["no-option"])),
    ],
)
def test_what_proves_nothing_is_not_migrated(planted, op, verdict):
    assert planted.verdict(op) == verdict


def test_a_cell_records_its_graph_and_its_judge(planted):
    assert planted.cell("right_softmax")["graph"] == ["softmax", "softmax_grad"]
    assert planted.cell("right")["against"] == "reference"
    assert planted.cell("right_no_reference")["against"] == "dynamic"
    assert planted.ops["right_no_reference"]["has_reference"] is False


def test_a_leaked_executor_flag_does_not_turn_legacy_into_pir(tmp_path):
    env = {"FLAGS_enable_pir_in_executor": "1"}
    result = run(tmp_path, "--ops", SPECIMENS / "planted.py", "right", env=env)
    assert result.outcomes("right") == ["pass"] * 3
