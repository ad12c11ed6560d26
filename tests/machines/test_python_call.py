"""`run(plan)`, with no command line."""

import sys

import pytest

pytestmark = pytest.mark.slow

SCRIPT = """
import os, sys
from pirmatrix._data.plan import Settings
from pirmatrix._data.results import Selection
from pirmatrix._run import cluster
from pirmatrix._run.messages import Listener
from pirmatrix._run.run import Plan, run

class Printer(Listener):
    def finished(self, cells):
        print(cells[0].case)

cluster.EXIT_SECONDS = 3600  # nodes end when they are told to, and not only when this has passed
before = dict(os.environ)
plan = Plan(Selection(ops_paths=["ops/double.py"], cases=["n[01]"]), Settings(device="cpu"))
for listener in None, Printer():
    results = run(plan, listener)
    print(results.complete, len(results.cells), results.ops[0].status)
assert dict(os.environ) == before
assert not {"typer", "pirmatrix._cli"} & set(sys.modules)
"""


def test_a_plan_runs_twice_in_one_process_and_prints_and_writes_nothing(desk):
    done = desk.finish(desk.spawn([sys.executable, "-c", SCRIPT], desk.folder, desk.env))
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.splitlines() == ["True 6 migrated", "n0", "n1", "True 6 migrated"]
    assert not desk.out.exists()
