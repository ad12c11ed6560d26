"""The page, in Chromium."""

import shlex

import pytest

from pirmatrix._data.modes import MODES

pytestmark = pytest.mark.slow

TAB, ENTER, ESCAPE, RIGHT, DOWN = "\ue004", "\ue007", "\ue00c", "\ue014", "\ue015"
HOSTILE = "</script><!--<script><img src=x onerror=\"document.title='run'\">'$&{{7*7}}"


def wide(files, run_count):
    """Runs of many ops in every mode, and of one op with many cases. Each run has a finding of its own."""
    names = [f"paddle.incubate.nn.functional.fused_operator_with_a_long_name_{n}" for n in range(20)]
    cells = [files.cell(name, mode=mode) for name in names for mode in MODES]
    cells += [files.cell("many", case=f"case_{n}", mode=mode) for n in range(60) for mode in MODES]
    return [
        files.write(
            [],
            [*cells, files.cell("many", "mismatch", case="last", message=f"wrong in 3.{n}", errors={"out": 9})],
            f"{n}.json",
            build={"version": f"3.{n}"},
        )
        for n in range(run_count)
    ]


def drag(page, start, end):
    for kind, (x, y) in ("mousePressed", start), ("mouseMoved", end), ("mouseReleased", end):
        event = {"type": kind, "x": x, "y": y, "button": "left", "buttons": 1, "clickCount": 1}
        page.browser.execute_cdp_cmd("Input.dispatchMouseEvent", event)


def test_the_matrix_reads_without_colour(page, files):
    page.open(files.mixed())
    assert {op: page.mark(op).text.split("\n") for op in ("linear", "drawn", "wrong", "old", "later")} == {
        "linear": ["≈ 1/1", "stand-in"],
        "drawn": ["≈ 1/1", "graph"],
        "wrong": ["✗ 0/2", "kernel", "1 crash …"],
        "old": ["■ 0/1", "no evidence", "1 blocked"],
        "later": ["○ 0/1", "no evidence", "1 absent"],
    }
    assert page.mark("wrong", "dynamic").text == "✓ 1/1\nkernel"


def test_each_status_is_explained_where_it_appears(page, files):
    page.open(files.mixed())
    meanings = {
        "migrated": "works under PIR",
        "diverged": "wrong under PIR",
        "blocked": "cannot run under PIR here",
        "unverified": "not fully checked",
        "absent": "not in this release",
    }
    beside = "[node.classList[1], (node.nextElementSibling ?? node.parentElement.nextElementSibling).innerText]"
    assert dict(page.each(".counts .status:not(.spread)", beside)) == meanings
    assert dict(page.each("#matrix .status", beside)) == meanings
    page.open_op("old")
    assert "blocked: This build lacks something" in page.find("#verdicts").text
    assert "no-pir-api: The Python function has no PIR branch." in page.find("#verdicts").text
    assert "the call cannot run here" in page.find("#cell .heading").text


def test_filters_choose_ops(page, files):
    page.open(files.mixed())
    assert page.choose(status="blocked") == ["attention", "linear", "matmul_bias", "old"]
    assert page.choose(outcome="pass", mode="pir") == ["linear", "drawn", "good"]
    assert page.choose(evidence="stand-in") == ["linear"]
    assert page.choose(dtype="float16", status="migrated") == ["good"]
    assert page.choose(text="sigsegv") == page.choose(text="wrong[empty-") == ["wrong"]
    assert page.choose(text="nothing like it") == []
    assert page.find("#nothing").is_displayed()


def test_the_search_takes_words_as_people_type_them(page, files):
    names = ["add", "logaddexp", "nn.BatchNorm2D", "nn.functional.batch_norm", "nn.functional.pad", "prod"]
    names = [f"paddle.{name}" for name in names]
    cells = [files.cell(name, call=f"{name}(x)", graph=["pd_op.add"]) for name in names]
    cells.append(files.cell("paddle.abs", "error", message="PaddlePaddle refuses this padding"))
    page.open(files.write([], cells))
    assert page.choose(text="add") == page.choose(text="paddle.add") == names[:2]
    assert page.choose(text="batch norm") == page.choose(text="BatchNorm") == [names[3], names[2]]
    assert page.choose(text="pad") == [names[4], "paddle.abs"]


def test_statuses_and_counts_are_links(page, files):
    page.open(files.mixed())
    page.link("4 blocked").click()
    assert page.ops() == ["attention", "linear", "matmul_bias", "old"]
    assert page.find("[name=status]").get_attribute("value") == "blocked"
    assert page.is_in_view("#matrix .name")
    page.link("1/7").click()
    assert page.ops() == ["good"]
    page.choose()
    page.link("unverified (graph)").click()
    assert page.ops() == ["drawn"]


