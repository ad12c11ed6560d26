"""No output replaces what the command reads, or a file of another kind."""

import json

import pytest

from support import cell, pirmatrix, refusal, write

LINE = 'paddle.tanh(Tensor([2],"float32"), )'
FILES = {
    "calls.txt": LINE,
    "ops/mine.py": "from . import _maths\nfrom pirmatrix import Op\nop = Op('mine', lambda rng: {}, lambda paddle: 1)",
    "ops/_maths.py": "",
    "ops/mine.toml": '[cases.one]\ndtypes = ["float32"]',
    "notes.md": "# My notes",
    "train.py": "import paddle",
    "stored.json": json.dumps({"schema": 1, "ops": [], "cells": [cell()]}),
}
READ, OTHER = "which this command reads", "exists and is not"


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("run --calls calls.txt --out calls.txt", READ),
        ("run --calls calls.txt --record link", READ),
        ("run --ops ops --out ops/mine.py", READ),
        ("run --ops ops --out ops/_maths.py", READ),
        ("run --ops ops --record ops/mine.toml", OTHER),
        ("run swiglu --out notes.md", OTHER),
        ("run swiglu --record stored.json", OTHER),
        ("explain mine[one-float32-pir] --ops ops --out ops/mine.py", READ),
        ("explain mine[one-float32-pir] --ops ops --out train.py", OTHER),
        ("report stored.json --format html --out stored.json", READ),
        ("report stored.json --out notes.md", OTHER),
    ],
)
def test_it_is_refused_and_nothing_changes(tmp_path, command, message):
    for name, text in FILES.items():
        write(tmp_path / name, text)
    (tmp_path / "link").symlink_to("calls.txt")
    assert message in refusal(pirmatrix(*command.split(), cwd=tmp_path))
    assert {name: (tmp_path / name).read_text() for name in FILES} == FILES


@pytest.mark.parametrize("name", ["report.md", "report.html", "report.xml", "report.txt"])
def test_an_empty_file_and_an_earlier_report_are_replaced(tmp_path, name):
    stored, out = write(tmp_path / "stored.json", FILES["stored.json"]), write(tmp_path / name, "")
    assert [pirmatrix("report", stored, "--out", out).returncode for _ in range(2)] == [0, 0]
    assert "add" in out.read_text(encoding="utf-8")
