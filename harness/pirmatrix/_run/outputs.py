"""The files that a run writes. None may be one that the user or the run needs for something else."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from .._data.errors import UsageError
from .._data.files import check_output
from .._data.journal import journal_path, parts_path
from .._data.plan import Job, Settings
from .._data.recording import holds_recording
from .._data.results import Selection
from .._data.results_file import holds_results
from .user_code import UserCode


def files_read(selection: Selection, jobs: Iterable[Job], settings: Settings, code: UserCode) -> list[Path]:
    return [
        *map(Path, (*selection.calls, *selection.ops_paths)),
        *(file for job in jobs for file in job.maker.files),
        *settings.recordings,
        *map(Path, code.contents),
    ]


def check_outputs(out: Path | None, record: Path | None, read: Sequence[Path]) -> None:
    own = [journal_path(out), parts_path(journal_path(out))] if out else []
    if out:
        check_output(out, "--out", "a results file", holds_results, read)
    for path in read:
        if any(path.resolve().is_relative_to(it.resolve()) for it in own):
            raise UsageError(f"--out needs {path} for its journal, and this command reads it. Name another file.")
    if record is None:
        return
    if out and any(record.resolve().is_relative_to(path.resolve()) for path in (out, *own)):
        raise UsageError(f"--record would overwrite {record}, which --out needs. Name another file.")
    check_output(record, "--record", "a recording", holds_recording, read)
    if record.exists() and not record.is_file():
        raise UsageError(f"--record takes a file, not a pipe or a device such as {record}")
