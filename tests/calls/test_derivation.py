"""The cases that follow from an API's record and the installed build."""

import msgspec
import pytest

from pirmatrix._cases.apis.forms import form_names
from pirmatrix._cases.apis.lookup import all_records, api_named
from pirmatrix._cases.catalogue.entries import catalogue, catalogue_jobs
from pirmatrix._cases.selection import select, with_derivations
from pirmatrix._data.results import Cell, Selection, Shards
from pirmatrix._judging.status import verdicts
from support import RELEASE, cell, judged, on_latest, pirmatrix, run, warm_runner


def jobs_for(*names, **selected):
    selection = Selection(ops=list(names), **selected)
    return with_derivations(select(selection).jobs, selection, warm_runner().derivations)


def derivations(jobs, op):
    return {job.case.partition("+")[2] for job in jobs if job.op == op} - {""}


def test_every_form_leads_to_a_record_and_has_a_case():
    assert [name for name in form_names() if api_named(name) is None] == []
    assert [name for name in catalogue() if not catalogue_jobs(name)] == []
    assert sum(api.is_form for api in catalogue().values()) >= 400


def test_every_allowance_and_inert_option_has_a_reason():
    records = all_records().values()
    reasons = [it for record in records for it in (*record.inert.values(), *(one.reason for one in record.allowances))]
    assert reasons and all(len(reason.split()) >= 3 for reason in reasons)


def test_600_functions_and_layers_have_a_counterpart_in_numpy():
    names = [name for name, api in catalogue().items() if api.record.numpy and ".Tensor." not in name]
    assert len(names) >= 600


@pytest.mark.per_build
def test_the_dtypes_are_those_of_the_builds_kernel():
    kernel = warm_runner().host.kernels.devices("trace")["cpu"]
    jobs = [job for job in jobs_for("paddle.trace") if job.op == "paddle.trace"]
    assert {job.dtype for job in jobs} == set(kernel)
    assert "offset=" in next(job for job in jobs if job.dtype == "float16").maker.line


def test_dtype_selects_among_derived_dtypes():
    assert {(job.op, job.dtype) for job in jobs_for("paddle.nn.functional.silu", dtypes=["float64"])} == {
        ("paddle.nn.functional.silu", "float64")
    }


def test_ordinary_edges_run_by_default_and_the_rest_with_full():
    usual = {"arg0.zeros", "arg0.ties", "arg0.large", "zero_dim", "unknown_dim_0", "empty_for_2", "one_for_2"}
    rare = {"arg0.nan", "arg0.inf", "strided_inputs", "second_order"}
    default, full = (derivations(jobs_for("paddle.cos", full=it), "paddle.cos") for it in (False, True))
    assert usual <= default and rare.isdisjoint(default)
    assert default | rare <= full


def test_only_a_reduction_gets_a_long_input():
    jobs = jobs_for("paddle.mean", "paddle.cos")
    assert {job.op for job in jobs if job.case.endswith("+long")} == {"paddle.mean"}


def test_a_functions_name_selects_its_forms():
    jobs = jobs_for("paddle.subtract")
    forms = {"Tensor.subtract", "Tensor.subtract_", "subtract_", "Tensor.__sub__", "Tensor.__rsub__"}
    assert {f"paddle.{name}" for name in forms} <= {job.op for job in jobs}
    assert {"arg1.number", "arg1.fraction", "arg1.float64"} <= derivations(jobs, "paddle.Tensor.__rsub__")


@on_latest
def test_an_alias_is_not_run_twice_and_still_answers_to_its_name(tmp_path):
    done = run(tmp_path, "paddle.ger", "--dtype=float64", "-n1")
    assert "paddle.ger" not in done.ops and done.ops["paddle.outer"]["aliases"] == ["paddle.ger"]
    assert pirmatrix("gate", done.path, "--baseline", done.path, "--only", "paddle.ger").returncode == 0


