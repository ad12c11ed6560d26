"""Which files travel, and what is made of several machines' greetings."""

import os
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import msgspec
import pytest

from pirmatrix._data.errors import UsageError
from pirmatrix._data.plan import Plan, Settings
from pirmatrix._run.crew import Crew
from pirmatrix._run.machines import machines_of
from pirmatrix._run.op_files import op_files
from pirmatrix._run.orders import Hello, OpFiles, Orders
from support import write


def test_only_what_the_ops_need_travels(tmp_path):
    write(
        tmp_path / "mine.py",
        """
        from pirmatrix import Op

        def call(paddle):
            import maths.norms
            from . import _late

        op = Op("mine", lambda rng: {}, call)
        """,
    )
    write(tmp_path / "maths/norms.py", "from .eps import EPS")
    write(tmp_path / "cases/mine.toml", "[cases.one]")
    for name in "_late.py", "maths/__init__.py", "maths/eps.py", "maths/unused.py", "secrets.py", "other.toml":
        write(tmp_path / name, "")
    files = op_files(Settings(op_files={"mine": str(tmp_path / "mine.py")}))
    assert sorted(str(Path(path).relative_to(tmp_path)) for path in files.contents) == [
        "_late.py",
        "maths/__init__.py",
        "maths/eps.py",
        "maths/norms.py",
        "mine.py",
    ]


@pytest.fixture(autouse=True)
def environment():
    """A crew sets variables for its nodes."""
    with mock.patch.dict(os.environ):
        yield


def greeted(*hellos):
    crew = Crew(machines_of(f"ssh=m{n}" for n in range(len(hellos))))
    for machine, hello in zip(crew.machines, hellos, strict=True):
        line = SimpleNamespace(receive=lambda hello=hello: msgspec.msgpack.encode(hello))
        crew.hands.append(SimpleNamespace(machine=machine, line=line))
        crew.greet(crew.hands[-1])
    return crew.hello()


def test_avx512_is_unknown_if_the_processors_differ():
    assert greeted(Hello(avx512=True), Hello(avx512=True)).avx512 is True
    assert greeted(Hello(avx512=True), Hello(avx512=False)).avx512 is None


def test_another_kind_of_device_is_refused_and_other_cards_are_not():
    assert greeted(Hello(device="gpu", cards=(0,)), Hello(device="gpu", cards=(0, 1))).device == "gpu"
    with pytest.raises(UsageError, match=r"devices differ: ssh=m0 has .* on gpu, and ssh=m1 has .* on cpu"):
        greeted(Hello(device="gpu"), Hello(device="cpu"))


def test_seats_are_counted_on_each_machine(monkeypatch):
    seats = []

    def open_node(_, machine):
        def board(orders):
            given = msgspec.msgpack.decode(orders, type=Orders)
            seats.append((machine.name, given.seat, given.seats))

        return SimpleNamespace(machine=machine, host=machine.name.rstrip("12"), board=board)

    monkeypatch.setattr(Crew, "_connect", lambda *_: None)
    monkeypatch.setattr(Crew, "_open", open_node)
    Crew(machines_of(["2*ssh=a1", "ssh=b", "ssh=a2"])).start(Plan(Settings(), [None] * 9), OpFiles())
    assert seats == [("ssh=a1", 0, 3), ("ssh=a1", 1, 3), ("ssh=b", 0, 1), ("ssh=a2", 2, 3)]
