"""How many of the device's kernels ran: from the worker, through the journal and shards, to each report."""

from contextlib import closing

import msgspec
import pytest

from pirmatrix._cases.selection import select
from pirmatrix._data.journal import Header, Journal
from pirmatrix._data.plan import Settings
from pirmatrix._data.results import Build, Cell, KernelsRun, Selection
from pirmatrix._run.job_runner import JobRunner
from pirmatrix._run.kernel_counts import taken_from
from support import cell

NAMES = ["abs", "abs_grad", "assign", "pool2d"]
NAMESPACES = [{"name": "paddle", "public": ["abs", "assign"]}]


@pytest.fixture(scope="module")
def ran():
    with closing(JobRunner(Settings(device="cpu", notes_kernels=True))) as runner:
        registered = runner.start().device_kernels

        def of(*lines):
            cells = [it for job in select(Selection(lines=list(lines))).jobs for it in runner.run(job)]
            return taken_from(cells, registered).ran

        yield of


@pytest.mark.per_build
def test_a_kernel_and_its_gradient_count_in_the_dtypes_that_they_ran_in(ran):
    found = ran('paddle.sin(Tensor([3],"float32"))', 'paddle.sin(Tensor([3],"float64"))')
    assert found["sin"] == found["sin_grad"] == ["float32", "float64"]
    assert {"data", "cos"}.isdisjoint(found)


def test_the_dtype_is_the_kernels_and_not_the_cells(ran):
    found = ran('paddle.cumsum(Tensor([3],"float32"), dtype="float64")')
    assert found["cumsum"] == ["float64"]


def test_a_kernel_that_is_missing_or_raises_does_not_count(ran):
    assert ran('paddle.linalg.det(Tensor([2,2],"int32"))') == {}
    assert ran('paddle.index_select(Tensor([3],"float32"), Tensor([1],"int64", values=[7]))') == {}


def test_only_registered_pairs_count_and_a_journal_keeps_them(tmp_path):
    pairs = [["abs", "float32"], ["abs", "int8"], ["assign", "bool"], ["assign", "int32"], ["stand_in", "float32"]]
    with closing(Journal(tmp_path / "journal")) as journal:
        journal.begin(Header(terms={}, build=Build(), device="cpu"))
        journal.add([msgspec.convert(cell(ran=pairs), Cell)], None)
        (cells,) = journal.read().cells.values()
    counted = taken_from(cells, {"abs": ["float32", "float64"], "assign": ["any"], "pool2d": ["float32"]})
    assert counted == KernelsRun(["abs", "assign", "pool2d"], 4, {"abs": ["float32"], "assign": ["any"]})
    assert "ran" not in msgspec.to_builtins(cells[0])


def shard(files, index, op, ran):
    shards = {"held": [index], "count": 2, "plan": "same", "jobs": {op: 1}}
    kernels = {"names": NAMES, "pairs": 9, "ran": ran}
    fields = {"namespaces": NAMESPACES, "shards": shards, "kernels": kernels}
    return files.write([files.op(op)], [files.cell(op)], f"{index}.json", **fields)


@pytest.mark.parametrize(
    ("format_name", "texts"),
    [
        *((it, ["Kernels run under PIR: 3/4. Pairs of kernel and dtype: 4/9."]) for it in ("terminal", "markdown")),
        ("html", ["Kernels run under PIR: 3/4. Pairs of kernel and dtype: 4/9.", "Never run: pool2d"]),
        ("junit", ['name="kernels-run" value="3/4"', 'name="kernel-dtypes-run" value="4/9"']),
    ],
)
def test_each_format_gives_what_all_shards_ran(files, format_name, texts):
    first = shard(files, 1, "paddle.abs", {"abs": ["float32"], "abs_grad": ["float32"]})
    second = shard(files, 2, "paddle.assign", {"abs": ["float32", "float64"], "assign": ["any"]})
    whole, part = files.report(format_name, first, second), files.report(format_name, first)
    assert [text for text in texts if text not in whole] == []
    assert "Kernels run" not in part
    assert "kernels-run" not in part


def test_results_from_before_kernels_were_counted_say_nothing_of_them(files):
    name = files.write([files.op("paddle.abs")], [files.cell("paddle.abs")], namespaces=NAMESPACES)
    report = files.report("markdown", name)
    assert "Public APIs" in report
    assert "Kernels run" not in report
