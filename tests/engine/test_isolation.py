"""Whatever happens in a worker costs one cell."""

import json
import os
import signal
import subprocess
import uuid

import pytest

from support import COMMAND, SPECIMENS, processes_with, run, wait_until, write

MARKER = f"pirmatrix-test-{uuid.uuid4()}"
WITHOUT_AVX512 = "AVX512F AVX512CD AVX512_KNL AVX512_KNM AVX512_SKX AVX512_CLX AVX512_CNL AVX512_ICL AVX512_SPR X86_V4"


@pytest.fixture(scope="module")
def hazards(tmp_path_factory):
    env = {"MARKER": MARKER, "NPY_DISABLE_CPU_FEATURES": WITHOUT_AVX512}
    return run(tmp_path_factory.mktemp("hazards"), "--ops", SPECIMENS / "hazards.py", "-n1", "--timeout=5", env=env)


@pytest.mark.per_build
@pytest.mark.parametrize(
    ("op", "outcome", "text"),
    [
        ("a_segfault", "crash", "killed by SIGSEGV"),
        ("b_exit", "crash", "exited with status 0"),
        ("c_hard_exit", "crash", "exited with status 7"),
        ("d_hang", "timeout", "no answer in 5 s"),
        ("e_flood", "timeout", "no answer in 5 s"),
        ("j_kills_parent", "crash", "vanished"),
    ],
)
def test_a_death_costs_one_cell(hazards, op, outcome, text):
    assert hazards.outcomes(op) == ["pass", "pass", outcome]
    assert text in hazards.message(op)
    assert hazards.verdict(op) == ("diverged", [])


@pytest.mark.per_build
@pytest.mark.parametrize(
    ("op", "name"), [("e_stuck_abort", "SIGABRT"), ("e_stuck_in_handler", "SIGSEGV"), ("e_wild_address", "SIGSEGV")]
)
def test_a_crash_in_memory_that_is_not_its_own_says_so_and_is_no_hang(hazards, op, name):
    assert hazards.outcomes(op) == ["pass", "pass", "crash"]
    assert f"killed by {name}" in hazards.message(op)
    assert hazards.verdict(op) == ("diverged", ["memory-damage"])


def test_the_run_goes_on_and_leaves_nothing(hazards):
    assert (hazards.process.returncode, hazards.results["complete"]) == (0, True)
    assert hazards.outcomes("z_survivor") == hazards.outcomes("f_chatter") == ["pass"] * 3
    assert processes_with(MARKER) == []


def test_only_the_useful_end_of_the_output_is_kept(hazards):
    assert "last words" in hazards.cell("a_segfault")["findings"][0]["detail"]
    assert "chatter chatter" not in hazards.process.stdout
    assert hazards.process.stderr == ""
    assert hazards.path.stat().st_size < 50_000


def test_a_crash_that_does_not_repeat_is_flaky_and_not_migrated(hazards):
    assert hazards.verdict("g_flaky") == ("diverged", ["flaky"])


@pytest.mark.per_build
def test_nothing_leaks_to_the_next_cell(hazards):
    assert hazards.outcomes("i_after_leak") == ["pass"] * 3


@pytest.mark.skipif(os.uname().machine != "x86_64", reason="AVX-512 is an x86 matter")
def test_an_illegal_instruction_on_an_older_processor_is_a_cause(hazards):
    assert hazards.verdict("k_illegal_instruction") == ("blocked", ["cpu-instruction"])


@pytest.mark.parametrize(
    ("op", "text"),
    [
        ("bad_inputs", "inputs() failed with IndexError"),
        ("bad_reference", "reference() failed with ValueError"),
        ("bad_reference_exits", "exited with status 3"),
        ("bad_grad_name", "`grad` names 'y'"),
    ],
)
def test_an_ops_own_bug_is_not_blamed_on_paddle(hazards, op, text):
    assert hazards.verdict(op) == ("unverified", ["op-bug"])
    assert "faulty_modes" not in hazards.ops[op]
    assert text in hazards.message(op)


STUCK = """
    import pathlib, subprocess, numpy as np
    from pirmatrix import Op

    def stuck(paddle, x):
        child = subprocess.Popen(["sleep", "1000"])
        pathlib.Path("stuck").touch()
        child.wait()

    inputs = lambda rng: {"x": np.ones(2)}
    ops = [Op("first", inputs, lambda paddle, x: x + x, lambda x: 2 * x), Op("second", inputs, stuck)]
"""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
@pytest.mark.slow
def test_stopping_a_run_leaves_no_process_and_keeps_what_was_finished(tmp_path, number):
    marker = f"{MARKER}-{number}"
    command = [COMMAND, "run", "--ops", write(tmp_path / "stuck.py", STUCK), "-n", "1", "--device", "cpu"]
    with subprocess.Popen(
        command, cwd=tmp_path, env=os.environ | {"MARKER": marker}, start_new_session=True, stderr=subprocess.PIPE
    ) as process:
        wait_until((tmp_path / "stuck").exists)
        # Ctrl-C goes to the whole foreground group.
        (os.killpg if number == signal.SIGINT else os.kill)(process.pid, number)
        stderr = process.communicate(timeout=60)[1]
    if number == signal.SIGKILL:
        wait_until(lambda: not processes_with(marker))
        return
    assert (process.returncode, stderr) == (2, b"pirmatrix: the run is incomplete: interrupted\n")
    assert processes_with(marker) == []
    results = json.loads((tmp_path / "results.json").read_text())
    assert results["complete"] is False
    assert [cell["outcome"] for cell in results["cells"]] == ["pass"] * 3 + ["not-run"] * 3
    assert [op["status"] for op in results["ops"]] == ["migrated", "unverified"]


