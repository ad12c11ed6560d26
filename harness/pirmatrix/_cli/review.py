"""`pirmatrix review`."""

import shutil
import textwrap
from pathlib import Path
from typing import Annotated

import typer

from .._data.errors import UsageError


def review(
    source: Annotated[Path, typer.Option(metavar="DIR", help="The top folder of a git checkout of Paddle.")],
    base: Annotated[str, typer.Option(metavar="REV", help="The branch or commit that the change started from.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    as_comment: Annotated[bool, typer.Option("--markdown", help="Print Markdown that fits a PR comment.")] = False,
) -> None:
    """Say which public APIs a change to Paddle reaches, and what each has and lacks under PIR. It needs no build."""
    import msgspec

    from .._report.formats.markdown.review import as_markdown
    from .._review import reviewing, showing

    if as_json and as_comment:
        raise UsageError("give --json or --markdown, not both")
    found = reviewing.review(source, base)
    if as_json:
        print(msgspec.json.format(msgspec.json.encode(found), indent=1).decode())
    elif as_comment:
        print(as_markdown(found), end="")
    else:
        print(*showing.as_text(found, _wrapped), sep="\n")


def _wrapped(text: str, indent: int) -> str:
    """A path stays whole, so that it can be clicked."""
    width, margin = shutil.get_terminal_size().columns, " " * indent
    return textwrap.TextWrapper(width, margin, 2 * margin, break_long_words=False, break_on_hyphens=False).fill(text)
