"""Whole commands, as a user types them."""

from __future__ import annotations

import compileall
import itertools
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import psutil

from .figures import Figure, medians

COMMAND = str(Path(sys.executable).with_name("pirmatrix"))
ROOT = Path(__file__).parent.parent
BASELINE = ROOT / "reports" / "paddlepaddle-3.3.1.json"
CALLS = 2500
_LINES = (
    'paddle.tanh(Tensor([{n}, 8],"float32"), )',
    'paddle.add(Tensor([{n}, 8],"float64"), Tensor([8],"float64"), )',
    'paddle.Tensor.reshape(Tensor([{n}, 6],"float32"), list[-1,3,], )',
    'paddle.argmax(Tensor([{n}, 5],"float32"), axis=1, )',
    'paddle.nn.functional.softmax(Tensor([2, {n}],"float32"), -1, )',
)


def start_up(folder: Path) -> Iterator[Figure]:
    for package in "harness", "ops":  # as an install does, and PYTHONDONTWRITEBYTECODE keeps a checkout from doing
        compileall.compile_dir(ROOT / package, quiet=1)
    command = partial(_command, folder)
    importing = partial(subprocess.run, [sys.executable, "-c", "import paddle"], check=True, capture_output=True)
    ours, theirs = medians([partial(command, "run", "softmax_mask_fuse", "--device=cpu"), importing], rounds=5)
    yield Figure("Seconds for one op beyond import paddle", ours - theirs, f"{ours:.2f} s - {theirs:.2f} s", at_most=2)
    command("run", "--device=cpu")
    for arguments in ["--help"], ["list"], ["gate", "results.json", "--baseline", str(BASELINE)]:
        (taken,) = medians([partial(command, *arguments)], rounds=5)
        yield Figure(f"Seconds for {arguments[0]}", taken, "", at_most=1)


def workers(folder: Path) -> Iterator[Figure]:
    run = [COMMAND, "run", "--calls", _call_list(folder, 2 * CALLS), "--device=cpu", "-n"]
    one, two = (_watched([*run, count], folder)[0] for count in "12")
    yield Figure(f"One worker / two, {2 * CALLS:,} calls", one / two, f"{one:.1f} s / {two:.1f} s", at_least=1.7)


def scale(folder: Path) -> Iterator[Figure]:
    run = [COMMAND, "run", "--device=cpu", "-n", "2", "--calls"]
    (few, _), (many, sizes) = (_watched([*run, _call_list(folder, n)], folder) for n in (CALLS, 10 * CALLS))
    yield Figure(f"{10 * CALLS:,} calls / {CALLS:,}", many / few, f"{many:.1f} s / {few:.1f} s", at_most=11)
    fifth = len(sizes) // 5
    for name, pick in ("peak", max), ("median", statistics.median):
        first, last = pick(sizes[:fifth]) / 2**20, pick(sizes[-fifth:]) / 2**20
        basis = f"{last:.0f} MiB / {first:.0f} MiB"
        yield Figure(f"A worker's {name} memory, last fifth / first", last / first, basis, at_most=1.1)


def _command(folder: Path, *arguments: str) -> None:
    subprocess.run([COMMAND, *arguments], cwd=folder, check=True, capture_output=True)


def _call_list(folder: Path, count: int) -> str:
    lines = (line.format(n=1 + index % 61) for index, line in enumerate(itertools.cycle(_LINES)))
    path = folder / f"calls-{count}.txt"
    path.write_text("\n".join(itertools.islice(lines, count)), encoding="utf-8")
    return str(path)


def _watched(command: list[str], folder: Path) -> tuple[float, list[int]]:
    """The seconds that it took, and twice a second the resident size of its largest worker."""
    sizes, start = [], time.perf_counter()
    process = psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    while True:
        try:
            status = process.wait(0.5)
            break
        except psutil.TimeoutExpired:
            sizes += sorted(_worker_sizes(process))[-1:]
    if status:
        raise subprocess.CalledProcessError(status, command)
    return time.perf_counter() - start, sizes


def _worker_sizes(process: psutil.Process) -> Iterator[int]:
    for child in process.children(recursive=True):
        try:
            if child.cmdline() == child.parent().cmdline():  # a nursery's fork
                yield child.memory_info().rss
        except psutil.Error:  # it was retired meanwhile
            continue
