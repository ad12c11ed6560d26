"""A user's project: a test of their own, some ops, a call list and a baseline."""

import json
import os
import subprocess
import sys

import pytest

from support import SPECIMENS, write

OPS = f"""
    import os
    import sys
    from pathlib import Path

    sys.path.append({str(SPECIMENS)!r})
    from _common import doubling, matrix

    from pirmatrix import Op


    def note_the_call(paddle):
        with Path(__file__).with_name("calls.log").open("a") as log:
            log.write("called\\n")


    def tripled(paddle, x):
        return paddle.scale(x, 3.0)


    ops = [
        doubling("right", before=note_the_call),
        doubling("wrong", tripled),
        doubling("dies", before=lambda paddle: os.abort()),
        doubling("split", fused="fused_doubling"),
        Op("missing", matrix, lambda paddle, x: paddle.nn.functional.not_yet(x), lambda x: x),
    ]
"""


class Project:
    def __init__(self, folder):
        self.folder = folder
        write(folder / "ops.py", OPS)
        write(folder / "calls.txt", 'paddle.tanh(Tensor([2, 3],"float32"), )\nnonsense(\n')
        write(folder / "test_own.py", "def test_own():\n    pass\n")

    def python(self, *arguments):
        # Other plugins would only slow these runs down.
        options = "-p no:hypothesispytest -p no:anyio"
        environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
        environment |= {"PYTEST_ADDOPTS": options, "COLUMNS": "200"}
        command = [sys.executable, *arguments]
        return subprocess.run(command, cwd=self.folder, env=environment, capture_output=True, text=True, timeout=600)

    def pytest(self, *arguments):
        return self.python("-m", "pytest", "--junitxml=junit.xml", *arguments)

    def baseline(self, *entries, **fields):
        """Each entry is an op, and how its PIR cell differs from a pass on the kernel."""
        cell = {"cases": ["default"], "dtypes": ["float32"], "modes": ["pir"], "outcome": "pass", "evidence": "kernel"}
        expected = [{"op": op, **cell, **changes} for op, changes in entries]
        write(self.folder / "baseline.json", json.dumps({"schema": 1, "device": "cpu", "expected": expected, **fields}))


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture(scope="module")
def shared_project(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("project"))
