"""`pirmatrix review`, on a small git repository in Paddle's layout."""

import json

import pytest
from small_paddle import KERNELS, MOVES, YAML, checkout_in, edit, git

from support import pirmatrix, refusal, write


@pytest.fixture
def root(tmp_path):
    return checkout_in(tmp_path)


def shown(root, *options, base="develop"):
    return pirmatrix("review", "--source", root, "--base", base, *options)


def reviewed(root):
    found = json.loads(shown(root, "--json").stdout)
    return found | {"apis": {api["name"]: api for api in found["apis"]}}


def test_a_new_pir_branch_is_seen_before_it_is_committed_and_nothing_is_written(root):
    edit(root, MOVES, "in_dynamic_mode", "in_dynamic_or_pir_mode")
    before = {path: path.stat().st_mtime_ns for path in root.rglob("*")}
    found = reviewed(root)
    assert {path: path.stat().st_mtime_ns for path in root.rglob("*")} == before
    (api,) = found["apis"].values()
    assert (api["name"], api["operators"], api["pir_branch"]) == (
        "paddle.spin",
        ["rotate"],
        {"base": False, "head": True},
    )
    rotate = api["head"]["operators"]["rotate"]
    assert (rotate["kernel"], rotate["devices"]) == ("phi", {"cpu": ["float32", "float64"]})
    assert rotate["registration"] == {"file": f"{KERNELS}/cpu/moves_kernel.cc", "line": 7}
    assert (rotate["backward"]["file"], api["blockers"]) == (f"{YAML}/backward.yaml", [])
    assert (found["tests"], found["built_on_them"]) == (["test/legacy_test/test_rotate_op.py"], [])
    assert "PIR branch: no, now yes" in shown(root).stdout


@pytest.mark.parametrize(
    ("path", "old", "new", "api"),
    [
        (MOVES, "flip(x, 0)", "flip(x, 1)", "flip"),
        (f"{KERNELS}/cpu/rotate_grad_kernel.cc", "x = 1", "x = 2", "spin"),
        (f"{KERNELS}/funcs/moves.h", "axis = 0", "axis = 1", "flip"),
        ("paddle/phi/infermeta/unary.cc", "return dims", "return dims + 1", "spin"),
        (f"{YAML}/backward.yaml", "{func : rotate_grad}", "{func : rotate_grad, param : [x]}", "spin"),
    ],
    ids=["helper", "gradient kernel", "shared header", "InferMeta", "YAML"],
)
def test_a_change_reaches_its_api_and_no_other(root, path, old, new, api):
    edit(root, path, old, new)
    found = reviewed(root)
    assert {name: it["reached_by"] for name, it in found["apis"].items()} == {f"paddle.{api}": [path]}
    assert (found["built_on_them"], found["unplaced"]) == (["paddle.flip_twice"] * (api == "flip"), {})


def test_prose_and_imports_reach_nothing_and_no_file_is_dropped(root):
    edit(root, MOVES, "Turns x.", "Turns it.")
    edit(root, MOVES, "import paddle\n", "import os\nimport paddle  # why\n")
    edit(root, MOVES, "def flip(x):", "def flip(x: Tensor) -> Tensor:")
    edit(root, f"{KERNELS}/funcs/moves.h", "struct Turn", "#include <vector>\n// turns\nstruct Turn")
    edit(root, "paddle/fluid/framework/executor.cc", "Step(1)", "Step(2)")
    write(root / "python/paddle/tensor/new.py", "def broken(:")
    found = reviewed(root)
    assert (found["apis"], sorted(found["without_effect"])) == ({}, [f"{KERNELS}/funcs/moves.h", MOVES])
    assert list(found["unplaced"]) == ["paddle/fluid/framework/executor.cc", "python/paddle/tensor/new.py"]
    assert "2 files could not be placed" in " ".join(shown(root).stdout.split())


def test_what_is_removed_and_what_blocks_is_said(root):
    edit(root, f"{KERNELS}/cpu/moves_kernel.cc", "float, double", "float")
    edit(root, f"{YAML}/ops.yaml", "  backward : rotate_grad\n", "")
    edit(root, "python/paddle/__init__.py", '"flip_twice", ', "")
    git(root, "commit", "-qam", "second")
    apis = reviewed(root)["apis"]
    assert apis["paddle.spin"]["removed"] == ["a PIR backward for rotate", "rotate on cpu in float64"]
    assert len(apis["paddle.spin"]["blockers"]) == 2
    assert (apis["paddle.flip_twice"]["removed"], apis["paddle.flip_twice"]["head"]) == (["the API"], None)


def test_what_the_base_has_gained_since_is_no_part_of_the_change(root):
    git(root, "switch", "-q", "develop")
    edit(root, MOVES, "flip(x, 0)", "flip(x, 1)")
    git(root, "commit", "-qam", "later")
    git(root, "switch", "-q", "change")
    assert reviewed(root)["apis"] == {}


def test_a_files_name_stays_text_in_markdown(root):
    write(root / "<b>`x`.txt", "")
    assert "- ``<b>`x`.txt: it is neither" in shown(root, "--markdown").stdout.replace("`` ", "``")


def test_a_checkout_that_cannot_be_compared_is_one_message(root, tmp_path):
    assert "has no revision '--help'" in refusal(pirmatrix("review", "--source", root, "--base=--help"))
    git(root, "commit", "-q", "--allow-empty", "-m", "second")
    git(tmp_path, "clone", "-q", "--depth=1", root.as_uri(), "shallow")
    assert "It is a shallow clone" in refusal(shown(tmp_path / "shallow", base="HEAD~"))
    (root / ".git").rename(tmp_path / "elsewhere")
    assert "is not the top folder of a git checkout" in refusal(shown(root))


def test_kernels_takes_an_apis_name(root):
    def listed(name):
        return [it["name"] for it in json.loads(pirmatrix("kernels", "--source", root, name, "--json").stdout)]

    assert (listed("paddle.spin"), listed("flip_twice"), listed("rot")) == (["rotate"], ["flip"], ["rotate"])