def test_pir_alone_is_a_filter_and_opens_on_such_a_cell(page, files):
    outcomes = {("both", "a"): "mismatch", ("partly", "a"): "mismatch", ("partly", "b"): "pass"}
    cells = [files.cell(op, outcome, case=case, mode="dynamic") for (op, case), outcome in outcomes.items()]
    cells += [files.cell(op, "mismatch", case=case) for op, case in [*outcomes, ("uncompared", "a")]]
    page.open(files.write([], cells))
    assert page.choose(alone=True) == ["partly"]
    page.choose()
    page.find("[href*=PIR_ALONE]").click()
    assert page.ops() == ["partly"]
    page.open_op("partly")
    assert page.find("#cell h3").text == "partly[b-float32-pir]"


def test_a_blocker_shows_its_filter_and_opens_on_the_cell_that_it_blocks(page, files):
    ops = [files.op("layer", "diverged", "no-kernel"), files.op("other", "blocked", "no-kernel"), files.op("good")]
    cells = [
        files.cell("layer", "crash", case="crashing"),
        files.cell("layer", "blocked", case="first", kernel="rare"),
        files.cell("layer", "blocked", case="second", mode="legacy", kernel="common"),
        files.cell("layer", "blocked", case="second", kernel="common"),
        files.cell("other", "blocked", kernel="common"),
    ]
    page.open(files.write(ops, cells))
    assert page.find(".run").text.count("Not in this build for cpu") == 1
    page.link("2 ops").click()
    assert page.ops() == ["layer", "other"]
    assert page.find("#blocker").text == "Blocked by common ✕"
    assert page.is_in_view("#blocker")
    page.open_op("layer")
    assert page.find("#cell h3").text == "layer[second-float32-pir]"
    page.press(ESCAPE)
    page.find("#blocker").click()
    assert len(page.ops()) == 3
    assert not page.find("#blocker").is_displayed()
    page.find(".blockers li:last-child .names a").click()
    assert page.find("#cell h3").text == "layer[first-float32-pir]"


def test_the_view_is_kept_in_the_address(page, files):
    def view():
        chosen = page.value("Object.fromEntries(new FormData(filters))")
        return chosen["text"], chosen["status"], len(page.ops()), page.value("drawer.open") and page.texts("#cell h3")

    page.open(files.mixed())
    page.choose(status="diverged", text="wrong")
    page.open_op("wrong")
    page.find("#cases [aria-label^=empty]").click()
    opened, address = ("wrong", "diverged", 1, ["wrong[empty-float32-pir]"]), page.browser.current_url
    page.browser.refresh()
    assert view() == opened
    for before in ("wrong", "diverged", 1, False), ("", "diverged", 1, False), ("", "", 8, False):
        page.browser.back()
        assert view() == before
    page.browser.get("about:blank")
    page.browser.get(address)
    assert view() == opened
    page.press(ESCAPE)
    assert page.browser.current_url.endswith("#text=wrong&status=diverged")


def test_an_address_from_another_report_hides_nothing(page, files):
    page.open(files.mixed())
    page.browser.get(f"{page.browser.current_url}#status=lost&run=7&changed=on&page=-3&op=lost&cell=%ZZ")
    assert (len(page.ops()), page.value("drawer.open")) == (8, False)


def test_paddles_output_unfolds(page, files):
    finding = {"kind": "crash", "message": "killed by SIGSEGV", "detail": "C++ Traceback:\n0  phi::RopeKernel"}
    page.open(files.write([], [files.cell("rope", "crash", "none", findings=[finding])]))
    page.open_op("rope")
    assert "RopeKernel" not in page.find("#cell").text
    page.find(".finding summary").click()
    assert finding["detail"] in page.find("#cell").text


def test_selecting_text_leaves_the_dialog_open_and_a_click_outside_closes_it(page, files):
    page.open(files.mixed())
    page.open_op("wrong")
    (inside,) = page.each("#cell h3", "[node.getBoundingClientRect().x + 100, node.getBoundingClientRect().y + 8]")
    drag(page, inside, (3, 400))
    assert page.value("[drawer.open, getSelection().isCollapsed]") == [True, False]
    drag(page, (3, 400), (3, 400))
    assert not page.value("drawer.open")


