"""Whole commands, as a user types them."""

from __future__ import annotations

import itertools
import statistics
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from .figures import Figure, ratio
from .measuring import COMMAND, in_turns, of_command

BASELINE = Path(__file__).parent.parent / "reports" / "paddlepaddle-3.3.1.json"
CALLS = 2500
_LINES = (
    'paddle.tanh(Tensor([{n}, 8],"float32"), )',
    'paddle.add(Tensor([{n}, 8],"float64"), Tensor([8],"float64"), )',
    'paddle.Tensor.reshape(Tensor([{n}, 6],"float32"), list[-1,3,], )',
    'paddle.argmax(Tensor([{n}, 5],"float32"), axis=1, )',
    'paddle.nn.functional.softmax(Tensor([2, {n}],"float32"), -1, )',
)


def start_up(folder: Path) -> Iterator[Figure]:
    run = partial(subprocess.run, cwd=folder, check=True, capture_output=True)
    commands = [COMMAND, "run", "softmax_mask_fuse", "--device=cpu"], [sys.executable, "-c", "import paddle"]
    ours, theirs = (it.elapsed for it in in_turns([partial(run, command) for command in commands], rounds=5))
    yield Figure("Seconds for one op beyond `import paddle`", ours - theirs, f"{ours:.2f} - {theirs:.2f} s", at_most=2)
    run([COMMAND, "run", "--device=cpu"])
    for arguments in ["--help"], ["list"], ["gate", "results.json", "--baseline", str(BASELINE)]:
        (cost,) = in_turns([partial(run, [COMMAND, *arguments])], rounds=5)
        yield Figure(f"Seconds for `{arguments[0]}`", cost.elapsed, "", at_most=1)


def workers(folder: Path) -> Iterator[Figure]:
    run = [COMMAND, "run", "--calls", _call_list(folder, 2 * CALLS), "--device=cpu", "-n"]
    one, two = (of_command([*run, count], folder).elapsed for count in "12")
    yield ratio(f"One worker / two, {2 * CALLS:,} calls", one, two, "s", at_least=1.7)


def scale(folder: Path) -> Iterator[Figure]:
    run = [COMMAND, "run", "--device=cpu", "-n", "2", "--calls"]
    few, many = (of_command([*run, _call_list(folder, count)], folder) for count in (CALLS, 10 * CALLS))
    yield ratio(f"{10 * CALLS:,} calls / {CALLS:,}", many.cpu, few.cpu, "s of CPU", at_most=11)
    sizes, fifth = many.worker_memory, len(many.worker_memory) // 5
    for name, pick in ("peak", max), ("median", statistics.median):
        first, last = pick(sizes[:fifth]), pick(sizes[-fifth:])
        yield ratio(f"A worker's {name} memory, last fifth / first", last, first, "MiB", at_most=1.1)


def _call_list(folder: Path, count: int) -> str:
    lines = (line.format(n=1 + index % 61) for index, line in enumerate(itertools.cycle(_LINES)))
    path = folder / f"calls-{count}.txt"
    path.write_text("\n".join(itertools.islice(lines, count)), encoding="utf-8")
    return str(path)
