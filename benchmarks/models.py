"""Whole models: against a bare script, with a fault to locate, and at ten times the depth."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from pirmatrix._data.results_file import read_results

from . import model_files
from .figures import Figure, ratio
from .measuring import COMMAND, MIB, Cost, of_command

# As in a worker, apart from the junk in fresh memory: that is a check, so its time is ours.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def figures(folder: Path) -> Iterator[Figure]:
    script = [sys.executable, str(Path(__file__).with_name("bare_resnet.py")), *map(str, model_files.IMAGES)]
    bare, ours = of_command(script, folder, os.environ | _ONE_THREAD).cpu, _run(folder, "resnet").cpu
    yield ratio("ResNet-18 / the same passes in a bare script", ours, bare, "s of CPU", at_most=2)

    shallow, deep = (max(_run(folder, f"stack{depth}").memory) for depth in model_files.DEPTHS)
    yield ratio("Peak memory, ten times the depth / once", deep, shallow, "MiB", at_most=10)
    added = (model_files.DEPTHS[1] - model_files.DEPTHS[0]) * model_files.BYTES_IN_BLOCK / MIB
    yield ratio("Added memory / added parameters", deep - shallow, added, "MiB")

    extra = _run(folder, "faulty", model_files.FAULTY_LAYER).cpu - ours
    yield ratio("What a fault adds to ResNet-18's time / that time", extra, ours, "s of CPU", at_most=3)


def _run(folder: Path, model: str, faulty_layer: str | None = None) -> Cost:
    options = ["--ops", model_files.__file__, "--modes=dynamic,pir,to_static", "--device=cpu", "-n1", "--timeout=600"]
    cost = of_command([COMMAND, "run", model, *options], folder)
    cells = read_results(folder / "results.json").cells
    found = [(it.outcome, it.first_difference and it.first_difference.layer) for it in cells]
    if found != [("pass", None), *2 * [("mismatch" if faulty_layer else "pass", faulty_layer)]]:
        raise RuntimeError(f"{model} gets a wrong verdict on this build, so its cost means nothing: {found}")
    return cost
