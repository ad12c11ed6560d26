"""Why a run with --changed holds the ops that it does."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from .._data.reach import Reached
from .._data.text import counted, some

MAX_NAMED = 6


def reach_lines(reached: Reached, verbose: bool = False) -> Iterator[str]:
    def few(names: Iterable[str], joint: str = ", ") -> str:
        items = list(names)
        return some(items, len(items) if verbose else MAX_NAMED, joint)

    since = f"The change since {reached.base[:10]}"
    if reached.unplaced:
        files = few((f"{path} ({why})" for path, why in reached.unplaced.items()), "; ")
        yield f"{since} may reach any op, so all of them run. Not placed: {files}."
        return
    by_reason: dict[str, list[str]] = defaultdict(list)
    for op, why in reached.ops.items():
        by_reason[why].append(op)
    groups = few((f"{few(ops)} ({why})" for why, ops in by_reason.items()), "; ")
    yield f"{since} selects {counted(len(reached.ops), 'op')}: {groups}."
    if reached.untested:
        yield f"It also reaches these, which no case uses: {few(reached.untested)}."
