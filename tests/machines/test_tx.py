"""`--tx`, with execnet's socket servers on loopback as the machines."""

import json
import os
import signal
import socket
import sys

import pytest

from pirmatrix._data.errors import UsageError
from pirmatrix._run.machines import Machine, machines_of
from support import RELEASE, ROOT, Run, processes_with, refusal, wait_until, write

pytestmark = pytest.mark.slow

WITHOUT_PADDLE = "import sys; sys.modules['paddle'] = None"
EVERY_CELL = [(f"n{n}", mode, "pass") for n in range(8) for mode in ("dynamic", "pir")]


def cells(desk):
    return [(cell["case"], cell["mode"], cell["outcome"]) for cell in json.loads(desk.out.read_text())["cells"]]


def test_a_machine_killed_mid_run_loses_nothing_and_counts_nothing_twice(desk):
    doomed, survivor = desk.serve("doomed"), desk.serve("survivor")
    desk.hold("doomed")
    process = desk.start("--tx", doomed.spec, "--tx", survivor.spec, prelude=WITHOUT_PADDLE)
    # By now the survivor has taken over all that it can, and xdist has sent its node home.
    desk.wait_for(process, lambda: desk.visits(machine="doomed") and len(desk.visits(machine="survivor")) >= 6)
    doomed.kill()
    done = Run(desk.finish(process), desk.out)

    assert (done.process.returncode, done.process.stderr, done.results["complete"]) == (0, "", True)
    assert cells(desk) == EVERY_CELL
    assert done.verdict("double") == ("migrated", [])
    assert f"Lost {doomed.spec}" in done.process.stdout
    assert sorted(visit.number for visit in desk.visits(machine="survivor")) == list(range(8))
    # Each worked on a copy of its own, and took it away again.
    assert all(visit.file.startswith(str(desk.folder / visit.machine)) for visit in desk.visits())
    wait_until(lambda: processes_with(desk.marker) == [survivor.process.pid])
    assert [*(desk.folder / "doomed").iterdir(), *(desk.folder / "survivor").iterdir()] == []


def test_a_run_whose_only_machine_falls_silent_is_incomplete_and_resumes_there(desk):
    server, hold = desk.serve("only"), desk.hold(3)
    prelude = "from pirmatrix._run import xdist_internals; xdist_internals.BEAT_SECONDS = 0.25"
    process = desk.start("--tx", server.spec, prelude=prelude)
    desk.wait_for(process, lambda: desk.visits(number=3) and desk.journal.read_text().count("\n") == 4)
    server.process.send_signal(signal.SIGSTOP)
    assert "the run is incomplete: every machine was lost" in refusal(desk.finish(process))
    assert [outcome for *_, outcome in cells(desk)] == ["pass"] * 6 + ["not-run"] * 10

    server.process.send_signal(signal.SIGCONT)
    wait_until(lambda: processes_with(desk.marker) == [server.process.pid])
    hold.unlink()
    assert desk.run("--tx", f"2*{server.spec}", "--resume").returncode == 0
    assert cells(desk) == EVERY_CELL
    assert sorted(visit.number for visit in desk.visits()) == [0, 1, 2, 3, 3, 4, 5, 6, 7]
    assert len({visit.node for visit in desk.visits()}) == 3


def test_a_server_outlives_a_killed_scheduler_and_keeps_no_worker(desk):
    server = desk.serve("only")
    desk.hold(0)
    process = desk.start("--tx", server.spec)
    desk.wait_for(process, desk.visits)
    process.kill()
    wait_until(lambda: processes_with(desk.marker) == [server.process.pid])


def test_a_job_that_kills_each_node_it_meets_is_given_up(desk):
    desk.hold(0)
    process = desk.start("--tx", "popen")
    for deaths in (1, 2):
        desk.wait_for(process, lambda deaths=deaths: len(desk.visits(number=0)) == deaths)
        os.kill(desk.visits(number=0)[-1].node, signal.SIGKILL)
    assert "nodes kept dying on double[n0-float64]" in refusal(desk.finish(process))
    assert cells(desk) == [("n0", "dynamic", "not-run"), ("n0", "pir", "not-run"), *EVERY_CELL[2:]]


