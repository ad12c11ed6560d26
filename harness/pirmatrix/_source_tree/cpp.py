"""A C++ file as far as the preprocessor sees it: macros, includes, and code under `#if` conditions."""

import bisect
import re
from collections import Counter
from dataclasses import dataclass, field

Conditions = tuple[str, ...]  # all of them hold

_COMMENT_OR_LITERAL = re.compile(
    r"""//(?:\\\n|[^\n])*|/\*.*?\*/|"(?:(?<=R")(\w*)\(.*?\)\1"|(?:\\.|[^"\\\n])*")|'(?:\\.|[^'\\\n])'""", re.DOTALL
)
_DIRECTIVE = re.compile(r"\n[ \t]*#[ \t]*(\w+)((?:\\\n|[^\n])*)")
_DEFINITION = re.compile(r"(\w+)(?:\(([^)]*)\))?(.*)")
_INCLUDE = re.compile(r'#[ \t]*include[ \t]*"([^"\n]+)"')
_ALIAS = re.compile(r"\n(?:using (\w+) *= *([^;]+)|typedef ([^;{]+?) (\w+));")
_SIMPLE = re.compile(r"!?\w+(\([^()]*\))?")
_BRACKET_OR_COMMA = re.compile(r"[(),]")
_NEVER = {"0", "!1"}


@dataclass(frozen=True)
class Macro:
    parameters: list[str] | None  # None if it is used without brackets
    body: str
    conditions: Conditions
    start: int  # where it is defined


@dataclass
class CppFile:
    code: str = ""  # without comments, literals and directives. A line's number is the count of newlines before it
    macros: dict[str, list[Macro]] = field(default_factory=dict)
    undefined: dict[str, list[int]] = field(default_factory=dict)  # where each macro is undefined
    branches: list[tuple[int, Conditions]] = field(default_factory=lambda: [(0, ())])

    def line_at(self, position: int) -> int:
        return self.code.count("\n", 0, position)

    def conditions_at(self, position: int) -> Conditions:
        return self.branches[bisect.bisect_right(self.branches, position, key=lambda branch: branch[0]) - 1][1]

    def definitions_at(self, name: str, position: int) -> list[Macro]:
        """One for each branch that defines it."""
        here = self.conditions_at(position)
        ends = (at for at in self.undefined.get(name, ()) if at < position and {*self.conditions_at(at)} <= {*here})
        start = max(ends, default=-1)
        return list({it.conditions: it for it in self.macros.get(name, ()) if start < it.start < position}.values())

    def type_aliases(self) -> dict[str, str]:
        """Without those that have two meanings."""
        pairs = {(new or name, old or type_) for new, old, type_, name in _ALIAS.findall(self.code)}
        meanings = Counter(name for name, _ in pairs)
        return {name: type_ for name, type_ in pairs if meanings[name] == 1}


def parse(text: str) -> CppFile:
    text = _COMMENT_OR_LITERAL.sub(_blank, "\n" + text)
    file, pieces, copied, length = CppFile(), [], 0, 0
    open_ifs: list[list[str]] = []  # for each, the negations of its earlier branches and then its present condition
    for match in _DIRECTIVE.finditer(text):
        pieces.append(text[copied : match.start()] + "\n" * match[0].count("\n"))
        copied, length = match.end(), length + len(pieces[-1])
        word, rest = match[1], " ".join(match[2].replace("\\\n", " ").split())
        if word == "define" and (found := _DEFINITION.match(rest)):
            parameters = None if found[2] is None else found[2].replace(",", " ").split()
            macro = Macro(parameters, found[3].strip(), file.branches[-1][1], length)
            file.macros.setdefault(found[1], []).append(macro)
        elif word == "undef":
            file.undefined.setdefault(rest, []).append(length)
        elif word in ("if", "ifdef", "ifndef"):
            open_ifs.append([{"if": rest, "ifdef": f"defined({rest})", "ifndef": f"!defined({rest})"}[word]])
        elif word in ("elif", "else") and open_ifs:
            open_ifs[-1][-1:] = [_negated(open_ifs[-1][-1]), rest if word == "elif" else "1"]
        elif word == "endif":
            del open_ifs[-1:]
        file.branches.append((length, tuple(it for branch in open_ifs for it in branch if it not in ("1", "!0"))))
    file.code = "".join(pieces) + text[copied:]
    return file


def without_comments(text: str) -> str:
    """Lines keep their numbers."""
    return _COMMENT_OR_LITERAL.sub(lambda match: _blank(match) if match[0].startswith("/") else match[0], text)


def includes(text: str) -> list[str]:
    return _INCLUDE.findall(text)


def can_hold(conditions: Conditions) -> bool:
    """False for `#if 0`, and for a condition beside its own negation. Nothing else is evaluated."""
    return not any(it in _NEVER or _negated(it) in conditions for it in conditions)


def arguments(code: str, bracket: int) -> tuple[list[tuple[str, int]], int] | None:
    """The arguments after an opening bracket, each with its position, and where the call ends. None if it does not."""
    found, depth, start = [], 0, bracket + 1
    for mark in _BRACKET_OR_COMMA.finditer(code, bracket):
        depth += {"(": 1, ")": -1, ",": 0}[mark[0]]
        if depth == 0 or (depth == 1 and mark[0] == ","):
            text = code[start : mark.start()]
            found.append((" ".join(text.split()), mark.start() - len(text.lstrip())))
            start = mark.end()
        if depth == 0:
            return found, start
    return None


def _negated(condition: str) -> str:
    if _SIMPLE.fullmatch(condition):
        return condition[1:] if condition.startswith("!") else f"!{condition}"
    return f"!({condition})"


def _blank(match: re.Match[str]) -> str:
    """Lines keep their numbers, a macro's body is not cut short, and a literal still counts as an argument."""
    newline = "\\\n" if "\\\n" in match[0] else "\n"
    return (" " if match[0].startswith("/") else '""') + newline * match[0].count("\n")
