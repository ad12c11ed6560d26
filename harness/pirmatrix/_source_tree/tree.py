"""A tree's kernels and operators, joined as a build's are."""

import dataclasses
import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
from msgspec.structs import replace

from .._data.kernels import Devices, KernelTable, Operator, StandInSignature, join_operators
from .._data.source import ALL_DTYPES, Place, Registration, Source, SourceOperator, Unread
from .._data.text import printable
from . import checkout, pir
from .all_dtypes import read_data_types, spelled_out
from .cmake import BuildRules
from .op_yaml import Definitions, YamlOperator, read_definitions
from .registrations import read_registrations

_FOR_AMD = ("defined(PADDLE_WITH_HIP)", "defined(__HIPCC__)", "!defined(PADDLE_WITH_CUDA)")


@dataclass(frozen=True)
class Tree:
    source: Source
    kernels: dict[str, list[Registration]]
    aliases: dict[str, str]
    legacy: dict[str, Place]
    pir: dict[str, Place]
    bound: set[str]
    definitions: Definitions

    def operators(self, device: str | None = None) -> list[SourceOperator]:
        phi, fluid = (
            {
                name: found
                for name, all_ in self.kernels.items()
                if (found := devices(it for it in all_ if it.kind == kind))
            }
            for kind in ("phi", "fluid")
        )
        joined = join_operators(KernelTable(phi, fluid, self.aliases), self.legacy, set(self.pir), self.bound)
        return [self._located(operator, device) for operator in joined]

    def signatures(self, operator: str) -> list[StandInSignature]:
        """For its kernel, and its gradient's."""
        return [
            entry.signature(name)
            if (entry := self.entry(name))
            else StandInSignature(name, unavailable="the operator is not defined in PIR's YAML")
            for name in (operator, f"{operator}_grad")
            if name in self.pir
        ]

    def kernel_of(self, name: str) -> str:
        """The kernel may have another name here than in a build, or than its operator."""
        entry = self.entry(name)
        renamed = [self.aliases.get(name, name), self.definitions.legacy_names.get(name, name)]
        names = [name, *(entry.kernel_names if entry else ()), *renamed]
        return next(filter(self.kernels.__contains__, names), name)

    def unread_of(self, name: str) -> list[Unread]:
        return [it for it in self.source.unread if it.name in (name, f"{name}_grad")]

    def entry(self, name: str) -> YamlOperator | None:
        found = self.definitions.pir.get(name) or self.definitions.pir.get(f"{name}_")
        return found[0] if found else None

    def _located(self, operator: Operator, device: str | None) -> SourceOperator:
        own = self.kernels.get(operator.name, [])
        main, in_pir = main_registration(own, device), self.pir.get(operator.name)
        place = main or in_pir or next(map(self.legacy.get, operator.legacy_names), None)
        return SourceOperator(
            **vars(dataclasses.replace(operator, kernel=main.kind if main else operator.kernel)),
            file=place.file if place else None,
            line=place.line if place else None,
            conditions=main.conditions if main else [],
            pir_definition=in_pir,
            registrations=own + self.kernels.get(f"{operator.name}_grad", []),
            unread=self.unread_of(operator.name),
        )


def read_tree(root: Path) -> Tree:
    return tree_of(root, *checkout.read_files(root))


def tree_of(root: Path, texts: Mapping[str, str], unread: list[Unread]) -> Tree:
    def ending(suffixes: str | tuple[str, ...]) -> dict[str, str]:
        return {path: text for path, text in texts.items() if path.endswith(suffixes)}

    found = read_registrations(ending(checkout.SOURCES), ending(checkout.HEADERS))
    defined = read_definitions(texts)
    if not (found.kernels or found.by_legacy_name or found.unread or defined.pir):
        raise checkout.not_paddle(root, "it registers no kernel and defines no operator")
    generated = {defined.legacy_names.get(name, name.rstrip("_")): name for name in defined.legacy}
    aliases = {old: new.rstrip("_") for old, new in generated.items() if old != new.rstrip("_")} | found.aliases
    rules, data_types = BuildRules(ending(checkout.BUILD_RULES)), read_data_types(texts)
    kernels: dict[str, list[Registration]] = {}
    for it in found.kernels + [replace(it, kernel=aliases.get(it.kernel, it.kernel)) for it in found.by_legacy_name]:
        dtypes, conditions = spelled_out(it.kernel, it.dtypes, data_types), it.conditions + rules.conditions(it.file)
        kernels.setdefault(it.kernel, []).append(replace(it, dtypes=dtypes, conditions=conditions))
    in_pir = pir.operators(ending(".h"), defined)
    digest = hashlib.sha256(msgspec.json.encode([kernels, in_pir])).hexdigest()[:16]
    unread = list(dict.fromkeys(unread + found.unread + defined.unread))
    return Tree(
        Source(printable(str(root)), checkout.commit_of(root), digest, unread),
        kernels,
        aliases,
        legacy={old: defined.legacy[new] for old, new in generated.items()} | found.operators,
        pir=in_pir,
        bound=pir.bindings(texts, defined),
        definitions=defined,
    )


def devices(registrations: Iterable[Registration]) -> Devices:
    """The dtypes of all branches together."""
    found: dict[str, set[str]] = {}
    for it in _usual(list(registrations)):
        found.setdefault(it.device, set()).update(it.dtypes)
    return {name: [ALL_DTYPES] if ALL_DTYPES in dtypes else sorted(dtypes) for name, dtypes in sorted(found.items())}


def main_registration(registrations: Sequence[Registration], device: str | None) -> Registration | None:
    """The one to show: for this device, else the GPU, else the CPU; phi before fluid; CUDA's before HIP's."""
    order = [device, "all_backend", "gpu", "cpu"]

    def rank(it: Registration) -> tuple[int, bool, bool, int]:
        place = order.index(it.device) if it.device in order else len(order)
        return place, it.kind != "phi", any(map(it.conditions.__contains__, _FOR_AMD)), -len(it.dtypes)

    return min(_usual(registrations), key=rank, default=None)


def _usual(registrations: Sequence[Registration]) -> Sequence[Registration]:
    """Only dynamic mode uses strided kernels, so they count only where there is no other."""
    return [it for it in registrations if not it.strided] or registrations
