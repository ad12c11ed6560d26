"""Finding ops and their case files: in installed packages, or in the files and folders that `--ops` names."""

from __future__ import annotations

import contextlib
import hashlib
import importlib
import importlib.metadata
import sys
import traceback
import types
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from .._errors import UsageError, suggestion
from .cases import DEFAULT_CASES, Case, read_cases
from .op import Op
from .plan import Settings


@dataclass(frozen=True)
class Entry:
    op: Op
    cases: tuple[Case, ...]
    source: Path


def load(paths: Sequence[str | Path] = ()) -> dict[str, Entry]:
    """The ops under `paths`, or those of the installed packages if there are none, by name."""
    if paths:
        found = [pair for path in paths for pair in _ops_under(Path(path))]
        case_folders = []
    else:
        found = [pair for package in _packages("pirmatrix.ops") for pair in _ops_in_package(package)]
        case_folders = [Path(package.__path__[0]) for package in _packages("pirmatrix.cases")]
        _refuse_orphans(case_folders, [op.name for op, _ in found])
    entries: dict[str, Entry] = {}
    for op, source in found:
        if op.name not in entries:
            entries[op.name] = Entry(op, _cases_of(op, [*case_folders_of(source), *case_folders]), source)
        elif (other := entries[op.name]).op is not op:
            raise UsageError(f"two ops are named {op.name}: in {other.source} and in {source}")
    return dict(sorted(entries.items()))


def load_for(settings: Settings) -> dict[str, Entry]:
    """The ops that a run needs. One that has only call lists needs none."""
    entries = {} if settings.ops == () else load(settings.ops_paths)
    return entries if settings.ops is None else {name: entries[name] for name in settings.ops}


def case_folders_of(source: Path) -> list[Path]:
    return [source.parent, source.parent / "cases", source.resolve().parent.parent / "cases"]


def files_in(folder: Path, suffix: str) -> list[Path]:
    return sorted(p for p in folder.glob("*") if p.suffix.lower() == suffix and not p.name.startswith("."))


def _packages(group: str) -> list[types.ModuleType]:
    names = sorted({point.module for point in importlib.metadata.entry_points(group=group)})
    return [importlib.import_module(name) for name in names]


def _op_files(folder: Path) -> list[Path]:
    return [file for file in files_in(folder, ".py") if not file.name.startswith("_") and file.name != "conftest.py"]


def _ops_in_package(package: types.ModuleType) -> Iterator[tuple[Op, Path]]:
    for file in _op_files(Path(package.__path__[0])):
        with _blaming(file):
            module = importlib.import_module(f"{package.__name__}.{file.stem}")
        yield from ((op, file) for op in _top_level_ops(module))


def _ops_under(path: Path) -> list[tuple[Op, Path]]:
    if not path.exists():
        raise UsageError(f"--ops {path}: no such file or folder")
    if not path.is_dir() and path.suffix.lower() != ".py":
        raise UsageError(f"--ops {path}: expected a Python file or a folder of them")
    files = _op_files(path) if path.is_dir() else [path]
    found = [(op, file) for file in files for op in _top_level_ops(_import_file(file))]
    if not found:
        raise UsageError(f"--ops {path}: found no Op at the top level of a Python file")
    if path.is_dir():
        _refuse_orphans([path / "cases"], [op.name for op, _ in found])
    return found


def _import_file(file: Path) -> types.ModuleType:
    """Import under a package name of our own, so that `ops/random.py` shadows nothing and relative imports work."""
    folder = str(file.resolve().parent)
    package = "_pirmatrix_user_" + hashlib.sha256(folder.encode()).hexdigest()[:12]
    if package not in sys.modules:
        sys.modules[package] = types.ModuleType(package)
        sys.modules[package].__path__ = [folder]
        sys.path.append(folder)
    name = f"{package}.{file.stem}"
    if name not in sys.modules:
        module = sys.modules[name] = types.ModuleType(name)
        module.__file__, module.__package__ = str(file.resolve()), package
        try:
            with _blaming(file):
                exec(compile(file.read_bytes(), module.__file__, "exec", dont_inherit=True), vars(module))
        except UsageError:
            del sys.modules[name]
            raise
    return sys.modules[name]


@contextlib.contextmanager
def _blaming(file: Path) -> Iterator[None]:
    try:
        with contextlib.redirect_stdout(sys.stderr):
            yield
    except SyntaxError as error:
        raise UsageError(f"{error.filename or file}:{error.lineno or 1}: {error.msg}") from None
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f":{frame.lineno}" for frame in frames if Path(frame.filename) == file.resolve()]
        raise UsageError(f"{file}{lines[-1] if lines else ''}: {type(error).__name__}: {error}") from None


def _top_level_ops(module: types.ModuleType) -> Iterator[Op]:
    for value in list(vars(module).values()):
        yield from (item for item in (value if isinstance(value, list | tuple) else [value]) if isinstance(item, Op))


def _cases_of(op: Op, folders: Iterable[Path]) -> tuple[Case, ...]:
    for folder in folders:
        named = [file for file in files_in(folder, ".toml") if file.stem.lower() == op.name.lower()]
        if named:
            return read_cases(max(named, key=lambda file: file.stem == op.name), op)
    return DEFAULT_CASES


def _refuse_orphans(folders: Iterable[Path], names: Sequence[str]) -> None:
    """A misnamed case file would silently leave its op with one default case."""
    lowered = {name.lower() for name in names}
    for file in (file for folder in folders for file in files_in(folder, ".toml")):
        if file.stem.lower() not in lowered:
            raise UsageError(f"{file}: there is no op named {file.stem}.{suggestion(file.stem, names)}")
