"""A model with an optimizer, and the catalogue's optimizers."""

import numpy as np
import pytest

from pirmatrix._cases.optimizers.reference import STEPS, reference_for
from support import RELEASE, SPECIMENS, judged, needs_torch, on_latest, pirmatrix, refusal, run, write

OPTIONS = "--ops", SPECIMENS / "training.py", "--case", "train", "-n1"


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    folder = tmp_path_factory.mktemp("training")
    return run(folder, *OPTIONS, "--record", "old.zip")


def first_difference(done, model, mode="pir"):
    difference = done.cell(model, mode)["first_difference"]
    return difference["step"], difference.get("parameter")


@on_latest
def test_right_training_passes_in_each_mode_though_rounding_differs(done):
    assert [done.cell("right", it)["outcome"] for it in ("dynamic", "pir", "to_static", "sot")] == ["pass"] * 4
    assert done.verdict("right") == ("migrated", [])
    assert done.cell("right")["compared"]["outputs"] == 1 + 6 * 5  # the loss; each parameter's change and four states


@on_latest
def test_a_beta1_that_is_one_percent_off_is_caught(done):
    assert (done.cell("other_beta")["outcome"], done.cell("other_beta", "to_static")["outcome"]) == ("mismatch", "pass")
    assert "out['moment1 of 4.weight']" in {it["subject"] for it in done.cell("other_beta")["findings"]}


@on_latest
def test_the_first_step_and_parameter_that_differ_are_named(done):
    assert (
        first_difference(done, "lost_gradient") == first_difference(done, "lost_gradient", "to_static") == (1, "1.bias")
    )
    assert "Training first differs at step 1, in 1.bias." in " ".join(done.process.stdout.split())


@on_latest
def test_groups_train_in_the_modes_that_take_them(done):
    assert done.cell("grouped")["causes"] == ["unsuited-mode"]
    assert done.verdict("grouped") == ("migrated", [])


def test_a_function_that_returns_no_optimizer_is_the_users_mistake(done):
    assert done.verdict("no_optimizer") == ("unverified", ["op-bug"])
    assert "must return one of Paddle's" in done.message("no_optimizer", "dynamic")


@pytest.mark.per_build
def test_a_recording_catches_other_training_in_every_mode(tmp_path):
    options = "right", *OPTIONS, "--modes", "dynamic,legacy,to_static"
    old = run(tmp_path, *options, "--record", "old.zip")
    assert "mismatch" not in old.outcomes("right") and old.cell("right", "to_static")["outcome"] == "pass"
    new = run(tmp_path, *options, "--against", "old.zip", env={"BETA1": "0.8"})
    assert (new.cell("right", "dynamic")["change"], first_difference(new, "right", "dynamic")[0]) == ("new", 2)


@pytest.mark.parametrize(
    ("optimizer", "steps", "why"),
    [("None", "3", "steps needs an optimizer"), ("print", "0", "from 1 to 1,000"), ("print", '"3"', "a whole number")],
)
def test_wrong_steps_are_refused(tmp_path, optimizer, steps, why):
    write(
        tmp_path / "net.py", f"import pirmatrix; m = pirmatrix.Model('net', id, lambda rng: 0, optimizer={optimizer})"
    )
    write(tmp_path / "net.toml", f"[cases.long]\nsteps = {steps}\n")
    message = refusal(pirmatrix("list", "--ops", "net.py", cwd=tmp_path))
    assert "net.toml:2:" in message and why in message


def test_a_case_says_how_long_it_trains(tmp_path):
    source = (SPECIMENS / "training.py").read_text()
    write(tmp_path / "right.toml", "[cases.short]\nsteps = 1\n[cases.long]\nsteps = 3\n")
    done = run(tmp_path, "right", "--ops", write(tmp_path / "nets.py", source), "--modes", "to_static", "-n1")
    short, long = (cell["compared"]["elements"] for cell in done.cells("right"))
    assert long - short == 2 * (1 + 36 + 6 + 6 + 6 + 12 + 2)


@pytest.mark.per_build
def test_an_optimizer_of_the_catalogue_is_judged_by_its_formula():
    modes = ("dynamic", "legacy") if RELEASE.startswith("2.") else ("dynamic", "pir")
    done = judged("paddle.optimizer.SGD", cases=["schedule", "minimize_groups"], modes=modes)
    cells = done.cells("paddle.optimizer.SGD", case="schedule")
    assert [(cell["outcome"], cell["against"]) for cell in cells] == [("pass", "reference")] * 2
    assert done.cell("paddle.optimizer.SGD", "dynamic", case="minimize_groups")["outcome"] == "error"


BETAS = {"beta1": 0.7, "beta2": 0.9, "epsilon": 1e-3}, {"betas": (0.7, 0.9), "eps": 1e-3}


@needs_torch
@pytest.mark.parametrize(
    ("name", "options", "their_name", "theirs"),
    [
        ("SGD", {"weight_decay": 0.2}, "SGD", {"weight_decay": 0.2}),
        ("Momentum", {"momentum": 0.7, "use_nesterov": True}, "SGD", {"momentum": 0.7, "nesterov": True}),
        ("Adam", BETAS[0] | {"amsgrad": True}, "Adam", BETAS[1] | {"amsgrad": True}),
        ("AdamW", BETAS[0] | {"weight_decay": 0.2}, "AdamW", BETAS[1] | {"weight_decay": 0.2}),
        ("Adamax", {"epsilon": 0.0}, "Adamax", {"eps": 0.0}),  # each adds it in another place
        (
            "RMSProp",
            {"epsilon": 0.0, "momentum": 0.5, "centered": True},
            "RMSprop",
            {"alpha": 0.95, "eps": 0.0, "momentum": 0.5, "centered": True},
        ),
        ("Adagrad", {"initial_accumulator_value": 0.1}, "Adagrad", {"eps": 1e-6, "initial_accumulator_value": 0.1}),
        ("Adadelta", {"rho": 0.7}, "Adadelta", {"rho": 0.7}),
        ("NAdam", BETAS[0] | {"momentum_decay": 0.5}, "NAdam", BETAS[1] | {"momentum_decay": 0.5}),
        ("RAdam", BETAS[0], "RAdam", BETAS[1]),
        ("Rprop", {"learning_rate_range": (0.02, 0.3)}, "Rprop", {"step_sizes": (0.02, 0.3)}),
    ],
)
def test_a_formula_agrees_with_pytorch(name, options, their_name, theirs):
    import torch

    x, weight, bias = (np.random.default_rng(seed).normal(size=it) for seed, it in enumerate([(3, 4), (3, 4), 4]))
    expected = reference_for(name, options | {"learning_rate": 0.1})(x=x, weight=weight, bias=bias)
    parameters = [torch.tensor(it, requires_grad=True) for it in (weight, bias)]
    optimizer = getattr(torch.optim, their_name)(parameters, lr=0.1, **theirs)
    for _ in range(STEPS):
        optimizer.zero_grad()
        torch.atan(torch.tensor(x) * parameters[0] + parameters[1]).mean().backward()
        optimizer.step()
    np.testing.assert_allclose(
        expected["change of weight"][-1], (parameters[0].detach().numpy() - weight).ravel(), 1e-6
    )
