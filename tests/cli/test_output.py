"""A closed pipe and a full disk under standard output."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from support import COMMAND, SPECIMENS, cell, write

COMMANDS = [
    ("gate good.json --baseline good.json", 0),
    ("gate bad.json --baseline good.json", 1),
    ("report good.json --format html", 0),
    ("run --help", 0),
    ("list", 0),
]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, only in ("good", cell()), ("bad", cell("crash", "crash")):
        write(tmp_path / f"{name}.json", json.dumps({"schema": 1, "ops": [], "cells": [only]}))


@pytest.fixture
def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


def printing_to(stdout, *arguments, stderr=subprocess.PIPE):
    done = subprocess.run([COMMAND, *arguments], stdout=stdout, stderr=stderr, text=True, timeout=300)
    return done.returncode, done.stderr


@pytest.mark.parametrize(("command", "status"), [*COMMANDS, ("report good.json --out /dev/stdout", 0)])
def test_a_closed_pipe_changes_nothing(closed_pipe, command, status):
    assert printing_to(closed_pipe, *command.split()) == (status, "")


def test_nor_does_one_under_standard_error(closed_pipe):
    assert printing_to(closed_pipe, "report", "missing.json", stderr=closed_pipe) == (2, None)


def test_a_run_finishes_without_a_reader(closed_pipe):
    assert printing_to(closed_pipe, "run", "--ops", SPECIMENS / "planted.py", "right") == (0, "")
    assert json.loads(Path("results.json").read_text())["complete"]


@pytest.mark.parametrize("command", [command for command, _ in COMMANDS])
def test_a_full_disk_is_one_line(command):
    with Path("/dev/full").open("w") as full:
        status, message = printing_to(full, *command.split())
    assert (status, message) == (2, "pirmatrix: cannot write to standard output: No space left on device\n")
