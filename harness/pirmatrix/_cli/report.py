"""`pirmatrix report`."""

import io
import sys
from pathlib import Path
from typing import Annotated

import typer

from .._data.errors import UsageError
from .._data.text import printable
from .._report import formats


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
) -> None:
    """Show how many ops are migrated, what blocks the rest, and on what evidence."""
    from .._data.files import check_writable, write_atomically
    from .._data.journal import unfinished_run
    from .._data.results_file import read_results
    from .._report.model import build_report

    if out is not None:
        check_writable(out)
        if out.exists() and any(path.exists() and out.samefile(path) for path in paths):
            raise UsageError(f"{out} is one of the results files. Name another file with --out.")
    name = _format_name(format_name, out)
    content = build_report({str(path): read_results(path) for path in paths})
    for path in paths:
        if journal := unfinished_run(path):
            print(printable(f"Warning: the latest run to {path} has not finished: {journal} exists."), file=sys.stderr)
    if out is None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding=None if name == "terminal" else "utf-8", errors="replace")
        formats.load(name).write(content, sys.stdout)
    else:
        text = io.StringIO()
        formats.load(name).write(content, text)
        write_atomically(out, text.getvalue().encode())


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
