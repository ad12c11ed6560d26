"""`pirmatrix review`, on a small git repository in Paddle's layout."""

import json
import subprocess

import pytest

from support import pirmatrix, refusal, write

MOVES, KERNELS, YAML = "python/paddle/tensor/moves.py", "paddle/phi/kernels", "paddle/phi/ops/yaml"
FILES = {
    "python/paddle/__init__.py": """
        from .tensor.moves import flip, flip_twice, spin
        __all__ = ["flip", "flip_twice", "spin"]
        raise SystemExit("the tree's code must never run")
        """,
    MOVES: """
        import paddle
        from paddle import _C_ops

        def spin(x):
            '''Turns x.'''
            if in_dynamic_mode():
                return _C_ops.rotate(x)
            return helper.append_op(type="rotate")

        def _flipped(x):
            if in_dynamic_or_pir_mode():
                return _C_ops.flip(x, 0)

        def flip(x):
            return _flipped(x)

        def flip_twice(x, spin=None):
            return paddle.flip(paddle.flip(x)), spin
        """,
    f"{YAML}/ops.yaml": """
        - op : rotate
          infer_meta : {func : RotateInferMeta}
          kernel : {func : rotate}
          backward : rotate_grad
        - op : flip
          infer_meta : {func : FlipInferMeta}
          kernel : {func : flip}
        """,
    f"{YAML}/backward.yaml": "- backward_op : rotate_grad\n  kernel : {func : rotate_grad}\n",
    "paddle/phi/infermeta/unary.cc": """
        namespace phi {
        static int Rank(int dims) { return dims; }
        void RotateInferMeta(int x) {
          Rank(x);
        }
        void FlipInferMeta(int x) {}
        }
        """,
    f"{KERNELS}/funcs/moves.h": """
        template <typename T>
        struct Turn {
          int by = 90;
        };

        template <typename T>
        struct Mirror {
          int axis = 0;
        };
        """,
    f"{KERNELS}/cpu/moves_kernel.cc": """
        #include "paddle/phi/kernels/funcs/moves.h"
        template <typename T>
        void RotateKernel(T x) { Turn<T>(); }
        template <typename T>
        void FlipKernel(T x) { Mirror<T>(); }
        PD_REGISTER_KERNEL(rotate, CPU, ALL_LAYOUT, RotateKernel, float, double) {}
        PD_REGISTER_KERNEL(flip, CPU, ALL_LAYOUT, FlipKernel, float) {}
        """,
    f"{KERNELS}/cpu/rotate_grad_kernel.cc": """
        void RotateGradKernel(float x) { x = 1; }
        PD_REGISTER_KERNEL(rotate_grad, CPU, ALL_LAYOUT, RotateGradKernel, float) {}
        """,
    "paddle/fluid/framework/executor.cc": "void Run() { Step(1); }",
    "test/legacy_test/test_rotate_op.py": "",
}


def git(root, *arguments):
    subprocess.run(["git", "-C", root, "-c", "user.name=t", "-c", "user.email=t@example.com", *arguments], check=True)


@pytest.fixture
def root(tmp_path):
    for path, text in FILES.items():
        write(tmp_path / "Paddle" / path, text)
    for command in "init -q -b develop", "add .", "commit -qm first", "switch -qc change":
        git(tmp_path / "Paddle", *command.split())
    return tmp_path / "Paddle"


def edit(root, path, old, new):
    text = (root / path).read_text()
    assert old in text
    (root / path).write_text(text.replace(old, new))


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
