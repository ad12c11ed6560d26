"""A stored recording of each format version opens whole. Add samples; never regenerate these."""

import io
import zipfile
from pathlib import Path

import numpy as np
import pytest

from pirmatrix._data import recording
from pirmatrix._data.errors import UsageError
from pirmatrix._data.recording import Recordings, member_of, pack, unpack
from support import pirmatrix, refusal

STORED = Path(__file__).parent / "recording-1.zip"
JOB = "double[small-bfloat16]"


def stored():
    with Recordings(["Torch", str(STORED)]) as recordings:
        assert recordings.read("another[small-float32]") is None
        return recordings.headers[STORED], recordings.read(JOB)


def changed(data, name, change):
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(buffer, "w") as new:
        for member in old.namelist():
            new.writestr(member, change(old.read(member)) if member == name else old.read(member))
    return buffer.getvalue()


def test_recording_1_opens_whole():
    header, packed = stored()
    assert (header.build.version, header.device, header.seed) == ("3.3.1", "cpu", 7)
    forward, backward = unpack(JOB, packed).modes["pir"]
    assert (forward.trainable, backward.trainable, forward.structure) == ((), ("x",), "tensor")
    assert [(it.role, it.path, it.array.dtype.name, it.array.tolist(), it.fault) for it in backward.values] == [
        ("output", "out", "bfloat16", [1.0, -3.0], ""),
        ("gradient", "x", "float32", [2.0, 2.0], "disputed"),
    ]


def test_numpy_opens_an_entry_and_equal_arrays_are_in_it_once():
    with np.load(io.BytesIO(pack(unpack(JOB, stored()[1])))) as entry:
        assert sorted(entry) == ["0", "1", "trials.json"]
        assert entry["1"].tolist() == [2.0, 2.0]


def test_a_job_over_the_limit_is_left_out_and_says_so(monkeypatch):
    entry = unpack(JOB, stored()[1])
    monkeypatch.setattr(recording, "MAX_ENTRY_BYTES", 2000)
    assert unpack(JOB, pack(entry)).lack == "its results were too large to record"


def test_a_pickle_is_not_loaded():
    np.save(buffer := io.BytesIO(), np.array([{}, {}]), allow_pickle=True)
    assert "cannot be read" in unpack(JOB, changed(stored()[1], "1.npy", lambda _: buffer.getvalue())).lack


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda data: data[:-1], "cut short"),
        (lambda data: data[: data.rindex(b"PK\x01\x02") - 100], "cut short|no header"),
        (lambda data: data.replace(b"NUMPY", b"NUMPI"), "damaged"),
        (lambda _: b"", "not a pirmatrix recording"),
        (lambda _: stored()[1], "not a pirmatrix recording: it has no header.json"),
        (lambda data: changed(data, "header.json", lambda _: b'{"schema": 1}'), "not a pirmatrix recording"),
        (lambda data: changed(data, "header.json", lambda _: b'{"schema": 2}'), "schema 2 is newer"),
        (lambda data: changed(data, member_of(JOB), lambda _: b""), "different results of one case"),
    ],
)
def test_a_bad_file_is_refused(tmp_path, spoil, message):
    (tmp_path / "bad").write_bytes(spoil(STORED.read_bytes()))
    with pytest.raises(UsageError, match=message), Recordings([str(tmp_path / "bad"), str(STORED)]) as recordings:
        recordings.read(JOB)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--against missing.zip", "missing.zip is no file"),
        ("--against cut.zip", "cut.zip: cut short"),
        ("--against kept.zip --record ./link.zip", "which --against reads"),
        ("--against kept.zip --out kept.zip", "which --against reads"),
        ("--record results.json", "which --out needs"),
    ],
)
def test_the_command_refuses_before_any_cell_runs(tmp_path, arguments, message):
    (tmp_path / "kept.zip").write_bytes(STORED.read_bytes())
    (tmp_path / "cut.zip").write_bytes(STORED.read_bytes()[:100])
    (tmp_path / "link.zip").symlink_to("kept.zip")
    process = pirmatrix("run", "swiglu", *arguments.split(), cwd=tmp_path)
    assert message in refusal(process)
    assert (process.stdout, (tmp_path / "kept.zip").read_bytes()) == ("", STORED.read_bytes())
