"""What the ways to run a saved model share: its files under plain names, and why it may not load."""

import contextlib
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

import paddle
from paddle.base import core

from .._cases.saved.files import PARAMETERS, read_graph
from .._cases.saved.legacy_file import LegacyFile
from .._data.case import SavedFiles
from .._data.errors import LoadRefused
from .._data.modes import Ir
from .._data.trials import Lacking, Trial
from . import compat
from .operators import pir_operators

_NO_PIR_OP = re.compile(r"should have corresponding OpInfo")


@contextlib.contextmanager
def linked(files: SavedFiles) -> Iterator[str]:
    """A prefix with only the program and the parameters behind it. `jit.load` would unpickle a third file."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, f"model{files.suffix}").symlink_to(files.program)
        if files.parameters:
            Path(folder, f"model{PARAMETERS}").symlink_to(files.parameters)
        yield f"{folder}/model"


@contextlib.contextmanager
def refusal_by(loader: str, files: SavedFiles, ir: Ir) -> Iterator[None]:
    """A loader that is for one IR is not at fault if it raises on a file of the other."""
    try:
        yield
    except Exception as error:
        if files.ir == ir:
            raise
        raise LoadRefused(f"{loader} refuses a {files.suffix} file") from error


@contextlib.contextmanager
def lacking_operators_noted(files: SavedFiles, trial: Trial, is_own: bool = False) -> Iterator[None]:
    """Paddle stops at the first operator that it lacks, so on a failure all are looked up.

    `is_own` says that this build has just saved the files.
    """
    try:
        yield
    except LoadRefused:
        raise
    except Exception as error:
        graph = read_graph(files.program)
        names = dict.fromkeys(it.name for it in (*graph.operators, *graph.nested) if "." not in it.name)
        known = names if is_own else set(core.get_all_op_names()) if graph.ir == "legacy" else pir_operators()
        unknown = [name for name in names if name not in known and name.rstrip("_") not in known]
        untranslated = _untranslated(graph) if isinstance(graph, LegacyFile) and _NO_PIR_OP.search(str(error)) else ()
        trial.ops = list(names)
        trial.lacking = Lacking(graph.ir, unknown, [name for name in untranslated if name not in unknown])
        raise


def _untranslated(graph: LegacyFile) -> Iterator[str]:
    for name, index in {it.name: index for index, it in enumerate(graph.operators)}.items():
        try:
            with compat.static_mode("legacy"):
                paddle.pir.translate_to_pir(core.ProgramDesc(graph.alone(index)))
        except Exception as error:
            yield from [name] if _NO_PIR_OP.search(str(error)) else []
