"""Why a run with --changed holds the ops that it does."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from .._data.reach import Reached
from .._data.text import counted

MAX_NAMED = 6


def reach_lines(reached: Reached, verbose: bool = False) -> Iterator[str]:
    def some(names: Iterable[str], joint: str = ", ") -> str:
        shown = (items := list(names))[: None if verbose else MAX_NAMED]
        return joint.join(shown) + f" and {len(items) - len(shown):,} more" * (len(items) > len(shown))

    since = f"The change since {reached.base[:10]}"
    if reached.unplaced:
        files = some((f"{path} ({why})" for path, why in reached.unplaced.items()), "; ")
        yield f"{since} may reach any op, so all of them run. Not placed: {files}."
        return
    by_reason: dict[str, list[str]] = defaultdict(list)
    for op, why in reached.ops.items():
        by_reason[why].append(op)
    groups = some((f"{some(ops)} ({why})" for why, ops in by_reason.items()), "; ")
    yield f"{since} selects {counted(len(reached.ops), 'op')}: {groups}."
    if reached.untested:
        yield f"It also reaches these, which no case uses: {some(reached.untested)}."
