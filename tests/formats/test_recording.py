"""A stored recording of each format version opens whole. Add samples; never regenerate these."""

import io
import zipfile
from pathlib import Path

import numpy as np
import pytest

from pirmatrix._data import recording
from pirmatrix._data.errors import UsageError
from pirmatrix._data.recording import Recordings, pack, unpack, write_recording
from support import pirmatrix, refusal, run

FIRST, STORED = (Path(__file__).parent / f"recording-{version}.zip" for version in (1, 2))
JOB, TANH = "double[small-bfloat16]", 'paddle.tanh(Tensor([3],"float64", values=list[-1,0.5,2,]), )'


def stored(path=STORED):
    with Recordings([path]) as recordings:
        assert recordings.read("another[small-float32]") is None
        return recordings.headers[path], recordings.read(JOB)


def changed(data, name, change):
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(buffer, "w") as new:
        for member in old.namelist():
            new.writestr(member, change(old.read(member)) if member.startswith(name) else old.read(member))
    return buffer.getvalue()


@pytest.mark.parametrize("path", [FIRST, STORED], ids=["1", "2"])
def test_a_recording_opens_whole(path):
    header, packed = stored(path)
    assert (header.build.version, header.device, header.seed) == ("3.3.1", "cpu", 7)
    forward, backward = unpack(JOB, packed).modes["pir"]
    assert (forward.trainable, backward.trainable, forward.structure) == ((), ("x",), "tensor")
    assert [(it.role, it.path, it.array.dtype.name, it.array.tolist(), it.fault) for it in backward.values] == [
        ("output", "out", "bfloat16", [1.0, -3.0], ""),
        ("gradient", "x", "float32", [2.0, 2.0], "disputed"),
    ]


def test_recording_2_has_all_that_the_call_was_given():
    entry = unpack(JOB, stored()[1])
    arrays = {path: it.tolist() for path, it in (entry.given.arrays | entry.given.cotangents).items()}
    assert arrays == {"x": [0.5, -1.5], "table": [2.0, 2.0], "out": [1.0, 1.0]}
    assert (entry.given.trainable, entry.given.computed, entry.random) == (("x",), ("table",), [])


def test_a_recording_that_the_release_with_format_1_made_still_judges(tmp_path):
    done = run(tmp_path, "--call", TANH, "--against", FIRST.with_name("recording-1-tanh.zip"), "--modes=dynamic,pir")
    assert [(cell["outcome"], "recording" in cell["judges"]) for cell in done.results["cells"]] == [("pass", True)] * 2


def test_numpy_opens_the_arrays_and_each_is_stored_once_for_all_jobs(tmp_path):
    header, packed = stored()
    write_recording(tmp_path / "twice.zip", header, [(JOB, packed), ("copy", packed)])
    with np.load(tmp_path / "twice.zip") as members:
        arrays = [members[name] for name in members if name.startswith("arrays/")]
    assert (len(arrays), sum(it.tolist() == [2.0, 2.0] for it in arrays)) == (4, 1)


def test_a_job_over_the_limit_is_left_out_and_says_so(monkeypatch):
    entry = unpack(JOB, stored()[1])
    monkeypatch.setattr(recording, "MAX_ENTRY_BYTES", 2000)
    assert unpack(JOB, pack(entry)).lack == "its results were too large to record"


def test_a_pickle_is_not_loaded():
    np.save(buffer := io.BytesIO(), np.array([{}, {}]), allow_pickle=True)
    assert "cannot be read" in unpack(JOB, changed(stored(FIRST)[1], "1.npy", lambda _: buffer.getvalue())).lack


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda data: data[:-1], "cut short"),
        (lambda data: data[: data.rindex(b"PK\x01\x02") - 100], "cut short|no header"),
        (lambda data: data.replace(b"NUMPY", b"NUMPI"), "damaged"),
        (lambda _: b"", "not a pirmatrix recording"),
        (lambda _: stored()[1], "not a pirmatrix recording: it has no header.json"),
        (lambda data: changed(data, "header.json", lambda _: b'{"schema": 1}'), "not a pirmatrix recording"),
        (lambda data: changed(data, "header.json", lambda _: b'{"schema": 3}'), "schema 3 is newer"),
        (lambda data: changed(data, "jobs/", lambda _: b""), "different results of one case"),
    ],
)
def test_a_bad_file_is_refused(tmp_path, spoil, message):
    (tmp_path / "bad").write_bytes(spoil(STORED.read_bytes()))
    with pytest.raises(UsageError, match=message), Recordings([tmp_path / "bad", STORED]) as recordings:
        recordings.read(JOB)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--against missing.zip", "missing.zip is no file"),
        ("--against cut.zip", "cut.zip: cut short"),
        ("--against kept.zip --record ./link.zip", "which this command reads"),
        ("--against kept.zip --out kept.zip", "which this command reads"),
        ("--against kept.zip", "was recorded with seed 7, and this run has 0"),
        ("--against kept.zip --seed 7", "has none of this run's cases"),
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
