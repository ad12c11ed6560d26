"""The command, and what every format says."""

import html
import re
import subprocess
import sys

import pytest

from pirmatrix._data.causes import CAUSES
from support import refusal, run

each_format = pytest.mark.parametrize("name", ["terminal", "markdown", "html", "junit"])


def prose(text):
    """What reads without a script."""
    return html.unescape(re.sub(r"<(script|style).*?</\1>", "", text, flags=re.DOTALL))


def rows(markdown):
    table = [
        [part.strip(" `*") for part in line.split("|")[1:-1]] for line in markdown.splitlines() if line[:2] == "| "
    ]
    return {row[0]: row[1:] for row in table}


@pytest.mark.parametrize("name", ["markdown", "html", "junit"])
def test_the_answer_comes_first_and_then_the_ranked_blockers(files, name):
    text = prose(files.report(name, files.mixed()))
    order = ["1/7", "1 diverged", "4 blocked", "1 unverified", "1 not covered", "gemm_epilogue", "fused_attention"]
    places = [text.index(words) for words in [*order, "accept a pir.Value"]]
    assert places == sorted(places)
    unwrapped = " ".join(text.split())
    assert CAUSES["no-kernel"].next_step in unwrapped
    assert "does not mean that the op was never migrated" in unwrapped
    assert "incomplete" not in text


def test_blockers_count_stand_ins_but_not_gaps_gradient_kernels_or_other_modes(files):
    text = files.report("terminal", files.mixed())
    assert "\nTop blockers: gemm_epilogue (2 ops), fused_attention (1 op), no-pir-api (1 op)\n" in text


def test_an_old_style_kernel_is_one_blocker_and_the_step_is_to_rewrite_it(files):
    causes = ["no-pir-api", "no-kernel", "fluid-kernel"]
    kernel = {"name": "fmt", "kind": "fluid", "devices": {"gpu": ["float32"]}}
    cell = files.cell("a", "blocked", "none", causes=causes) | {"kernel": kernel}
    text = files.report("markdown", files.write([files.op("a", "blocked", *causes)], [cell]))
    (line,) = [line for line in text.splitlines() if "`fmt`" in line]
    assert "fluid-kernel, no-kernel; only gpu" in line
    assert CAUSES["fluid-kernel"].next_step in text
    assert "| 1 | `no-pir-api` |" in text


def test_only_a_kernel_pass_looks_like_one(files):
    table = rows(files.report("markdown", files.mixed()))
    assert table["linear"] == ["blocked (stand-in): no-kernel", "-", "-", "1/1 (stand-in)"]
    assert table["drawn"][-1] == "1/1 (graph)"
    assert table["wrong"] == ["diverged (kernel): PIR alone", "1/1 (kernel)", "-", "0/2, 1 crash, 1 mismatch (kernel)"]
    text = files.command("results.json", "-v").stdout
    assert re.findall(r"^  (\w+) .* ~1/1", text, re.MULTILINE) == ["drawn", "linear"]


@each_format
def test_an_unfinished_run_and_missing_shards_are_said_before_the_blockers(files, name):
    shards = {"held": [2], "count": 3, "plan": "p", "jobs": {}}
    text = prose(files.report(name, files.mixed(complete=False, shards=shards)))
    assert text.index("ended early") < text.index("shards 1 and 3 of 3 are missing") < text.index("gemm_epilogue")


@pytest.mark.slow
def test_real_shards_report_as_the_whole_run_does(files):
    arguments = ("swiglu", "--dtype", "float32", "--modes", "pir", "-n", "1")
    for shard in 1, 2:
        run(files.folder, *arguments, "--shard", f"{shard}/2", out=f"{shard}.json")
    part, whole = files.report("markdown", "1.json"), files.report("markdown", "2.json", "1.json")
    assert "shard 2 of 2 is missing" in part
    assert "**0/1 ops migrated" in part
    assert "incomplete" not in whole
    assert rows(whole)["swiglu"][0] == "migrated (kernel)"


def test_runs_stand_side_by_side(files):
    later = files.write([files.op("linear"), files.op("good")], [files.cell("linear"), files.cell("good")], "new.json")
    table = rows(files.report("markdown", files.mixed(), later))
    assert table["Op"] == ["Paddle 3.0.0 on cpu", "Paddle unknown on cpu"]
    assert table["linear"] == ["blocked (stand-in): no-kernel", "migrated (kernel). **Cells: 1 better"]
    assert table["old"][1].startswith("not in this run")
    text = files.report("terminal", "results.json", later)
    assert re.search(r"\n  linear +blocked -> migrated ", text)
    assert re.search(r"\n  old +blocked -> not in this run\n", text)


