"""The options that the sample calls set, and the rule that covers `out`."""

import json
import re
import subprocess
import sys

import pytest

from pirmatrix._cases.catalogue.entries import namespaces
from pirmatrix._data.plan import Settings
from pirmatrix._run.job_runner import JobRunner
from support import RELEASE, judged, pirmatrix, run, write

NEW_OPTIONS = """
    import importlib.machinery as machinery
    import inspect

    load = machinery.SourceFileLoader.exec_module

    def with_option(function, name):
        signature = inspect.signature(function)
        option = inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=1)
        function.__signature__ = signature.replace(parameters=[*signature.parameters.values(), option])

    def exec_module(loader, module):
        load(loader, module)
        if module.__name__ == "paddle.signal":
            with_option(module.stft, "brand_new")
            with_option(module.stft, "brand_new_attr")
        if module.__name__ == "paddle.nn":
            with_option(module.Linear.__init__, "built_new")
            with_option(module.Linear.forward, "called_new")

    machinery.SourceFileLoader.exec_module = exec_module
"""
on_the_default_build = pytest.mark.skipif(RELEASE != "3.3.1", reason="these are 3.3.1's APIs")


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    """The namespaces of a Paddle that has gained some options."""
    folder = tmp_path_factory.mktemp("options")
    write(folder / "sitecustomize.py", NEW_OPTIONS)
    runner = JobRunner(Settings(device="cpu", reads_options=True))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(folder), prepend=":")
        host = runner.start()
    runner.close()
    return {it.name: it for it in namespaces(host.public, host.options, {})}


@pytest.fixture(scope="module")
def topk(tmp_path_factory):
    return run(tmp_path_factory.mktemp("out"), "paddle.topk", "--case", "*+out", "-n1")


def test_a_new_option_of_a_function_or_a_layer_shows_up(found):
    assert "brand_new" in found["paddle.signal"].unset_options["stft"]
    assert found["paddle.nn"].unset_options["Linear"] == ["built_new", "forward.called_new"]


def test_an_option_that_is_set_or_that_a_rule_excuses_is_not_listed(found):
    assert {"hop_length", "name", "brand_new_attr"}.isdisjoint(found["paddle.signal"].unset_options["stft"])


@on_the_default_build
@pytest.mark.parametrize("name", ["terminal", "markdown", "html", "junit"])
def test_reports_give_n_of_m_and_name_the_options_never_set(topk, tmp_path, name):
    namespace = {"name": "paddle", "public": ["topk"], "options": 3, "unset_options": {"topk": ["largest"]}}
    path = write(tmp_path / "whole.json", json.dumps(topk.results | {"namespaces": [namespace]}))
    text = pirmatrix("report", path, "--format", name, "-v").stdout
    assert re.search(r"(?i)(options.set|calls set)\W+(value=\")?2/3|2/3 options set", text)
    assert "paddle.topk(largest)" in text


@on_the_default_build
def test_only_a_function_that_takes_out_is_given_one():
    done = judged("paddle.cos", "paddle.erf", cases=["*+out"])
    assert {cell["op"] for cell in done.results["cells"]} == {"paddle.cos"}


@on_the_default_build
def test_a_graph_need_not_write_to_out_and_dynamic_mode_must():
    done = judged("paddle.add", "paddle.bitwise_and", cases=["*+out"])
    assert done.outcomes("paddle.add") == ["pass"] * 3
    assert "mismatch" in done.outcomes("paddle.bitwise_and")  # in dynamic mode it leaves `out` as it was


@on_the_default_build
@pytest.mark.slow
def test_a_fault_with_out_has_a_script(topk, tmp_path):
    cell = "paddle.topk[{case}-{dtype}-pir]".format(**topk.cell("paddle.topk"))
    pirmatrix("explain", cell, "--results", topk.path, "--out", tmp_path / "script.py")
    script = subprocess.run([sys.executable, tmp_path / "script.py"], capture_output=True, text=True)
    assert "written_to_out(paddle, lambda out: paddle.topk(" in (tmp_path / "script.py").read_text()
    assert (script.returncode, "expected" in script.stdout) == (1, True)
