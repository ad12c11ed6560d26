"""From changed C++ to the kernels and InferMeta functions that use it, by the names of top-level definitions."""

import functools
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from .._source_tree import cpp
from .._source_tree.checkout import HEADERS
from .._source_tree.tree import Tree

FOLDERS = ("paddle/phi/kernels/", "paddle/phi/infermeta/", "paddle/fluid/operators/")
_NO_CODE = re.compile(r"^[ \t]*(?:#[ \t]*(?:include|pragma once)\b.*|namespace\b[\w: ]*\{[ \t]*)$", re.MULTILINE)
_LITERAL = re.compile(r"""\"(?:\\.|[^"\\])*\"|'(?:\\.|[^'\\])'""")
_TEMPLATE_ARGUMENTS = re.compile(r"<[^<>(){};]*>")
_DEFINED = re.compile(
    r"#\s*define\s+(\w+)|\b(?:struct|class|enum(?: class)?|using)\s+(?:[A-Z_]{5,}\s+)?(\w+)"
    r"|\b([A-Z][A-Z_\d]+)\(\s*(\w+)|(\w+)(?:::~?\w+)*\s*[(=\[]"
)
_ATTRIBUTES = re.compile(
    r"__launch_bounds__\([^)]*\)|template\s*<[^{;]*?>\s*(?=\n)|^\s*#\s*(?:if|el|end).*", re.MULTILINE
)


@dataclass(frozen=True)
class Part:
    """A definition, a declaration or a macro call, with the lines that it takes."""

    text: str
    lines: range

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(re.findall(r"\w+", self.text))

    @cached_property
    def names(self) -> set[str]:
        """Those that it defines. A macro may paste its first argument into a kernel's name."""
        head = _ATTRIBUTES.sub(" ", self.text)
        while _TEMPLATE_ARGUMENTS.search(head):
            head = _TEMPLATE_ARGUMENTS.sub("", head)
        if not (match := _DEFINED.search(head)) or "REGISTER" in (match[3] or ""):
            return set()
        pasted = [match[4] + end for end in ("Kernel", "GradKernel")] if match[4] else []
        return set(filter(None, [match[1], match[2], match[5], *pasted]))


@dataclass
class CppReach:
    kernels: set[str] = field(default_factory=set)
    functions: set[str] = field(default_factory=set)  # all that is changed, or uses what is


def changed_parts(before: str, after: str) -> list[Part]:
    """Of the later text. A part that is gone has no lines."""
    old, new = ({"".join(it.text.split()): it for it in parts_of(text)} for text in (before, after))
    gone = [Part(it.text, range(0)) for code, it in old.items() if code not in new]
    return [*(it for code, it in new.items() if code not in old), *gone]


@functools.cache
def parts_of(text: str) -> list[Part]:
    return list(_parts(_NO_CODE.sub("", cpp.without_comments(text)).split("\n")))


def _parts(lines: list[str]) -> Iterator[Part]:
    start, depth = 0, 0
    for number, line in enumerate(lines, 1):
        code = _LITERAL.sub("", line).strip()
        depth = max(depth + sum(map(code.count, "({")) - sum(map(code.count, ")}")), 0)
        depth = 0 if line.startswith("}") else depth  # the branches of an #if may each open a bracket
        following = lines[number].strip() if number < len(lines) else ""
        is_open = depth or code.endswith("\\") or following.startswith("{")
        if (not is_open and (code.endswith(("}", ";", ")")) or _is_directive(lines[start:number]))) or number == len(
            lines
        ):
            if (text := "\n".join(lines[start:number])).strip(" \n}"):
                yield Part(text, range(start + 1, number + 1))
            start = number


def _is_directive(lines: list[str]) -> bool:
    return "".join(lines).lstrip().startswith("#")


class Sources:
    def __init__(self, texts: Mapping[str, str], tree: Tree, through_kernels: bool) -> None:
        """`through_kernels`: a change also reaches the kernels that call a changed one."""
        self._through_kernels = through_kernels
        self._texts = {path: text for path, text in texts.items() if path.startswith(FOLDERS)}
        self._registered: dict[str, list[tuple[int, str]]] = defaultdict(list)
        for name, registrations in tree.kernels.items():
            for it in registrations:
                self._registered[it.file].append((it.line, name))
        for name, place in tree.legacy.items():
            self._registered[place.file].append((place.line, tree.kernel_of(name)))

    def reach_of(self, path: str, changed: list[Part]) -> CppReach:
        """Where it cannot tell which of a file's kernels use the change, it takes them all."""
        affected, waiting, reach = defaultdict[str, set[Part]](set), [(path, it) for it in changed], CppReach()
        while waiting:
            file, part = waiting.pop()
            if part not in affected[file]:
                affected[file].add(part)
                reach.functions |= part.names
                waiting += self._users(file, part.names)
        for file, parts in affected.items():
            own = self._registered.get(file, [])
            used = {name for line, name in own if any(line in it.lines for it in parts)}
            is_unclear = not used or any(not it.names and "REGISTER" not in it.text for it in parts)
            reach.kernels |= {name for _, name in own} if is_unclear else used
        return reach

    def _users(self, file: str, names: set[str]) -> Iterator[tuple[str, Part]]:
        declaring = [it for it in self._headers_of(file) if any(name in self._texts[it] for name in names)]
        is_shared = self._through_kernels or not self._registered.get(file)
        for other in {file}.union(*map(self._includers, [file, *declaring] if is_shared else [])):
            if any(name in self._texts.get(other, "") for name in names):
                for part in parts_of(self._texts[other]):
                    if not part.words.isdisjoint(names) and not self._is_other_kernel(names, part):
                        yield other, part

    def _is_other_kernel(self, names: set[str], part: Part) -> bool:
        if self._through_kernels:
            return False
        stems = {name.removesuffix("Kernel").removesuffix("Raw") for name in names if name.endswith("Kernel")}
        calls_kernel = all(name.endswith("Kernel") for name in names & part.words) and bool(part.names)
        return calls_kernel and not any(name.startswith(tuple(stems)) for name in part.names)

    def _headers_of(self, file: str) -> list[str]:
        stem = posixpath.basename(file).partition(".")[0]
        return [it for it in self._includes.get(file, ()) if posixpath.basename(it).partition(".")[0] == stem]

    @cached_property
    def _includes(self) -> dict[str, list[str]]:
        return {path: [it for it in cpp.includes(text) if it in self._texts] for path, text in self._texts.items()}

    @cached_property
    def _included_by(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path, headers in self._includes.items():
            for header in headers:
                found[header].append(path)
        return found

    def _includers(self, file: str) -> set[str]:
        found, waiting = set[str](), [file] if file.endswith(HEADERS) else []
        while waiting:
            new = set(self._included_by.get(waiting.pop(), ())) - found
            found |= new
            waiting += new
        return found
