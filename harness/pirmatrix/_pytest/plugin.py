"""The pytest plugin's options. pytest loads this wherever pirmatrix is installed, so it imports nothing until asked."""

import os

import pytest

_ASKING = "--pirmatrix, --pirmatrix-all, --pirmatrix-ops, --pirmatrix-calls or --pirmatrix-call"


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("pirmatrix", "pirmatrix: Paddle's ops in dynamic, legacy static and PIR mode").addoption

    def add_list(option: str, metavar: str, text: str) -> None:
        add(option, action="append", default=[], metavar=metavar, help=text)

    add("--pirmatrix", action="store_true", help="Add a test for each cell of the built-in ops.")
    add("--pirmatrix-all", action="store_true", help="The same, and for each cell of the catalogue of public APIs.")
    add_list("--pirmatrix-ops", "PATH", "Add a test for each cell of a file or folder of your own ops.")
    add_list("--pirmatrix-calls", "FILE", "Add a test for each cell of a call list in PaddleAPITest's format.")
    add_list("--pirmatrix-call", "LINE", "Add a test for each cell of one line of a call list.")
    add("--pirmatrix-baseline", metavar="FILE", help="Compare cells with a baseline. Its known failures are xfails.")
    add_list("--pirmatrix-only", "OP", "Only these ops, by name or glob.")
    add_list("--pirmatrix-case", "NAME", "Only these cases, by name or glob.")
    add_list("--pirmatrix-dtype", "NAME", "Only these dtypes.")
    add_list("--pirmatrix-modes", "LIST", "Default: dynamic,legacy,pir.")
    add_list("--pirmatrix-vary", "LIST", "Also take derived cases: values, shapes, layout or all.")
    add("--pirmatrix-order", type=int, default=1, metavar="N", help="2 also checks second derivatives.")
    add_list("--pirmatrix-against", "JUDGE", "Another judge: torch, or a file that `pirmatrix run --record` wrote.")
    add("--pirmatrix-full", action="store_true", help="Take the extended cases too.")
    add("--pirmatrix-device", default="auto", metavar="NAME", help="auto, cpu, gpu, gpu:0,1, xpu or a custom device.")
    add("--pirmatrix-dry-run", action="store_true", help="Only inspect the programs. The device need not be there.")
    text = "Leave ops that lack a CPU kernel blocked."
    add("--pirmatrix-no-stand-ins", action="store_false", dest="pirmatrix_stand_ins", help=text)
    add("--pirmatrix-seed", type=int, default=0, metavar="N", help="Inputs depend on this and the cell's id alone.")
    add("--pirmatrix-timeout", type=float, default=60, metavar="SECONDS", help="How long one cell may take.")


def pytest_configure(config: pytest.Config) -> None:
    option = config.option
    if "PIRMATRIX_TRACE" in os.environ:
        config.pluginmanager.import_plugin(f"{__package__}.traced")
    if (
        option.pirmatrix
        or option.pirmatrix_all
        or option.pirmatrix_ops
        or option.pirmatrix_calls
        or option.pirmatrix_call
    ):
        from .collection import Collection

        config.pluginmanager.register(Collection(config), "pirmatrix-cells")
        return
    # Settings may wait in `addopts`. Whoever types one expects cells, and must not take a run without any for a pass.
    for argument in map(str, config.invocation_params.args):
        if argument.startswith("--pirmatrix-"):
            raise pytest.UsageError(f"{argument.partition('=')[0]} needs {_ASKING}")
