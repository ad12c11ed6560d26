"""Known failures that spread or grow, cells that compare less, and files that are too old to tell."""

import json

import msgspec
import pytest

from pirmatrix._data.results import NOT_FINITE, Results
from pirmatrix._gate.baseline import read_baseline, write_baseline
from pirmatrix._gate.records import Baseline
from pirmatrix._gate.rules import Change, compare_run
from pirmatrix._gate.update import updated
from support import cell

X, Y = "gradient of x", "gradient of y"
NEW_CAUSES = ["self-compared", "no-elements", "only-nan", "ill-conditioned", "unjudged-gradient", "opaque-result"]


def judged(outcome="pass", *findings, counts=(1, 2, 96), **more):
    compared = dict(zip(("outputs", "gradients", "elements"), counts, strict=True))
    return cell(outcome, compared=compared, **more) | {"findings": list(findings)}


def finding(kind, **fields):
    return {"kind": kind, "phase": "backward", "message": f"the message of {fields.get('subject', kind)}", **fields}


def grad(subject=X, error=0.03, wrong=32, **fields):
    return finding("grad", subject=subject, error=error, wrong=wrong, **fields)


def wrong(**fields):
    return judged("mismatch", grad(**fields))


def raising(got, kind="exception", **fields):
    return judged("error", finding(kind, got=got, **fields))


def crashing(*variants, got="SIGSEGV", **more):
    return judged("crash", finding("crash", got=got, variants=list(variants)), **more)


class Stored:
    """A baseline that goes through its file at every step."""

    def __init__(self, path):
        self.path = path

    def update(self, *cells, only=(), **fields):
        run = msgspec.convert({"ops": [], "cells": cells, **fields}, Results)
        old = read_baseline(self.path) if self.path.exists() else Baseline(run.build, run.device)
        write_baseline(self.path, updated(old, run, only))
        return self

    def changes(self, *cells, **fields):
        run = msgspec.convert({"ops": [], "cells": cells, **fields}, Results)
        return [comparison.change for comparison in compare_run(run, read_baseline(self.path))]

    @property
    def entries(self):
        return json.loads(self.path.read_text())["expected"]

    def edit(self, **fields):
        self.path.write_text(json.dumps(json.loads(self.path.read_text()) | {"expected": [self.entries[0] | fields]}))


@pytest.fixture
def stored(tmp_path):
    return Stored(tmp_path / "base.json")


WORSE = {
    "another subject": (wrong(), judged("mismatch", grad(), grad(Y))),
    "another variant": (wrong(variants=["with y frozen"]), wrong(variants=["with y frozen", "all trainable"])),
    "every variant": (wrong(variants=["with y frozen"]), wrong()),
    "a crash in more variants": (crashing("with y frozen"), crashing()),
    "an op-bug in more variants": (raising("A: b", "op-bug", variants=["forward"]), raising("A: b", "op-bug")),
    "a larger error": (wrong(error=3e-4), wrong(error=3e-2)),
    "more wrong elements": (wrong(wrong=9), wrong(wrong=900)),
    "NaN": (wrong(error=5e98), wrong(error=NOT_FINITE)),
    "fewer outputs": (judged(counts=(2, 2, 96)), judged()),
    "fewer gradients": (judged(), judged(counts=(1, 1, 96))),
    "fewer elements": (wrong(), judged("mismatch", grad(), counts=(1, 2, 95))),
    **{cause: (judged(), judged(causes=[cause])) for cause in NEW_CAUSES},
}
BLOCKED_BACKWARD = finding("exception", blocks=True, got="ValueError: no VJP")
OTHERWISE_WORSE = {
    "another type": (raising("ValueError: bad rank"), raising("TypeError: bad rank")),
    "another text": (raising("ValueError: conv2d_grad fails"), raising("ValueError: conv3d_grad fails")),
    "another phase": (raising("ValueError: bad"), raising("ValueError: bad", phase="forward")),
    "a subject in place of another": (wrong(), wrong(subject=Y)),
    "junk that is NaN": (wrong(), wrong(error=None, got="-inf")),
    "a block turns into a fault": (
        judged("mismatch", grad(), BLOCKED_BACKWARD),
        judged("error", grad(), BLOCKED_BACKWARD | {"blocks": False}),
    ),
}
NOISE = {
    "signal": (crashing(), crashing(got="SIGABRT")),
    "numbers, names and places": (
        raising("ValueError: tmp_3 at 0x7f3a is [2, 3], not -1.5e-07 (at /a/b.cc:12) in ops.py:7 [Hint: x]"),
        raising("ValueError: tmp_41 at 0x55de is [4], not nan (at /c/d.cc:345) in ops.py:19 [Hint: y]"),
    ),
    "junk": (wrong(error=None, wrong=1), wrong(error=1e30, wrong=5000)),
    "why it is blocked": (judged("blocked", BLOCKED_BACKWARD), judged("blocked", BLOCKED_BACKWARD | {"got": "A: b"})),
}


