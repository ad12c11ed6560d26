"""Recordings with `--resume`, `--shard` and `--tx`."""

import json
import zipfile

import pytest

from pirmatrix._data.results_file import read_results
from pirmatrix._run.merge import merge
from support import refusal, write

pytestmark = pytest.mark.slow


def compared(desk):
    return ["recording" in cell.get("judges", ()) for cell in json.loads(desk.out.read_text())["cells"]]


def interrupt(desk, *arguments):
    """Run until the fourth case, and die there."""
    seen, hold, process = len(desk.visits(number=3)), desk.hold(3), desk.start("-n", "1", *arguments)
    desk.wait_for(process, lambda: desk.visits(number=3)[seen:] and desk.journal.read_text().count("\n") == 4)
    desk.close()
    hold.unlink()
    (desk.folder / "diary").unlink()


def test_both_sides_survive_kill_9(desk):
    interrupt(desk, "--record", "base.zip")
    assert not (desk.folder / "base.zip").exists()
    next((desk.folder / "results.json.journal.parts").iterdir()).write_bytes(b"")  # as after a loss of power
    assert "Resuming with 4 cells" in desk.run("-n", "1", "--record", "base.zip", "--resume").stdout
    assert len({visit.number for visit in desk.visits()}) == 6
    assert not list(desk.folder.glob("results.json.*"))

    interrupt(desk, "--against", "base.zip")
    assert "--against names have changed" in refusal(desk.run("-n", "1", "--resume"))
    (desk.folder / "base.zip").rename(desk.folder / "moved.zip")
    assert "Resuming with 6 cells" in desk.run("-n", "1", "--against", "moved.zip", "--resume").stdout
    assert compared(desk) == [True] * 16


def test_the_recordings_of_shards_judge_shards_or_the_whole(desk):
    for n in "12":
        desk.run("-n", "1", "--shard", f"{n}/2", "--record", f"{n}.zip")
        desk.run("-n", "1", "--shard", f"{n}/2", "--against", f"{n}.zip", "--out", f"{n}.json")
    (whole,) = merge(read_results(desk.folder / f"{n}.json") for n in "12")
    assert ["recording" in cell.judges for cell in whole.cells] == [True] * 16
    desk.run("-n", "1", "--against", "1.zip", "--against", "2.zip")
    assert compared(desk) == [True] * 16


def test_large_entries_travel_both_ways_to_nodes_in_another_folder(desk):
    op = desk.folder / "ops/double.py"
    write(op, op.read_text().replace("size=3", "size=500_000"))
    spec = f"2*{desk.serve('far').spec}"
    assert desk.run("--tx", spec, "--record", "base.zip").returncode == 0
    with zipfile.ZipFile(desk.folder / "base.zip") as archive:
        # An input and an output for each case.
        assert [size for member in archive.infolist() if (size := member.file_size // 10**6)] == [4] * 16
    assert "Recording: 16 of 16 cells compared." in desk.run("--tx", spec, "--against", "base.zip").stdout
