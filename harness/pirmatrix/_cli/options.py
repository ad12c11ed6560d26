"""Options and output that several commands share."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from rich.console import Console

PIPED_WIDTH = 160

OpNames = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[OP]...",
        help="Ops or APIs, by name or glob, such as paddle.prod. Default: the built-in ops.",
        show_default=False,
    ),
]
WholeApi = Annotated[
    bool,
    typer.Option("--all", help="The built-in ops, the catalogue of public APIs and the programs, beside your own."),
]
OpsPaths = Annotated[
    list[Path] | None,
    typer.Option("--ops", metavar="PATH", help="A file or folder of your own ops, in place of the built-in ones."),
]
CallLists = Annotated[
    list[Path] | None,
    typer.Option(
        "--calls", metavar="FILE", help="A call list in PaddleAPITest's format, in place of the built-in ops."
    ),
]
CallLines = Annotated[
    list[str] | None, typer.Option("--call", metavar="LINE", help="One line of a call list. It may be repeated.")
]
SavedModels = Annotated[
    list[Path] | None,
    typer.Option("--model", metavar="PATH", help="A saved model: its folder, its .pdmodel or .json, or their prefix."),
]
InputShapes = Annotated[
    list[str] | None, typer.Option("--input", metavar="NAME=SHAPE", help="A saved model's input, as in x=1,3,48,64.")
]
RealInputs = Annotated[
    Path | None, typer.Option("--inputs", metavar="FILE", help="A saved model's real inputs: .npz or .npy.")
]
SourceFolder = Annotated[
    Path | None, typer.Option("--source", metavar="DIR", help="A checkout of Paddle, to read which kernels it has.")
]
Verbose = Annotated[bool, typer.Option("--verbose", "-v", help="Show everything, however long.")]


def make_console() -> "Console":
    from rich.console import Console

    width = None if sys.stdout.isatty() or "COLUMNS" in os.environ else PIPED_WIDTH
    return Console(file=sys.stdout, width=width, markup=False, highlight=False, emoji=False)
