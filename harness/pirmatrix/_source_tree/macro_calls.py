"""The calls of some macros in one file, including those that other macros make."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from .._data.source import Unread
from . import cpp
from .headers import Headers, using

MAX_DEPTH = 12
MAX_EXPANSIONS = 10_000
_CAPITALS = re.compile(r"_*[A-Z][A-Z\d_]+")
_BRACKET = re.compile(r"\s*\(")
_OUTER_CALL = re.compile(r"\b(\w+)\s*(\()[^()]*$")
_PASTE = re.compile(r"\s*##\s*")


@dataclass(frozen=True)
class Call:
    macro: str
    arguments: tuple[str, ...]
    line: int  # of the outermost macro, which is the one that the reader sees there
    conditions: cpp.Conditions
    position: int

    def under(self, conditions: cpp.Conditions) -> "Call":
        return replace(self, conditions=tuple(dict.fromkeys(self.conditions + conditions)))


class MacroCalls:
    def __init__(self, path: str, text: str, headers: Headers, wanted: set[str], wrappers: set[str]) -> None:
        """`wrappers` are other names to follow. One with no definition is reported as unread."""
        self.path, self.text, self.headers, self.wanted = path, text, headers, wanted
        self.file = cpp.parse(text)
        names = wanted | wrappers
        while new := using(self.file, names) - names:
            names |= new
        self._names = names
        self._expansions = 0

    def __iter__(self) -> Iterator[Call | Unread]:
        return self._scan(self.file.code, None, 0)

    def _scan(self, code: str, outer: Call | None, depth: int) -> Iterator[Call | Unread]:
        """`code` is the file's own, or what `outer` expands to."""
        end = 0
        for start, name in self._mentions(code):
            if start < end:
                continue
            place = outer or Call(name, (), self.file.line_at(start), self.file.conditions_at(start), start)
            bracket = _BRACKET.match(code, start + len(name))
            if any(macro.parameters is None for macro in self._definitions(name, place)):
                yield from self._follow(replace(place, macro=name, arguments=()), depth)
                continue
            opening = bracket.end() - 1 if bracket else -1
            if not bracket and (around := _OUTER_CALL.search(code, max(start - 300, end), start)):
                name, opening = around[1], around.start(2)  # it is handed to another macro, as in FOR_EACH(WRAPPER)
            if opening < 0 or not (parsed := cpp.arguments(code, opening)):
                yield from self._unread(place, f"{name} is not in a whole macro call")
                continue
            found, end = parsed
            branches = [() if outer else self.file.conditions_at(at) for _, at in found]
            for branch in dict.fromkeys(branches):  # more than one if an #if stands among the arguments
                call = place.under(branch)
                held = (text for (text, _), own in zip(found, branches, strict=True) if {*own} <= {*call.conditions})
                yield from self._follow(replace(call, macro=name, arguments=tuple(filter(None, held))), depth)

    def _mentions(self, code: str) -> list[tuple[int, str]]:
        found = []
        for name in self._names:
            start = code.find(name)
            while start >= 0:
                if not re.search(r"\w", code[start - 1 : start] + code[start + len(name) : start + len(name) + 1]):
                    found.append((start, name))
                start = code.find(name, start + 1)
        return sorted(found)

    def _follow(self, call: Call, depth: int) -> Iterator[Call | Unread]:
        self._expansions += 1
        if not cpp.can_hold(call.conditions):
            return
        if depth > MAX_DEPTH or self._expansions > MAX_EXPANSIONS:
            yield from self._unread(call, f"{call.macro} expands without end")
        elif variants := self._with_an_argument_expanded(call):
            for variant in variants:
                yield from self._follow(variant, depth + 1)
        elif call.macro in self.wanted:
            yield call
        elif not (definitions := self._definitions(call.macro, call)):
            yield from self._unread(call, f"the macro {call.macro} is not known")
        else:
            for macro in definitions:
                inner = call.under(macro.conditions)
                if (body := _substituted(macro, call.arguments)) is None:
                    yield from self._unread(inner, f"the arguments do not fit {call.macro}")
                else:
                    yield from self._scan(body, inner, depth + 1)

    def _with_an_argument_expanded(self, call: Call) -> list[Call]:
        """An argument may be a macro, such as a list of dtypes, with a definition for each branch."""
        for index, text in enumerate(call.arguments):
            macros = self._definitions(text, call) if _CAPITALS.fullmatch(text) else []
            variants = []
            for macro in macros:
                if macro.parameters is None and (parsed := cpp.arguments(f"({macro.body})", 0)):
                    parts = (part for part, _ in parsed[0] if part)
                    arguments = (*call.arguments[:index], *parts, *call.arguments[index + 1 :])
                    variants.append(replace(call.under(macro.conditions), arguments=arguments))
            if variants:
                return variants
        return []

    def _definitions(self, name: str, call: Call) -> list[cpp.Macro]:
        return self.file.definitions_at(name, call.position) or self.headers.definitions(name, self.path, self.text)

    def _unread(self, call: Call, why: str) -> Iterator[Unread]:
        if cpp.can_hold(call.conditions):
            yield Unread(self.path, call.line, why, "".join(call.arguments[:1]))


def _substituted(macro: cpp.Macro, arguments: tuple[str, ...]) -> str | None:
    names = macro.parameters or []
    if names[-1:] == ["..."]:
        names = [*names[:-1], "__VA_ARGS__"]
        arguments = (*arguments[: len(names) - 1], ", ".join(arguments[len(names) - 1 :]))
    if len(names) != len(arguments):
        return None
    values = dict(zip(names, arguments, strict=True))
    return _PASTE.sub("", re.sub(r"\w+", lambda word: values.get(word[0], word[0]), macro.body))