@pytest.mark.slow
def test_a_hung_worker_ends_when_all_of_its_parents_are_killed_at_once(tmp_path):
    marker = f"{MARKER}-orphan"
    source = STUCK.replace('subprocess.Popen(["sleep", "1000"])', "__import__('threading').Event()")
    source = source.replace("touch()", "write_text(str(__import__('os').getpid()))")
    command = [COMMAND, "run", "--ops", write(tmp_path / "stuck.py", source), "-n", "1", "--device", "cpu"]
    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | {"MARKER": marker}):
        wait_until(lambda: (tmp_path / "stuck").exists() and (tmp_path / "stuck").read_text())
        parents = set(processes_with(marker)) - {int((tmp_path / "stuck").read_text())}
        for number in (signal.SIGSTOP, signal.SIGKILL):  # stopped first, so that none can clean up
            for pid in parents:
                os.kill(pid, number)
    wait_until(lambda: not processes_with(marker), 20)


SETS_STATE = """
    import os, warnings
    import numpy as np, paddle
    from pirmatrix import Op

    np.seterr(all="raise")
    warnings.simplefilter("error", UserWarning)
    os.environ["FLAGS_check_nan_inf"] = "1"
    paddle.set_default_dtype("float64")
    paddle.erf = None

    op = Op("{name}", lambda rng: {{}}, lambda paddle: paddle.ones([2]), lambda: np.ones(2))
"""
EXPECTS_NO_STATE = """
    import os, warnings
    import numpy as np
    from pirmatrix import Op

    def check():
        assert np.isinf(np.float64(1) / 0) and "FLAGS_check_nan_inf" not in os.environ
        warnings.warn("not an error")

    def call(paddle):
        check()
        assert paddle.erf
        return paddle.ones([2])

    check()
    op = Op("b_plain", lambda rng: {}, call, lambda: np.ones(2, "float32"))
"""


def test_what_one_op_file_sets_holds_for_its_own_ops_and_no_others(tmp_path):
    write(tmp_path / "ops/b.py", EXPECTS_NO_STATE)
    for name in "ac":
        write(tmp_path / f"ops/{name}.py", SETS_STATE.format(name=name))
    done = run(tmp_path, "--ops", "ops", "-n1", "--modes=dynamic,pir")
    assert {name: op["status"] for name, op in done.ops.items()} == dict.fromkeys(["a", "b_plain", "c"], "migrated")
    assert done.results["flags"] == {}


LOGS_ITS_PROCESS = """
    import os
    import numpy as np
    from pirmatrix import Op

    def same(paddle, x):
        with open("pids", "a") as log:
            print(os.getpid(), file=log)
        return x

    op = Op("same", lambda rng: {"x": np.arange(3)}, same, lambda x: x)
"""


@pytest.mark.slow
def test_a_long_run_changes_its_worker_and_loses_no_cell(tmp_path):
    write(tmp_path / "same.toml", 'dtypes = "int64"\n' + "".join(f"[cases.c{number}]\n" for number in range(2010)))
    long = run(tmp_path, "--ops", write(tmp_path / "same.py", LOGS_ITS_PROCESS), "-n1", "--mode=dynamic")
    assert long.outcomes("same") == ["pass"] * 2010
    pids = (tmp_path / "pids").read_text().split()
    assert (len(pids), len(set(pids))) == (2010, 2)


LOSES_THE_CARD = """
    from pirmatrix import Op

    lost = []

    def call(paddle, x):
        if lost or x.dtype == paddle.float64:
            lost.append(True)
            raise OSError("(External) CUDA error(700), an illegal memory access was encountered.")
        return paddle.tanh(x)

    inputs = lambda rng: {"x": rng.normal(size=3).astype("float32")}
    ops = [Op("a_culprit", inputs, call, grad="x"), Op("b_next", inputs, call)]
"""


def test_a_device_that_is_lost_while_a_judge_computes_fails_that_op_and_not_the_next(tmp_path):
    done = run(tmp_path, "--ops", write(tmp_path / "ops.py", LOSES_THE_CARD), "-n1")
    assert (done.ops["a_culprit"]["status"], done.verdict("b_next")) == ("diverged", ("migrated", []))
    assert "the device was lost" in done.message("a_culprit")


@pytest.mark.parametrize("modes", ["pir", "pir,to_static"])
def test_no_value_of_an_earlier_program_is_left_when_the_next_is_built(tmp_path, modes):
    done = run(tmp_path, "--ops", SPECIMENS / "dead_values.py", "--modes", modes, "-n1")
    assert done.cell("then_finds_none")["outcome"] == "pass"
