"""What --update writes, what it keeps, and which files are refused."""

import json
import random
import re

import pytest

from support import MODES, cell, pirmatrix, refusal

GRID = [cell(case=case, dtype=dtype, mode=mode) for case in "ab" for dtype in ("float32", "float64") for mode in MODES]
WRONG = cell("mismatch", "value", op="div", errors={"out": 7.5})


@pytest.fixture
def baseline(gate, tmp_path):
    """A written baseline, into which someone has put a reason."""
    assert gate([*GRID, WRONG], None, "--update").returncode == 0
    path = tmp_path / "base.json"
    path.write_text(path.read_text().replace('"reason": ""', '"reason": "rounds to float32, 见 kernel"'))
    return path


def test_it_is_small_sorted_and_holds_no_paths_or_numbers(gate, tmp_path):
    texts = set()
    for seed in 1, 2:
        cells = random.Random(seed).sample([*GRID, WRONG], len(GRID) + 1)
        gate({"cells": cells, "selection": {"ops_paths": ["/home/me/ops"]}}, None, "--update")
        texts.add((tmp_path / "base.json").read_text())
    (text,) = texts
    assert [entry["op"] for entry in json.loads(text)["expected"]] == ["add", "div"]
    assert not any(part in text for part in ("/home", "7.5", "message"))
    assert gate(None, None, "--require-current").returncode == 0
    assert gate([*GRID[1:], WRONG], None).returncode == 1


def test_a_reason_lasts_until_its_cell_passes(gate, baseline):
    assert gate([cell("mismatch", "value", "grad", op="div"), cell(op="new")], None, "--update").returncode == 0
    assert "rounds to float32" in gate(None, None).stdout

    done = gate([cell(op="div")], None, "--update")
    assert "Dropped a reason" in done.stdout
    assert "rounds to float32" in done.stdout
    assert "rounds" not in baseline.read_text()


def test_an_update_of_some_ops_keeps_the_rest_or_is_refused(gate, baseline):
    before = baseline.read_text()
    run = {"cells": [*GRID, cell(case="c")], "selection": {"ops": ["add"]}}
    assert "div[basic-float32-pir]" in refusal(gate(run, None, "--update"))
    assert baseline.read_text() == before

    assert gate(run, None, "--update", "--only", "add").returncode == 0
    done = gate([*run["cells"], WRONG], None, "--require-current")
    assert (done.returncode, "rounds to float32" in done.stdout) == (0, True)


def test_a_default_run_does_not_replace_a_full_one(gate):
    gate({"cells": GRID, "selection": {"full": True}}, None, "--update")
    assert "would lose" in refusal(gate(GRID[:3], None, "--update"))


def test_it_reads_alike_as_an_editor_saves_it(gate, baseline):
    expected = gate(None, None).stdout
    text = json.dumps(json.loads(baseline.read_text()), indent=4, ensure_ascii=False)
    baseline.write_bytes(("\n" + text + "\n\n").replace("\n", "\r\n").encode("utf-8-sig"))
    assert gate(None, None).stdout == expected


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text[:-30], "base.json:11: truncated"),
        (lambda text: '{"name": "a package"}', "not a pirmatrix baseline"),
        (lambda text: "[1, 2]", "not a pirmatrix baseline"),
        (lambda text: text.replace('"schema": 2', '"schema": 3'), "schema 3 is newer"),
        (lambda text: text.replace('"reason"', '"Reason"'), "base.json:11: not a pirmatrix baseline: .*`Reason`"),
        (lambda text: text.replace('"div", "cases": ["basic"]', '"add", "cases": ["a"]'), "base.json:11: .*earlier"),
        (lambda text: text.replace('["basic"]', "[]"), "base.json:11: .*length >= 1.*cases"),
        (lambda text: text.replace('["pir"]', '["PIR"]'), "base.json:11: unknown mode 'PIR'. Did you mean pir"),
        (lambda text: text.replace('"float64"', '"flaot64"'), "base.json:10: unknown dtype .* mean float64"),
        (lambda text: text.replace('"value"', '"values"'), "base.json:11: unknown kind .* mean value"),
        (lambda text: text.replace('"kinds"', '"checks"'), "base.json:11: unknown check .* gradients, numpy, ref"),
        (lambda text: text.replace('"kinds": ["value', '"causes": ["randon'), "unknown cause .* mean random"),
        (lambda text: text.replace('"kinds"', '"compared": {}, "kinds"'), "base.json:11: .*no counts for the case"),
        (lambda text: text.replace('["a", "b"]', json.dumps(["a"] * 10**6)), "limit of 5,000,000"),
    ],
)
def test_a_bad_baseline_is_refused_and_never_overwritten(gate, baseline, spoil, message):
    baseline.write_text(text := spoil(baseline.read_text()))
    for options in (), ("--update",):
        assert re.search(message, refusal(gate(None, None, *options)))
    assert baseline.read_text() == text


@pytest.mark.parametrize("empty", [{"cells": []}, {"device": "cpu", "expected": []}], ids=["results", "baseline"])
def test_an_empty_baseline_is_refused_until_it_is_updated(gate, tmp_path, empty):
    document = {"schema": 1, **empty} | ({"ops": []} if "cells" in empty else {})
    (tmp_path / "base.json").write_text(json.dumps(document))
    assert "it is empty" in refusal(gate(GRID, None))
    assert gate(None, None, "--update").returncode == gate(None, None).returncode == 0


def test_an_unknown_value_in_results_is_refused_unless_it_is_the_dtype_of_a_broken_op(gate):
    assert "base.json:1: unknown mode 'pri'" in refusal(gate([cell()], [cell(mode="pri")]))
    broken = [cell("error", "op-bug", dtype="uint32", evidence="none", causes=["op-bug"]), cell(dtype="none")]
    assert gate(broken, broken, "--update").returncode == gate(None, None).returncode == 0


def test_bad_results_are_refused(gate, baseline, tmp_path):
    assert "schema 2 is newer" in refusal(gate({"schema": 2}, None))
    assert "listed twice" in refusal(gate([cell("crash"), cell()], None))
    assert "it is a baseline" in refusal(pirmatrix("gate", baseline, "--baseline", baseline))
    (tmp_path / "run.json").write_text('{"schema": 1, "ops": [], "cel')
    assert "truncated" in refusal(gate(None, None))


def test_a_missing_baseline_is_no_pass_and_results_are_not_overwritten(gate, tmp_path):
    assert "--update" in refusal(gate(GRID, None))
    assert "overwrite" in refusal(pirmatrix("gate", "run.json", "--baseline", "run.json", "--update", cwd=tmp_path))
