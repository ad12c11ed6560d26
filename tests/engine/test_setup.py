"""What a worker does once, and what must not cost it its life or a cell its time."""

import re

import pytest

from support import RELEASE, ROOT, run, write

OPS = """
    import functools
    import os
    import time

    import numpy as np

    from pirmatrix import Op


    def log(word):
        with open(os.environ["LOG"], "a") as file:
            print(word, os.getpid(), file=file)


    @functools.cache
    def library():
        return np.ones(200 * 2**17)


    def loading(paddle, x):
        library()
        log("call")
        return paddle.scale(x, 2.0)


    def spying(paddle):
        real = paddle.jit.to_static
        paddle.jit.to_static = lambda *given, **named: log(named.get("backend", "default")) or real(*given, **named)


    def op(name, call=lambda paddle, x: paddle.scale(x, 2.0), **more):
        return Op(name, lambda rng: {"x": rng.normal(size=3)}, call, lambda x: 2 * x, **more)


    ops = [
        op("large_library", loading),
        op("slow", setup=lambda paddle: log("setup") or time.sleep(4)),
        op("broken", setup=lambda paddle: 1 / 0),
        op("converted", setup=spying),
    ]
"""


def run_ops(folder, *arguments):
    result = run(folder, "--ops", write(folder / "ops.py", OPS), "-n", 1, *arguments, env={"LOG": str(folder / "log")})
    return result, [tuple(line.split()) for line in (folder / "log").read_text().splitlines()]


def test_memory_that_is_taken_once_does_not_retire_a_worker(tmp_path):
    result, log = run_ops(tmp_path, "large_library")
    assert result.outcomes("large_library") == ["pass"] * 3
    assert len(set(log)) == 1


def test_set_up_runs_once_for_the_selected_ops_and_outside_the_timeout(tmp_path):
    result, log = run_ops(tmp_path, "slow", "--timeout", 3)
    assert result.outcomes("slow") == ["pass"] * 3
    assert [word for word, _ in log] == ["setup"]


def test_a_failed_set_up_is_its_own_ops_bug_and_to_static_asks_for_no_compiler(tmp_path):
    result, log = run_ops(tmp_path, "broken", "converted", "--modes", "pir,to_static")
    assert result.verdict("broken") == ("unverified", ["op-bug"])
    assert "setup() failed with ZeroDivisionError" in result.message("broken")
    assert result.outcomes("converted") == ["pass"] * 2
    assert {word for word, _ in log} == {"None"}


@pytest.mark.skipif(RELEASE != "3.3.1", reason="the manual's example is for the default build")
@pytest.mark.slow
def test_the_manuals_custom_operator_is_migrated(tmp_path):
    page = (ROOT / "docs/ops.md").read_text()
    for name, text in re.findall(r"`(custom/[\w.]+)`:\n\n```\w+\n(.*?)```", page, re.DOTALL):
        write(tmp_path / name, text)
    result = run(tmp_path, "--ops", "custom", "-n", 1, env={"PADDLE_EXTENSION_DIR": str(tmp_path / "built")})
    assert result.verdict("cube") == ("migrated", [])
    assert result.cell("cube")["backward"] == "pass"
