"""The terminal's report is short, fits its width, and starts with what PIR gets wrong."""

import shlex

import pytest

from pirmatrix._cli import progress
from pirmatrix._data.plan import Settings
from pirmatrix._run.messages import NodeInfo
from support import pirmatrix, wait_until


def lines_of(files, *names, width=80):
    return files.command(*names, env={"COLUMNS": str(width)}).stdout.splitlines()


@pytest.mark.parametrize("width", [60, 80, 200])
def test_the_lists_are_as_short_for_many_ops_as_for_fewer(files, width):
    fewer, many = (lines_of(files, files.large(count, 9 * count), width=width) for count in (300, 900))
    assert len(many) <= len(fewer) + 2  # longer numbers may wrap
    assert max(map(len, many)) <= width


def test_a_large_run_has_one_line_for_a_namespace(files):
    names = [f"paddle.{namespace}f{n}" for namespace in ("", "fft.", "nn.") for n in range(100)]
    ops = [files.op(name, "diverged" if n % 2 else "migrated") for n, name in enumerate(names)]
    cells = [files.cell(op["name"], "mismatch" if n % 2 else "pass") for n, op in enumerate(ops)]
    lines = lines_of(files, files.write(ops, cells))
    table = [line.split() for line in lines if "50/100" in line]
    assert table == [[name, "50/100", "50"] for name in ("paddle", "paddle.fft", "paddle.nn")]


def test_no_name_of_an_op_or_a_release_is_cut(files):
    op, releases = "paddle.incubate.nn.functional.fused_rotary_position_embedding", [f"3.{n}.10" for n in range(7)]
    outcomes = [("migrated", "pass"), ("diverged", "mismatch")] * 4
    names = [
        files.write([files.op(op, status)], [files.cell(op, outcome)], f"{release}.json", build={"version": release})
        for release, (status, outcome) in zip(releases, outcomes, strict=False)
    ]
    lines = lines_of(files, *names)
    text = "\n".join(lines)
    assert all(name in text for name in [op, *releases])
    assert "..." not in text
    assert [line for line in lines if len(line) > 80 and len(line.split()) > 1] == []  # only a name runs over


def test_what_pir_alone_gets_wrong_comes_first_and_then_faults_in_every_mode(files):
    wrong = {"outcome": "mismatch", "message": "out differs"}
    ops = [files.op("a_right"), files.op("b_shared", "diverged"), files.op("c_alone", "diverged")]
    cells = [files.cell("a_right"), files.cell("b_shared", **wrong), files.cell("b_shared", mode="dynamic", **wrong)]
    cells += [files.cell("c_alone", **wrong), files.cell("c_alone", mode="dynamic")]
    text = "\n".join(lines_of(files, files.write(ops, cells)))
    assert "2 distinct faults: 1 only under PIR, 1 in every mode" in text
    assert text.index("c_alone") < text.index("b_shared") < text.index("a_right")


@pytest.mark.parametrize(("accelerator", "is_said"), [("cpu", True), ("cuda", False)])
def test_the_totals_count_what_only_a_cpu_wheel_blocks(files, accelerator, is_said):
    lines = lines_of(files, files.mixed(build={"version": "3.0.0", "accelerator": accelerator}))
    assert ("  3 ops are blocked only because this is a CPU wheel." in lines) == is_said


def test_it_ends_with_a_command_that_shows_the_rest(files):
    *lines, last = lines_of(files, files.mixed("my results.json"))
    whole = pirmatrix(*shlex.split(last)[1:], cwd=files.folder).stdout.splitlines()
    assert "Cells that pass" in set(whole) - set(lines)


def test_a_step_that_ops_share_is_said_once(files):
    assert "\n".join(lines_of(files, files.mixed(), width=200)).count("To do: Run on a build") == 1


def test_a_log_gets_lines_of_progress_while_nothing_finishes(monkeypatch, capsys):
    monkeypatch.setattr(progress, "LOG_SECONDS", 0.01)
    said = []
    with progress.ProgressPrinter(Settings(), verbose=False) as printer:
        printer.selected(12, [])
        printer.started(NodeInfo())
        wait_until(lambda: said.append(capsys.readouterr().out) or "".join(said).count("\n") > 2)
    assert "".join(said).count("0/12 cells done (0%), 0 failed\n") >= 2
