"""A stored journal of each format version opens whole. Add samples; never regenerate these."""

import contextlib
from pathlib import Path

import pytest

from pirmatrix._data.errors import UsageError
from pirmatrix._data.journal import Journal

STORED = (Path(__file__).parent / "journal-1.jsonl").read_text().rstrip("\n")  # its last line is torn


def opened(tmp_path, text):
    (tmp_path / "journal").write_text(text)
    return contextlib.closing(Journal(tmp_path / "journal"))


def test_journal_1_opens_whole_and_takes_more(tmp_path):
    with opened(tmp_path, STORED) as journal:
        contents = journal.read()
        header = contents.header
        assert (header.terms["seed"], header.build.version, header.flags) == (7, "3.3.1", {})
        assert contents.processors == {True}
        ((job, cells),) = contents.cells.items()
        assert (job, [cell.outcome for cell in cells]) == ("double[small-float64]", ["pass", "mismatch"])

        for cell in cells:
            cell.case = "large"
        journal.carry_on()
        journal.add(cells, False)
        assert list(journal.read().cells) == ["double[small-float64]", "double[large-float64]"]


@pytest.mark.parametrize(
    ("text", "message"),
    [(STORED.replace('"schema":1', '"schema":2'), "schema 2 is newer"), ("Dear diary\n", "journal:1: .*not JSON")],
    ids=["newer", "foreign"],
)
def test_a_journal_of_no_known_version_is_refused(tmp_path, text, message):
    with opened(tmp_path, text) as journal, pytest.raises(UsageError, match=message):
        journal.read()
