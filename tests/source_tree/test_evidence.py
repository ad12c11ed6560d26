"""`run --source`, and what reports then say."""

import shutil
import subprocess

import msgspec
import pytest

from pirmatrix._data.results import Build, Cell, Results
from pirmatrix._data.results_file import read_results, write_results
from pirmatrix._judging.status import verdicts
from pirmatrix._report import source
from pirmatrix._run.merge import merge
from pirmatrix._source_tree.evidence import with_source
from pirmatrix._source_tree.tree import read_tree
from support import cell, pirmatrix, run

FILE = "paddle/phi/kernels/gpu/all.cu"
KERNELS = {
    FILE.removeprefix("paddle/"): """\
        PD_REGISTER_KERNEL(rotate, GPU, ALL_LAYOUT, K, float, phi::float16) {}
        PD_REGISTER_STRUCT_KERNEL(layer, GPU, ALL_LAYOUT, K, float) {}
        PD_REGISTER_KERNEL(scale, CPU, ALL_LAYOUT, K, float) {}
        PD_REGISTER_KERNEL(fused_rotary_position_embedding, GPU, ALL_LAYOUT, K, float) {}
        PD_REGISTER_NEW_KERNEL(novel, GPU)
    """
}
LEFT_OUT = f"This build leaves the kernel out; the source has a GPU phi kernel at {FILE}:1."


def lacking(name, devices=None, outcome="blocked", evidence="graph", **fields):
    kernel = {"name": name, "kind": "phi" if devices else "none", "devices": devices or {}}
    return cell(outcome, op=f"{name}_op", evidence=evidence, causes=["no-kernel"], kernel=kernel, **fields)


def results_of(root, *cells, device="cpu", **fields):
    cells = msgspec.convert(cells, list[Cell])
    results = Results(device=device, ops=verdicts(cells, device), cells=cells, **fields)
    return with_source(results, read_tree(root)) if root else results


@pytest.mark.parametrize("format_name", ["terminal", "markdown", "html", "junit"])
def test_every_format_separates_the_answers_without_the_tree(checkout, tmp_path, format_name):
    root = checkout(KERNELS)
    around = lacking("rotate", outcome="pass", evidence="stand-in", stand_ins=["rotate", "rotate_grad", "layer"])
    results = results_of(root, around, lacking("nothing"))
    assert [op.status for op in results.ops] == ["blocked", "blocked"]
    write_results(tmp_path / "results.json", results)
    shutil.rmtree(root)
    text = pirmatrix("report", tmp_path / "results.json", "--format", format_name).stdout.replace("&#39;", "'")
    text = " ".join(text.split())
    assert LEFT_OUT in text
    assert f"Fluid only: the source's GPU kernel is an old-style one, at {FILE}:2." in text
    assert "None anywhere" in text
    assert "Of 2 ops blocked by a kernel, the source says: fluid only for 1, none anywhere for 1." in text
    assert "makes no op migrated" in text
    assert "1 place in it could not be read" in text


@pytest.mark.parametrize(
    ("given", "device", "answer", "said"),
    [
        (lacking("rotate", {"gpu": ["float32"]}), "cpu", "phi", "The source has a GPU phi kernel"),
        (lacking("rotate", {"gpu": ["float32"]}, dtype="float16"), "gpu", "phi", LEFT_OUT),
        (lacking("rotate", {"gpu": ["float32"]}, dtype="int8"), "gpu", "other-dtypes", "The source has no int8 kernel"),
        (lacking("scale"), "gpu", "phi", "This build leaves the kernel out; the source has a CPU phi kernel"),
        (lacking("novel"), "cpu", "unread", f"Not readable: the source names it at {FILE}:5"),
    ],
)
def test_the_answer_fits_what_the_build_lacks(checkout, given, device, answer, said):
    (found,) = results_of(checkout(KERNELS), given, device=device).ops[0].source
    assert found.answer == answer
    assert source.sentence(found).startswith(said)


def test_the_note_says_whether_the_commit_is_the_builds(checkout, tmp_path):
    def git(folder, *arguments):
        command = ["git", "-C", folder, "-c", "user.name=a", "-c", "user.email=a@example.com", *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()

    def note(commit):
        return " ".join(source.notes(results_of(root, build=Build(commit=commit))))

    root = checkout({})
    for folder in tmp_path, root:
        assert "Its commit is not known" in note("f" * 40)  # even inside another repository
        git(folder, "init")
        git(folder, "commit", "--allow-empty", "-m", folder.name)
    commit = git(root, "rev-parse", "HEAD")
    assert f"Its commit, {commit[:10]}, is not the build's, ffffffffff" in note("f" * 40)
    assert "commit" not in note(commit)


def test_parts_merge_unless_their_trees_differ(checkout):
    first = results_of(checkout(KERNELS), lacking("rotate"))
    rest = lacking("rotate", case="other", stand_ins=["rotate", "layer"])
    (joined,) = merge([first, results_of(checkout(KERNELS, "copy"), rest)])
    assert [(it.name, it.answer) for it in joined.ops[0].source] == [("rotate", "phi"), ("layer", "fluid")]
    (joined,) = merge([results_of(None, rest), first])
    assert (joined.source, joined.ops[0].source) == (first.source, first.ops[0].source)
    assert len(merge([first, results_of(checkout({}, "other"), rest)])) == 2


@pytest.mark.per_build
def test_a_run_stores_and_prints_the_evidence(checkout, tmp_path):
    name = "fused_rotary_position_embedding"
    options = [name, "--case", "mha", "--dtype", "float32", "--modes", "dynamic,pir", "--no-stand-ins", "-n", "1"]
    done = run(tmp_path, *options, "--source", checkout(KERNELS))
    assert done.ops[name]["status"] == "blocked"
    (found,) = done.ops[name]["source"]
    assert (found["answer"], found["registration"]["line"]) == ("phi", 4)
    assert f"source has a GPU phi kernel at {FILE}:4." in " ".join(done.process.stdout.split())
    assert read_results(done.path).source.path == str(tmp_path / "Paddle")