@pytest.mark.per_build
def test_an_alias_that_the_build_lacks_is_absent():
    done = judged("paddle.ger", dtypes=["float32"], cases=["default"], modes=("pir",))
    assert done.ops.get("paddle.ger", {}).get("status") == (None if RELEASE.startswith("3.3") else "absent")


def test_numpy_judges_a_listed_call_and_a_function_its_method():
    done = judged('paddle.Tensor.subtract(Tensor([5],"float64"), Tensor([5],"float64"), )')
    assert {"numpy", "function", "differences"} <= set(done.cell("paddle.Tensor.subtract")["judges"])


def test_an_option_that_a_counterpart_does_not_know_is_not_judged():
    done = judged('paddle.transpose(Tensor([2, 3],"float32"), dim0=0, dim1=1, )', modes=("dynamic",))
    assert "numpy" not in done.cell("paddle.transpose", "dynamic").get("judges", [])


@pytest.mark.per_build
def test_a_later_way_to_call_is_no_fault_of_an_earlier_release():
    done = judged("paddle.index_select", cases=["axis_first"], dtypes=["float32"], modes=("dynamic",))
    assert done.outcomes("paddle.index_select") == ["pass" if RELEASE.startswith("3.3") else "blocked"]


def statuses(outcomes, shards=None, **fields):
    cells = [
        cell(it, *["value"] * (it == "mismatch"), op=f"paddle.{op}", call="f()", **fields)
        for op, it in outcomes.items()
    ]
    return [(it.status, it.causes) for it in verdicts(msgspec.convert(cells, list[Cell]), "cpu", shards)]


def test_a_function_and_its_forms_are_migrated_only_together():
    held_back, wrong = ("unverified", ["other-form"]), ("diverged", [])
    assert statuses({"Tensor.prod": "pass", "prod": "pass"}) == [("migrated", [])] * 2
    assert statuses({"Tensor.prod": "pass", "prod": "mismatch"}) == [held_back, wrong]
    assert statuses({"Tensor.clip_": "mismatch", "clip": "pass"}) == [wrong, held_back]
    assert statuses({"Tensor.prod": "pass"}, Shards([1], 2, "", {})) == [("unverified", ["missing-shard"])]


def test_a_listed_call_answers_for_itself_alone():
    assert statuses({"Tensor.prod": "pass", "prod": "mismatch"}, occurrence=1)[0] == ("migrated", [])


@on_latest
def test_a_method_is_not_migrated_where_its_function_is_wrong():
    done = judged("paddle.Tensor.prod", dtypes=["float32"], modes=("pir",))
    assert done.outcomes("paddle.Tensor.prod") == ["pass"]
    assert done.verdict("paddle.Tensor.prod") == ("unverified", ["other-form"])


@on_latest
def test_explain_finds_a_derivation_in_a_derived_dtype(tmp_path):
    text = pirmatrix("explain", "paddle.Tensor.__mul__[default+arg1.number-float64-pir]", cwd=tmp_path).stdout
    assert "Run here, it shows the fault" in text


@on_latest
def test_the_certain_sample_of_a_random_api_gets_every_dtype():
    jobs = jobs_for("paddle.poisson")
    assert {job.dtype for job in jobs if job.case == "certain"} == {"float32", "float64"}


@on_latest
def test_an_api_with_no_graph_gets_the_dtypes_of_its_namesake():
    assert {"uint8", "complex128"} <= {job.dtype for job in jobs_for("paddle.as_strided")}


@on_latest
def test_an_alias_that_is_another_function_gets_its_dtypes():
    jobs = jobs_for("paddle.linalg.diagonal")
    assert "int64" in {job.dtype for job in jobs if job.op == "paddle.linalg.diagonal"}


def test_an_in_place_form_gets_the_option_dtype():
    assert "dtype" in {job.case for job in catalogue_jobs("paddle.cumprod_")}
