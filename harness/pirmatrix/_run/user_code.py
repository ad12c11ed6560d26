"""The user's files that a run depends on. Other machines get a copy, and a resumed run must find them unchanged."""

import ast
import contextlib
from collections.abc import Iterator
from pathlib import Path

import msgspec

from .._data.files import blaming
from .._data.plan import Settings


class UserCode(msgspec.Struct, frozen=True):
    contents: dict[str, bytes] = {}  # by path: the files that define the ops, and what they import from their folders
    uses_installed_ops: bool = False

    def unpack(self, root: Path) -> dict[str, str]:
        """Lay the files out under `root` as they were under `/`. Returns where each is now."""
        copies = {path: root / path.lstrip("/") for path in self.contents}
        for path, copy in copies.items():
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(self.contents[path])
        return {path: str(copy) for path, copy in copies.items()}


def read_user_code(settings: Settings) -> UserCode:
    """No more than the ops need, since `--ops` may name a file in a folder that holds anything."""
    files = list(map(Path, dict.fromkeys(settings.op_files.values())))
    waiting = list(filter(Path.is_absolute, files))
    folders = list(dict.fromkeys(file.parent for file in waiting))
    contents: dict[str, bytes] = {}
    while waiting:
        if str(file := waiting.pop()) not in contents:
            with blaming(file):
                data = contents[str(file)] = file.read_bytes()
            waiting += _imported(file, data, folders)
    return UserCode(contents, not all(map(Path.is_absolute, files)))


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
