"""Finding ops and their case files: in installed packages, or in the files and folders that `--ops` names."""

import contextlib
import hashlib
import importlib
import importlib.metadata
import os
import sys
import traceback
import types
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .._data.errors import UsageError, suggestion
from .case_files import DEFAULT_CASES, CaseTable, read_cases, with_training
from .models.model import Model
from .op import Op

Definition = Op | Model


@dataclass(frozen=True)
class FoundOp:
    op: Definition
    cases: tuple[CaseTable, ...]
    op_file: str  # an absolute path, or an installed module's name

    @property
    def is_built_in(self) -> bool:
        return not Path(self.op_file).is_absolute()


def find_ops(paths: Sequence[str | Path] = ()) -> dict[str, FoundOp]:
    """The ops under `paths`, or those of the installed packages if there are none, by name."""
    if paths:
        found = [triple for path in paths for triple in _ops_under(Path(path))]
        case_folders = []
    else:
        found = [triple for package in _packages("pirmatrix.ops") for triple in _ops_in_package(package)]
        case_folders = [Path(package.__path__[0]) for package in _packages("pirmatrix.cases")]
        _refuse_orphans(case_folders, [op.name for op, _, _ in found])
    by_name: dict[str, FoundOp] = {}
    for op, file, op_file in found:
        if op.name not in by_name:
            cases = _cases_of(op, [*_case_folders_of(file), *case_folders])
            by_name[op.name] = FoundOp(op, with_training(cases, op), op_file)
        elif (other := by_name[op.name]).op is not op:
            raise UsageError(f"two ops are named {op.name}: in {other.op_file} and in {op_file}")
    return dict(sorted(by_name.items()))


def ops_in(op_file: str) -> list[Definition]:
    """Whatever state the file sets stays set, so a worker takes one file only."""
    module = _import_file(Path(op_file)) if Path(op_file).is_absolute() else importlib.import_module(op_file)
    values = [value if isinstance(value, list | tuple) else [value] for value in vars(module).values()]
    return [item for items in values for item in items if isinstance(item, Definition)]


def _case_folders_of(source: Path) -> list[Path]:
    return [source.parent, source.parent / "cases", source.resolve().parent.parent / "cases"]


def _files_in(folder: Path, suffix: str) -> list[Path]:
    return sorted(p for p in folder.glob("*") if p.suffix.lower() == suffix and not p.name.startswith("."))


def _packages(group: str) -> list[types.ModuleType]:
    names = sorted({point.module for point in importlib.metadata.entry_points(group=group)})
    return [importlib.import_module(name) for name in names]


def _op_files(folder: Path) -> list[Path]:
    return [file for file in _files_in(folder, ".py") if not file.name.startswith("_") and file.name != "conftest.py"]


def _ops_in_package(package: types.ModuleType) -> list[tuple[Definition, Path, str]]:
    files = _op_files(Path(package.__path__[0]))
    return [triple for file in files for triple in _read(file, f"{package.__name__}.{file.stem}")]


def _ops_under(path: Path) -> list[tuple[Definition, Path, str]]:
    if not path.exists():
        raise UsageError(f"--ops {path}: no such file or folder")
    if not path.is_dir() and path.suffix.lower() != ".py":
        raise UsageError(f"--ops {path}: expected a Python file or a folder of them")
    files = _op_files(path) if path.is_dir() else [path]
    found = [triple for file in files for triple in _read(file, str(file.resolve()))]
    if not found:
        raise UsageError(f"--ops {path}: found no Op or Model at the top level of a Python file")
    if path.is_dir():
        _refuse_orphans([path / "cases"], [op.name for op, _, _ in found])
    return found


def _import_file(file: Path) -> types.ModuleType:
    """Import under a package name of our own, so that `ops/random.py` shadows nothing and relative imports work."""
    folder = str(file.parent)
    package = "_pirmatrix_user_" + hashlib.sha256(os.fsencode(folder)).hexdigest()[:12]
    if package not in sys.modules:
        sys.modules[package] = types.ModuleType(package)
        sys.modules[package].__path__ = [folder]
        sys.path.append(folder)
    name = f"{package}.{file.stem}"
    if name not in sys.modules:
        module = sys.modules[name] = types.ModuleType(name)
        module.__file__, module.__package__ = str(file), package
        try:
            exec(compile(file.read_bytes(), file, "exec", dont_inherit=True), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def _read(file: Path, op_file: str) -> list[tuple[Definition, Path, str]]:
    """This process starts the workers and judges, so what the file sets in it is undone."""
    environment, folder, resolved = dict(os.environ), Path.cwd(), file.resolve()
    try:
        with contextlib.redirect_stdout(sys.stderr), np.errstate(**np.geterr()), warnings.catch_warnings():
            return [(op, file, op_file) for op in ops_in(op_file)]
    except SyntaxError as error:
        where = file if error.filename in (None, str(resolved)) else error.filename
        raise UsageError(f"{where}:{error.lineno or 1}: {error.msg}") from None
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f":{frame.lineno}" for frame in frames if Path(frame.filename) == resolved]
        raise UsageError(f"{file}{lines[-1] if lines else ''}: {type(error).__name__}: {error}") from None
    finally:
        os.chdir(folder)
        for name in os.environ.keys() - environment.keys():
            del os.environ[name]
        os.environ.update(environment)


def _cases_of(op: Definition, folders: Iterable[Path]) -> tuple[CaseTable, ...]:
    for folder in folders:
        named = [file for file in _files_in(folder, ".toml") if file.stem.lower() == op.name.lower()]
        if named:
            return read_cases(max(named, key=lambda file: file.stem == op.name), op)
    return DEFAULT_CASES


def _refuse_orphans(folders: Iterable[Path], names: Sequence[str]) -> None:
    """A misnamed case file would silently leave its op with one default case."""
    lowered = {name.lower() for name in names}
    for file in (file for folder in folders for file in _files_in(folder, ".toml")):
        if file.stem.lower() not in lowered:
            raise UsageError(f"{file}: there is no op named {file.stem}.{suggestion(file.stem, names)}")
