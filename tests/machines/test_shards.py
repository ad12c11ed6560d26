"""Which results files make one run."""

import msgspec
import pytest

from pirmatrix._data.plan import Settings
from pirmatrix._data.results import Results
from pirmatrix._data.results_file import read_results
from pirmatrix._run.checkpoint import terms_of
from pirmatrix._run.merge import merge
from pirmatrix._run.user_code import UserCode
from support import cell, pirmatrix, refusal, write

pytestmark = pytest.mark.slow


def shard(desk, part, *arguments):
    done = desk.run("-n", "1", "--case", "n[01]", "--shard", part, *arguments)
    assert done.returncode == 0, done.stderr
    return read_results(desk.out)


def test_shards_from_other_folders_merge(desk, first_shard):
    (whole,) = merge([read_results(first_shard), shard(desk, "2/2")])
    assert (whole.shards, len(whole.cells), whole.ops[0].status) == (None, 4, "migrated")


@pytest.mark.parametrize(
    ("arguments", "file", "old", "new"),
    [
        (["--timeout", "59"], None, "", ""),
        ([], "cases/double.toml", "number = 0", "number = 9"),  # a case of the other shard
        ([], "ops/_diary.py", "0.02", "0.03"),
    ],
    ids=["option", "parameter", "helper"],
)
def test_the_gate_refuses_shards_that_were_not_run_alike(desk, first_shard, arguments, file, old, new):
    if file:
        write(desk.folder / file, (desk.folder / file).read_text().replace(old, new))
    shard(desk, "2/2", *arguments)
    done = pirmatrix("gate", first_shard, desk.out, "--baseline", desk.folder / "baseline.json", "--update")
    assert "2 runs" in refusal(done)


def test_flags_are_recorded_and_part_shards(desk, first_shard):
    desk.env["FLAGS_call_stack_level"] = "2"
    first, second = read_results(first_shard), shard(desk, "2/2")
    assert second.flags == first.flags | {"FLAGS_call_stack_level": "2"}
    assert first.shards.plan != second.shards.plan


def test_a_new_setting_is_among_the_terms():
    class Later(Settings, frozen=True):
        novelty: int = 1

    assert terms_of(Later(), UserCode()) != terms_of(Later(novelty=2), UserCode())


@pytest.mark.parametrize(
    ("one", "other", "runs"),
    [
        ({}, {"flags": {}}, 1),
        ({"flags": {"FLAGS_a": "1"}}, {"flags": {"FLAGS_a": "1"}}, 1),
        ({"flags": {}}, {"flags": {"FLAGS_a": "1"}}, 2),
        ({}, {"selection": {"stand_ins": False}}, 2),
        (*({"shards": {"held": [n], "count": 2, "plan": "0123456789abcdef", "jobs": {}}} for n in (1, 2)), 1),
    ],
)
def test_files_with_other_flags_or_stand_ins_are_other_runs(one, other, runs):
    files = [{"ops": [], "cells": [cell(op=op)], **fields} for op, fields in (("a", one), ("b", other))]
    assert len(merge(msgspec.convert(files, list[Results]))) == runs
