"""The command line. Each command imports what it needs when it runs, so that `--help` stays quick."""

from __future__ import annotations

import atexit
import gc
import io
import sys

import typer

from .._data.errors import UsageError
from .._data.text import printable
from .explain import explain
from .gate import gate
from .listing import list_ops
from .operators import kernels
from .report import report
from .run import run

app = typer.Typer(
    help="Which PaddlePaddle ops work under PIR, which don't, why, and on what evidence.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(run)
app.command("list")(list_ops)
app.command()(report)
app.command()(gate)
app.command()(explain)
app.command()(kernels)


def main() -> None:
    atexit.register(gc.freeze)  # the last collection would only delay the exit
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        app(prog_name="pirmatrix")
    except UsageError as error:
        print(f"pirmatrix: {printable(str(error))}", file=sys.stderr)
        sys.exit(2)