@pytest.mark.parametrize(
    ("difference", "labels"),
    [
        ({"build": {"version": "3.0.0", "commit": "abc"}}, ["", ", commit abc"]),
        ({"seed": 4}, [", seed 0", ", seed 4"]),
        ({"uncovered": []}, [", base.json", ", head.json"]),
    ],
)
def test_runs_of_one_version_have_distinct_labels(files, difference, labels):
    text = files.report("terminal", files.mixed("base.json"), files.mixed("head.json", **difference))
    assert re.findall(r"^Paddle 3.0.0 on cpu(.*): 1/7", text, re.MULTILINE)[:2] == labels


@each_format
def test_a_sparse_file_with_unknown_words_is_reported(files, name):
    ops = [files.op("bare"), files.op("novel", "blocked", "new-cause"), files.op("silent", "blocked")]
    cells = [
        files.cell("novel", "error", mode="to_static", findings=[{"kind": "new-kind", "message": "a new fault"}]),
        files.cell("unjudged"),
    ]
    text = files.command(files.write(ops, cells), "--format", name, "-v").stdout
    for words in "1/4", "1 unverified", "new-cause", "unexplained", "to_static", "a new fault", "unjudged":
        assert words in text


def test_what_a_sparse_file_leaves_out_is_not_made_up(files):
    ops = [files.op("bare"), files.op("both", "diverged"), files.op("lone", "diverged")]
    cells = [files.cell("both", "error"), files.cell("both", "error", mode="legacy"), files.cell("lone", "error")]
    table = rows(files.report("markdown", files.write(ops, [*cells, files.cell("unjudged")])))
    assert {op: table[op][0] for op in ("bare", "both", "lone", "unjudged")} == {
        "bare": "migrated (no evidence)",
        "both": "diverged (kernel): also legacy",
        "lone": "diverged (kernel)",
        "unjudged": "unverified (kernel): no-verdict",
    }


def test_an_api_that_answers_without_a_kernel_says_why_it_is_unverified(files):
    done = run(files.folder, "--call", 'paddle.is_complex(Tensor([2],"float32"), )')
    assert done.verdict("paddle.is_complex") == ("unverified", [])
    for name in "terminal", "markdown", "html":
        assert "ran no kernel" in files.report(name, done.path)


@each_format
def test_an_empty_run_says_so(files, name):
    text = prose(files.report(name, files.write([], [])))
    assert "0/0" in text
    assert "holds no cells" in text


@pytest.mark.parametrize(
    ("out", "name"), [("a/r.HTML", "Html"), ("r.md", "MARKDOWN"), ("r.xml", "JUnit"), ("r.txt", "terminal")]
)
def test_the_suffix_chooses_the_format_and_the_output_repeats(files, out, name):
    assert files.command(files.mixed(), "--out", out).stdout == ""
    assert (files.folder / out).read_text(encoding="utf-8") == files.report(name, "results.json")


def test_mistakes_are_refused(files):
    before = (files.folder / files.mixed()).read_text()
    (files.folder / "link.md").symlink_to("results.json")
    (files.folder / "cut.json").write_text(before[:200])
    assert "which this command reads" in refusal(files.command("results.json", "--out", "link.md"))
    assert "Choose from terminal, markdown" in refusal(files.command("results.json", "--format", "pdf"))
    assert "Add --format" in refusal(files.command("results.json", "--out", "report.pdf"))
    assert "cut.json:1: truncated" in refusal(files.command("cut.json"))
    assert "lost.json: No such file" in refusal(files.command("lost.json"))
    assert (files.folder / "results.json").read_text() == before


def test_the_terminal_shows_markup_and_escapes_as_text_in_any_encoding(files):
    cell = files.cell("[red]é", "mismatch", message="[/bold] \x1b]0;title\x07 :smile:")
    done = files.command(files.write([], [cell]), env={"PYTHONIOENCODING": "ascii"})
    assert "[/bold] ?]0;title? :smile:.\n    [red]?[basic-float32-pir]" in done.stdout


@each_format
def test_paddle_is_not_imported(files, name):
    command = [sys.executable, "-X", "importtime", "-m", "pirmatrix", "report", files.mixed(), "--format", name]
    imports = subprocess.run(command, cwd=files.folder, capture_output=True, text=True, check=True).stderr
    assert "pirmatrix._report.model" in imports
    assert not re.search(r"\| +paddle\b", imports)
