"""What each changed file reaches: Python definitions, or operators."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from .._data.kernels import plain_operator
from .._source_tree import checkout
from .._source_tree.tree import Tree
from . import cpp_reach, python_package
from .git import Diff
from .python_package import Key, Package

_PROSE = (".md", ".rst", ".pyi", ".png", ".jpg")
_YAML_ENTRY = re.compile(r"^(?=- *(?:backward_)?op *:)", re.MULTILINE)


@dataclass(frozen=True)
class Side:
    """The source before the change, or after it."""

    package: Package
    tree: Tree
    texts: dict[str, str]  # from which the tree was read


@dataclass
class Reach:
    definitions: dict[Key, str] = field(default_factory=dict)  # each with its file
    operators: dict[str, set[str]] = field(
        default_factory=lambda: defaultdict(set)
    )  # each with the files that reach it
    tests: list[str] = field(default_factory=list)
    without_effect: list[str] = field(default_factory=list)
    unplaced: dict[str, str] = field(default_factory=dict)  # each with why


def reach_of(diff: Diff, base: Side, head: Side, through_kernels: bool) -> Reach:
    reach, sources = Reach(), [cpp_reach.Sources(side.texts, side.tree, through_kernels) for side in (base, head)]
    for path, (before, after) in diff.files.items():
        if checkout.is_test(path):
            reach.tests.append(path)
        elif path.endswith(_PROSE):
            reach.without_effect.append(path)
        elif python_package.is_read(path):
            _of_python(reach, path, before is not None, after is not None, base, head)
        elif checkout.is_read(path) and path.endswith(".yaml"):
            _note(reach, path, _changed_entries(path, before or "", after or ""), (base, head))
        elif checkout.is_read(path) and path.endswith((*checkout.SOURCES, *checkout.HEADERS)):
            _of_cpp(reach, path, (before or "", after or ""), sources, (base, head))
        elif path.endswith(".py") and _has_same_code(path, before or "", after or ""):
            reach.without_effect.append(path)
        else:
            reach.unplaced[path] = "it is neither a tensor API, a kernel, an InferMeta nor op YAML"
    return reach


def operator_of(name: str, trees: Iterable[Tree]) -> set[str]:
    """The forward operators of a kernel, a gradient or a legacy operator."""
    found = {plain_operator(name)}
    for tree in trees:
        entries = {own: entry for own, (entry, _) in tree.definitions.pir.items()}
        own = {it for it, entry in entries.items() if name == it or name in entry.kernel_names}
        forward = {it for it, entry in entries.items() if entry.op and (it in own or entry.backward in own)}
        found = {it.rstrip("_") for it in forward} or {plain_operator(it) for it in own} or found
    return found


def _of_python(reach: Reach, path: str, was_there: bool, is_there: bool, base: Side, head: Side) -> None:
    old, new = base.package.files.get(path), head.package.files.get(path)
    if (was_there and not old) or (is_there and not new):
        reach.unplaced[path] = "it is not valid Python"
        return
    module = new or old
    assert module is not None
    before, after = ({name: it.code for name, it in side.definitions.items()} if side else {} for side in (old, new))
    changed = [(module.name, name) for name in before | after if before.get(name) != after.get(name)]
    relisted = (old.listed if old else set()) ^ (new.listed if new else set())
    for side, own in (base, old), (head, new):
        changed += filter(None, (side.package.resolve(own, name) for _, name in relisted if own))
    reach.definitions |= dict.fromkeys(changed, path)
    if (old.other_code if old else "") != (new.other_code if new else "") or (relisted and not changed):
        reach.unplaced[path] = "code outside its functions and classes has changed"
    elif not changed:
        reach.without_effect.append(path)


def _has_same_code(path: str, before: str, after: str) -> bool:
    modules = [Package({path: text}).files.get(path) for text in (before, after)]
    codes = [(it.other_code, {name: own.code for name, own in it.definitions.items()}) for it in modules if it]
    return len(codes) == 2 and codes[0] == codes[1]


def _of_cpp(
    reach: Reach, path: str, texts: tuple[str, str], sources: list[cpp_reach.Sources], sides: tuple[Side, Side]
) -> None:
    if not cpp_reach.changed_parts(*texts):
        reach.without_effect.append(path)
    elif not path.startswith(cpp_reach.FOLDERS):
        reach.unplaced[path] = "it is part of the framework, so it may reach any API"
    else:
        names: set[str] = set()
        for own, side, (other, text) in zip(sources, sides, (texts[::-1], texts), strict=True):
            found = own.reach_of(path, [it for it in cpp_reach.changed_parts(other, text) if it.lines])
            is_infermeta = path.startswith("paddle/phi/infermeta/")
            names |= set(_with_infer_meta(side.tree, found.functions)) | (set() if is_infermeta else found.kernels)
        _note(reach, path, names, sides)
        if not names:
            reach.unplaced[path] = "no kernel or operator was found to use what has changed"


def _with_infer_meta(tree: Tree, functions: set[str]) -> Iterator[str]:
    for name, (entry, _) in tree.definitions.pir.items():
        if isinstance(entry.infer_meta, dict) and not functions.isdisjoint(map(str, entry.infer_meta.values())):
            yield name


def _changed_entries(path: str, before: str, after: str) -> set[str]:
    """A file that is only a list of names has one entry for each."""

    def entries(text: str) -> set[str]:
        plain = re.sub(r"#.*", "", text)
        items = _YAML_ENTRY.split(plain) if _YAML_ENTRY.search(plain) else plain.splitlines()
        return {" ".join(it.replace(":", " : ").split()) for it in items} - {""}

    found = (re.match(r"- ?(?:(?:backward_)?op : )?(\w+)", it) for it in entries(before) ^ entries(after))
    return {"sparse_" * ("/sparse_" in path) + match[1] for match in found if match}


def _note(reach: Reach, path: str, names: set[str], sides: tuple[Side, Side]) -> None:
    for name in names:
        is_sparse = "/sparse/" in path and not name.startswith("sparse_")
        for operator in operator_of(name, (side.tree for side in sides)):
            reach.operators["sparse_" * (is_sparse and not operator.startswith("sparse_")) + operator].add(path)
    if not names and path.endswith(".yaml"):
        reach.without_effect.append(path)
