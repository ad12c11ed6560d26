"""Putting the files of one run back together."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import msgspec

from .._data.results import Results, Shards
from .._judging.status import verdicts


@dataclass
class _Run:
    key: tuple[Any, ...]
    parts: list[Results] = field(default_factory=list)
    cell_ids: set[str] = field(default_factory=set)


def merge(files: Iterable[Results]) -> list[Results]:
    """One result for each run, in the order given. Files that differ in build, device or seed, or that hold the
    same cell, are different runs. A file that is given twice counts once."""
    runs: list[_Run] = []
    for part in files:
        plan = part.shards and (part.shards.plan, part.shards.count)
        key = (part.build, part.device, part.dry_run, part.seed, plan)
        if any(part in run.parts for run in runs):
            continue
        cell_ids = {cell.id for cell in part.cells}
        run = next((run for run in runs if run.key == key and run.cell_ids.isdisjoint(cell_ids)), None)
        if run is None:
            runs.append(run := _Run(key))
        run.parts.append(part)
        run.cell_ids |= cell_ids
    return [_joined(run.parts) for run in runs]


def _joined(parts: Sequence[Results]) -> Results:
    first = parts[0]
    if len(parts) == 1:
        return first
    shards = _joined_shards([part.shards for part in parts if part.shards])
    cells = sorted((cell for part in parts for cell in part.cells), key=lambda cell: cell.op)
    parts_with = Counter(op.name for part in parts for op in part.ops)
    spread = [cell for cell in cells if parts_with[cell.op] > 1]
    ops = [op for part in parts for op in part.ops if parts_with[op.name] == 1] + verdicts(spread, first.device, shards)
    processors = {part.avx512 for part in parts}
    return msgspec.structs.replace(
        first,
        avx512=processors.pop() if len(processors) == 1 else None,
        complete=all(part.complete for part in parts),
        shards=shards,
        uncovered=[name for name in first.uncovered if all(name in part.uncovered for part in parts)],
        ops=sorted(ops, key=lambda op: op.name),
        cells=cells,
    )


def _joined_shards(parts: Sequence[Shards]) -> Shards | None:
    if not parts:
        return None
    held = sorted({index for part in parts for index in part.held})
    joined = Shards(held, parts[0].count, parts[0].plan, {op: n for part in parts for op, n in part.jobs.items()})
    return joined if joined.missing else None
