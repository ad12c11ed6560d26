"""A review for people: as text, and as Markdown that fits a PR comment."""

from collections.abc import Callable, Iterator

from .._data.source import Place
from .._data.text import counted, listed, printable, some
from .model import OperatorState, Review, ReviewedApi

MAX_LISTED = 12


def headline(review: Review) -> str:
    if not review.apis:
        rest = f", but {counted(len(review.unplaced), 'file')} could not be placed" * bool(review.unplaced)
        return f"The change since {review.base[:10]} was not found to reach any public API{rest}."
    counts = {
        "with a new PIR branch": sum("a PIR branch" in it.gained for it in review.apis),
        "still blocked": sum(bool(it.blockers) for it in review.apis),
        "with something removed": sum(bool(it.removed) for it in review.apis),
    }
    parts = listed(f"{count:,} {words}" for words, count in counts.items() if count)
    return (
        f"The change since {review.base[:10]} reaches {counted(len(review.apis), 'public API')}{parts and ': '}{parts}."
    )


def by_importance(review: Review) -> list[ReviewedApi]:
    return sorted(review.apis, key=lambda it: (not it.removed, not it.blockers, not it.gained))


def facts(api: ReviewedApi) -> Iterator[str]:
    """One line each."""
    before, after = ({True: "yes", False: "no", None: "not known"}[api.pir_branch[it]] for it in ("base", "head"))
    if api.head:
        change = f"{before}, now {after}" if api.base and before != after else after
        yield f"PIR branch: {change}{_at(api.head.place)}"
        for name, operator in api.head.operators.items():
            yield from _operator(name, operator)
    groups = {"Gained": api.gained, "Removed": api.removed, "Blocked": api.blockers, "Not known": api.unknown}
    yield from (f"{title}: {some(items, MAX_LISTED, '; ')}" for title, items in groups.items() if items)
    if others := [it for it in api.reached_by if not (api.head and api.head.place and it == api.head.place.file)]:
        yield f"Reached by: {some(others, MAX_LISTED)}"


def lists(review: Review) -> dict[str, list[str]]:
    found = {
        "Files that could not be placed": [f"{path}: {why}" for path, why in review.unplaced.items()],
        "Operators that are reached, and that no public API was found to call": review.other_operators,
        "APIs that are built on these": review.built_on_them,
        "Tests to run": review.tests,
        "Files in which only comments, imports or prose changed": review.without_effect,
    }
    return {title: items for title, items in found.items() if items}


def as_text(review: Review, wrap: Callable[[str, int], str]) -> Iterator[str]:
    """`wrap` takes a text and its indent."""
    yield wrap(headline(review), 0)
    for api in by_importance(review):
        yield from ("", printable(api.name), *(wrap(printable(it), 2) for it in facts(api)))
    for title, items in lists(review).items():
        yield from ("", wrap(f"{title} ({len(items):,})", 0))
        rows = items if any("/" in it for it in items) else [", ".join(items)]
        yield from (wrap(printable(it), 2) for it in rows)


def _operator(name: str, it: OperatorState) -> Iterator[str]:
    kernel = "no kernel" if it.kernel == "none" else f"{it.kernel} kernel{_at(it.registration)}"
    yield f"{name}: {kernel}" + "".join(f"; {device} {', '.join(dtypes)}" for device, dtypes in it.devices.items())
    backward = f"backward{_at(it.backward)}" if it.backward else "no backward"
    yield f"{name} in PIR: defined{_at(it.pir)}; {backward}" if it.pir else f"{name} in PIR: not defined"


def _at(place: Place | None) -> str:
    return f" at {place.file}:{place.line}" if place else ""
