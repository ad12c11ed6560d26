"""Putting the files of one run back together."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import msgspec

from .._data.results import Results, all_libraries
from .._data.source import SourceKernel
from .._judging.status import verdicts
from . import kernel_counts, pass_counts
from .messages import common


def merge(files: Iterable[Results]) -> list[Results]:
    """One result for each run, in the order given. Files that were not run alike, or that hold the same cell, are
    different runs. A file that is given twice counts once."""
    runs: list[tuple[list[Results], set[str]]] = []  # the files of each, and its cells' ids
    for part in files:
        if any(part in parts for parts, _ in runs):
            continue
        ids = {cell.id for cell in part.cells}
        for parts, taken in runs:
            if _conditions(parts[0]) == _conditions(part) and taken.isdisjoint(ids) and _one_source([*parts, part]):
                parts.append(part)
                taken |= ids
                break
        else:
            runs.append(([part], ids))
    return [_joined(parts) for parts, _ in runs]


def _conditions(part: Results) -> object:
    plan = part.shards and (part.shards.plan, part.shards.count)
    return part.build, part.device, part.dry_run, part.seed, part.flags or {}, part.selection.stand_ins, plan


def _one_source(parts: Sequence[Results]) -> bool:
    """Each machine may have its own copy of the tree, or none."""
    return len({part.source.digest for part in parts if part.source}) <= 1


def _joined(parts: Sequence[Results]) -> Results:
    first = parts[0]
    if len(parts) == 1:
        return first
    shards = None
    if given := [part.shards for part in parts if part.shards]:
        held = sorted({index for one in given for index in one.held})
        joined = msgspec.structs.replace(given[0], held=held, jobs={op: n for s in given for op, n in s.jobs.items()})
        shards = joined if joined.missing else None
    cells = sorted((cell for part in parts for cell in part.cells), key=lambda cell: cell.op)
    parts_with = Counter(op.name for part in parts for op in part.ops)
    spread = [cell for cell in cells if parts_with[cell.op] > 1]
    apis = {op.name: op.api for part in parts for op in part.ops}
    ops = [op for part in parts for op in part.ops if parts_with[op.name] == 1]
    ops += verdicts(spread, first.device, shards, apis)
    source: dict[str, dict[tuple[str, str], SourceKernel]] = defaultdict(dict)
    for op in (op for part in parts for op in part.ops):
        source[op.name] |= {(kernel.name, kernel.dtype): kernel for kernel in op.source}
    ops = [msgspec.structs.replace(op, source=list(source[op.name].values())) for op in ops]
    return msgspec.structs.replace(
        first,
        source=next((part.source for part in parts if part.source), None),
        avx512=common(part.avx512 for part in parts),
        libraries=all_libraries(part.libraries for part in parts),
        complete=all(part.complete for part in parts),
        shards=shards,
        uncovered=[name for name in first.uncovered if all(name in part.uncovered for part in parts)],
        namespaces=next((part.namespaces for part in parts if part.namespaces), []),
        kernels=kernel_counts.joined(part.kernels for part in parts),
        passes=pass_counts.joined(part.passes for part in parts),
        ops=sorted(ops, key=lambda op: op.name),
        cells=cells,
    )