@pytest.mark.parametrize("name", WORSE)
def test_it_is_a_regression_and_the_reverse_is_an_improvement(stored, name):
    better, worse = WORSE[name]
    assert stored.update(better).changes(worse) == [Change.REGRESSED]
    assert stored.update(worse).changes(better) == [Change.IMPROVED]
    assert stored.changes(worse)[0] in (Change.KNOWN, Change.SAME)


@pytest.mark.parametrize("name", OTHERWISE_WORSE)
def test_another_fault_of_a_known_kind_is_a_regression(stored, name):
    old, new = OTHERWISE_WORSE[name]
    assert stored.update(old).changes(new) == [Change.REGRESSED]


@pytest.mark.parametrize("name", NOISE)
def test_noise_changes_nothing_either_way(stored, name):
    for old, new in NOISE[name], NOISE[name][::-1]:
        assert stored.update(old).changes(new)[0] in (Change.KNOWN, Change.SAME)


def test_junk_in_the_baseline_is_never_judged(stored):
    stored.update(wrong(error=None, got="nan"))
    for new in wrong(error=NOT_FINITE), wrong(error=None, got="inf"), wrong(error=1e-9):
        assert stored.changes(new) == [Change.KNOWN]


@pytest.mark.parametrize("error", [1e-7, 9.99e-4, 1e-3, 0.31, 1.0, 99.9])
def test_a_hundred_times_always_fails_and_less_than_ten_never(stored, error):
    stored.update(wrong(error=error))
    assert stored.changes(wrong(error=error * 100.000001)) == [Change.REGRESSED]
    assert stored.changes(wrong(error=error * 9.99)) == stored.changes(wrong(error=error / 9.99)) == [Change.KNOWN]


def test_with_another_seed_sizes_are_not_judged_and_the_rest_is(stored):
    stored.update(wrong())
    assert stored.changes(judged("mismatch", grad(error=70, wrong=9000), counts=(1, 2, 5)), seed=1) == [Change.KNOWN]
    for new in wrong(subject=Y), wrong(error=NOT_FINITE), judged("mismatch", grad(), counts=(1, 1, 96)):
        assert stored.changes(new, seed=1) == [Change.REGRESSED]


def test_each_entry_remembers_its_seed(stored):
    stored.update(judged(), judged(op="div")).update(judged(op="div"), only=["div"], seed=5)
    smaller = [judged(op=op, counts=(1, 2, 3)) for op in ("add", "div")]
    assert stored.changes(*smaller) == [Change.REGRESSED, Change.SAME]
    assert stored.changes(*smaller, seed=5) == [Change.SAME, Change.REGRESSED]


def test_a_kind_with_no_fault_is_accepted_in_any_form_while_the_cell_fails(stored):
    stored.update(wrong()).edit(kinds=["crash", "grad"], faults=[])
    forms = [crashing(counts=(1, 0, 32)), wrong(subject=Y, error=NOT_FINITE), wrong(error=1e-9)]
    for form in forms[::-1]:
        assert stored.changes(form) == [Change.KNOWN]
        stored.update(form)
        assert (stored.entries[0]["kinds"], stored.entries[0].get("faults")) == (["crash", "grad"], None)
    assert stored.changes(raising("A: b")) == [Change.REGRESSED]
    assert stored.update(judged()).changes(crashing()) == [Change.REGRESSED]


def test_one_unstable_kind_does_not_loosen_another(stored):
    stored.update(wrong()).edit(kinds=["crash", "grad"])
    assert stored.changes(wrong()) == [Change.KNOWN]
    assert stored.changes(wrong(subject=Y)) == [Change.REGRESSED]


DAMAGING = crashing("with y frozen", causes=["memory-damage"])


@pytest.mark.parametrize("now", [crashing(), raising("ValueError"), wrong(), judged("timeout", finding("timeout"))])
def test_a_case_that_damages_memory_may_fail_in_any_way_and_mode(stored, now):
    stored.update(DAMAGING, judged(mode="legacy"))
    assert stored.changes(now, now | {"mode": "legacy"}) == [Change.CHANGED] * 2


@pytest.mark.parametrize(
    ("beside", "change"),
    [
        (finding("value"), Change.CHANGED),
        (finding("value", error=0.1), Change.REGRESSED),
        (grad(error=None), Change.REGRESSED),
    ],
)
def test_a_case_that_crashes_and_whose_outputs_vary_damages_memory(stored, beside, change):
    varying = judged("mismatch", beside, mode="legacy")
    stored.update(crashing("with y frozen"), varying)
    assert stored.changes(crashing(), varying) == [Change.KNOWN, change]