def test_the_keyboard_reaches_a_cell_with_its_findings_plot_and_commands(page, files):
    page.open(files.mixed(seed=7))
    page.find("#matrix .name").send_keys(RIGHT)
    page.press(RIGHT, ENTER)
    assert page.find("#cell h3").text == "wrong[basic-float32-pir]"
    assert page.texts(".finding p") == ["out: got 1, expected 2"]
    limit = float(page.find(".plot .limit").get_attribute("x1")[:-1])
    over, under = (float(page.find(f".plot .{kind} circle").get_attribute("cx")[:-1]) for kind in ("bad", "good"))
    assert over - limit == pytest.approx(limit - under)  # 100 and 0.01
    assert over > limit
    assert page.texts(".command code") == [
        "pirmatrix run wrong --case=basic --dtype=float32 --modes=pir --device=cpu --seed=7 --out=cell.json",
        "pirmatrix explain 'wrong[basic-float32-pir]' --device=cpu --seed=7",
    ]
    page.press(DOWN, ENTER)
    assert page.texts(".finding p") == ["killed by SIGSEGV"]
    page.press(ESCAPE)
    assert page.browser.switch_to.active_element == page.mark("wrong")


def test_copy_is_a_few_tabs_from_any_cell(page, files):
    page.open(*wide(files, 2))
    page.open_op("many")
    page.click(page.find("#cases button"))
    page.press(TAB, TAB)  # past the button that turns the page of cases
    assert page.browser.switch_to.active_element.text == "Copy"
    page.press(ENTER)
    assert page.value("String(getSelection())").startswith("pirmatrix run many --case=")


def test_a_listed_call_is_shown_in_place_of_its_digest(page, files):
    line = 'paddle.prod(Tensor([2, 3],"float64"), )'
    cells = [
        files.cell("paddle.prod", case=case, call=line) for case in ("0123456789", "0123456789+arg0.zeros", "axis")
    ]
    page.open(files.write([], cells))
    page.open_op("paddle.prod")
    assert page.texts("#cases [scope=rowgroup]") == [line, f"{line}+arg0.zeros", "axis-float32"]
    assert page.find("#cell h3").text == line


def test_releases_are_compared_cell_by_cell(page, files):
    page.open(*files.releases())
    assert page.texts(".changes a") == [
        "5 cells changed in 4 ops",
        "2 cells regressed, in 2 ops",
        "2 cells better, in 2 ops",
        "1 cell different, in 1 op",
    ]
    assert page.choose(changed=True) == ["dropped", "slipped", "fixed", "grown"]
    assert page.mark("slipped", "legacy, Paddle 3.3.1").text.endswith("\n1 regressed")
    assert page.mark("slipped", "PIR, Paddle 3.3.1").text.endswith("\n1 better")
    page.open_op("slipped")  # which also has a failure that did not change
    assert page.find("#cell h3").text == "slipped[second-float32-legacy]"
    assert page.find(".compared").text == "Regressed since Paddle 3.0.0 on cpu: passed, now mismatch (value)"
    page.press(ESCAPE)
    page.link("2 cells better, in 2 ops").click()
    assert page.ops() == ["slipped", "fixed"]
    page.open_op("slipped")
    assert page.find(".compared").text.startswith("Better than Paddle 3.0.0 on cpu: evidence is stronger")
    page.press(ESCAPE)
    page.link("2 cells regressed, in 2 ops").click()
    page.open_op("dropped")
    page.browser.refresh()
    assert page.find(".compared").text.endswith("vanished from the run")
    assert page.texts(".command") == []


def test_runs_with_other_ops_and_modes_stand_side_by_side(page, files):
    ops = [files.op("linear"), files.op("good"), files.op("no_cells")]
    page.open(files.mixed(), files.write(ops, [files.cell("linear"), files.cell("good", mode="to_static")], "new.json"))
    assert page.mark("good", "to_static").text.startswith("✓ 1/1\nkernel")
    page.choose(text="linear")
    assert page.texts("#matrix .status") == ["blocked (stand-in)", "migrated (kernel)"]
    assert page.choose(status="migrated", run=1) == ["good"]
    page.choose(text="no_cells", changed=True)
    assert page.texts("#matrix .verdict :is(i, a)") == ["not in this run", "migrated (no evidence)"]
    page.open_op("no_cells")
    assert page.find("#cell").text == "The results hold no cells of this op."


def test_the_coverage_of_the_api_leads_to_its_ops(page, files):
    namespaces = [
        {"name": "paddle", "public": ["add", "prod", "seed", "trace"], "left_out": {"A setting": ["seed"]}},
        {"name": "paddle.nn", "public": ["Linear", "RNN", "Swish"], "ops": {"Linear": ["linear"]}},
    ]
    ops = [files.op("paddle.add"), files.op("paddle.prod", "diverged"), files.op("linear")]
    cells = [files.cell("paddle.add"), files.cell("paddle.prod", "mismatch"), files.cell("linear")]
    page.open(files.write(ops, [*cells, files.cell("paddle.nn.RNN", "blocked")], namespaces=namespaces))
    assert page.find(".score").text == "2/6 public APIs work under PIR"
    assert page.each(".coverage tbody tr", "node.innerText.split('\\t')") == [
        ["paddle", "2/3", "2/3", "1/3"],
        ["paddle.nn", "2/3", "1/3", "1/3"],
        ["All", "4/6", "3/6", "2/6"],
    ]
    for fold in ".untested", ".left-out":
        page.find(f"{fold} summary").click()
    assert page.find(".untested").text == "2 APIs never tested\npaddle.trace, paddle.nn.Swish"
    assert page.find(".left-out").text == "1 API not counted\nA setting: paddle.seed"
    page.link("paddle.nn").click()
    assert sorted(page.ops()) == ["linear", "paddle.nn.RNN"]
    page.link("1/3").click()
    assert page.ops() == ["paddle.add"]
    assert page.choose(text="swish") == []
    assert page.find("#untested").text == "Never tested: paddle.nn.Swish"


