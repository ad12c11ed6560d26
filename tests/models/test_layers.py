"""A `Model`: what is compared, and where a planted fault is said to start."""

import pytest

from support import RELEASE, SPECIMENS, pirmatrix, run, write

MODELS = SPECIMENS / "models.py"
ON_PIR, AS_USED = ("pir", "to_static"), ("sot", "saved", "predictor")


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    if RELEASE.startswith("2."):
        pytest.skip("2.6's to_static loses the specimens' closures")
    return run(tmp_path_factory.mktemp("models"), "--ops", MODELS, "-n", "1")


def place(done, model, mode):
    difference = done.cell(model, mode)["first_difference"]
    return difference.get("layer"), difference.get("op"), difference.get("phase", "forward")


def test_a_right_model_is_migrated_though_a_trace_raised_before_it(done):
    assert done.verdict("right") == ("migrated", [])
    assert [cell["mode"] for cell in done.cells("right")] == ["dynamic", "legacy", *ON_PIR, *AS_USED]
    # The input, and a weight and a bias for each block.
    assert {done.cell("right", mode)["compared"]["gradients"] for mode in (*ON_PIR, "sot", "saved")} == {9}


@pytest.mark.parametrize("mode", ON_PIR)
def test_one_sublayer_that_is_one_percent_off_is_named(done, mode):
    assert place(done, "one_percent_off", mode) == ("blocks.2.act", "scale", "forward")
    errors = dict(done.cell("one_percent_off", mode)["first_difference"]["errors"])
    assert errors["blocks.2.fc"] < 1 < errors["blocks.2.act"]
    assert "gradient of blocks.0.fc.weight" in {it["subject"] for it in done.cell("one_percent_off", mode)["findings"]}


@pytest.mark.parametrize("mode", ON_PIR)
def test_a_wrong_gradient_and_an_exception_are_placed_too(done, mode):
    assert done.kinds("wrong_gradient", mode) == {"grad"}
    assert place(done, "wrong_gradient", mode)[::2] == ("blocks.2.act", "backward")
    assert done.cell("raising", mode)["outcome"] == "error"
    assert place(done, "raising", mode)[0] == "blocks.2.act"


def test_control_flow_is_not_blamed_on_modes_that_cannot_express_it(done):
    assert done.outcomes("branching") == ["pass", "not-run", "not-run", "pass", "not-run", "pass", "pass"]
    assert done.cell("branching")["causes"] == ["control-flow"]
    assert done.verdict("branching") == ("migrated", [])


def test_sot_says_how_often_it_fell_back_to_python(done):
    branching = done.cell("branching", "sot")  # SOT cannot break a graph inside a closure, so none runs
    assert (branching["graph_breaks"] >= 1, branching["causes"]) == (True, ["unsuited-mode"])
    assert "graph_breaks" not in done.cell("right", "sot")
    assert "tanh" in done.cell("right", "sot")["graph"]


def test_the_backward_of_a_loaded_layer_is_judged(done):
    assert (done.cell("wrong_gradient", "saved")["forward"], done.kinds("wrong_gradient", "saved")) == (
        "pass",
        {"grad"},
    )


@pytest.mark.per_build
def test_no_static_mode_takes_a_branch_without_a_value(tmp_path):
    done = run(tmp_path, "branching", "--ops", MODELS, "--modes", "legacy,pir", "-n", "1")
    assert [(cell["outcome"], cell["causes"]) for cell in done.cells("branching")] == [
        ("not-run", ["control-flow"])
    ] * 2


def test_a_pylayer_needs_to_static_and_is_no_fault(done):
    assert done.cell("own_backward")["causes"] == ["control-flow"]
    assert (done.cell("own_backward", "to_static")["backward"], done.ops["own_backward"]["status"]) == (
        "pass",
        "migrated",
    )


