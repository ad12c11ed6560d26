"""One recording of a base build, against itself and against a head in which each op has changed in its own way."""

import json

import pytest

from support import MODES, SPECIMENS, pirmatrix, refusal, run, write

OPS = f"""
    import os
    import sys

    import numpy as np

    sys.path.append({str(SPECIMENS)!r})
    from _common import frozen, matrix, mode_of

    from pirmatrix import Model, Op

    HEAD = "HEAD" in os.environ


    def op(name, call, reference=None, inputs=matrix, grad="x"):
        return Op(name, inputs, call, reference, grad)


    def scaled(name, base, head, **options):
        def call(paddle, x):
            return paddle.scale(x, (head if HEAD else base).get(mode_of(x), 2.0))

        return op(name, call, **options)


    def overwrite(paddle, x):
        result = x + x
        if HEAD and mode_of(x) == "dynamic":
            x.scale_(3.0)
        return result


    def draw(paddle, x):
        return x + paddle.uniform([2, 4, 6])[int(HEAD)]


    def attribute(paddle, x):
        return x * paddle.full([], 0.1 if HEAD else float(np.float32(0.1)), "float64")


    def with_table(name, table, forward=lambda paddle, y: y):
        def build(paddle):
            class Tabled(paddle.nn.Linear):
                def forward(self, x):
                    return forward(paddle, paddle.nn.functional.linear(x, self.weight) * self.table)

            layer = Tabled(6, 3, bias_attr=False)
            layer.register_buffer("table", paddle.to_tensor(table))
            return layer

        return Model(name, build, matrix)


    def refused(paddle, x):
        return paddle.reshape(x, [5, -1] if HEAD else [3, -1])


    TABLE = np.float32([0.3, 1.7, -2.1])
    ROUNDED = np.nextafter(TABLE, np.float32(9)) if HEAD else TABLE
    wrong = dict.fromkeys(["dynamic", "legacy", "pir"], 3.0)
    ops = [
        op("same", lambda paddle, x: [x * x, paddle.cast(frozen(paddle, x), "int32"), x.ndim]),
        scaled("all_modes", {{}}, wrong),
        scaled("one_mode", {{}}, {{"dynamic": 3.0}}),
        op("gradient", lambda paddle, x: x * frozen(paddle, x) if HEAD else x * x),
        op("no_gradient", lambda paddle, x: frozen(paddle, x) if HEAD else x + 0),
        op("dtype", lambda paddle, x: paddle.cast(x > 0, "int32" if HEAD else "int64")),
        op("structure", lambda paddle, x: [x + x, x * x] if HEAD else [x + x]),
        op("overwrite", overwrite),
        scaled("fixed", wrong, {{}}, reference=lambda x: 2 * x),
        scaled("fixed_pir", {{"pir": 3.0}}, {{}}),
        scaled("fixed_dynamic", {{"dynamic": 3.0, "legacy": 3.0}}, {{}}),
        op("fixed_gradient", lambda paddle, x: x * x if HEAD else x * frozen(paddle, x)),
        op("fixed_nan", lambda paddle, x: [(x * x if HEAD else x) ** 0.5 for _ in range(2)]),
        op("draw", draw),
        op("attribute", attribute, inputs=lambda rng: {{"x": rng.normal(size=5)}}),
        op("other_argument", lambda paddle, x, n: x * n, inputs=lambda rng: matrix(rng) | {{"n": 2 + HEAD}}),
        op("other_shape", lambda paddle, x: x + x, inputs=lambda rng: {{"x": np.ones((2, 3) if HEAD else (3, 2))}}),
        op("other_values", lambda paddle, x: x * x, inputs=lambda rng: {{"x": rng.normal(size=5) + HEAD}}),
        op("turns_random", lambda paddle, x: paddle.nn.functional.dropout(x, 0.5, training=HEAD)),
        op("now_refused", refused),
        with_table("rounded_table", ROUNDED),
        with_table("rounded_table_and_wrong", ROUNDED, lambda paddle, y: y * (1.5 if HEAD else 1.25)),
        with_table("other_table", TABLE * np.float32(1.01 if HEAD else 1)),
        *[op("new", lambda paddle, x: x + x)] * HEAD,
    ]
"""
ARGUMENTS = ("--ops", "ops.py", "-n", "1")


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recording")
    write(folder / "ops.py", OPS)
    return run(folder, *ARGUMENTS, "--record", "base.zip", out="base.json")


@pytest.fixture(scope="module")
def head(base):
    return run(base.path.parent, *ARGUMENTS, "--against", "base.zip", env={"HEAD": "1"})


def test_its_own_recording_adds_no_finding_and_passes_the_gate(base):
    again = run(base.path.parent, *ARGUMENTS, "--against", "base.zip", out="again.json")
    for new, old in zip(again.results["cells"], base.results["cells"], strict=True):
        assert new["findings"] == [it if it.get("blocks") else it | {"change": "same"} for it in old["findings"]]
    assert all("recording" in cell["judges"] for cell in again.cells("same"))
    assert pirmatrix("gate", again.path, "--baseline", base.path).returncode == 0


