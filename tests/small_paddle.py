"""A small git repository in Paddle's layout."""

import subprocess

from support import write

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


def checkout_in(tmp_path):
    for path, text in FILES.items():
        write(tmp_path / "Paddle" / path, text)
    for command in "init -q -b develop", "add .", "commit -qm first", "switch -qc change":
        git(tmp_path / "Paddle", *command.split())
    return tmp_path / "Paddle"


def edit(root, path, old, new):
    text = (root / path).read_text()
    assert old in text
    (root / path).write_text(text.replace(old, new))
