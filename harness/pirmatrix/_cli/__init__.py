"""The command line. Each command imports what it needs when it runs, so that `--help` stays quick."""

import atexit
import gc
import io
import os
import sys
from typing import Annotated, Any, TextIO

import typer

from .._data.errors import UsageError
from .._data.text import printable
from .explain import explain
from .gate import gate
from .listing import list_ops
from .operators import kernels
from .report import report
from .review import review
from .run import RunCommand, run
from .trace import trace

app = typer.Typer(
    help="Which PaddlePaddle ops work under PIR, which don't, why, and on what evidence.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command(cls=RunCommand)(run)
app.command("list")(list_ops)
app.command()(report)
app.command()(gate)
app.command()(explain)
app.command()(kernels)
app.command()(review)
app.command(context_settings={"allow_interspersed_args": False})(trace)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from .._run.identity import pirmatrix_version

        print(f"pirmatrix {pirmatrix_version()}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Typer takes the program's own options from this signature."""


class _Output(io.FileIO):
    """A write that fails does not stop the command, which may have files to write and a verdict to give."""

    error: OSError | None = None

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if not isinstance(error, ConnectionError):  # a reader that has left, as `head` does, is no failure
                self.error = error
            return len(data)


def _guarded(stream: TextIO | None) -> tuple[TextIO, _Output]:
    raw = _Output(stream.fileno(), "w", closefd=False) if stream else _Output(os.devnull, "w")
    encoding = stream.encoding if stream else None
    return io.TextIOWrapper(io.BufferedWriter(raw), encoding, errors="replace", line_buffering=True), raw


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # or NumPy keeps a thread busy on each core, in each node
    atexit.register(gc.freeze)  # the last collection would only delay the exit
    (sys.stdout, output), (sys.stderr, _) = _guarded(sys.stdout), _guarded(sys.stderr)
    try:
        try:
            app(prog_name="pirmatrix")
        finally:
            sys.stdout.flush()
            if output.error:
                raise UsageError(f"cannot write to standard output: {output.error.strerror}")
    except UsageError as error:
        print(f"pirmatrix: {printable(str(error))}", file=sys.stderr)
        sys.exit(2)
