"""Tracing a file of tests: its calls, and which of its tests really executed a PIR program."""

import pytest

from support import on_latest, pirmatrix, write

TESTS = """
    import inspect, unittest
    import numpy as np
    import paddle

    def in_static_mode(guard, runs=True):
        with guard():
            paddle.enable_static()
            with paddle.static.program_guard(paddle.static.Program(), paddle.static.Program()):
                out = paddle.static.data("x", [2]) + paddle.static.create_parameter([2], "float32")
                executor = paddle.static.Executor()
                executor.run(paddle.static.default_startup_program())
                if runs:
                    executor.run(feed={"x": np.ones(2, "float32")}, fetch_list=[out])
        paddle.disable_static()

    def cosine(x):
        return x.cos()

    class Roll(unittest.TestCase):
        def test_by_parameter_names(self):  # as OpTest calls an API
            given = {"x": paddle.ones([2, 3]), "shifts": 1}
            paddle.roll(*[given.get(name) for name in inspect.getfullargspec(paddle.roll).args])

        def test_pir(self):
            in_static_mode(paddle.pir_utils.IrGuard)

        def test_only_built(self):
            in_static_mode(paddle.pir_utils.IrGuard, runs=False)

        def test_legacy(self):
            in_static_mode(paddle.pir_utils.OldIrGuard)

        def test_converted(self):
            paddle.jit.to_static(cosine, full_graph=True)(paddle.ones([2]))
            self.fail()

    @unittest.skipIf(True, "needs a GPU")
    class OnGpu(unittest.TestCase):
        def test_pir(self):
            in_static_mode(paddle.pir_utils.IrGuard)

    if __name__ == "__main__":
        unittest.main()
    """


@on_latest
@pytest.mark.parametrize("command", [["test_roll.py"], ["-m", "pytest", "-pno:cacheprovider", "test_roll.py"]])
def test_the_tests_are_counted_by_what_they_were_seen_to_execute(tmp_path, command):
    write(tmp_path / "test_roll.py", TESTS)
    process = pirmatrix("trace", "--", *command, cwd=tmp_path)
    assert process.returncode == 1
    assert "2/6 tests executed a PIR program, 3 did not; skipped here: 1" in process.stderr
    lines = (tmp_path / "calls.txt").read_text().replace("test_roll.py::", "").splitlines()
    assert set(lines[-6:]) == {
        *(f"# No PIR program: Roll::test_{name}" for name in ("by_parameter_names", "only_built", "legacy")),
        "# Skipped here: OnGpu::test_pir",
        "# PIR program: Roll::test_pir",
        "# PIR program: Roll::test_converted (failed)",
    }
    (roll,) = (line for line in lines if line.startswith("paddle.roll("))
    assert roll.endswith("1, None, None, )  # at Roll::test_by_parameter_names")
