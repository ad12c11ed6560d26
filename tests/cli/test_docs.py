"""The docs stay true: the example runs, the tables fit the code, and links lead somewhere."""

import inspect
import itertools
import re
import shlex
import subprocess
import sys

import pytest
import typer

from pirmatrix import Op
from pirmatrix._cli import app
from pirmatrix._data.modes import MODES
from pirmatrix._data.results import KINDS, STATUSES, Cell, Finding, OpVerdict, Results
from pirmatrix._gate import baseline
from pirmatrix._gate.records import KnownFinding
from pirmatrix._pytest import plugin
from support import ROOT, commands_in, run, write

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


def test_the_generated_parts_are_current():
    done = subprocess.run([sys.executable, ROOT / "scripts/manual-tables", "--check"], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def first_column(page, heading):
    table = prose(DOCS / page).partition(f"| {heading} |")[2].partition("\n\n")[0]
    return {name for row in re.findall(r"^\| (.*?) \|", table, re.MULTILINE) for name in re.findall("`(.+?)`", row)}


@pytest.mark.parametrize(
    ("page", "heading", "names"),
    [
        ("results.md", "Field", Results.__struct_encode_fields__),
        ("results.md", "Field of an op", OpVerdict.__struct_encode_fields__),
        ("results.md", "Field of a cell", Cell.__struct_encode_fields__),
        ("results.md", "Field of a finding", Finding.__struct_encode_fields__),
        ("results.md", "Kind", KINDS),
        ("results.md", "Status", STATUSES),
        ("running.md", "Mode", MODES),
        ("gate.md", "Field", baseline._File.__struct_encode_fields__),
        ("gate.md", "Field of an entry", baseline._Entry.__struct_encode_fields__),
        ("gate.md", "Field of a fault", KnownFinding.__struct_encode_fields__),
        ("ops.md", "Argument", list(inspect.signature(Op).parameters)),
    ],
)
def test_a_table_lists_what_the_code_has(page, heading, names):
    assert first_column(page, heading) == set(names)


def test_the_table_of_the_plugins_options_is_whole():
    offered = re.findall(r'add\w*\("(--pirmatrix[\w-]*)', inspect.getsource(plugin))
    assert {name.partition("=")[0] for name in first_column("pytest.md", "Option")} == set(offered)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_command_that_is_shown_has_those_options(page):
    commands = typer.main.get_command(app).commands
    for name, *words in commands_in(page.read_text(encoding="utf-8")):
        known = {option for it in commands[name].params for option in (*it.opts, *it.secondary_opts)}
        own = itertools.takewhile(lambda word: word != "--", words)
        assert {word.partition("=")[0] for word in own if word.startswith("-")} <= known


def test_the_chinese_readme_has_the_same_commands_and_links():
    english, chinese = ((ROOT / name).read_text(encoding="utf-8") for name in ("README.md", "README_cn.md"))
    assert commands_in(chinese) == commands_in(english)
    for pattern in r"^scripts/\w+", r"\]\(((?:docs|reports)/.*?)\)", r"\b\d[\d,]{2,}\d|\b\d{3}\b":
        assert set(re.findall(pattern, chinese, re.MULTILINE)) == set(re.findall(pattern, english, re.MULTILINE))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_resolve(page):
    def resolves(link):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        return target.exists() and (not anchor or target.suffix != ".md" or anchor in anchors(target))

    links = re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose(page))
    assert [link for link in links if not resolves(link)] == []
