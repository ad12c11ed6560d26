"""Which files travel, and what is made of several machines' answers."""

import contextlib
from pathlib import Path
from unittest import mock

import msgspec
import pytest

from pirmatrix._data.errors import UsageError
from pirmatrix._data.plan import Settings
from pirmatrix._run import xdist_internals
from pirmatrix._run.cluster import Cluster, Node
from pirmatrix._run.machines import machines_of
from pirmatrix._run.messages import NodeInfo
from pirmatrix._run.user_code import UserCode, read_user_code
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
    files = read_user_code(Settings(op_files={"mine": str(tmp_path / "mine.py")}))
    assert sorted(str(Path(path).relative_to(tmp_path)) for path in files.contents) == [
        "_late.py",
        "maths/__init__.py",
        "maths/eps.py",
        "maths/norms.py",
        "mine.py",
    ]


def fake_node(machine, info=None):
    control = mock.Mock(receive=lambda: msgspec.msgpack.encode(info))
    return Node(machine, mock.Mock(), mock.Mock(), control, mock.Mock(), mock.Mock(), host=machine.name.rstrip("12"))


def combined(*infos):
    with contextlib.closing(Cluster(machines_of([f"ssh=m{n}" for n in range(len(infos))]))) as cluster:
        cluster.nodes = list(map(fake_node, cluster.machines, infos))
        return cluster.info()


def test_avx512_is_unknown_if_the_processors_differ():
    assert combined(NodeInfo(avx512=True), NodeInfo(avx512=True)).avx512 is True
    assert combined(NodeInfo(avx512=True), NodeInfo(avx512=False)).avx512 is None


def test_another_kind_of_device_is_refused_and_other_cards_are_not():
    assert combined(NodeInfo(device="gpu", cards=(0,)), NodeInfo(device="gpu", cards=(0, 1))).device == "gpu"
    with pytest.raises(UsageError, match=r"devices differ: ssh=m0 has .* on gpu, and ssh=m1 has .* on cpu"):
        combined(NodeInfo(device="gpu"), NodeInfo(device="cpu"))


def test_seats_are_counted_on_each_machine(monkeypatch):
    monkeypatch.setattr(xdist_internals, "Link", mock.Mock())
    monkeypatch.setattr(Cluster, "_open", lambda _, machine: fake_node(machine))
    with contextlib.closing(Cluster(machines_of(["2*ssh=a1", "ssh=b", "ssh=a2"]))) as cluster:
        cluster.start(Settings(), UserCode(), jobs=9)
    seats = [(node.machine.name, node.setup.seat, node.setup.seats) for node in cluster.nodes]
    assert seats == [("ssh=a1", 0, 3), ("ssh=a1", 1, 3), ("ssh=b", 0, 1), ("ssh=a2", 2, 3)]
