"""Socket servers on loopback, and ops that tell where they ran and wait to be let go."""

import os
import subprocess
import sys
import uuid
from dataclasses import dataclass
from pathlib import Path

import pytest

from support import COMMAND, processes_with, wait_until, write

SERVER = """
from execnet.gateway_base import get_execmodel
from execnet.script import socketserver
socketserver.execmodel = get_execmodel("thread")
socketserver.print_ = lambda *_: None
listener = socketserver.bind_and_listen("127.0.0.1:0", socketserver.execmodel)
print(listener.getsockname()[1], flush=True)
socketserver.startserver(listener, loop=True)
"""
OPS = """
    import numpy as np
    from pirmatrix import Op

    def inputs(rng, number):
        return {"x": rng.normal(size=3), "number": number}

    def call(paddle, x, number):
        from ._diary import visit
        if paddle.in_dynamic_mode():
            visit(number)
        return x + x

    op = Op("double", inputs, call, lambda x, number: 2 * x)
"""
DIARY = """
    import os, pathlib, time

    def visit(number):
        desk, machine = pathlib.Path(os.environ["DESK"]), os.environ.get("MACHINE", "here")
        node = pathlib.Path(f"/proc/{os.getppid()}/stat").read_text().rpartition(")")[2].split()[1]
        with (desk / "diary").open("a") as diary:
            print(number, machine, node, __file__, file=diary)
        while (desk / f"hold-{number}").exists() or (desk / f"hold-{machine}").exists():
            time.sleep(0.02)
"""


@dataclass
class Visit:
    number: int
    machine: str
    node: int
    file: str


@dataclass
class Server:
    process: subprocess.Popen
    spec: str

    def kill(self):
        self.process.kill()
        self.process.wait()


class Desk:
    """A folder with one op of eight cases."""

    def __init__(self, folder):
        self.folder, self.out, self.journal = folder, folder / "results.json", folder / "results.json.journal"
        self.marker = f"pirmatrix-test-{uuid.uuid4()}"
        self.env = {"DESK": str(folder), "MARKER": self.marker}
        self.arguments = ["--ops", "ops/double.py", "--modes", "dynamic,pir"]
        self.processes = []
        write(folder / "ops/double.py", OPS)
        write(folder / "ops/_diary.py", DIARY)
        write(folder / "cases/double.toml", "".join(f"[cases.n{n}]\nnumber = {n}\n" for n in range(8)))

    def serve(self, name, **env):
        home = self.folder / name
        home.mkdir()
        env = self.env | {"MACHINE": name, "TMPDIR": str(home)} | env
        process = self.spawn([sys.executable, "-c", SERVER], home, env)
        return Server(process, f"socket=127.0.0.1:{int(process.stdout.readline())}")

    def start(self, *arguments, prelude=None):
        code = f"{prelude}; from pirmatrix._cli import main; main()"
        command = [sys.executable, "-c", code] if prelude else [COMMAND]
        return self.spawn([*command, "run", "--device", "cpu", *self.arguments, *arguments], self.folder, self.env)

    def finish(self, process):
        stdout, stderr = process.communicate(timeout=300)
        return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)

    def run(self, *arguments, prelude=None):
        return self.finish(self.start(*arguments, prelude=prelude))

    def spawn(self, command, cwd, env):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        self.processes.append(subprocess.Popen(command, cwd=cwd, env=os.environ | env, **pipes))
        return self.processes[-1]

    def hold(self, what):
        """Make a case, or any case on a machine, wait until the file is removed."""
        return write(self.folder / f"hold-{what}", "")

    def visits(self, **fields):
        diary = self.folder / "diary"
        rows = [line.split(" ", 3) for line in diary.read_text().splitlines()] if diary.exists() else []
        visits = [Visit(int(number), machine, int(node), file) for number, machine, node, file in rows]
        return [visit for visit in visits if all(getattr(visit, key) == value for key, value in fields.items())]

    def wait_for(self, process, condition):
        wait_until(lambda: condition() or process.poll() is not None)
        assert process.poll() is None, process.communicate()

    def close(self):
        for process in self.processes:
            with process:
                process.kill()
        wait_until(lambda: not processes_with(self.marker))


@pytest.fixture
def desk(tmp_path: Path):
    desk = Desk(tmp_path)
    yield desk
    desk.close()


@pytest.fixture(scope="module")
def killed(tmp_path_factory):
    """A run that met kill -9 in its fourth case, and what a second run with the same --out got meanwhile."""
    desk = Desk(tmp_path_factory.mktemp("killed"))
    hold, process = desk.hold(3), desk.start("-n", "1")
    desk.wait_for(process, lambda: desk.visits(number=3) and desk.journal.read_text().count("\n") == 4)
    desk.rival = desk.run("-n", "1")
    desk.close()
    hold.unlink()
    return desk


@pytest.fixture(scope="module")
def first_shard(tmp_path_factory):
    desk = Desk(tmp_path_factory.mktemp("first"))
    desk.run("-n", "1", "--case", "n[01]", "--shard", "1/2")
    desk.close()
    return desk.out
