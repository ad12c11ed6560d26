import shutil

import pytest

from support import MODES, RELEASE, SPECIMENS, run, write

pytestmark = [
    pytest.mark.slow,
    pytest.mark.per_build,
    pytest.mark.skipif(RELEASE.startswith("2."), reason="2.6 ships no operator definitions to take signatures from"),
]
ROPE = "fused_rotary_position_embedding"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("stand_ins")


@pytest.fixture(scope="module")
def miswired(folder):
    """Run by two workers that both find the cache empty."""
    compiler = write(folder / "compiler", f'#!/bin/sh\necho call >> "{folder}/calls"\nexec c++ "$@"\n')
    compiler.chmod(0o755)
    env = {"XDG_CACHE_HOME": str(folder), "CXX": str(compiler)}
    return run(folder, "--ops", SPECIMENS / "miswired.py", "-n", 2, env=env)


def test_parallel_workers_compile_once(folder, miswired):
    assert (folder / "calls").read_text() == "call\n"


def test_right_wiring_passes_and_the_op_stays_blocked(miswired):
    cells = miswired.cells("a_untouched")
    assert [(c["outcome"], c["backward"], c["evidence"]) for c in cells] == [("pass", "pass", "stand-in")] * 3
    assert miswired.verdict("a_untouched") == ("blocked", ["no-kernel"])
    assert miswired.ops["a_untouched"]["wiring"] == "verified"
    assert cells[0]["stand_ins"] == [ROPE, f"{ROPE}_grad"]
    assert cells[0]["kernel"] == {"name": ROPE, "kind": "none", "devices": {}}


@pytest.mark.parametrize("op", ["swapped_in_pir", "dropped_in_pir", "dropped_in_dynamic"])
def test_a_fault_in_the_python_function_shows_in_its_mode_alone(miswired, op):
    faulty = op.rpartition("_")[2]
    assert miswired.outcomes(op) == ["mismatch" if mode == faulty else "pass" for mode in MODES]
    assert miswired.kinds(op, faulty) == {"value", "grad"}
    assert miswired.verdict(op) == ("blocked", ["no-kernel"])
    assert miswired.ops[op]["wiring"] == ("faulty" if faulty == "pir" else "verified")


def test_a_stand_in_serves_its_own_op_only(folder, miswired):
    in_one_worker = run(folder, "--ops", SPECIMENS / "miswired.py", "[ab]_*", "-n", 1, out="one.json")
    assert in_one_worker.outcomes("a_untouched") == ["pass"] * 3
    assert in_one_worker.outcomes("b_no_stand_in") == ["blocked"] * 3


def test_a_real_kernel_is_never_shadowed(miswired):
    assert miswired.verdict("real_kernel") == ("migrated", [])


def test_a_body_that_does_not_fit_the_wheel_is_not_registered(miswired):
    assert "does not fit (q, k, v, sin, cos, position_ids" in " ".join(miswired.process.stdout.split())
    assert miswired.outcomes("misfit") == ["blocked"] * 3


def test_only_the_selected_ops_stand_ins_are_warned_about(folder, miswired):
    alone = run(folder, "--ops", SPECIMENS / "miswired.py", "a_untouched", out="alone.json")
    assert "does not fit" not in alone.process.stdout + alone.process.stderr


def test_a_body_that_raises_fails_its_cell(miswired):
    assert all("ZeroDivisionError" in miswired.message("raises", mode) for mode in MODES)
    assert (miswired.ops["raises"]["status"], miswired.ops["raises"]["wiring"]) == ("blocked", "faulty")


@pytest.mark.parametrize(("option", "notes"), [("--stand-ins", 1), ("--no-stand-ins", 0)])
def test_without_them_the_run_goes_on(tmp_path, option, notes):
    env = {"XDG_CACHE_HOME": str(tmp_path), "CXX": "no-such-compiler"}
    result = run(tmp_path, ROPE, "--case", "mha", "--dtype", "float32", option, env=env)
    assert result.process.returncode == 0
    assert result.process.stdout.count("no C++ compiler") == notes
    assert result.outcomes(ROPE) == ["blocked"] * 3
    assert f"no cpu kernel for {ROPE}" in result.message(ROPE)


def test_a_damaged_library_in_the_cache_is_built_again(folder, miswired, tmp_path):
    shutil.copytree(folder / "pirmatrix", tmp_path / "pirmatrix")
    (library,) = tmp_path.glob("pirmatrix/*.so")
    library.write_bytes(library.read_bytes()[:20_000])
    result = run(tmp_path, "--ops", SPECIMENS / "miswired.py", "a_untouched", env={"XDG_CACHE_HOME": str(tmp_path)})
    assert [(cell["outcome"], cell["evidence"]) for cell in result.cells("a_untouched")] == [("pass", "stand-in")] * 3
