"""`pirmatrix report`."""

import io
import sys
from pathlib import Path
from typing import Annotated, TextIO

import typer

from .._data.errors import UsageError
from .._data.text import printable
from .._report import formats
from .options import Verbose


def report(
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="RESULTS...", help="Shards of one run are merged. Other runs stand side by side."),
    ],
    format_name: Annotated[
        str | None,
        typer.Option(
            "--format",
            metavar="NAME",
            help="terminal, markdown, html or junit. Default: by --out's suffix, or terminal.",
        ),
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="The file to write. Default: print it.")] = None,
    verbose: Verbose = False,
) -> None:
    """Show how many ops are migrated, what blocks the rest, and on what evidence."""
    from .._data.files import check_output, writing_atomically
    from .._data.journal import unfinished_run
    from .._data.results_file import read_results
    from .._report.model import build_report

    if out is not None:
        check_output(out, "--out", "a report", formats.holds_report, paths)
    name = _format_name(format_name, out)
    content = build_report({str(path): read_results(path) for path in paths})
    for path in paths:
        if journal := unfinished_run(path):
            print(printable(f"Warning: the latest run to {path} has not finished: {journal} exists."), file=sys.stderr)

    def write(file: TextIO) -> None:
        if name == "terminal":
            from .._report.formats import terminal

            terminal.write(content, file, paths, verbose=verbose)
        else:
            formats.load(name).write(content, file)

    if out is None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding=None if name == "terminal" else "utf-8", errors="replace")
        write(sys.stdout)
    else:
        with writing_atomically(out) as file, io.TextIOWrapper(file, "utf-8", newline="") as text:
            write(text)


def _format_name(given: str | None, out: Path | None) -> str:
    if given is not None:
        name = given.strip().lower()
        if name not in formats.SUFFIXES:
            raise UsageError(f"unknown format {given!r}. Choose from {', '.join(formats.SUFFIXES)}.")
        return name
    suffix = out.suffix.lower() if out else ""
    for name, suffixes in formats.SUFFIXES.items():
        if suffix in suffixes:
            return name
    raise UsageError(
        f"cannot tell the format from the name {out}. Add --format, or end it in .html, .md, .xml or .txt."
    )
