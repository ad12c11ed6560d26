"""The calls that ship with pirmatrix, and the coverage of the public API."""

import importlib.metadata
import json
import re

import msgspec
import pytest

from pirmatrix._cases.catalogue.entries import catalogue, catalogue_jobs, why_left_out
from pirmatrix._cases.selection import select
from pirmatrix._data.plan import Settings
from pirmatrix._data.results import Selection
from pirmatrix._judging.status import verdicts
from support import RELEASE, SPECIMENS, Verdicts, built_in_ops, judged, pirmatrix, refusal, run, warm_runner, write

LINE = 'paddle.tanh(Tensor([3],"float64"), )'
RETURNED_AS_IS = ["paddle.nn.SimpleRNNCell", "paddle.positive"]
OWN_GRADIENTS = ["paddle.nn.SpectralNorm", "paddle.nn.functional.embedding"]
UNUSUAL = [*RETURNED_AS_IS, *OWN_GRADIENTS, "paddle.nn.BCELoss", "paddle.where_", "paddle.linalg.pinv"]
UNSEEDED = "paddle.nn.functional.class_center_sample"
ONE_MORE_FUNCTION = """
    import importlib.machinery as machinery

    load = machinery.SourceFileLoader.exec_module

    def exec_module(loader, module):
        load(loader, module)
        if module.__name__ == "paddle.signal":
            module.brand_new = module.stft
            module.__all__.append("brand_new")

    machinery.SourceFileLoader.exec_module = exec_module
"""
on_the_default_build = pytest.mark.skipif(RELEASE != "3.3.1", reason="these are 3.3.1's APIs")


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    folder = tmp_path_factory.mktemp("catalogue")
    own = ["--ops", SPECIMENS / "planted.py", "--call", LINE]
    names = ["right", "softmax_mask_fuse", "paddle.tanh", "paddle.linalg.det", "paddle.nn.PReLU"]
    return run(folder, "--all", *own, *names, "--dtype=float32,float64", "-n1")


def samples(api, *cases):
    """Without the edge cases, at which Paddle has real faults."""
    runner = warm_runner()
    runner.settings = Settings(device="cpu")
    cells = [cell for job in catalogue_jobs(api) if job.case in cases for cell in runner.run(job)]
    return Verdicts(msgspec.json.decode(msgspec.json.encode({"ops": verdicts(cells, "cpu"), "cells": cells})))


def test_every_entry_parses_and_none_is_also_left_out():
    jobs = [job for api in catalogue() for job in catalogue_jobs(api)]
    assert len({job.id for job in jobs}) == len(jobs) > len(catalogue())
    assert list(filter(why_left_out, catalogue())) == []


def test_an_api_has_one_row_under_either_name():
    short_names = {found.op.api: name for name, found in built_in_ops().items() if found.op.api}
    assert short_names.keys().isdisjoint(catalogue())
    assert len(short_names) == sum(bool(found.op.api) for found in built_in_ops().values())
    for api in "paddle.nn.LSTM", "paddle.nn.functional.rnnt_loss":
        assert select(Selection(ops=[api])).jobs == select(Selection(ops=[short_names[api]])).jobs


@on_the_default_build
def test_a_draw_that_ignores_the_seed_is_unverified():
    done = samples(UNSEEDED, "default")
    assert (done.outcomes(UNSEEDED), done.verdict(UNSEEDED)) == (["pass"] * 3, ("unverified", ["random"]))


@on_the_default_build
def test_every_kind_of_case_shares_one_run(done):
    for op in "right", "softmax_mask_fuse", "paddle.tanh":
        assert done.ops[op]["status"] == "migrated"
    assert {cell["call"] for cell in done.cells("paddle.tanh")} > {LINE}
    assert "gradient of _weight" in done.cell("paddle.nn.PReLU", "to_static", case="default", dtype="float32")["errors"]


@on_the_default_build
@pytest.mark.parametrize("op", UNUSUAL)
def test_what_an_api_does_by_design_raises_no_alarm(op):
    done = samples(op, "default", "state", "padding", "by_frequency", "wide", "hermitian")
    assert done.ops[op]["status"] == "migrated"
    assert "faulty_modes" not in done.ops[op]


@on_the_default_build
def test_a_gradient_that_is_no_derivative_is_said_to_be_unchecked():
    assert (
        "by design"
        in samples("paddle.nn.SpectralNorm", "default").cell("paddle.nn.SpectralNorm")["not_judged"]["differences"]
    )


@pytest.fixture(scope="module")
def namespaces(tmp_path_factory):
    """From a small shard of the whole API, on a Paddle that has gained one function."""
    folder = tmp_path_factory.mktemp("whole")
    write(folder / "sitecustomize.py", ONE_MORE_FUNCTION)
    return run(folder, "--all", "--shard=500/500", "-n1", env={"PYTHONPATH": str(folder)}).results["namespaces"]


@on_the_default_build
@pytest.mark.slow
def test_nine_tenths_of_the_builds_public_names_have_a_row(namespaces):
    public = [(it, name) for it in namespaces for name in it["public"]]
    with_row = [name for it, name in public if f"{it['name']}.{name}" in catalogue() or name in it.get("ops", {})]
    assert len(public) == 1650 + 1
    assert len(with_row) >= 0.9 * len(public)


@on_the_default_build
@pytest.mark.parametrize("name", ["terminal", "markdown", "html", "junit"])
@pytest.mark.slow
def test_reports_give_n_of_m_and_name_a_new_api_as_untested(done, namespaces, tmp_path, name):
    path = write(tmp_path / "whole.json", json.dumps(done.results | {"namespaces": namespaces}))
    text = pirmatrix("report", path, "--format", name, "-v").stdout
    assert re.search(r"paddle\.linalg\b.*1/40", text)
    assert re.search(r"paddle\.signal\b.*0/3", text)
    assert "brand_new" in text


@pytest.mark.per_build
def test_an_api_that_a_release_lacks_is_absent():
    done = judged("paddle.sinc", "paddle.nn.ZeroPad1D", modes=("pir",))
    assert {op["status"] == "absent" for op in done.ops.values()} == {RELEASE.startswith("2.")}


@pytest.mark.parametrize(
    ("name", "hint"),
    [("paddle.prood", "paddle.prod"), ("paddle.seed", "leaves it out"), ("paddle.nothing_like_it", "use --call")],
)
def test_a_name_that_is_not_there_gets_a_hint(tmp_path, name, hint):
    assert hint in refusal(pirmatrix("list", name, cwd=tmp_path))


def test_list_knows_every_kind_of_case():
    text = pirmatrix(
        "list", "--all", "--ops", SPECIMENS / "planted.py", "--call", 'paddle.Tensor.neg(Tensor([2],"int32"))'
    ).stdout
    assert {"swiglu", "right", "paddle.Tensor.neg", *catalogue()} <= set(re.findall(r"^ ?(\S+)", text, re.MULTILINE))


def test_the_version():
    assert pirmatrix("--version").stdout.split()[:2] == ["pirmatrix", importlib.metadata.version("pirmatrix")]
