"""The macros that a file gets from the headers it includes."""

import posixpath
import re
from collections.abc import Iterable, Mapping

from . import cpp

_DEFINE = re.compile(r"#[ \t]*define[ \t]+(\w+)")


class Headers:
    """A tree has thousands, so one is parsed only when a macro of its own is asked for."""

    def __init__(self, texts: Mapping[str, str]) -> None:
        self.texts = texts
        self._parsed: dict[str, cpp.CppFile] = {}
        self._includes: dict[str, list[str]] = {}
        self._defining: dict[str, list[str]] = {}
        for path, text in texts.items():
            for name in set(_DEFINE.findall(text)):
                self._defining.setdefault(name, []).append(path)

    def defines(self, name: str) -> bool:
        return name in self._defining

    def definitions(self, name: str, path: str, text: str) -> list[cpp.Macro]:
        """Those that the file at `path` can see."""
        reached = self._reached(path, text) if self.defines(name) else set()
        headers = [header for header in self._defining.get(name, ()) if header in reached]
        return [macro for header in headers for macro in self._parse(header).macros.get(name, ())]

    def wrappers(self, names: Iterable[str]) -> set[str]:
        """The macros that use any of these, however indirectly."""
        found, new = set[str](), set(names)
        with_macros = sorted({path for paths in self._defining.values() for path in paths})
        while new:
            found |= new
            pattern = re.compile("|".join(sorted(new)))
            parsed = [self._parse(path) for path in with_macros if pattern.search(self.texts[path])]
            new = {name for file in parsed for name in using(file, new)} - found
        return found.difference(names)

    def _parse(self, path: str) -> cpp.CppFile:
        if path not in self._parsed:
            self._parsed[path] = cpp.parse(self.texts[path])
        return self._parsed[path]

    def _reached(self, path: str, text: str) -> set[str]:
        reached, waiting = set[str](), self._included(path, text).copy()
        while waiting:
            if (header := waiting.pop()) not in reached:
                reached.add(header)
                waiting += self._included(header, self.texts[header])
        return reached

    def _included(self, path: str, text: str) -> list[str]:
        if path not in self._includes:
            folder = posixpath.dirname(path)
            places = (place for name in cpp.includes(text) for place in (name, posixpath.normpath(f"{folder}/{name}")))
            self._includes[path] = [place for place in places if place in self.texts]
        return self._includes[path]


def using(file: cpp.CppFile, names: set[str]) -> set[str]:
    """The file's macros whose bodies name any of these."""
    bodies = ((name, macro.body) for name, macros in file.macros.items() for macro in macros)
    return {name for name, body in bodies if not names.isdisjoint(re.findall(r"\w+", body))}
