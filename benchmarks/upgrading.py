"""What a team that upgrades waits for: tracing its script, and importing its library."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from pirmatrix._data.results_file import read_results

from .figures import Figure, ratio
from .measuring import COMMAND, of_command

IMPORT_SECONDS = 10
_STEPS = """
import pathlib, time, paddle
net, images, labels = paddle.vision.models.resnet18(), paddle.randn([2, 3, 224, 224]), paddle.to_tensor([1, 2])
optimizer, start = paddle.optimizer.Momentum(0.01, parameters=net.parameters()), time.process_time()
for _ in range(5):
    paddle.nn.functional.cross_entropy(net(images), labels).backward()
    optimizer.step()
    optimizer.clear_grad()
pathlib.Path("seconds").write_text(str((time.process_time() - start) / 5))
"""
_MANY_CALLS = """
import pathlib, resource, sys, paddle
x = paddle.ones([2])
for step in range(int(sys.argv[1])):
    x * (step + 0.5)
pathlib.Path("peak").write_text(str(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024))
"""
_FAULTY_MODEL = """
from pirmatrix import Model

def build(paddle):
    import large_library
    return paddle.nn.Sequential(paddle.nn.Linear(4, 4), paddle.nn.LayerNorm(4), paddle.nn.Linear(4, 2))

model = Model("net", build, lambda rng: {"input": rng.normal(size=(3, 4)).astype("float32")})
"""


def figures(folder: Path) -> Iterator[Figure]:
    def measured(name: str, *command: str) -> float:
        of_command(command, folder, os.environ | {"OMP_NUM_THREADS": "1"})
        return float((folder / name).read_text())

    traced, alone = (measured("seconds", *it, "-c", _STEPS) for it in ((COMMAND, "trace", "--"), (sys.executable,)))
    yield ratio("A traced step of ResNet-18 / the step alone", traced, alone, "s of CPU", at_most=1.5)
    many, few = (measured("peak", COMMAND, "trace", "--", "-c", _MANY_CALLS, count) for count in ("1000000", "10"))
    yield ratio("A traced script's peak memory, a million calls / ten", many, few, "MiB", at_most=1.01)
    added = _run_with_import(folder, IMPORT_SECONDS) - _run_with_import(folder, 0)
    yield ratio("What an import adds to a run with faults / the import", added, IMPORT_SECONDS, "s", at_most=1.5)


def _run_with_import(folder: Path, seconds: int) -> float:
    (folder / "large_library.py").write_text(f"import time\ntime.sleep({seconds})\n")
    (folder / "net.py").write_text(_FAULTY_MODEL)
    cost = of_command([COMMAND, "run", "--ops=net.py", "--device=cpu"], folder)
    if not any(cell.outcome == "mismatch" for cell in read_results(folder / "results.json").cells):
        raise RuntimeError("this build has no fault in the model, so no second worker was needed")
    return cost.elapsed
