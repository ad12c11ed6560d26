"""From a checkout and a revision to a review."""

import contextlib
import gc
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from .._data.reach import ChangedCode
from .._source_tree import checkout
from .._source_tree.tree import tree_of
from . import api_state, python_package
from .git import Diff, diff_from
from .model import Review, ReviewedApi
from .python_package import Key, Package
from .reach import Reach, Side, reach_of

_TESTS = "test/legacy_test"


def review(root: Path, revision: str) -> Review:
    return _reviewed(root, revision, through_kernels=False)[0]


def changed_code(root: Path, revision: str) -> ChangedCode:
    """All that a run has to check, which is more than a reviewer wants to read."""
    found, reach = _reviewed(root, revision, through_kernels=True)
    apis = [*(api.name for api in found.apis), *found.built_on_them]
    return ChangedCode(
        found.base, apis, sorted(reach.operators), sorted(map(".".join, reach.definitions)), found.unplaced
    )


@contextlib.contextmanager
def _without_collector() -> Iterator[None]:
    """It would walk the syntax trees again and again, for half of the time."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


@_without_collector()
def _reviewed(root: Path, revision: str, through_kernels: bool) -> tuple[Review, Reach]:
    texts, unread = checkout.read_files(root)
    diff, python = diff_from(root, revision), python_package.read_files(root)
    head = Side(Package(python), tree_of(root, texts, unread), texts)
    earlier = _before(texts, diff, checkout.is_read)
    base_tree = head.tree if earlier == texts else tree_of(root, earlier, [])
    base = Side(Package(_before(python, diff, python_package.is_read)), base_tree, earlier)
    reach = reach_of(diff, base, head, through_kernels)

    old, new = ({name: key for key, name in side.package.public.items()} for side in (base, head))
    reached: dict[str, set[str]] = {}
    for side, keys, others in (base, old, new), (head, new, old):
        for name, key in keys.items():
            if (files := set(_files_reaching(key, side, reach))) or name not in others:
                reached.setdefault(name, set()).update(files)
    apis = [_api(name, reached[name], (base, old.get(name)), (head, new.get(name))) for name in sorted(reached)]
    called = {name for api in apis for side in (api.base, api.head) if side for name in side.operators}
    return Review(
        diff.base,
        apis,
        _built_on({new[name] for name in reached if name in new}, head.package),
        sorted(reach.operators.keys() - called),
        sorted({*(it for it in reach.tests if (root / it).is_file()), *_tests_of(apis, root)}),
        reach.unplaced | _unused_definitions(reach, apis),
        reach.without_effect,
    ), reach


def _before(texts: Mapping[str, str], diff: Diff, is_read: Callable[[str], bool]) -> dict[str, str]:
    changed = {path: before for path, (before, _) in diff.files.items() if is_read(path)}
    return {path: text for path, text in sorted({**texts, **changed}.items()) if text is not None}


def _files_reaching(api: Key, side: Side, reach: Reach) -> Iterator[str]:
    yield from filter(None, map(reach.definitions.get, side.package.own_code(api)))
    for name in api_state.operators_of(api, side) if reach.operators else ():
        yield from reach.operators.get(name, ())


def _api(name: str, files: set[str], *sides: tuple[Side, Key | None]) -> ReviewedApi:
    base, head = (api_state.state_of(key, side) if key else None for side, key in sides)
    before, after = api_state.abilities(base), api_state.abilities(head)
    latest = head or base
    assert latest is not None
    return ReviewedApi(
        name,
        list(latest.operators),
        {"base": base.pir_branch if base else None, "head": head.pir_branch if head else None},
        sorted(files),
        base,
        head,
        gained=[it for it in after if it not in before] if base else after[:1],
        removed=[it for it in before if it not in after] if head else before[:1],
        blockers=list(api_state.blockers(head)) if head else [],
        unknown=list(api_state.unknowns(head, sides[1][0].tree)) if head else [],
    )


def _built_on(reached: set[Key], package: Package) -> list[str]:
    used, found = {key: package.apis_used(key) for key in package.public}, set(reached)
    while new := {key for key in used.keys() - found if not found.isdisjoint(used[key])}:
        found |= new
    return sorted(package.public[key] for key in found - reached)


def _tests_of(apis: list[ReviewedApi], root: Path) -> Iterator[str]:
    """Paddle names a test file after the function or the operator."""
    names = {it.rstrip("_").lower() for api in apis for it in (api.name.rpartition(".")[2], *api.operators)}
    paths = (f"{_TESTS}/test_{name}{end}.py" for name in names for end in ("", "_op", "_api", "_layer"))
    return (path for path in paths if (root / path).is_file())


def _unused_definitions(reach: Reach, apis: list[ReviewedApi]) -> dict[str, str]:
    idle = set(reach.definitions.values()).difference(file for api in apis for file in api.reached_by)
    return dict.fromkeys(sorted(idle), "no public API was found to use what has changed")