def test_a_case_that_damages_memory_must_still_run(stored):
    stored.update(DAMAGING, judged(mode="legacy"))
    blocked = judged("blocked", mode="legacy", causes=["no-kernel"])
    assert stored.changes(DAMAGING, blocked) == stored.changes(DAMAGING) == [Change.REGRESSED, Change.KNOWN]


@pytest.mark.parametrize(
    ("known", "now", "change"),
    [
        (DAMAGING, crashing(causes=["flaky"]), Change.CHANGED),
        (wrong(error=None), crashing(causes=["flaky"]), Change.CHANGED),
        (DAMAGING, crashing(causes=["memory-damage"]), Change.REGRESSED),
        (DAMAGING, wrong(), Change.REGRESSED),
        (DAMAGING | {"op": "div"}, crashing(causes=["flaky"]), Change.REGRESSED),
        (crashing(), crashing(causes=["flaky"]), Change.REGRESSED),
    ],
)
def test_a_memory_fault_excuses_another_case_only_in_its_op_and_if_that_does_not_repeat(stored, known, now, change):
    stored.update(known, judged(case="other"))
    assert [it for it in stored.changes(known, now | {"case": "other"}) if it is not Change.KNOWN] == [change]


def after_a_crash(*findings, causes=("flaky",)):
    return judged("crash", finding("crash", got="SIGSEGV"), *findings, causes=list(causes))


@pytest.mark.parametrize(
    ("known", "now", "change"),
    [
        (wrong(), after_a_crash(grad()), Change.CHANGED),
        (after_a_crash(grad()), wrong(), Change.IMPROVED),
        (wrong(), after_a_crash(grad(), causes=()), Change.REGRESSED),
        (wrong(), after_a_crash(grad(), grad(Y)), Change.REGRESSED),
        (wrong(), after_a_crash(), Change.REGRESSED),
        (judged(), after_a_crash(grad()), Change.REGRESSED),
    ],
)
def test_a_crash_by_chance_is_excused_only_before_the_known_failure(stored, known, now, change):
    stored.update(known)
    assert stored.changes(now) == [change]


@pytest.mark.parametrize(
    ("now", "change"),
    [(grad(error=1e23), Change.KNOWN), (grad(error=NOT_FINITE), Change.KNOWN), (grad(Y), Change.REGRESSED)],
)
def test_the_known_wrong_numbers_of_a_cell_that_also_crashes_may_have_any_size(stored, now, change):
    stored.update(after_a_crash(grad(), causes=()))
    assert stored.changes(after_a_crash(now, causes=())) == [change]


@pytest.mark.parametrize(
    ("in_float64", "outcome", "change"),
    [(DAMAGING, "pass", Change.CHANGED), (crashing(), "pass", Change.REGRESSED), (DAMAGING, "error", Change.REGRESSED)],
)
def test_differences_may_be_lost_by_chance_if_the_case_damages_memory_in_float64(stored, in_float64, outcome, change):
    wide = in_float64 | {"dtype": "float64"}
    stored.update(judged(dtype="float32", judges=["differences"]), wide)
    now = judged(outcome, dtype="float32", not_judged={"differences": "in float64 the call fails or crashes"})
    assert stored.changes(now, wide) == [change, Change.KNOWN]


@pytest.mark.parametrize(
    "loss", [{"counts": (0, 2, 96)}, {"judges": []}, {"causes": ["only-nan"]}, {"evidence": "graph"}]
)
def test_nothing_else_may_be_lost_with_the_differences(stored, loss):
    wide = DAMAGING | {"dtype": "float64"}
    stored.update(judged(dtype="float32", judges=["numpy", "differences"]), wide)
    now = judged(dtype="float32", not_judged={"differences": "it crashes"}, **{"judges": ["numpy"]} | loss)
    assert stored.changes(now, wide) == [Change.REGRESSED, Change.KNOWN]


def test_cases_share_a_line_whatever_they_compare_and_so_do_subjects(stored):
    faults = grad(X, error=0.02), grad(Y, error=0.07)
    cells = [judged("mismatch", *faults, case=case, counts=(1, 2, size)) for case, size in (("a", 64), ("b", 96))]
    (entry,) = stored.update(*cells).entries
    assert entry["compared"] == {"a": [1, 2, 64], "b": [1, 2, 96]}
    assert entry["faults"] == [{"kind": "grad", "phase": "backward", "subjects": [X, Y], "error": 0.01, "wrong": 10}]
    assert stored.changes(*cells) == [Change.KNOWN] * 2