def test_headings_stay_in_view_and_no_column_is_cut_off(page, files):
    page.open(*wide(files, 3))
    page.value("matrix.lastChild.scrollIntoView()")
    assert page.is_in_view("#matrix thead th")
    assert page.is_in_view("#matrix tbody:last-child .mark")
    assert page.value("document.documentElement.scrollWidth") <= 1280
    page.open_op("many")
    page.find("#case-pages button").click()
    page.value("cases.lastChild.scrollIntoView()")
    assert page.is_in_view("#cases thead th")
    assert page.is_in_view("#cases tbody:last-child .mark")


def test_on_a_dark_phone_each_cell_stands_under_the_name_of_its_run(page, files):
    page.open(*wide(files, 2), width=360, scheme="dark")
    assert page.value("getComputedStyle(document.body).backgroundColor") == "rgb(15, 18, 22)"
    assert page.value("document.documentElement.scrollWidth") <= 360
    assert max(page.each("#matrix .mark", "node.getBoundingClientRect().right")) < 360
    page.mark("many", "PIR, Paddle 3.0").click()
    assert max(page.each("#cases .mark", "node.getBoundingClientRect().right")) < 360
    assert page.texts(".finding p") == ["wrong in 3.0"]
    page.value("cell.scrollTop = 1000")
    assert page.is_in_view("#cell .heading b, [aria-pressed=true], tr:has([aria-pressed=true]) .run-name")
    assert page.texts("#cell .heading b, tr:has([aria-pressed=true]) .run-name") == ["Paddle 3.0 on cpu"] * 2


def test_hostile_text_stays_text(page, files):
    finding = {"kind": HOSTILE, "message": HOSTILE, "detail": HOSTILE}
    fields = {"case": HOSTILE, "dtype": HOSTILE, "findings": [finding], "errors": {HOSTILE: 1e300, "b": 0}}
    fields["first_difference"] = {"layer": HOSTILE, "errors": [[HOSTILE, 0]]}
    cell = files.cell(HOSTILE, "mismatch", kernel=HOSTILE, causes=["no-kernel", "constructor"], **fields)
    op = files.op(HOSTILE, "blocked", "no-kernel", HOSTILE)
    refused = [{"file": HOSTILE, "line": 1, "why": HOSTILE}]
    page.open(files.write([op], [cell], build={"version": HOSTILE}, uncovered=[HOSTILE], refused=refused))
    page.find(".blockers .names a").click()
    page.browser.refresh()
    assert page.ops() == page.texts(".finding p") == page.texts(".finding pre") == [HOSTILE]
    assert page.texts(".blockers .name") == [HOSTILE, HOSTILE]
    assert shlex.split(page.texts(".command code")[0])[2:4] == [HOSTILE, f"--case={HOSTILE}"]
    assert page.value("[document.images.length, document.scripts.length]") == [0, 2]


def test_an_empty_run_opens(page, files):
    page.open(files.write([], []))
    assert "holds no cells" in page.find("[role=alert]").text
    assert page.find("#count").text == "0 of 0 ops"


@pytest.mark.parametrize("op_count", [20, 15_000])
def test_50_000_cells_are_all_reachable_and_few_are_drawn(page, files, op_count):
    page.open(files.large(op_count))
    assert (files.folder / "report.html").stat().st_size < 8 * 2**20
    assert page.find("#count").text == f"{op_count:,} of {op_count:,} ops"
    if op_count > 100:
        page.find("#pages button:last-child").click()
        assert page.ops()[0] == "op_00301"
        assert page.browser.current_url.endswith("#page=2")
    page.find("#matrix .name").click()
    assert page.value("document.querySelectorAll('*').length") < 10_000  # the first 1,000 faults are most of them
    page.press(ESCAPE)
    (op,) = page.choose(text="49981 differs")
    assert op == f"op_{49981 % op_count:05}"
    page.find("#matrix .name").click()
    assert page.texts(".finding p") == ["élément 49981 differs by ±1"]
