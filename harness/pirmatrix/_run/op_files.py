"""The user's files that a run rests on. Other machines get a copy, and a resumed run must find them unchanged."""

from __future__ import annotations

import ast
import contextlib
from collections.abc import Iterator
from pathlib import Path

from .._data.errors import UsageError
from .._data.plan import Settings
from .orders import OpFiles


def op_files(settings: Settings) -> OpFiles:
    """No more than the ops need, since `--ops` may name a file in a folder that holds anything."""
    sources = list(filter(Path.is_absolute, map(Path, dict.fromkeys(settings.op_files.values()))))
    folders = list(dict.fromkeys(source.parent for source in sources))
    contents: dict[str, bytes] = {}
    waiting = list(sources)
    while waiting:
        if str(file := waiting.pop()) not in contents:
            try:
                data = contents[str(file)] = file.read_bytes()
            except OSError as error:
                raise UsageError(f"{file}: {error.strerror}") from None
            waiting += _imported(file, data, folders)
    return OpFiles(tuple(map(str, sources)), contents)


def _imported(file: Path, source: bytes, folders: list[Path]) -> Iterator[Path]:
    """Read from the source, because an import inside `call` has not happened in this process."""
    with contextlib.suppress(SyntaxError, ValueError):  # a worker that imports it will say so
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import):
                yield from (found for name in node.names for found in _modules(folders, name.name))
            elif isinstance(node, ast.ImportFrom):
                roots = list(file.parents[node.level - 1 : node.level]) if node.level else folders
                yield from (found for name in node.names for found in _modules(roots, node.module, name.name))


def _modules(roots: list[Path], *dotted: str | None) -> Iterator[Path]:
    for path in roots:
        for part in ".".join(filter(None, dotted)).split("."):
            yield from filter(Path.is_file, (path / f"{part}.py", path / part / "__init__.py"))
            path /= part
