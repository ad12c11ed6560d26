"""The page, in Chromium."""

import shlex

import pytest

from support import run

ENTER, ESCAPE, RIGHT, DOWN = "\ue007", "\ue00c", "\ue014", "\ue015"
HOSTILE = "</script><!--<script><img src=x onerror=\"document.title='run'\">'$&{{7*7}}"


class Page:
    def __init__(self, browser, files):
        self.browser, self.files = browser, files

    def open(self, *names, width=1300, scheme="light"):
        assert self.files.command(*names, "--out", "report.html").returncode == 0
        metrics = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        media = {"features": [{"name": "prefers-color-scheme", "value": scheme}]}
        self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", media)
        self.browser.get((self.files.folder / "report.html").as_uri())

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def value(self, expression):
        return self.browser.execute_script(f"return {expression}")

    def texts(self, selector):
        return self.value(f"[...document.querySelectorAll({selector!r})].map(node => node.textContent)")

    def ops(self):
        return self.texts("#matrix .name")

    def mark(self, op, mode="PIR"):
        return self.find(f'#matrix [aria-label^="{op}, {mode}"]')

    def choose(self, **filters):
        self.find("#clear").click()
        for name, value in filters.items():
            if name == "text":
                self.find("[name=text]").send_keys(value)
            else:
                self.find(f'[name={name}] [value="{value}"]').click()
        return self.ops()

    def press(self, *keys):
        for key in keys:
            self.browser.switch_to.active_element.send_keys(key)


@pytest.fixture
def page(browser, files):
    yield Page(browser, files)
    # A script error, and any request that the policy had to refuse, would be logged.
    assert browser.get_log("browser") == []
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []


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


def test_filters_choose_ops(page, files):
    page.open(files.mixed())
    assert page.choose(status="blocked") == ["attention", "linear", "matmul_bias", "old"]
    assert page.choose(outcome="pass", mode="pir") == ["linear", "drawn", "good"]
    assert page.choose(evidence="stand-in") == ["linear"]
    assert page.choose(dtype="float16", status="migrated") == ["good"]
    assert page.choose(text="sigsegv") == page.choose(text="wrong[empty-") == ["wrong"]
    assert page.choose(text="nothing like it") == []
    page.find("[data-blocker]").click()
    assert page.ops() == ["linear", "matmul_bias"]
    assert page.find("#count").text == "2 of 8 ops, held up by gemm_epilogue"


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


def test_the_repeat_command_of_a_real_cell_repeats_it(page, files):
    first = run(files.folder, "swiglu", "--dtype", "float64", "--modes", "pir", "--seed", "3", "-n", "1")
    page.open("results.json")
    page.mark("swiglu").click()
    again = run(files.folder, *shlex.split(page.texts(".command code")[0])[2:], "-n", "1", out="again.json")
    assert again.results["cells"] == first.results["cells"][:1]
    assert len(page.texts(".plot circle")) == len(first.results["cells"][0]["errors"]) > 0


def test_runs_stand_side_by_side(page, files):
    ops = [files.op("linear"), files.op("good"), files.op("no_cells")]
    page.open(files.mixed(), files.write(ops, [files.cell("linear"), files.cell("good", mode="to_static")], "new.json"))
    assert page.texts("#matrix tbody tr:first-child .status") == ["blocked (stand-in)", "migrated (kernel)"]
    assert page.mark("good", "to_static").text == "✓ 1/1\nkernel"
    page.find("[name=changed]").click()
    assert "good" not in page.ops()
    page.choose(text="no_cells")
    assert page.texts("#matrix .verdict") == ["not in this run", "migrated (no evidence)"]
    page.find("#matrix .name").click()
    assert page.find("#cell").text == "The results hold no cells of this op."


def test_hostile_text_stays_text(page, files):
    finding = {"kind": HOSTILE, "message": HOSTILE, "detail": HOSTILE}
    fields = {"case": HOSTILE, "dtype": HOSTILE, "findings": [finding], "errors": {HOSTILE: 1e300, "b": 0}}
    cell = files.cell(HOSTILE, "mismatch", kernel=HOSTILE, causes=["no-kernel", "constructor"], **fields)
    op = files.op(HOSTILE, "blocked", "no-kernel", HOSTILE)
    page.open(files.write([op], [cell], build={"version": HOSTILE}, uncovered=[HOSTILE]))
    page.find("#matrix .name").click()
    assert page.ops() == page.texts(".finding p") == page.texts(".finding pre") == [HOSTILE]
    assert page.texts(".blockers .name") == [HOSTILE, HOSTILE]
    assert shlex.split(page.texts(".command code")[0])[2:4] == [HOSTILE, f"--case={HOSTILE}"]
    assert page.value("[document.images.length, document.scripts.length]") == [0, 2]


def test_an_empty_run_opens(page, files):
    page.open(files.write([], []))
    assert "holds no cells" in page.find("[role=alert]").text
    assert page.find("#count").text == "0 of 0 ops"


def test_a_dark_phone_shows_every_mode_without_scrolling_sideways(page, files):
    page.open(files.mixed(), files.mixed("other.json", seed=1), width=360, scheme="dark")
    assert page.value("document.documentElement.scrollWidth") <= 360
    assert (
        page.value("Math.max(...[...matrix.querySelectorAll('.mark')].map(m => m.getBoundingClientRect().right))") < 360
    )
    assert page.value("getComputedStyle(document.body).backgroundColor") == "rgb(15, 18, 22)"


@pytest.mark.parametrize("op_count", [20, 15_000])
def test_50_000_cells_are_all_reachable_and_few_are_drawn(page, files, op_count):
    page.open(files.large(op_count))
    assert (files.folder / "report.html").stat().st_size < 8 * 2**20
    assert page.find("#count").text == f"{op_count:,} of {op_count:,} ops"
    if op_count > 100:
        page.find("#pages button:last-child").click()
        assert page.ops()[0] == "op_00301"
    page.find("#matrix .name").click()
    assert page.value("document.querySelectorAll('*').length") < 6000
    page.press(ESCAPE)
    (op,) = page.choose(text="t 49981 d")
    assert op == f"op_{49981 % op_count:05}"
    page.find("#matrix .name").click()
    assert page.texts(".finding p") == ["élément 49981 differs by ±1"]
