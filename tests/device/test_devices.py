"""Runs on a real non-CPU place: a custom device backed by host memory."""

import importlib.util
import shutil
import subprocess
from pathlib import Path

import pytest

from support import IS_GPU_BUILD, MODES, RELEASE, Run, commands_in, pirmatrix, refusal, run, walkthrough, write

pytestmark = [pytest.mark.slow, pytest.mark.per_build]

OPS = """
    import os
    import time

    import autograd.numpy as anp

    from pirmatrix import Op


    def op(name, call, reference=lambda x: anp.maximum(x, 0), dtype="float32"):
        def noted(paddle, x):
            with open(os.environ["CALLS"], "a") as log:
                print(name, os.getpid(), paddle.get_device(), os.environ.get("NVIDIA_TF32_OVERRIDE"), file=log)
            return call(paddle, paddle.nn.functional, x)

        return Op(name, lambda rng: {"x": rng.normal(size=(4, 6)).astype(dtype)}, noted, reference, ["x"])


    def greedy(paddle, F, x):
        paddle.empty([2**50]) if paddle.in_dynamic_mode() else None
        return F.relu(x)


    def crowded(paddle, F, x):
        # Out of memory for as long as the worker of `neighbour` lives.
        held = os.environ["CALLS"] + ".held"
        while not os.path.exists(held):
            time.sleep(0.05)
        if os.path.exists(f"/proc/{open(held).read()}"):
            open(held + ".met", "w").close()
            paddle.empty([2**50])
        return F.relu(x)


    def holding(paddle, F, x):
        held = os.environ["CALLS"] + ".held"
        if not os.path.exists(held):
            with open(held + ".new", "w") as file:
                file.write(str(os.getpid()))
            os.rename(held + ".new", held)
            while not os.path.exists(held + ".met"):
                time.sleep(0.05)
            time.sleep(1)
        return F.relu(x)


    def silu(x):
        return x / (1 + anp.exp(-x))


    def old_silu(paddle, F, x):
        return paddle._legacy_C_ops.silu(x) if paddle.in_dynamic_mode() else F.silu(x)


    native = op("native", lambda paddle, F, x: F.relu(x))
    wide = op("wide", lambda paddle, F, x: F.relu(x), dtype="float64")
    hidden = op("hidden", lambda paddle, F, x: F.relu(F.silu(F.relu(x))), lambda x: silu(anp.maximum(x, 0)))
    half = op("half", lambda paddle, F, x: F.softsign(x), lambda x: x / (1 + anp.abs(x)))
    hungry = op("hungry", greedy)
    squeezed, neighbour = op("squeezed", crowded), op("neighbour", holding)
    old = op("old", lambda paddle, F, x: F.relu(old_silu(paddle, F, x)), lambda x: anp.maximum(silu(x), 0))
    # The plugin's tanh_shrink writes nothing, and would be handed the block that held dynamic mode's result.
    unwritten = op("unwritten", lambda paddle, F, x: F.relu(x) if paddle.in_dynamic_mode() else F.tanhshrink(x))
    moved = op("moved", lambda paddle, F, x: F.relu(x.cpu() if paddle.in_dynamic_mode() else x))
"""


@pytest.fixture(scope="module")
def plugin(tmp_path_factory):
    if not shutil.which("g++"):
        pytest.skip("building the plugin needs g++")
    if IS_GPU_BUILD:
        pytest.skip("the GPU wheel loads no plugins")
    folder, paddle = tmp_path_factory.mktemp("plugin"), Path(importlib.util.find_spec("paddle").origin).parent
    command = [
        *("g++", "-std=c++17", "-w", "-shared", "-fPIC", "-DPADDLE_WITH_CUSTOM_DEVICE"),
        *(f"-I{paddle}/include", f"-I{paddle}/include/third_party", Path(__file__).with_name("plugin.cc")),
        *("-o", folder / "libhostmem.so", f"-L{paddle}/base", "-l:libpaddle.so", f"-L{paddle}/libs"),
        *(f"-l:{path.name}" for pattern in ("libphi*.so", "libcommon.so") for path in paddle.glob(f"libs/{pattern}")),
    ]
    subprocess.run(command, check=True)
    return {"CUSTOM_DEVICE_ROOT": str(folder)}


def run_ops(folder, plugin, device, names, workers=1, modes=MODES):
    ops, log = write(folder / "device_ops.py", OPS), folder / "calls"
    arguments = [*names, "--ops", ops, "-n", workers, "--no-stand-ins", "--modes", ",".join(modes)]
    result = run(folder, *arguments, env=plugin | {"CALLS": str(log)}, device=device)
    result.calls = [line.split() for line in log.read_text().splitlines()]
    return result


@pytest.fixture(scope="module")
def on_card(plugin, tmp_path_factory):
    names = ["native", "wide", "hidden", "half", "hungry", "old", "moved", "unwritten"]
    return run_ops(tmp_path_factory.mktemp("run"), plugin, "hostmem:1", names)


def need_mode(on_card, mode):
    if any(sign in on_card.message("native", mode) for sign in ("kernel for memcpy_d2h", "Only support cpu to gpu")):
        pytest.skip(f"in {mode} mode this build cannot copy a result off the plugin")


