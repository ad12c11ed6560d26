"""In Chromium: every number on the page opens what it counts, and what matters most is seen first."""

import re

import pytest

from support import MODES

pytestmark = pytest.mark.slow

ESCAPE = "\ue00c"
NAMESPACES = [
    {"name": "paddle", "public": ["add", "plus", "prod", "save"], "left_out": {"Writes a file": ["save"]}}
    | {"ops": {"plus": ["paddle.add"]}},
    {"name": "paddle.incubate", "public": ["fused"], "ops": {"fused": ["fused_a", "fused_b"]}},
    {"name": "paddle.sparse", "public": ["add"]},
]


def with_apis(files):
    """Two APIs share one op, and one API has two ops, of which one is migrated."""
    statuses = {"paddle.add": "pass", "paddle.prod": "mismatch", "fused_a": "pass", "fused_b": "mismatch"}
    statuses |= {"paddle.sparse.add": "pass"}
    ops = [files.op(name, "migrated" if it == "pass" else "diverged") for name, it in statuses.items()]
    cells = [files.cell(name, it) for name, it in statuses.items()]
    cells += [files.cell("paddle.prod", mode="dynamic"), files.cell("paddle.add", "crash", mode="legacy")]
    return files.write(ops, cells, namespaces=NAMESPACES)


@pytest.mark.parametrize(
    "made", [lambda files: [files.mixed()], lambda files: [with_apis(files)], lambda it: it.releases()]
)
def test_every_count_opens_that_many_rows(page, files, made):
    page.open(*made(files))
    page.each("details", "node.open = true")
    links = page.browser.find_elements("css selector", ".runs a[href^='#'], .changes a")
    counts = [(link, re.search(r"([\d,]+) ops?$|^(\d+)(?:/\d+| \w+)$", link.text)) for link in links]
    counts = [(link, int(found[1] or found[2])) for link, found in counts if found]
    assert len(counts) >= 8
    for link, count in counts:
        page.click(link)
        assert len(page.ops()) == count, link.get_attribute("href")


def test_the_bar_shows_the_score_above_it(page, files):
    ops = [files.op(name) for name in "ab"] + [files.op(name, "diverged") for name in "cd"]
    page.open(files.write(ops, [], uncovered=[f"paddle.fused_{n}" for n in range(38)]))
    assert page.find(".score").text == "2/4 ops migrated"
    assert page.find(".bar .migrated").get_attribute("width") == "50.0%"


def test_where_a_model_first_differs_is_in_its_row_and_above_its_findings(page, files):
    findings = [{"kind": "grad", "message": f"gradient {n} differs"} for n in range(14)]
    start = {"layer": "blocks.2.act", "op": "scale"}
    page.open(files.write([], [files.cell("net", "mismatch", findings=findings, first_difference=start)]))
    assert "blocks.2.act" in page.find("#matrix").text
    page.open_op("net")
    assert page.is_in_view("#start")
    assert page.find("#start").location["y"] < page.find(".finding").location["y"]


def test_an_op_lists_its_faults_first_and_shows_the_arguments_of_a_case(page, files):
    def failing(n, kind):
        finding = {"kind": kind, "phase": "forward", "subject": "out", "message": kind, "origin": "attention"}
        return files.cell("fused", "mismatch", case=f"case_{n}", findings=[finding], arguments=f"x=f32[{n}, 8]")

    page.open(files.write([], [failing(n, "value" if n < 50 else "shape") for n in range(51)]))
    page.open_op("fused")
    assert len(page.texts("#op-faults li")) == 2
    assert page.is_in_view("#op-faults button")
    page.browser.find_element("xpath", "//*[@id='op-faults']//button[contains(., 'wrong shape')]").click()
    assert page.find("#arguments code").text == "x=f32[50, 8]"


def test_blockers_are_in_the_order_of_their_counts_and_say_their_kind(page, files):
    counts = {"a": 3, "b": 13, "no-pir-api": 8, "c": 6, "d": 3}
    ops, cells = [], []
    for name, count in counts.items():
        why = {"causes": [name]} if "-" in name else {"kernel": name}
        ops += [files.op(f"{name}{n}", "blocked", name if "-" in name else "no-kernel") for n in range(count)]
        cells += [files.cell(f"{name}{n}", "blocked", "none", **why) for n in range(count)]
    page.open(files.write(ops, cells))
    assert page.texts(".blockers .count") == [f"{count} ops" for count in (13, 8, 6, 3, 3)]
    assert page.texts(".blockers .kind") == ["kernel", "cause", "kernel", "kernel", "kernel"]


def test_a_search_puts_the_exact_name_first_and_says_why_an_api_is_not_counted(page, files):
    page.open(with_apis(files))
    assert page.choose(text="paddle.add") == ["paddle.add", "paddle.sparse.add"]
    assert page.choose(text="paddle.save") == []
    assert re.search("paddle.save.*Writes a file", page.find("#left-out").text)


def test_after_a_reload_closing_the_dialog_gives_the_keyboard_back_to_its_row(page, files):
    page.open(files.mixed())
    page.open_op("linear")
    page.browser.refresh()
    page.press(ESCAPE)
    assert page.browser.switch_to.active_element.text == "linear"


def test_chosen_filters_are_whole_and_commands_break_only_between_words(page, files):
    cells = [files.cell("a_long_name_of_an_op", "blocked", case="a_long_case_name", mode=mode) for mode in MODES]
    page.open(files.write([files.op("a_long_name_of_an_op", "blocked")], cells))
    page.choose(status="blocked")
    text_width = """(() => {
        const canvas = document.createElement('canvas').getContext('2d');
        canvas.font = getComputedStyle(node).font;
        return canvas.measureText(node.selectedOptions[0].text).width;
    })()"""
    assert min(page.each("#filters select", f"node.clientWidth - {text_width}")) > 16  # the arrow's room
    page.open_op("a_long_name_of_an_op")
    assert set(page.each(".command .word", "node.getClientRects().length")) == {1}
    assert len(set(page.each(".command:first-of-type .word, .command .word", "node.offsetTop"))) > 2
