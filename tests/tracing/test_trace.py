"""`pirmatrix trace`: what it sees, what it keeps to itself, and that the script does not notice."""

import os
import signal
import subprocess
import sys

import pytest

from support import COMMAND, on_latest, pirmatrix, refusal, run, write

TRAINING = """
    import os, sys
    os.environ["FLAGS_check_nan_inf_level"] = "3"
    import numpy as np
    import paddle
    from paddle import nn
    from paddle.nn.functional import gelu as activation

    paddle.seed(0)
    conv, norm, rnn = nn.Conv2D(2, 2, 3, padding=1), nn.LayerNorm(4), nn.GRU(4, 4)
    clip = nn.ClipGradByGlobalNorm(1.0)
    optimizer = paddle.optimizer.Adam(0.01, 0.8, parameters=conv.parameters(), grad_clip=clip)
    for step in range(6):
        secret = paddle.to_tensor([1.23456, -2.71828, 0.314159, 0.577215])
        x = activation(norm(conv(paddle.randn([3, 2, 4, 4]) + secret)))
        x[1] = 0.5
        loss = 2 * x[:, 0].gather(paddle.to_tensor([step % 3, step // 3])).sum()
        loss.backward()
        optimizer.step()
    with paddle.no_grad():
        paddle.sin(conv.weight)
    rnn(x[0])
    paddle.nn.functional.embedding(paddle.arange(9000, 9040), paddle.ones([9100, 128]))
    convert = paddle.jit.to_static(lambda x: paddle.tanh(x).sum())
    print(float(loss), float(convert(x)), sys.argv[1:], paddle.get_flags("FLAGS_check_nan_inf_level"))
    paddle.reshape(x, [7, 7])
    """


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("traced")
    write(folder / "train.py", TRAINING)
    return folder


@pytest.fixture(scope="module")
def traced(folder):
    return pirmatrix("trace", "--", "train.py", "--out", "own", cwd=folder)


@pytest.fixture(scope="module")
def lines(folder, traced):
    return (folder / "calls.txt").read_text().splitlines()


def of(lines, api):
    return [line for line in lines if line.startswith(f"paddle.{api}(")]


def place_of(text):
    return f"train.py:{next(number for number, row in enumerate(TRAINING.splitlines(), 1) if text in row)}"


@pytest.mark.per_build
def test_the_script_does_not_notice(folder, traced):
    alone = subprocess.run([sys.executable, "train.py", "--out", "own"], cwd=folder, capture_output=True, text=True)
    assert (traced.returncode, traced.stdout) == (1, alone.stdout)
    assert "['--out', 'own'] {'FLAGS_check_nan_inf_level': 3}" in traced.stdout
    assert "_tracing" not in traced.stderr


@pytest.mark.per_build
@pytest.mark.parametrize(
    ("api", "source"),
    [
        ("nn.functional.conv2d", "conv(paddle"),
        ("nn.functional.layer_norm", "conv(paddle"),
        ("nn.functional.gelu", "conv(paddle"),
        ("Tensor.__setitem__", "x[1] ="),
        ("Tensor.__getitem__", "loss = 2"),
        ("Tensor.__rmul__", "loss = 2"),
        ("Tensor.sum", "loss = 2"),
        ("optimizer.Adam", "Adam("),
    ],
)
def test_a_call_is_seen_however_it_is_reached_and_says_where(lines, api, source):
    assert [line.rpartition("  # at ")[2] for line in of(lines, api)].count(place_of(source)) == 1


def test_a_line_keeps_options_indices_and_what_is_trainable(lines):
    assert (
        "beta1=0.8" in of(lines, "optimizer.Adam")[0] and '"ClipGradByGlobalNorm",1.0' in of(lines, "optimizer.Adam")[0]
    )
    assert "values=list[1,0,]" in of(lines, "Tensor.gather")[1]
    assert of(lines, "nn.functional.conv2d")[0].count("stop_gradient=True") == 1
    assert "stop_gradient=True" in of(lines, "sin")[0]


def test_no_float_of_the_users_is_kept(folder, lines):
    assert 'Tensor([4],"float32", range=list[-3.0,2.0,]' in of(lines, "to_tensor")[0]
    assert not any(digits in line for line in lines for digits in ("1.23", "2.71", "0.31", "0.57", str(folder)))


def test_what_has_no_line_is_counted_and_named(traced, lines):
    assert len(of(lines, "Tensor.gather")) == 4
    for text in "paddle.Tensor.gather, 2 times", "paddle.reshape, 1 time: it raised", "_C_ops.rnn, 1 time":
        assert text in traced.stderr and any(text in line for line in lines)


def test_a_large_call_is_made_smaller(lines):
    (line,) = of(lines, "nn.functional.embedding")
    assert line.endswith("(made smaller)") and "9100" not in line and "128]" in line


@on_latest
def test_every_line_runs_and_a_fault_leads_to_its_place(folder, lines):
    done = run(folder, "--calls", "calls.txt", "--no-variants", "-n1")
    assert not done.results["refused"]
    assert not [cell for cell in done.results["cells"] if "rejected" in cell.get("causes", ())]
    assert [name for name, op in done.ops.items() if "faulty_modes" in op] == ["paddle.Tensor.__setitem__"]
    cell = done.cell("paddle.Tensor.__setitem__")
    assert (cell["place"], cell["findings"][0]["kind"]) == (place_of("x[1] ="), "grad")
    assert f"at {cell['place']}" in done.process.stdout


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["os.kill(os.getpid(), 9)", "print('ready', flush=True); time.sleep(60)"])
def test_a_crash_or_ctrl_c_keeps_what_was_traced(tmp_path, ending):
    write(tmp_path / "job.py", f"import os, time, paddle; paddle.exp(paddle.ones([2])); {ending}")
    command = [COMMAND, "trace", "--out", "my calls.txt", "--", "-m", "job"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, start_new_session=True) as process:
        if is_waiting := process.stdout.readline():
            process.send_signal(signal.SIGINT)
    assert process.returncode == -(signal.SIGINT if is_waiting else signal.SIGKILL)
    assert len(of((tmp_path / "my calls.txt").read_text().splitlines(), "exp")) == 1


def test_a_file_of_the_users_is_never_replaced(tmp_path):
    write(tmp_path / "job.py", "raise SystemExit(7)")
    write(tmp_path / "calls.txt", "paddle.abs(Tensor([2],'float32'))")
    assert "is not a call list that `trace` wrote" in refusal(pirmatrix("trace", "job.py", cwd=tmp_path))
    assert "which this command reads" in refusal(pirmatrix("trace", "--out", "job.py", "job.py", cwd=tmp_path))
    assert "Leave out `python`" in refusal(pirmatrix("trace", "--", "python", "job.py", cwd=tmp_path))
    idle = pirmatrix("trace", "--out", "new.txt", "job.py", cwd=tmp_path)
    assert (idle.returncode, "was not written" in idle.stderr, (tmp_path / "new.txt").exists()) == (7, True, False)


def test_the_users_own_sitecustomize_still_runs(tmp_path):
    write(tmp_path / "sitecustomize.py", "print('own')")
    path = os.pathsep.join(filter(None, [str(tmp_path), os.environ.get("PYTHONPATH")]))
    shown = pirmatrix("trace", "--", "-c", "print('script')", cwd=tmp_path, env={"PYTHONPATH": path})
    assert shown.stdout.split()[-2:] == ["own", "script"] and shown.stdout.count("own") == 2  # once for the command
