"""Running pirmatrix: as a command, or on a runner that has Paddle loaded already."""

import atexit
import functools
import importlib.metadata
import importlib.util
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import textwrap
import time
from pathlib import Path
from unittest import mock

import msgspec
import numpy as np
import pytest

from pirmatrix._cases.op_files import find_ops
from pirmatrix._cases.selection import select, with_derivations
from pirmatrix._cli import main
from pirmatrix._data.plan import Settings
from pirmatrix._data.results import Selection
from pirmatrix._judging.status import verdicts
from pirmatrix._run.job_runner import JobRunner

ROOT = Path(__file__).parent.parent
SPECIMENS = ROOT / "tests" / "specimens"
COMMAND = str(Path(sys.executable).with_name("pirmatrix"))
MODES = ("dynamic", "legacy", "pir")

_installed = {dist.name: dist.version for dist in importlib.metadata.distributions()}
IS_GPU_BUILD = "paddlepaddle-gpu" in _installed
RELEASE = _installed["paddlepaddle-gpu" if IS_GPU_BUILD else "paddlepaddle"]

needs_torch = pytest.mark.skipif(not importlib.util.find_spec("torch"), reason="needs PyTorch")
on_latest = pytest.mark.skipif(RELEASE != "3.3.1", reason="other releases have other faults")


@functools.cache
def built_in_ops():
    return find_ops()


def built_in_cases(*names, **overrides):
    """A parameter (op, arguments) for each case of these built-in ops."""
    return [
        pytest.param(
            found.op,
            dict(found.op.inputs(np.random.default_rng(0), **case.parameters, **overrides)),
            id=f"{name}-{case.name}",
        )
        for name in names
        for found in [built_in_ops()[name]]
        for case in found.cases
    ]


def pirmatrix(*arguments, cwd=None, env=None):
    command = [COMMAND, *map(str, arguments)]
    # These run no user's code, and starting Python is most of their time.
    if command[1] in ("gate", "report") and not env:
        return _in_this_process(command, cwd)
    return subprocess.run(command, cwd=cwd, env=os.environ | (env or {}), capture_output=True, text=True, timeout=900)


def _in_this_process(command, cwd):
    with (
        tempfile.TemporaryFile("w+") as stdout,
        tempfile.TemporaryFile("w+") as stderr,
        mock.patch.multiple(sys, argv=command, stdout=stdout, stderr=stderr),
        mock.patch.dict(os.environ, COLUMNS="80"),
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.chdir(cwd or ".")
        with pytest.raises(SystemExit) as exited:
            main()
        stdout.seek(0), stderr.seek(0)
        return subprocess.CompletedProcess(command, exited.value.code, stdout.read(), stderr.read())


def refusal(process):
    """The one message of a command that was refused."""
    assert process.returncode == 2, process.stdout + process.stderr
    assert "Traceback" not in process.stderr
    return process.stderr


class Verdicts:
    """The ops and cells of a results file."""

    def __init__(self, results):
        self.results, self.ops = results, {op["name"]: op for op in results["ops"]}

    def cells(self, op, **fields):
        return [c for c in self.results["cells"] if c["op"] == op and all(c[k] == v for k, v in fields.items())]

    def cell(self, op, mode="pir", **fields):
        (cell,) = self.cells(op, mode=mode, **fields)
        return cell

    def outcomes(self, op):
        return [cell["outcome"] for cell in self.cells(op)]

    def kinds(self, op, mode="pir", **fields):
        return {finding["kind"] for finding in self.cell(op, mode, **fields)["findings"]}

    def message(self, op, mode="pir", **fields):
        return "\n".join(finding["message"] for finding in self.cell(op, mode, **fields)["findings"])

    def verdict(self, op):
        return self.ops[op]["status"], self.ops[op]["causes"]


class Run(Verdicts):
    def __init__(self, process, path):
        assert path.exists(), process.stdout + process.stderr
        super().__init__(json.loads(path.read_text()))
        self.process, self.path = process, path


@functools.cache
def warm_runner(against=()):
    """One import of Paddle for all the listed calls that a test process judges."""
    runner = JobRunner(Settings(device="cpu", against=against))
    runner.start()
    atexit.register(runner.close)
    return runner


def judged(*calls, modes=(), against=(), **selected):
    """What `run` would give for these lines or API names, without starting a command."""
    runner = warm_runner(against)
    runner.settings = Settings(modes, device="cpu", against=against)
    lines, names = [it for it in calls if "(" in it], [it for it in calls if "(" not in it]
    selection = Selection(ops=names, lines=lines, **selected)
    jobs = with_derivations(select(selection).jobs, selection, runner.derivations)
    cells = [cell for job in jobs for cell in runner.run(job)]
    return Verdicts(msgspec.json.decode(msgspec.json.encode({"ops": verdicts(cells, "cpu"), "cells": cells})))


def run(folder, *arguments, env=None, out="results.json", device="cpu"):
    return Run(pirmatrix("run", "--device", device, *arguments, "--out", out, cwd=folder, env=env), folder / out)


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text))
    return path


def walkthrough(heading):
    """That section of the guide."""
    return (ROOT / "docs/guide.md").read_text(encoding="utf-8").split(f"\n## {heading}\n")[1].split("\n## ")[0]


def commands_in(page):
    blocks = "".join(re.findall(r"^```sh\n(.*?)^```", page, re.DOTALL | re.MULTILINE))
    return [shlex.split(line, comments=True) for line in re.findall(r"^pirmatrix (.+)", blocks, re.MULTILINE)]


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)


def processes_with(marker):
    """The live processes that have `marker` in their environment."""
    found = []
    for path in Path("/proc").glob("[0-9]*/environ"):
        try:
            if marker.encode() in path.read_bytes():
                found.append(int(path.parent.name))
        except OSError:
            continue
    return found


def cell(outcome="pass", *kinds, op="add", case="basic", dtype="float32", mode="pir", evidence="kernel", **more):
    """A cell of a results file, for tests of what reads one."""
    findings = [{"kind": kind, "message": f"the {kind} message"} for kind in kinds]
    identity = {"op": op, "case": case, "dtype": dtype, "mode": mode}
    return {**identity, "outcome": outcome, "evidence": evidence, "findings": findings, **more}