def test_an_old_entry_is_judged_without_detail_beside_a_renewed_one(stored):
    stored.update(cell("mismatch", "grad"), cell(op="div"), cell(op="mul")).update(judged(op="mul"), only=["mul"])
    weak = [judged(op=op, causes=NEW_CAUSES, counts=(1, 0, 0)) for op in ("div", "mul")]
    assert stored.changes(judged("mismatch", grad(), grad(Y)), *weak) == [Change.KNOWN, Change.SAME, Change.REGRESSED]


def test_an_old_baseline_gets_one_line_until_it_is_renewed(gate):
    run = [judged(causes=["self-compared"]), judged(op="div")]
    done = gate(run, [cell(), cell(op="div")], "--require-current")
    assert (done.returncode, done.stdout.count("To renew the baseline")) == (0, 1)
    gate(None, None, "--update")
    assert "renew" not in gate(None, None).stdout


def test_a_regression_quotes_the_new_finding_and_says_how_to_explain_it(gate):
    run = {"cells": [judged("mismatch", grad(), grad(Y))], "seed": 3}
    done = gate(run, [wrong()])
    assert done.returncode == 1
    assert f"the message of {Y}" in done.stdout
    assert "pirmatrix explain 'add[basic-float32-pir]' --device=cpu --seed=3" in done.stdout
    assert "another seed" in done.stdout


def test_flags_that_differ_are_a_note(gate):
    gate({"cells": [judged()], "flags": {"FLAGS_a": "1", "FLAGS_same": "1"}}, None, "--update")
    done = gate({"cells": [judged()], "flags": {"FLAGS_b": "0", "FLAGS_same": "1"}}, None, "--require-current")
    assert done.returncode == 0
    assert "results: FLAGS_a was 1 and is unset; FLAGS_b was unset and is 0." in done.stdout
    assert "flags" not in gate([judged()], None).stdout


def test_another_numpy_is_a_note(gate):
    gate({"cells": [judged()], "libraries": {"numpy": ["2.3.5"], "python": ["3.11.2"]}}, None, "--update")
    done = gate({"cells": [judged()], "libraries": {"numpy": ["2.4.6"], "python": ["3.11.2"]}}, None)
    assert (done.returncode, "results: NumPy was 2.3.5 and is 2.4.6." in done.stdout) == (0, True)


HELD_UP = judged(
    "blocked", finding("crash", blocks=True), evidence="none", causes=["cpu-instruction"], counts=(0, 0, 0)
)


@pytest.mark.parametrize("order", [(False, True), (True, False)])
@pytest.mark.parametrize("began_in_an_older_format", [False, True])
def test_an_update_on_each_kind_of_processor_makes_a_file_for_both(stored, order, began_in_an_older_format):
    runs = {
        False: [HELD_UP, judged(op="div"), judged(op="mul")],
        True: [crashing("with y frozen"), crashing(op="div"), judged(op="mul")],
    }
    if began_in_an_older_format:
        stored.update(*({**one, "compared": None} for one in runs[False]), avx512=False)
    for avx512 in order * 2:
        stored.update(*runs[avx512], avx512=avx512)
    assert [entry.get("avx512") for entry in stored.entries] == [False, True, False, True, None]
    for avx512, cells in runs.items():
        assert {*stored.changes(*cells, avx512=avx512), *stored.changes(*cells)} <= {Change.KNOWN, Change.SAME}
    assert stored.changes(*runs[True], avx512=False) == [Change.REGRESSED, Change.REGRESSED, Change.SAME]
    worse = [crashing(), judged("error", finding("exception"), op="div"), HELD_UP | {"op": "mul"}]
    assert stored.changes(*worse, avx512=True) == stored.changes(*worse) == [Change.REGRESSED] * 3


def test_a_weaker_pass_on_unknown_processors_is_not_excused_by_the_blocked_entry(stored):
    stored.update(HELD_UP, avx512=False).update(judged(), avx512=True)
    assert stored.changes(judged(counts=(1, 1, 64))) == [Change.REGRESSED]


def test_an_update_keeps_the_other_processors_reason_and_drops_cells_that_are_gone(stored):
    stored.update(crashing(), avx512=True).edit(reason="segfaults")
    for avx512 in False, None:
        stored.update(HELD_UP, avx512=avx512)
        assert [(entry["avx512"], entry.get("reason")) for entry in stored.entries] == [
            (False, None),
            (True, "segfaults"),
        ]
    assert [entry["op"] for entry in stored.update(judged(op="div"), avx512=False).entries] == ["div"]


def test_a_change_of_paddle_is_not_taken_for_a_difference_of_processors(stored):
    stored.update(judged(), avx512=False).update(wrong(), avx512=True, build={"version": "4.0"})
    assert stored.changes(wrong(), avx512=False) == [Change.KNOWN]