@pytest.mark.parametrize("mode", MODES)
def test_a_kernel_on_the_device_passes(on_card, mode):
    need_mode(on_card, mode)
    cell = on_card.cell("native", mode)
    assert (cell["forward"], cell["backward"], cell["evidence"]) == ("pass", "pass", "kernel"), cell


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    ("op", "kernel"), [("hidden", "silu"), ("old", "silu"), ("wide", "relu"), ("half", "softsign_grad")]
)
def test_a_fallback_is_blocked_and_named(on_card, op, kernel, mode):
    need_mode(on_card, mode)
    cell = on_card.cell(op, mode)
    # Some builds' legacy executor cannot copy a CPU kernel's result back to a custom device.
    outcome = "error" if mode == "legacy" and "dst_place_type" in on_card.message(op, mode) else "blocked"
    assert cell["outcome"] == outcome, cell
    assert "cpu-fallback" in cell["causes"]
    assert f"falls back to the CPU for {kernel}" in on_card.message(op, mode)
    assert cell["forward"] == ("pass" if op == "half" else outcome)


@pytest.mark.parametrize("mode", ["legacy", "pir"])
def test_a_kernel_that_writes_nothing_does_not_find_the_right_answer_in_its_memory(on_card, mode):
    need_mode(on_card, mode)
    assert on_card.cell("unwritten", mode)["forward"] == "mismatch"


def test_a_call_that_moves_to_the_cpu_is_no_pass(on_card):
    assert "cpu-fallback" in on_card.cell("moved", "dynamic")["causes"]
    assert "moves its tensors to the CPU" in on_card.message("moved", "dynamic")


def test_calls_run_on_the_named_card(on_card):
    assert "hostmem:1" in on_card.process.stdout + on_card.process.stderr
    assert {tuple(call[2:]) for call in on_card.calls} == {("hostmem:1", "0")}


def test_a_worker_is_replaced_after_running_out_of_memory(on_card):
    assert on_card.outcomes("hungry") == ["not-run", *on_card.outcomes("native")[1:]]
    assert on_card.cell("hungry", "dynamic")["causes"] == ["out-of-memory"]
    assert "dynamic" not in on_card.ops["hungry"].get("faulty_modes", ())
    first, *later = [pid for name, pid, *_ in on_card.calls if name == "hungry"]
    assert first not in later
    assert len({pid for name, pid, *_ in on_card.calls if name == "native"}) == 1


def test_a_case_that_ran_out_of_memory_is_tried_again_alone(plugin, tmp_path):
    result = run_ops(tmp_path, plugin, "hostmem:0", ["squeezed", "neighbour"], workers=2, modes=["dynamic"])
    assert (tmp_path / "calls.held.met").exists()
    assert result.outcomes("squeezed") == result.outcomes("neighbour") == ["pass"]


@pytest.mark.skipif(RELEASE.startswith("2."), reason="2.6 runs dynamic mode only on the plugin")
def test_to_static_shows_a_backward_that_falls_back(plugin, tmp_path):
    result = run_ops(tmp_path, plugin, "hostmem:0", ["native", "half"], modes=["to_static"])
    assert [(cell["outcome"], cell["evidence"]) for cell in result.cells("native")] == [("pass", "kernel")]
    assert (result.cell("half", "to_static")["forward"], result.outcomes("half")) == ("pass", ["blocked"])
    assert "falls back to the CPU for softsign_grad" in result.message("half", "to_static")


@pytest.mark.skipif(RELEASE != "3.3.1", reason="the guide is for the default build")
def test_the_guide_for_a_vendor(plugin, tmp_path):
    commands = commands_in(walkthrough("I make a device").replace("my_device", "hostmem"))
    _, last = (pirmatrix(*words, cwd=tmp_path, env=plugin) for words in commands)
    done = Run(last, tmp_path / "results.json")
    assert "cpu-fallback" in done.ops["paddle.tanh"]["causes"]
    assert done.ops["paddle.nn.functional.relu"]["status"] == "migrated"
    assert "recording" in done.ops["paddle.nn.functional.relu"]["judges"]


def test_workers_spread_over_the_cards(plugin, tmp_path):
    result = run_ops(tmp_path, plugin, "hostmem", ["native", "wide", "hidden", "half"], workers=2)
    assert {call[2] for call in result.calls} == {"hostmem:0", "hostmem:1"}


def test_the_cpu_is_the_default_device_when_asked_for(plugin, tmp_path):
    result = run_ops(tmp_path, plugin, "CPU", ["hidden"])
    assert result.outcomes("hidden") == ["pass"] * 3
    assert {call[2] for call in result.calls} == {"cpu"}


@pytest.mark.parametrize(("device", "reason"), [("hostmem:2", "sees hostmem:0,1"), ("npu", "loaded: hostmem")])
def test_an_absent_custom_device_is_refused(plugin, tmp_path, device, reason):
    message = refusal(pirmatrix("run", "--device", device, "-n", 1, cwd=tmp_path, env=plugin))
    assert reason in message
    assert "--dry-run" in message


def test_an_absent_gpu_is_refused(tmp_path):
    message = refusal(pirmatrix("run", "--device", "GPU", "-n", 1, cwd=tmp_path, env={"CUDA_VISIBLE_DEVICES": ""}))
    assert "no gpu device" in message
    assert "--dry-run" in message


@pytest.mark.skipif(IS_GPU_BUILD, reason="this build has GPU kernels")
def test_a_dry_run_needs_the_gpu_wheel(tmp_path):
    assert "GPU wheel" in refusal(pirmatrix("run", "--device", "gpu", "--dry-run", "-n", 1, cwd=tmp_path))
