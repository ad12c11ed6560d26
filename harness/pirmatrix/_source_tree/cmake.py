"""The conditions under which CMake compiles a file. Only file names and patterns that are written out are read."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from . import cpp

_COMMENT = re.compile(r'("(?:\\.|[^"\\])*")|#[^\n]*')
_COMMAND = re.compile(r"^[ \t]*(\w+)[ \t]*\(", re.MULTILINE)
_FILE = re.compile(r"[\w*/.]+\.(cc|cu|kps)")


@dataclass(frozen=True)
class _Rule:
    pattern: re.Pattern[str]
    removes: bool
    conditions: cpp.Conditions


class BuildRules:
    def __init__(self, lists: Mapping[str, str]) -> None:
        self._rules = {posixpath.dirname(path): list(_rules(text)) for path, text in lists.items()}

    def conditions(self, path: str) -> list[str]:
        found, folder = [], path
        while folder := posixpath.dirname(folder):
            rules = [rule for rule in self._rules.get(folder, ()) if rule.pattern.match(path, len(folder) + 1)]
            adding = _merged([rule.conditions for rule in rules if not rule.removes])
            if adding and all(adding):
                found.append(_joined("OR", [_joined("AND", conditions) for conditions in adding]))
            found += [_negated(_joined("AND", rule.conditions)) for rule in rules if rule.removes and rule.conditions]
        return [f"CMake: {condition}" for condition in dict.fromkeys(found)]


def _rules(text: str) -> Iterator[_Rule]:
    text = _COMMENT.sub(lambda match: match[1] or "", text)
    open_ifs: list[list[str]] = []
    for command in _COMMAND.finditer(text):
        parsed = cpp.arguments(text, command.end() - 1)
        name, rest = command[1].lower(), " ".join(part for part, _ in parsed[0]) if parsed else ""
        if name == "if":
            open_ifs.append([rest])
        elif name in ("elseif", "else") and open_ifs:
            open_ifs[-1][-1:] = [_negated(open_ifs[-1][-1]), rest if name == "elseif" else ""]
        elif name == "endif":
            del open_ifs[-1:]
        conditions = tuple(part for branch in open_ifs for part in branch if part)
        words = rest.replace('"', "").split() or [""]
        removes = (name, words[0]) == ("list", "REMOVE_ITEM")
        for pattern in _patterns(name, words, removes):
            yield _Rule(re.compile(pattern), removes, conditions)


def _patterns(command: str, words: list[str], removes: bool) -> list[str]:
    if command == "add_subdirectory":
        return [re.escape(words[0]) + "/"]
    if command == "op_library":
        return [re.escape(words[0]) + r"\."]
    if removes or command == "set" or (command, words[0]) in (("file", "GLOB"), ("list", "APPEND")):
        return [re.escape(word).replace(r"\*", "[^/]*") + "$" for word in words if _FILE.fullmatch(word)]
    return []


def _merged(branches: list[cpp.Conditions]) -> list[cpp.Conditions]:
    """A file that both an `if` and its `else` add does not depend on that `if`."""
    for branch in filter(None, branches):
        if (other := (*branch[:-1], _negated(branch[-1]))) in branches:
            return _merged([branch[:-1], *(it for it in branches if it not in (branch, other))])
    return list(dict.fromkeys(branches))


def _joined(word: str, parts: Sequence[str]) -> str:
    grouped = (part if len(parts) == 1 or re.fullmatch(r"(NOT )?\w+", part) else f"({part})" for part in parts)
    return f" {word} ".join(grouped)


def _negated(condition: str) -> str:
    if match := re.fullmatch(r"NOT (\w+)|NOT \(([^()]*)\)", condition):
        return match[1] or match[2]
    return f"NOT ({condition})" if " " in condition else f"NOT {condition}"
