"""Which kernel an operator needs, and what a card's errors mean, on the installed build's own kernel table."""

import json
import subprocess
import sys

import pytest

from pirmatrix._data.case import CaseInfo
from pirmatrix._data.host import Host
from pirmatrix._data.kernels import KernelTable
from pirmatrix._data.plan import CaseMaker, Job, Settings
from pirmatrix._data.results import Build
from pirmatrix._data.trials import FORWARD, Failure, Trial
from pirmatrix._judging.cells import judge_mode
from pirmatrix._judging.observations import Observations
from support import IS_GPU_BUILD, run, write

LEGACY_FALLBACKS = """
    import json, sys, zlib
    import paddle
    from pirmatrix._data.plan import Settings
    from pirmatrix._paddle import build, compat, fallbacks

    host = build.describe_host(Settings(device=sys.argv[1], dry_run=True))

    def data(name, shape, dtype):
        value = paddle.static.data(name, shape, dtype)
        value.stop_gradient = False
        return value

    def backward(output, x):
        paddle.static.gradients([output], [x], [data("dy", output.shape, output.dtype)])

    def real():
        backward(paddle.real(x := data("x", [4], "complex64")), x)

    def renamed():
        x = data("x", [2, 2, 2], "float32")
        backward(paddle.flatten(paddle.linalg.det(paddle.nn.functional.hardshrink(x))), x)

    def constants():
        paddle.arange(3), paddle.linspace(0, 1, 3)

    def drawn():
        paddle.normal(data("x", [4], "float32"))

    def transformer():
        half, single = data("x", [2, 4, 8], "float16"), data("scale", [8], "float32")
        block = paddle.static.default_main_program().global_block()
        op = block.desc.append_op()
        op.set_type("fused_multi_transformer")
        op.set_input("X", [half.name])
        op.set_input("LnScale", [single.name])
        block._sync_with_cpp()

    found = {}
    for name in sys.argv[2:]:
        with compat.static_mode("legacy"), paddle.static.program_guard(program := paddle.static.Program()):
            globals()[name]()
            found[name] = list(fallbacks._missing_from_device(program, host))
    print(json.dumps(found))
"""


@pytest.mark.per_build
def test_legacy_mode_wants_one_kernel_for_an_operator(tmp_path):
    names = ["real", "renamed", "constants", "drawn", *["transformer"] * IS_GPU_BUILD]
    command = [sys.executable, write(tmp_path / "probe.py", LEGACY_FALLBACKS), "gpu" if IS_GPU_BUILD else "cpu", *names]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout.splitlines()[-1]) == {name: [] for name in names}


def test_a_dry_run_knows_that_a_real_cotangent_may_need_a_complex_kernel(tmp_path):
    result = run(tmp_path, "--dry-run", "--call", 'paddle.real(Tensor([4],"complex64"), )')
    assert "real_grad" in result.cell("paddle.real")["graph"]
    assert result.outcomes("paddle.real") == ["not-run", "pass", "pass"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("(External) CUDA error(209), no kernel image is available for execution on the device.", "unsupported-card"),
        ("(External) CUBLAS error(3). [Hint: 'CUBLAS_STATUS_ALLOC_FAILED'.]", "out-of-memory"),
    ],
)
def test_what_a_card_cannot_do_is_no_fault_of_paddles(text, cause):
    host = Host(Build(accelerator="gpu"), "gpu", KernelTable({}, {}, {}), cards=(0,))
    trials = [Trial(FORWARD, failure=Failure("OSError", text))]
    case = CaseInfo("float32", "", {}, 1.0, (), has_reference=True)
    job = Job("op", "basic", "float32", CaseMaker())
    cell = judge_mode(
        Observations(job, case, host, Settings(), ("pir",), lambda _: trials, lambda *_: None), "pir"
    ).cell
    assert (cell.outcome, cell.causes) == ("not-run", [cause])
