"""The user's files that a run rests on. Other machines get a copy, and a resumed run must find them unchanged."""

from __future__ import annotations

import ast
import contextlib
from collections.abc import Iterator
from pathlib import Path

from .._errors import UsageError
from .._registry.loader import case_folders_of, files_in, load_for
from .._registry.plan import Settings
from .orders import OpFiles


def op_files(settings: Settings) -> OpFiles:
    """No more than the ops need, since `--ops` may name a file in a folder that holds anything."""
    entries = load_for(settings) if settings.ops_paths else {}
    sources = list(dict.fromkeys(entry.source.resolve() for entry in entries.values()))
    folders = list(dict.fromkeys(source.parent for source in sources))
    names = {name.lower() for name in entries}
    case_folders = {folder for source in sources for folder in case_folders_of(source)}
    cases = [file for folder in case_folders for file in files_in(folder, ".toml") if file.stem.lower() in names]
    contents: dict[str, bytes] = {}
    waiting = [*sources, *cases]
    while waiting:
        if str(file := waiting.pop()) not in contents:
            try:
                data = contents[str(file)] = file.read_bytes()
            except OSError as error:
                raise UsageError(f"{file}: {error.strerror}") from None
            waiting += _imported(file, data, folders) if file.suffix.lower() == ".py" else ()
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
