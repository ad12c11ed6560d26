"""What the fork server does ahead for its workers changes no verdict, whatever is wrong with the build."""

import os
import subprocess
import sys
import textwrap

import pytest

from support import run, write

PRELUDE = """
    import os, zlib
    import paddle
    from pirmatrix._data.plan import Settings
    from pirmatrix._paddle.trials import TrialRunner
    from pirmatrix._workers.preloading import thread_count
    from pirmatrix._workers.warming_up import MANY_WORKERS, WarmUp

    modes, observe = [], TrialRunner.observe
    TrialRunner.observe = lambda runner, case, mode: modes.append(mode) or observe(runner, case, mode)

    def warm_up(workers=MANY_WORKERS + 3, converts=False, is_on_card=False, **settings):
        warming, threads = WarmUp(Settings(**settings), is_on_card), thread_count()
        for _ in range(workers):
            warming.before_fork([], converts)
        print(*modes, thread_count() - threads)
"""


def printed(code):
    script = textwrap.dedent(PRELUDE) + textwrap.dedent(code)
    env = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "CUDA_VISIBLE_DEVICES": ""}
    return subprocess.run([sys.executable, "-u", "-c", script], env=env, capture_output=True, text=True, check=True)


@pytest.mark.per_build
def test_the_sample_runs_once_converts_nothing_and_leaves_no_thread_and_no_output():
    assert printed("warm_up(converts=True)").stdout == "dynamic legacy pir 0\n"


def test_paddle_is_not_run_ahead_of_a_users_op_file_or_where_it_would_gain_nothing():
    done = printed("""
        warm_up(op_files={"mine": "/somewhere/mine.py"})
        warm_up(op_files={"theirs": "some_package.ops"})
        warm_up(is_on_card=True)
        warm_up(dry_run=True)
        warm_up(workers=MANY_WORKERS)
        warm_up(op_files={"swiglu": "pirmatrix_ops.swiglu"})
    """)
    assert done.stdout.splitlines() == [*["0"] * 5, "dynamic legacy pir 0"]


def test_a_build_whose_sample_crashes_or_leaves_something_behind_is_not_run_ahead():
    done = printed("""
        import threading, time

        def broken(harm, multiply=paddle.multiply):
            paddle.tensor.math.multiply = paddle.multiply = lambda x, y: (harm(), multiply(x, y))[1]
            paddle.multiply.__module__ = multiply.__module__
            warm_up()

        broken(os.abort)
        broken(lambda: threading.Thread(target=time.sleep, args=[60], daemon=True).start())
        broken(lambda: paddle.set_default_dtype("float64"))
        broken(lambda: None)
    """)
    assert done.stdout.splitlines() == [*["0"] * 3, "dynamic legacy pir 0"]
    assert "Abort" not in done.stderr


CALLS = """
    paddle.cross(Tensor([0, 3], "float32"), Tensor([0, 3], "float32"), axis=1)
    paddle.cross(Tensor([0, 3], "float64"), Tensor([0, 3], "float64"), axis=1)
    paddle.cross(Tensor([3, 0], "float32"), Tensor([3, 0], "float32"), axis=0)
    paddle.cross(Tensor([3, 0], "float64"), Tensor([3, 0], "float64"), axis=0)
    paddle.multiply(Tensor([2, 3], "float32"), Tensor([2, 3], "float32"))
    paddle.prod(Tensor([3], "float32", values=[1, 0, 2]))
"""


def test_a_late_worker_gives_the_cells_that_the_first_one_gives(tmp_path):
    late = run(tmp_path, "--calls", write(tmp_path / "calls.txt", CALLS), "-n1")
    first = run(tmp_path, "--calls", "calls.txt", "paddle.multiply", "paddle.prod", "-n1", out="first.json")
    assert late.outcomes("paddle.cross").count("crash") >= 4
    for api in ("paddle.multiply", "paddle.prod"):
        assert late.cells(api) == first.cells(api) != []
