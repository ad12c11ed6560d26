"""Earlier results outlive a run that fails, and the journal beside them says that they are stale."""

import shutil

import pytest

from pirmatrix._data.journal import unfinished_run
from support import ROOT, pirmatrix, refusal, write

pytestmark = pytest.mark.slow

EARLIER = (ROOT / "tests/formats/results-1.json").read_text()


@pytest.fixture
def earlier(desk):
    return write(desk.out, EARLIER)


@pytest.mark.parametrize(
    "arguments",
    ["no_such_op", "--ops nowhere.py", "--modes pri", "--timeout 0", "-n many", "--seed x", "--no-such", "--out"],
)
def test_a_run_that_fails_to_start(desk, earlier, arguments):
    refusal(desk.run(*arguments.split()))
    assert (earlier.read_text(), unfinished_run(earlier)) == (EARLIER, desk.journal)


@pytest.mark.parametrize("out", [["--out", "link.json"], ["--out=link.json"]])
def test_only_the_file_behind_out_is_marked(desk, earlier, out):
    target, link = write(desk.folder / "kept/head.json", EARLIER), desk.folder / "link.json"
    link.symlink_to(target)
    refusal(desk.run("--full=3", *out))
    assert unfinished_run(link) == unfinished_run(target) == desk.folder / "kept/head.json.journal"
    assert unfinished_run(earlier) is None


def test_a_broken_paddle_marks_them_and_report_warns_until_a_run_completes(desk, earlier):
    broken = write(desk.folder / "site/paddle.py", "raise ImportError('broken')")
    desk.env["PYTHONPATH"] = str(broken.parent)
    refusal(desk.run("-n", "1"))
    report = pirmatrix("report", earlier)
    assert (earlier.read_text(), report.returncode) == (EARLIER, 0)
    assert "has not finished" in report.stderr

    del desk.env["PYTHONPATH"]
    assert desk.run("--case", "n0").returncode == 0
    assert (unfinished_run(earlier), pirmatrix("report", earlier).stderr) == (None, "")


def test_a_run_that_is_killed_while_it_reads_the_ops(desk, earlier):
    write(desk.folder / "ops/double.py", "import os; os.kill(os.getpid(), 9)")
    assert desk.run().returncode == -9
    assert (earlier.read_text(), unfinished_run(earlier)) == (EARLIER, desk.journal)


def test_help_is_no_run(desk, earlier):
    assert (desk.run("--help").returncode, unfinished_run(earlier)) == (0, None)


@pytest.mark.parametrize("argument", ["no_such_op", "--no-such"])
def test_another_programs_file_is_not_marked_and_a_journal_is_not_damaged(desk, argument):
    write(desk.out, '{"accuracy": 0.9}')
    refusal(desk.run(argument))
    assert not desk.journal.exists()

    write(desk.out, EARLIER)
    shutil.copy(stored := ROOT / "tests/formats/journal-1.jsonl", desk.journal)
    refusal(desk.run(argument))
    assert desk.journal.read_bytes() == stored.read_bytes()
