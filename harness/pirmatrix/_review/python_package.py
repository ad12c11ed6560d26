"""The part of Paddle's Python package that holds its tensor APIs: what is public, and what each name leads to."""

import contextlib
import functools
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from pathlib import Path

from .._cases.calls.policy import FUNCTION_NAMESPACES
from .._data.names import fit_of_name
from .python_module import Definition, Module, read_module

NAMESPACES = (
    *FUNCTION_NAMESPACES,
    *(f"paddle.{name}" for name in ("nn", "incubate.nn", "sparse.nn", "static.nn", "distribution", "optimizer")),
)
_PARTS = (
    "__init__.py fft.py linalg.py signal.py special.py vision/ops.py text/__init__.py text/viterbi_decode.py "
    "incubate/__init__.py incubate/nn/ incubate/operators/ incubate/tensor/ audio/functional/ compat/ distribution/ "
    "geometric/ nn/ optimizer/ sparse/ static/nn/ tensor/"
)
_READ = tuple(f"python/paddle/{part}" for part in _PARTS.split())
MAX_IMPORTS = 200  # that are followed for one name, since they may form a circle
_BINDINGS = "paddle._C_ops."

Key = tuple[str, str]  # a module, and a name that it defines. With no module, an operator that is itself the function
_read_once = functools.cache(read_module)  # the two sides of a change share most files


def is_read(path: str) -> bool:
    return path.startswith(_READ) and path.endswith(".py")


def read_files(root: Path) -> dict[str, str]:
    files = (it for part in _READ for it in ((root / part).rglob("*.py") if part.endswith("/") else [root / part]))
    return {it.relative_to(root).as_posix(): it.read_text("utf-8-sig", "replace") for it in files if it.is_file()}


class Package:
    def __init__(self, texts: Mapping[str, str]) -> None:
        self.files: dict[str, Module] = {}  # those that are valid Python
        for path, text in texts.items():
            with contextlib.suppress(SyntaxError, ValueError, RecursionError):
                self.files[path] = _read_once(path, text)
        self._modules = {module.name: module for module in self.files.values()}
        self.uses: Callable[[Key], list[Key]] = functools.cache(self._uses)

    @cached_property
    def public(self) -> dict[Key, str]:
        """Each API under one name. A function that is only a method gets that name."""
        names: dict[Key, list[str]] = {}
        for module in filter(None, map(self._modules.get, NAMESPACES)):
            for name in module.lists.get("__all__", ()):
                if key := self.resolve(module, name):
                    names.setdefault(key, []).append(f"{module.name}.{name}")
        found = {key: max(own, key=lambda it: fit_of_name(it, key[1], key[0])) for key, own in names.items()}
        for module in (it for it in map(self._modules.get, NAMESPACES) if it and not it.lists.get("__all__")):
            found = {(module.name, name): f"{module.name}.{name}" for name in module.public_functions} | found
        for module in self._modules.values():
            for name in (*module.lists.get("tensor_method_func", ()), *module.lists.get("__METHODS", ())):
                if key := self.resolve(module, name):
                    found.setdefault(key, f"paddle.Tensor.{name}")
        return found

    def definition(self, key: Key) -> Definition | None:
        return self._modules[key[0]].definitions[key[1]] if key[0] else None

    def own_code(self, api: Key) -> list[Key]:
        """The API, and the helpers that it calls. Another public API is no helper."""
        found = [api]
        for key in found:
            found += [it for it in self.uses(key) if it not in found and it not in self.public]
        return found

    def apis_used(self, api: Key) -> list[Key]:
        return list({it: 0 for key in self.own_code(api) for it in self.uses(key) if it in self.public and it != api})

    def _uses(self, key: Key) -> list[Key]:
        if (definition := self.definition(key)) is None:
            return []
        found = (self.resolve(self._modules[key[0]], name) for name in sorted(definition.names))
        return list(dict.fromkeys(it for it in found if it and it != key and (it[0] or it in self.public)))

    def resolve(self, module: Module, dotted: str) -> Key | None:
        return next(self._meanings(module, dotted, set()), None)

    def _meanings(self, module: Module, dotted: str, seen: set[Key]) -> Iterator[Key]:
        first, dot, rest = dotted.partition(".")
        if (module.name, dotted) in seen or len(seen) > MAX_IMPORTS:
            return
        seen.add((module.name, dotted))
        if first in module.definitions:
            yield module.name, first
        targets = [module.imports[first] + dot + rest] if first in module.imports else []
        targets += [dotted] if first == "paddle" else [f"{source}.{dotted}" for source in module.star_imports]
        for target in targets:
            if target.startswith(_BINDINGS) and not dot:
                yield "", target.removeprefix(_BINDINGS)
            owners = (self._modules.get(target.rsplit(".", count)[0]) for count in range(1, target.count(".") + 1))
            if (owner := next(filter(None, owners), None)) and (owner is not module or first == "paddle"):
                yield from self._meanings(owner, target.removeprefix(f"{owner.name}."), seen)
