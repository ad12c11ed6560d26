"""Real faults of the supported releases, each with the right value."""

import re

import pytest

from support import MODES, RELEASE, SPECIMENS, run

pytestmark = pytest.mark.per_build


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    return run(tmp_path_factory.mktemp("released"), "--ops", SPECIMENS / "released.py")


@pytest.mark.parametrize(
    ("op", "modes", "kind", "text"),
    [
        ("large_integer", ["legacy", "pir"], "value", "expected 617283945."),
        ("scalar_divisor", ["legacy", "pir"], "value", r"expected 1\.66666667\."),
        ("frozen_scale", MODES, "grad", "gradient of x, with scale and shift frozen: 15 of 15"),
        ("nan_gradient", MODES, "grad", r"worst at \[1\]: got nan"),
        ("unwritten_memory", MODES, "grad", "gradient of a, with b frozen"),
        ("frozen_crash", MODES, "crash", "with b frozen: the process was killed by SIGSEGV"),
        ("unused_crash", ["dynamic"], "crash", r"with only out\[0\] used"),
        ("lost_gradient", ["legacy"], "missing-grad", "gradient of v is missing"),
        ("lost_axis", ["legacy"], "shape", r"has shape \[2\], expected \[2, 1\]"),
        ("false_dtype", ["pir"], "declared-dtype", "declared float32 but is int64"),
        ("false_shape", ["legacy", "pir"], "declared-shape", r"declared \[5, 2, 2\] but is \[2, 5\]"),
    ],
)
def test_the_faulty_modes_fail_and_the_others_pass(released, op, modes, kind, text):
    for mode in MODES:
        assert released.kinds(op, mode) == ({kind} if mode in modes else set())
        assert "flaky" not in released.cell(op, mode).get("causes", [])
    assert re.search(text, released.message(op, modes[-1]))
    assert released.verdict(op)[0] == ("diverged" if "pir" in modes else "migrated")


def test_junk_from_memory_has_no_size_for_the_gate_to_compare(released):
    assert "error" not in released.cell("unwritten_memory")["findings"][0]
    assert released.cell("frozen_scale")["findings"][0]["error"] > 0.1


def test_one_fault_may_show_in_three_ways(released):
    assert [released.kinds("frozen_shift", mode) for mode in MODES] == [{"missing-grad"}, {"exception"}, {"grad"}]


def test_a_fault_shared_by_all_modes_says_so(released):
    assert "Wrong in the same way in dynamic and legacy mode." in released.message("frozen_scale")


def test_an_executor_pass_that_overwrites_a_buffer(released):
    if RELEASE.startswith("2."):
        status, causes = released.verdict("shared_buffer")
        assert (status, causes[0]) == ("blocked", "no-pir-api")
    else:
        assert "got 0, expected 3." in released.message("shared_buffer")


def test_retired_legacy_support_is_its_own_cause(released):
    assert released.cell("retired", "legacy").get("causes") == (["legacy-retired"] if RELEASE == "3.3.1" else None)
    assert released.verdict("retired") == ("migrated", [])


def test_a_function_without_a_pir_branch(released):
    expected = ("absent", ["no-api"]) if RELEASE.startswith("2.") else ("blocked", ["no-pir-api"])
    assert released.verdict("rejects_pir_value") == expected
