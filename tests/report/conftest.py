"""Results files to report on, and a browser to open the pages in."""

import json
import os
import shutil

import pytest

from pirmatrix._data.results_file import read_results
from pirmatrix._report.formats import html
from pirmatrix._report.model import build_report
from support import pirmatrix

BROWSER_FLAGS = (
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--disable-dev-shm-usage",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
)


class Files:
    """Writes results files that hold only the fields given, and reports on them."""

    def __init__(self, folder):
        self.folder = folder

    @staticmethod
    def op(name, status="migrated", *causes, **fields):
        return {"name": name, "status": status, "causes": causes, **fields}

    @staticmethod
    def cell(op, outcome="pass", evidence="kernel", *, message=None, kernel=None, **fields):
        findings = [{"kind": "value", "message": message}] if message else []
        lacks = {"kernel": {"name": kernel, "kind": "none", "devices": {}}, "causes": ["no-kernel"]} if kernel else {}
        where = {"op": op, "case": "basic", "dtype": "float32", "mode": "pir"}
        return where | {"outcome": outcome, "evidence": evidence, "findings": findings} | lacks | fields

    def write(self, ops, cells, name="results.json", **fields):
        (self.folder / name).write_text(json.dumps({"schema": 1, "ops": ops, "cells": cells, **fields}))
        return name

    def command(self, *arguments, env=None):
        return pirmatrix("report", *arguments, cwd=self.folder, env=env)

    def report(self, format_name, *names):
        done = self.command(*names, "--format", format_name)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    def mixed(self, name="results.json", **fields):
        """One op of each status, a kernel that holds up two ops, and a gap that holds up none."""
        op, cell = self.op, self.cell
        add = {"name": "gap_kernel", "kind": "phi", "devices": {"cpu": ["float32"]}}
        gap = {"dtype": "float16", "causes": ["no-kernel"]}
        ops = [
            op("good", gaps=["float16"]),
            op("wrong", "diverged"),
            op("attention", "blocked", "no-kernel", gaps=["float16"]),
            op("linear", "blocked", "no-kernel"),
            op("matmul_bias", "blocked", "no-kernel"),
            op("old", "blocked", "no-pir-api"),
            op("drawn", "unverified", "dry-run"),
            op("later", "absent", "no-api"),
        ]
        cells = [
            cell("good"),
            cell("good", "blocked", "none", **gap) | {"kernel": add},
            cell("good", "blocked", "none", mode="legacy", kernel="legacy_only"),
            cell("wrong", "mismatch", message="out: got 1, expected 2", errors={"out": 100, "gradient of x": 0.01}),
            cell("wrong", mode="dynamic"),
            cell("wrong", "crash", "none", case="empty", message="killed by SIGSEGV"),
            cell("attention", "blocked", "graph", kernel="fused_attention"),
            cell("attention", "blocked", "none", **gap) | {"kernel": add},
            cell(
                "linear", "pass", "stand-in", kernel="gemm_epilogue", stand_ins=["gemm_epilogue", "gemm_epilogue_grad"]
            ),
            cell("matmul_bias", "blocked", "graph", kernel="gemm_epilogue"),
            cell("old", "blocked", "none", causes=["no-pir-api"]),
            cell("drawn", "pass", "graph", causes=["dry-run"]),
            cell("later", "absent", "none", causes=["no-api"]),
        ]
        return self.write(ops, cells, name, **{"build": {"version": "3.0.0"}, "uncovered": ["paddle.moe"]} | fields)

    def releases(self):
        """Two runs in which every op keeps its status, and all but one have a changed cell."""
        cell, wrong = self.cell, {"outcome": "mismatch", "message": "out: got 1, expected 2", "mode": "legacy"}
        ops = [self.op(name) for name in ("alike", "dropped", "fixed", "grown", "slipped")]
        both = [cell("alike"), cell("alike", **wrong), cell("dropped"), cell("fixed"), cell("grown")]
        both += [cell("slipped", case="known", **wrong)]
        old = [cell("dropped", case="second"), cell("fixed", **wrong), cell("slipped", evidence="stand-in")]
        old += [cell("slipped", case="second", mode="legacy")]
        new = [cell("fixed", mode="legacy"), cell("grown", case="second"), cell("slipped")]
        new += [cell("slipped", case="second", **wrong)]
        return [
            self.write(ops, both + cells, f"{version}.json", build={"version": version})
            for version, cells in (("3.0.0", old), ("3.3.1", new))
        ]

    def large(self, op_count, cell_count=50_000):
        """A third of the ops each are migrated, diverged, and blocked by a kernel of their own."""
        ops = [
            self.op(f"op_{n:05}", *[["migrated"], ["diverged"], ["blocked", "no-kernel"]][n % 3])
            for n in range(op_count)
        ]
        cells = []
        for index in range(cell_count):
            turn, n = divmod(index, op_count)
            errors = {"out": index / 1e5}
            fields = [
                {"errors": errors},
                {"outcome": "mismatch", "message": f"élément {index} differs by ±1", "errors": errors | {"x": 12.5}},
                {"outcome": "blocked", "evidence": "graph", "kernel": f"kernel_{n}"},
            ][n % 3]
            mode = ("pir", "dynamic", "legacy")[turn % 3]
            cells.append(self.cell(f"op_{n:05}", case=f"case_{turn // 3}", mode=mode, **fields))
        return self.write(ops, cells, "large.json")


