"""The docs stay true: the example runs, every cause is listed, and links lead somewhere."""

import re
import shlex

import pytest

from pirmatrix._data.causes import CAUSES
from support import ROOT, run, write

DOCS = ROOT / "docs"
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(DOCS.glob("*.md")), *sorted((ROOT / "reports").glob("*.md"))]


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL | re.MULTILINE)


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_example_op_runs_as_the_page_says(tmp_path):
    page = (DOCS / "ops.md").read_text(encoding="utf-8").partition("## `Op`")[0]
    for name, text in re.findall(r"^`(\S+)`:\n\n```\w+\n(.*?)^```", page, re.DOTALL | re.MULTILINE):
        write(tmp_path / name, text)
    (arguments,) = re.findall(r"^pirmatrix run (.+)", page, re.MULTILINE)

    done = run(tmp_path, *shlex.split(arguments), "-n", "1")
    assert done.process.returncode == 0
    assert done.verdict("softmax") == ("migrated", [])
    assert done.outcomes("softmax") == ["pass"] * 9
    assert {cell["backward"] for cell in done.cells("softmax")} == {"pass"}


def test_every_cause_is_listed_with_its_effect():
    rows = re.findall(r"^\| `([\w-]+)` \| (Blocks|Unchecked|) \|", prose(DOCS / "results.md"), re.MULTILINE)
    assert dict(rows) == {name: "Blocks" * it.blocks + "Unchecked" * bool(it.unchecked) for name, it in CAUSES.items()}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_resolve(page):
    def resolves(link):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        return target.exists() and (not anchor or target.suffix != ".md" or anchor in anchors(target))

    links = re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose(page))
    assert [link for link in links if not resolves(link)] == []