def test_a_model_that_trains_with_dropout_is_compared(done):
    assert done.verdict("right_with_dropout") == ("migrated", [])
    assert done.cell("wrong_with_dropout", case="eval")["outcome"] == "pass"
    assert "value" in done.kinds("wrong_with_dropout", case="training")


def test_a_parameter_with_brackets_in_its_name_has_its_gradient_compared(done):
    assert "gradient of part[0].weight" in {it["subject"] for it in done.cell("oddly_named")["findings"]}


@pytest.mark.skipif(RELEASE != "3.3.1", reason="a fault of 3.3.1")
def test_a_fault_of_the_predictor_shows_with_no_option(done):
    assert (done.ops["grouped_upsampling"]["status"], done.ops["grouped_upsampling"]["faulty_modes"]) == (
        "diverged",
        ["predictor"],
    )
    assert done.cell("grouped_upsampling", "predictor")["findings"][0]["origin"] == "conv2d_transpose_bn_fuse_pass"


def test_leaving_out_the_mode_that_fails_does_not_make_a_model_migrated(done, tmp_path):
    assert (done.cell("only_converted")["outcome"], done.ops["only_converted"]["status"]) == ("pass", "diverged")
    fewer = run(tmp_path, "only_converted", "--ops", MODELS, "--modes", "dynamic,legacy,pir", "-n", "1")
    assert fewer.verdict("only_converted") == ("unverified", ["mode-left-out"])


def test_loaded_weights_are_kept(done):
    assert done.verdict("loaded") == ("migrated", [])


def test_running_statistics_are_compared_in_training_mode(done):
    assert set(done.outcomes("normalised")) == {"pass"}
    assert {cell["outcome"] for cell in done.cells("wrong_statistics", case="eval")} == {"pass"}
    wrong = done.cell("wrong_statistics", case="training")
    assert {it["subject"] for it in wrong["findings"]} == {"input norm._mean", "input norm._variance"}
    assert wrong["first_difference"]["layer"] == "norm"


@pytest.mark.slow
def test_explain_shows_the_graph_around_the_fault(tmp_path):
    cell = "one_percent_off[default-float32-pir]"
    shown = pirmatrix("explain", cell, "--ops", MODELS, "--device", "cpu", "--shrink", "0", cwd=tmp_path)
    assert "layer blocks.2.act, operator scale" in " ".join(shown.stdout.split()), shown.stdout + shown.stderr
    assert "blocks.0.fc" not in shown.stdout.partition("around")[2]


def test_a_recording_places_a_change_that_every_mode_shares(tmp_path):
    source = """
        from pirmatrix import Model

        def build(paddle):
            return paddle.nn.Sequential(paddle.nn.Linear(4, 4), paddle.nn.LeakyReLU({}), paddle.nn.Linear(4, 2))

        model = Model("net", build, lambda rng: dict(input=rng.normal(size=(3, 4)).astype("float32")))
        """
    options = "--ops", "net.py", "--modes", "pir", "-n", "1"
    write(tmp_path / "net.py", source.format(0.1))
    assert run(tmp_path, *options, "--record", "old.zip").outcomes("net") == ["pass"]
    write(tmp_path / "net.py", source.format(0.25))
    changed = run(tmp_path, *options, "--against", "old.zip")
    assert place(changed, "net", "pir") == ("1", "leaky_relu", "forward")


def test_a_users_mistake_is_not_paddles(tmp_path):
    source = """
        from pirmatrix import Model

        models = [
            Model("no_layer", lambda paddle: paddle.tanh, lambda rng: dict(x=rng.normal(size=3))),
            Model("wrong_key", lambda paddle: paddle.nn.Tanh(), lambda rng: dict(image=rng.normal(size=3))),
        ]
        """
    done = run(tmp_path, "--ops", write(tmp_path / "bad.py", source), "-n", "1")
    assert done.verdict("no_layer") == done.verdict("wrong_key") == ("unverified", ["op-bug"])
    assert "must return a paddle.nn.Layer" in done.message("no_layer")
    assert "Tanh.forward" in done.message("wrong_key")
