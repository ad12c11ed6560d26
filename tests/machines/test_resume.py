"""`--resume`, and the journal beside `--out`."""

import json
import shutil

import pytest

from support import Run, refusal, write

pytestmark = pytest.mark.slow


@pytest.fixture
def remains(desk, killed):
    """A desk like the killed run's, in another folder, with its journal."""
    shutil.copy(killed.journal, desk.journal)
    return desk


def numbers(desk):
    return [visit.number for visit in desk.visits()]


def test_a_second_run_with_the_same_out_is_refused(killed):
    assert "another run is writing results.json.journal" in refusal(killed.rival)
    assert numbers(killed) == [0, 1, 2, 3]


def test_after_kill_9_only_unfinished_jobs_run(remains):
    header, first, second, third = remains.journal.read_text().splitlines()
    record = json.loads(second)
    record["avx512"] = not record["avx512"]
    remains.journal.write_text("\n".join([header, first, first, json.dumps(record), third[:-20]]))
    done = Run(remains.run("--resume", "-n", "1"), remains.out)

    assert numbers(remains) == [2, 3, 4, 5, 6, 7]
    assert (done.process.returncode, done.results["complete"], done.results["avx512"]) == (0, True, None)
    assert [(cell["case"], cell["outcome"]) for cell in done.cells("double", mode="pir")] == [
        (f"n{n}", "pass") for n in range(8)
    ]
    assert "Resuming with 4 cells already finished" in done.process.stdout
    assert not remains.journal.exists()


def test_a_journal_that_holds_every_job_needs_only_writing_out(remains):
    header, first, *_ = remains.journal.read_text().splitlines(keepends=True)
    remains.journal.write_text(header + "".join(first.replace('"n0"', f'"n{n}"') for n in range(8)))
    done = Run(remains.run("--resume", "-n", "1"), remains.out)
    assert (done.process.returncode, done.outcomes("double"), numbers(remains)) == (0, ["pass"] * 16, [])


@pytest.mark.parametrize(
    ("arguments", "file", "addition", "message"),
    [
        (["--seed", "1"], None, "", "--seed was 0, and is now 1"),
        (["--shard", "1/2"], None, "", "the selection, the shard, the cases or the calls have changed"),
        ([], "cases/double.toml", "unknown_dims = true\n", "the cases or the calls have changed"),
        ([], "ops/_diary.py", "SCALE = 3\n", "the ops' files have changed"),
    ],
)
def test_another_run_is_not_mixed_in(remains, killed, arguments, file, addition, message):
    if file:
        write(remains.folder / file, (remains.folder / file).read_text() + addition)
    assert message in refusal(remains.run("--resume", *arguments))
    assert remains.journal.read_bytes() == killed.journal.read_bytes()


def test_another_build_is_not_mixed_in(remains):
    header, *records = remains.journal.read_text().splitlines(keepends=True)
    fields = json.loads(header)
    fields["build"]["version"] = "1.8.0"
    remains.journal.write_text(text := json.dumps(fields) + "\n" + "".join(records))
    assert "it ran Paddle 1.8.0" in refusal(remains.run("--resume", "-n", "1"))
    assert (numbers(remains), remains.journal.read_text(), remains.out.exists()) == ([], text, False)


def test_other_flags_are_not_mixed_in(remains, killed):
    remains.env["FLAGS_call_stack_level"] = "2"
    assert "FLAGS_call_stack_level=2" in refusal(remains.run("--resume", "-n", "1")).partition("and this is")[2]
    assert (numbers(remains), remains.journal.read_bytes()) == ([], killed.journal.read_bytes())


def test_without_resume_the_journal_is_set_aside(remains, killed):
    assert "results.json.journal.old" in remains.run("-n", "1").stdout
    assert numbers(remains) == list(range(8))
    assert (remains.folder / "results.json.journal.old").read_bytes() == killed.journal.read_bytes()


def test_with_nothing_to_resume_every_cell_is_run(desk):
    desk.journal.write_text('{"schema":1,"ter')
    done = desk.run("--resume", "-n", "1")
    assert (done.returncode, numbers(desk)) == (0, list(range(8)))
    assert "no unfinished run to resume" in done.stdout


def test_a_pipe_has_no_journal(desk):
    assert "--resume needs an --out that is a file" in refusal(desk.run("--resume", "--out", "/dev/stdout"))