class Page:
    """An HTML report in the browser."""

    def __init__(self, browser, folder):
        self.browser, self.folder = browser, folder

    def open(self, *names, width=1280, scheme="light"):
        with (self.folder / "report.html").open("w", encoding="utf-8") as file:
            html.write(build_report({str(name): read_results(self.folder / name) for name in names}), file)
        metrics = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        media = {"features": [{"name": "prefers-color-scheme", "value": scheme}]}
        self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", media)
        self.browser.get((self.folder / "report.html").as_uri())

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def link(self, text):
        return self.browser.find_element("link text", text)

    def value(self, expression):
        return self.browser.execute_script(f"return {expression}")

    def each(self, selector, expression):
        return self.value(f"[...document.querySelectorAll({selector!r})].map(node => {expression})")

    def texts(self, selector):
        return self.each(selector, "node.textContent")

    def is_in_view(self, selector):
        """Whether all that match are on the screen with nothing over them."""
        middle = "(({x, y, width, height}) => [x + width / 2, y + height / 2])(node.getBoundingClientRect())"
        return set(self.each(selector, f"node.contains(document.elementFromPoint(...{middle}))")) == {True}

    def ops(self):
        return self.texts("#matrix .name")

    def open_op(self, name):
        self.click(self.browser.find_elements("css selector", "#matrix .name")[self.ops().index(name)])

    def click(self, element):
        """Selenium would scroll it under the headings, which stay in view."""
        self.browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
        element.click()

    def mark(self, op, mode="PIR"):
        return self.find(f'#matrix [aria-label^="{op}, {mode}"]')

    def choose(self, **filters):
        self.find("#clear").click()
        for name, value in filters.items():
            if name == "text":
                self.find("[name=text]").send_keys(value)
            else:
                self.find(f"[name={name}]" if value is True else f'[name={name}] [value="{value}"]').click()
        return self.ops()

    def press(self, *keys):
        for key in keys:
            self.browser.switch_to.active_element.send_keys(key)


@pytest.fixture
def files(tmp_path):
    return Files(tmp_path)


@pytest.fixture(scope="session")
def browser():
    lacking = pytest.fail if os.environ.get("CI") else pytest.skip
    try:
        from selenium import webdriver
    except ImportError:
        lacking("selenium is not installed")
    chromium, driver = shutil.which("chromium") or shutil.which("chromium-browser"), shutil.which("chromedriver")
    if not (chromium and driver):
        lacking("chromium and chromedriver are not both on PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in *BROWSER_FLAGS, *(["--no-sandbox"] if is_root else []):
        options.add_argument(flag)
    # Given the driver's path, selenium downloads nothing.
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as chrome:
        yield chrome


@pytest.fixture
def page(browser, tmp_path):
    yield Page(browser, tmp_path)
    # A script error, and any request that the policy had to refuse, would be logged.
    assert browser.get_log("browser") == []
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []
