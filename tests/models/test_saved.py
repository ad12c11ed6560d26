"""`--model`, and the walkthrough for a team that upgrades."""

import os
import re
import shutil

import numpy as np
import pytest

from support import RELEASE, Run, commands_in, pirmatrix, refusal, run, walkthrough, write

on_3 = pytest.mark.skipif(RELEASE.startswith("2."), reason="2.6 saves no .json")


@pytest.fixture(scope="module")
def done(exported, tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved")
    shutil.copytree(exported / "legacy/net", folder / "old")
    program = shutil.copytree(folder / "old", folder / "foreign") / "inference.pdmodel"
    program.write_bytes(program.read_bytes().replace(b"\x04relu", b"\x04rxlu").replace(b"\x07softmax", b"\x07softmxx"))
    shutil.copy(program, folder / "old/._inference.pdmodel")
    (folder / "first").mkdir()
    for suffix, name in ("pdmodel", "__model__"), ("pdiparams", "__params__"):
        shutil.copy(folder / f"old/inference.{suffix}", folder / "first" / name)
    own = ["net", "words", "saturated", "upsampling", "no_boxes", "one_zero", "recurrent", "many"]
    models = [*(exported / name for name in own), "old", "first", program]
    return run(folder, *(f"--model={path}" for path in models), "-n", "1")


def outcomes(done, model):
    return {cell["mode"]: cell["outcome"] for cell in done.cells(model)}


@on_3
@pytest.mark.per_build
@pytest.mark.parametrize("model", ["net", "words", "recurrent", "many"])
def test_a_json_model_runs_in_every_mode_that_suits_it(done, model):
    assert outcomes(done, model) == dict.fromkeys(("pir", "saved", "predictor"), "pass")
    assert done.verdict(model) == ("migrated", [])


@pytest.mark.per_build
def test_a_loaders_refusal_names_the_loaders_that_work(done):
    saved = "pass" if RELEASE.startswith("2.") else "blocked"
    assert outcomes(done, "old") == {"legacy": "pass", "translated": "pass", "saved": saved, "predictor": "pass"}
    if saved == "blocked":
        assert "runs in legacy, translated and predictor mode" in done.message("old", "saved")
        assert done.verdict("old") == ("blocked", ["load-refused"])
        assert re.search(r"Runs under PIR, but not with every loader \(2 ops\)\n  first .*", done.process.stdout)


@pytest.mark.slow
def test_a_wrong_input_shape_is_not_blamed_on_a_loader(exported, tmp_path):
    done = run(tmp_path, "--model", exported / "legacy/net", "--input", "x=1,3,1,1", "-n1")
    assert done.verdict("net") == ("unverified", ["rejected"])


def test_the_file_names_of_paddle_1_work(done):
    assert outcomes(done, "first") == outcomes(done, "old")


@pytest.mark.parametrize("model", ["saturated", "no_boxes", "one_zero"])
def test_outputs_that_say_nothing_are_no_evidence(done, model):
    assert done.ops[model]["status"] == "unverified"
    assert "flat-output" in done.cell(model, "predictor")["causes"]


@pytest.mark.parametrize("mode", ["legacy", "translated", "predictor"])
def test_every_operator_that_the_build_lacks_is_named(done, mode):
    assert done.cell("foreign", mode)["outcome"] == "blocked"
    assert {"rxlu", "softmxx"} <= set(done.message("foreign", mode).split())


def test_real_inputs_make_the_outputs_vary_in_a_folder_whose_name_is_not_utf_8(exported, tmp_path):
    folder = tmp_path / os.fsdecode("模型".encode("gbk"))
    shutil.copytree(exported / "saturated", folder / "saturated")
    np.save(folder / "real.npy", np.random.default_rng(0).normal(size=(1, 3, 4, 5)) * 100)
    ops = write(folder / "ops.py", "from pirmatrix import Op\nop = Op('one', lambda rng: {}, lambda paddle: 1)")
    real = run(folder, "--model", folder / "saturated", "--inputs", folder / "real.npy", "--ops", ops, "-n", "1")
    assert real.verdict("saturated") == ("migrated", [])
    assert real.cell("saturated", "predictor")["compared"]["elements"] == 20


@pytest.mark.skipif(RELEASE != "3.3.1", reason="a fault of 3.3.1")
def test_the_predictors_fault_in_interpolate_is_placed(done):
    assert outcomes(done, "upsampling") == {"pir": "pass", "saved": "pass", "predictor": "error"}
    difference = done.cell("upsampling", "predictor")["first_difference"]
    assert (difference["op"], difference["pass"]) == ("nearest_interp", "oneDNN")
    assert done.ops["upsampling"]["status"] == "diverged"


def cut_short(path):
    path.write_bytes(path.read_bytes()[:-9])


@pytest.mark.parametrize(
    ("damage", "options", "message"),
    [
        (lambda it: (it / "inference.pdiparams").unlink(), [], "inference.pdiparams, is missing"),
        (lambda it: cut_short(it / "inference.pdiparams"), [], "cut short, damaged"),
        (lambda it: cut_short(it / "inference.pdmodel"), [], "damaged, or not a program"),
        (lambda it: (it / "inference.pdmodel").unlink(), [], "found no .pdmodel, .json or __model__"),
        (lambda it: None, ["--input", "image=1,3,8,8"], "no input 'image'"),
        (lambda it: None, ["--input", "x=3,8,8"], "[3, 8, 8] does not fit"),
        (lambda it: None, ["--input", "x"], "a name and whole numbers"),
        (lambda it: np.savez(it / "x.npz", x=np.array([{}])), ["--inputs", "net/x.npz"], "not a .npz or .npy file"),
        (lambda it: np.savez(it / "x.npz"), ["--inputs", "net/x.npz"], "it is empty"),
        (lambda it: (it / "x.npz").touch(), ["--inputs", "net/x.npz"], "it is empty"),
        (lambda it: shutil.make_archive(it, "tar", it), ["--model", "net.tar"], "an archive: unpack it"),
        (lambda it: None, ["--model", "."], "such as: --model net"),
        (lambda it: (it / "inference.pdiparams").rename(it / "conv2d_0.b_0"), [], "in a file of its own"),
        (lambda it: None, ["--out", "net/inference.pdiparams"], "which this command reads"),
        (lambda it: None, ["--record", "net/inference.pdmodel"], "which this command reads"),
    ],
)
def test_a_mistake_is_one_message(exported, tmp_path, damage, options, message):
    damage(shutil.copytree(exported / "legacy/net", tmp_path / "net"))
    assert message in refusal(pirmatrix("run", "--model", "net", *options, cwd=tmp_path))


def test_ids_that_their_dtype_cannot_hold_are_refused(exported, tmp_path):
    np.savez(tmp_path / "ids.npz", ids=np.array([[1, 2**32 + 1]]))
    process = pirmatrix("run", "--model", exported / "short_words", "--inputs", "ids.npz", cwd=tmp_path)
    assert "int32, which cannot hold the 4294967297" in refusal(process)


def test_a_recording_gives_its_shapes_to_a_run_that_names_none(exported, tmp_path):
    weights = shutil.copytree(exported / "net", tmp_path / "net") / "inference.pdiparams"
    run(tmp_path, "--model", "net", "--input", "x=1,3,5,5", "--record", "old.zip")
    assert (tmp_path / "old.zip").stat().st_size < 20_000
    weights.write_bytes(weights.read_bytes()[:-4] + np.float32(3).tobytes())
    changed = run(tmp_path, "--model", "net", "--against", "old.zip")
    assert {it["judge"] for it in changed.cell("net", "predictor")["findings"]} == {"recording"}


def test_another_models_parameters_are_refused(exported, tmp_path):
    shutil.copy(exported / "words/inference.pdiparams", shutil.copytree(exported / "net", tmp_path / "net"))
    assert "not the parameters of" in refusal(pirmatrix("run", "--model", "net", cwd=tmp_path))


@pytest.mark.slow
def test_the_walkthrough(exported, tmp_path):
    page = walkthrough("We are upgrading from 2.6 to 3.x")
    name, source = re.search(r"`(\S+)`:\n\n```python\n(.*?)^```", page, re.DOTALL | re.MULTILINE).groups()
    write(tmp_path / name, source)
    shutil.copytree(exported / "legacy/net", tmp_path / "exported")
    write(tmp_path / "train.py", "import paddle\nx = paddle.nn.Linear(2, 2)(paddle.randn([3, 2]))\nx[1] = 0.5\n")
    commands = [pirmatrix(*words, cwd=tmp_path) for words in commands_in(page)]
    assert [it.returncode for it in commands] == [0] * 5, [it.stderr for it in commands]

    new = Run(commands[2], tmp_path / "new.json")
    assert (new.cell("paddle.Tensor.__setitem__")["place"], new.cell("paddle.Tensor.__setitem__")["change"]) == (
        "train.py:3",
        "same",
    )
    assert new.verdict("classifier") == ("migrated", [])
    for cell in *new.cells("classifier", mode="to_static"), new.cell("exported", "predictor"):
        assert (cell["outcome"], "recording" in cell["judges"]) == ("pass", True)
    assert "classifier" in (tmp_path / "upgrade.html").read_text(encoding="utf-8")