@pytest.mark.slow
def test_a_recording_does_not_depend_on_the_reported_modes_or_on_another_recording(base):
    folder, only = base.path.parent, ("same", "fixed_*", *ARGUMENTS)
    run(folder, *only, "--modes", "pir", "--against", "base.zip", "--record", "pir.zip", out="pir.json")
    # Two files that differ in a case are refused together.
    both = run(folder, *only, "--against", "pir.zip", "--against", "base.zip", out="both.json")
    assert all("recording" in cell["judges"] for cell in both.cells("same"))


@pytest.mark.parametrize(
    ("op", "kind"),
    [
        ("all_modes", "value"),
        ("gradient", "grad"),
        ("no_gradient", "missing-grad"),
        ("dtype", "dtype"),
        ("structure", "structure"),
        ("turns_random", "property"),
        ("now_refused", "exception"),
        ("rounded_table_and_wrong", "value"),
        ("other_table", "state"),
    ],
)
def test_a_change_in_every_mode_fails_in_every_mode(head, op, kind):
    assert all(kind in head.kinds(op, mode) for mode in MODES)
    assert head.ops[op]["status"] == "diverged"


@pytest.mark.parametrize("op", ["other_values", "rounded_table"])
def test_the_second_run_takes_the_recorded_inputs_and_buffers(head, op):
    assert {(cell["outcome"], "recording" in cell["judges"]) for cell in head.cells(op)} == {("pass", True)}
    assert head.verdict(op) == ("migrated", [])


def test_the_mode_that_changed_is_the_one_that_fails(head):
    assert head.outcomes("one_mode") == ["mismatch", "pass", "pass"]
    assert "(by the recording)" in head.message("one_mode", "dynamic")
    assert "input-changed" in head.kinds("overwrite", "dynamic")


@pytest.mark.parametrize(
    "op", ["same", "fixed", "fixed_pir", "fixed_dynamic", "fixed_gradient", "fixed_nan", "draw", "attribute"]
)
def test_a_fix_a_draw_or_rounding_is_no_regression(base, head, op):
    assert head.outcomes(op) == ["pass"] * 3
    assert ("mismatch" in base.outcomes(op)) == op.startswith("fixed")
    for old, new in zip(base.cells(op), head.cells(op), strict=True):
        assert old["outcome"] != "pass" or set(new.get("causes", ())) <= set(old.get("causes", ()))


@pytest.mark.parametrize(
    ("op", "why"),
    [
        ("other_argument", "the recording has other arguments"),
        ("other_shape", "the recording has another shape or dtype of x"),
        ("new", "the recording lacks this case"),
        ("fixed", "the recorded result was faulty"),
    ],
)
def test_what_was_not_compared_says_why(head, op, why):
    assert [(cell["outcome"], cell["not_judged"]["recording"]) for cell in head.cells(op)] == [("pass", why)] * 3
    assert f"cells not compared: {why}." in head.process.stdout


def test_a_recorded_cell_that_was_not_compared_fails_strict_and_the_gate(base):
    options = "other_argument", *ARGUMENTS, "--against", "base.zip", "--strict"
    done = run(base.path.parent, *options, env={"HEAD": "1"}, out="strict.json")
    assert (done.process.returncode, done.verdict("other_argument")) == (1, ("unverified", ["not-compared"]))
    assert "the recording has other arguments" in next(
        it for it in done.process.stdout.split("\n") if "unverified " in it
    )
    for baseline in base.path, done.path:
        assert pirmatrix("gate", done.path, "--baseline", baseline, "--only", "other_argument").returncode == 1


@pytest.mark.slow
def test_results_around_a_stand_in_are_not_recorded(tmp_path):
    arguments = ("fused_rotary_position_embedding", "--shard", "1/1000", "--modes", "pir", "-n", "1")
    first = run(tmp_path, *arguments, "--record", "first.zip")
    if not first.results["cells"][0].get("stand_ins"):
        pytest.skip("needs a stand-in")
    assert b'"role"' not in (tmp_path / "first.zip").read_bytes()
    second = run(tmp_path, *arguments, "--against", "first.zip")
    assert "it ran around a stand-in" in json.dumps(second.results["cells"][0]["not_judged"])


def test_the_recording_of_a_dry_run_cannot_judge_a_real_one(base):
    folder, options = base.path.parent, ("same", *ARGUMENTS)
    run(folder, *options, "--dry-run", "--record", "dry.zip", out="dry.json")
    process = pirmatrix("run", *options, "--against", "dry.zip", "--out", "wet.json", cwd=folder)
    assert "nothing would be compared" in refusal(process)
