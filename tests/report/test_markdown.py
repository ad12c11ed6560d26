"""Markdown fits GitHub's limit, and text stays text."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from pirmatrix._report.markdown_text import code, escape

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
HOSTILE = "a|b\\|c\n\n# x <img src=x> ![i](u) [l](u) **b** `c` @octocat #12 GH-3 https://a.test www.a.test :+1:"
AUTOLINK = re.compile(r"@\w|#\d|GH-\d|://|www\.|:\+1:")
markup = st.lists(st.sampled_from([*"\\`*_[]()<>|~&!#@-+=:.1a \n", "&amp;", "    ", "1."])).map("".join)


def inlines(text):
    return [token.children for token in PARSER.parse(text) if token.type == "inline"]


@settings(deadline=None, database=None, max_examples=300)
@given(markup.filter(str.strip))
def test_any_text_reads_the_same_alone_and_in_a_table(text):
    wanted = " ".join(text.split())
    assert [token.type for token in PARSER.parse(escape(text))] == ["paragraph_open", "inline", "paragraph_close"]
    _, _, _, prose, span, end = inlines(f"| a | b | c |\n|-|-|-|\n| {escape(text)} | {code(text)} | end |")
    assert [(token.type, token.content.replace("\u2060", "")) for token in prose] == [("text", wanted)]
    assert [(token.type, token.content) for token in span] == [("code_inline", wanted)]
    assert end[0].content == "end"


def test_hostile_text_makes_no_markup_mention_or_reference(files):
    cells = [
        files.cell(HOSTILE, "mismatch", message=HOSTILE, case=HOSTILE, mode=HOSTILE),
        files.cell(HOSTILE, "blocked", "none", kernel=HOSTILE),
    ]
    op = files.op(HOSTILE, "blocked", "no-kernel", HOSTILE)
    name = files.write([op], cells, build={"version": HOSTILE}, device=HOSTILE, uncovered=[HOSTILE], complete=False)
    text = files.report("markdown", name)
    tokens = [token for children in inlines(text) for token in children]
    assert {token.type for token in tokens} <= {"text", "code_inline", "softbreak"} | {
        f"{kind}_{side}" for kind in ("strong", "em") for side in ("open", "close")
    }
    assert not [token.content for token in tokens if token.type == "text" and AUTOLINK.search(token.content)]
    assert "<td>0/1, 1 mismatch (kernel)</td>\n</tr>" in PARSER.render(text)


def test_a_large_run_is_cut_least_important_first_and_says_by_how_much(files):
    text = files.report("markdown", files.large(1800, 5400))
    assert 60_000 < len(text.encode()) < 65_536
    assert "**600/1800 ops migrated" in text
    assert len(re.findall(r"^\| 1 \| `kernel_", text, re.MULTILINE)) == 600
    notice = text.splitlines()[-1]
    assert "blocker" not in notice
    assert re.search(r" 59\d migrated or absent ops", notice)
    assert f"{600 - len(re.findall(r'op_[0-9]+.case_0-', text))} faults" in notice


def test_a_sentence_that_blockers_share_is_said_once(files):
    text = files.report("markdown", files.mixed(), files.mixed("again.json", seed=1))
    assert text.count("Run on a build and device that have the kernel") == 1


def test_many_runs_of_long_wide_text_fit_too(files):
    long = "語|" * 5000
    cells = [files.cell(f"{n}{long}", "error", message=long, mode=f"{n}{long}") for n in range(2)]
    names = [files.write([], cells, f"{n}.json", build={"version": long}, seed=n, complete=False) for n in range(200)]
    text = files.report("markdown", *names)
    assert len(text.encode()) < 65_536
    assert "ended early" in text
    assert "**0/2**" in text
    assert re.search(r"Cut to fit.* \d+ runs", text)