def test_another_paddle_build_is_refused_with_both_names(desk):
    # The real Paddle, under the commit that a build from other source would have.
    write(
        desk.folder / "site/sitecustomize.py",
        """
        import sys
        if "fork_server" in " ".join(sys.orig_argv):
            import zlib, paddle
            paddle.version.commit = "f" * 40
        """,
    )
    other = desk.serve("other", PYTHONPATH=str(desk.folder / "site"))
    message = refusal(desk.run("--tx", "popen", "--tx", other.spec))
    assert f"Paddle builds differ: popen has Paddle {RELEASE}" in message
    assert f"{other.spec} has Paddle {RELEASE}" in message and "commit ffffffffff" in message
    assert not (desk.visits() or desk.out.exists() or desk.journal.exists())


def test_other_flags_are_refused_with_both_names(desk):
    message = refusal(desk.run("--tx", "popen", "--tx", "popen//env:FLAGS_call_stack_level=2"))
    assert "FLAGS_* variables differ: popen has Paddle" in message
    assert "FLAGS_call_stack_level=2" in message.partition(", and popen//env:FLAGS_call_stack_level has ")[2]
    assert not (desk.visits() or desk.out.exists())


def test_a_node_keeps_its_own_import_path(desk):
    # pytest imports `pdb` on a node after xdist has started there. Only the scheduler's path has this one.
    write(desk.folder / "site/pdb.py", "import os\nassert 'MACHINE' not in os.environ\nset_trace = Pdb = None")
    server = desk.serve("only")
    desk.env["PYTHONPATH"] = str(desk.folder / "site")
    assert desk.run("--tx", server.spec, "--case", "n0").returncode == 0


def test_another_pirmatrix_is_refused_with_both_names(desk):
    write(desk.folder / "site/pirmatrix/__init__.py", "")
    write(desk.folder / "site/pirmatrix-9.9.dist-info/METADATA", "Name: pirmatrix\nVersion: 9.9\n")
    other = desk.serve("other", PYTHONPATH=str(desk.folder / "site"))
    message = refusal(desk.run("--tx", other.spec))
    assert "pirmatrix differs: this machine has " in message and f"{other.spec} has 9.9 " in message


def test_a_python_without_pirmatrix_is_named(desk):
    assert "pirmatrix is not installed there" in refusal(desk.run("--tx", f"popen//python={sys.executable} -S -I"))


def test_a_machine_that_cannot_be_reached(desk):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        spec = f"socket=127.0.0.1:{closed.getsockname()[1]}"
        assert refusal(desk.run("--tx", spec)) == f"pirmatrix: cannot reach {spec}: Connection refused\n"
    assert not (desk.out.exists() or desk.journal.exists())


def test_ssh_runs_a_folder_of_ops_and_a_call_list(desk):
    # An ssh that runs its command here, in another folder.
    write(desk.folder / "bin/ssh", '#!/bin/sh\nfor last; do :; done\ncd / && exec sh -c "$last"\n').chmod(0o755)
    desk.env["PATH"] = f"{desk.folder / 'bin'}:{os.environ['PATH']}"
    write(desk.folder / "calls.txt", 'paddle.abs(Tensor([2, 3],"float32"), )\n')
    desk.arguments = ["softmax_mask_fuse", "paddle.abs", "--ops", str(ROOT / "ops"), "--calls", "calls.txt"]
    done = Run(desk.run("--dtype", "float32", "--tx", f"ssh=far.invalid//python={sys.executable}"), desk.out)
    assert (done.process.returncode, done.process.stderr) == (0, "")
    assert done.cell("paddle.abs")["outcome"] == done.cell("softmax_mask_fuse", case="basic")["outcome"] == "pass"


def test_specs_are_split_into_the_way_there_and_the_nodes():
    far, near = machines_of(["4*ssh=-p 22 me@far//python=v/bin/python//chdir=w//env:KEY=secret", "popen//nice=5"])
    assert far == Machine(
        "ssh=-p 22 me@far//python=v/bin/python//chdir=w//env:KEY",
        4,
        "ssh=-p 22 me@far//python=v/bin/python",
        "popen//chdir=w//env:KEY=secret",
    )
    assert near == Machine("popen//nice=5", 1, "", "popen//nice=5")


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("", "expected one of popen"),
        ("popen//ssh=far", "expected one of popen"),
        ("0*popen", "from 1 to"),
        ("sockt=far:1", "Did you mean socket?"),
        ("socket=far", "HOST:PORT"),
        ("socket=far:99999", "HOST:PORT"),
        ("socket=far:1//python=python3", "was started with"),
        ("ssh", "needs a value"),
        ("popen//via=a", "N\\*SPEC"),
        ("popen//nice=1//nice=2", "twice"),
    ],
)
def test_a_wrong_spec(spec, message):
    with pytest.raises(UsageError, match=message):
        machines_of([spec])
