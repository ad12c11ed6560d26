"""Which kernels a build has."""

import fnmatch
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

Devices = dict[str, list[str]]  # dtypes by device
KernelKind = Literal["phi", "fluid", "none"]
STATUSES = ("registered", "no-kernel", "fluid-kernel", "no-pir-op")
ANY_DTYPE = "any"  # of a kernel that is registered once for all dtypes
_BACKWARD = re.compile(r"_grad\d?$")
_FORM_OF_OPERATOR = re.compile(r"(_raw|_infer|_sr|_coo|_csr|_with_\w+)?(_double|_triple|_grad)*_?$")
# Every program has these, in whatever dtype.
PLUMBING = frozenset({"assign", "assign_value", "cast", "fill_constant", "full", "full_like", "share_data", "shape"})
# With those that hold inputs and lists of sizes. A program's other operators say what it does.
HELPERS = PLUMBING | {"data", "full_int_array"}


@dataclass(frozen=True)
class KernelTable:
    phi: dict[str, Devices]
    fluid: dict[str, Devices]
    aliases: dict[str, str]  # legacy operator to kernel

    def resolve(self, name: str) -> str:
        """The kernel behind an operator's name."""
        return name if name in self.phi or name in self.fluid else self.aliases.get(name, name)

    def behind_legacy(self, operator: str) -> list[str]:
        """The kernels that a legacy operator may run. The alias comes first: `sum` runs add_n, and not `sum`."""
        stem, backward = operator.removesuffix("_grad"), "_grad" * operator.endswith("_grad")
        for name in (self.aliases.get(operator), operator, self.aliases.get(stem, stem) + backward):
            if name in self.phi or name in self.fluid:
                return [name]
        if not operator.startswith("sparse_"):
            return []
        by_layout = re.compile(rf"{stem.removeprefix('sparse_')}(_coo|_csr|_dense)+{backward}")
        return list(filter(by_layout.fullmatch, self.phi))

    def kind(self, name: str) -> KernelKind:
        name = self.resolve(name)
        return "phi" if name in self.phi else "fluid" if name in self.fluid else "none"

    def devices(self, name: str) -> Devices:
        name = self.resolve(name)
        return {**self.fluid.get(name, {}), **self.phi.get(name, {})}

    def on_device(self, device: str) -> dict[str, list[str]]:
        """The dtypes of each kernel that the device has."""
        found = {}
        for name in {*self.phi, *self.fluid}:
            listed = (it for key in (device, "all_backend") for it in self.devices(name).get(key, ()))
            if names := {ANY_DTYPE if it.startswith("Undefined") else it for it in listed}:
                found[name] = sorted(names)
        return found

    def has(self, name: str, device: str, dtype: str | None = None) -> bool:
        """Whether there is a kernel for the device and, if given, the dtype."""
        devices = self.devices(name)
        names = [*devices.get(device, ()), *devices.get("all_backend", ())]
        return bool(names) and (dtype is None or dtype in names or any(n.startswith("Undefined") for n in names))


@dataclass(frozen=True)
class Operator:
    """What a build has of one operator."""

    name: str
    legacy_names: list[str]
    kernel: KernelKind
    devices: Devices
    backward: list[str] | None  # the devices with a gradient kernel; None if there is no gradient operator
    pir: Literal["api", "op", "none"]  # a Python binding, the operator alone, or neither

    def status(self, device: str | None) -> str:
        if self.kernel == "fluid":
            return "fluid-kernel"
        if self.pir == "none":
            return "no-pir-op"
        return "registered" if self.runs_on(device) else "no-kernel"

    def runs_on(self, device: str | None) -> bool:
        return bool(self.devices.keys() & {device, "all_backend"} if device else self.devices)

    def matches(self, pattern: str) -> bool:
        glob = pattern.lower() if is_glob(pattern) else f"*{pattern.lower()}*"
        return self.is_named(pattern) or any(fnmatch.fnmatchcase(it.lower(), glob) for it in self._names)

    def is_named(self, name: str) -> bool:
        """A gradient is part of its operator's row."""
        return name.lower().removesuffix("_grad") in self._names

    @property
    def _names(self) -> list[str]:
        return [self.name, *self.legacy_names]


@dataclass(frozen=True)
class StandInSignature:
    """What a stand-in's body takes and returns, each with its type."""

    kernel: str
    parameters: dict[str, str] = field(default_factory=dict)
    outputs: dict[str, str] = field(default_factory=dict)
    unavailable: str = ""  # why there is none, as the end of a sentence


def join_operators(table: KernelTable, legacy_ops: Iterable[str], in_pir: set[str], bound: set[str]) -> list[Operator]:
    """Kernels, legacy operators, PIR's operators and its Python bindings are joined by name."""
    legacy: dict[str, list[str]] = {}
    for name in legacy_ops:
        # A legacy name may be another phi kernel's own: legacy `sum` is phi's `add_n`.
        legacy.setdefault(table.aliases.get(name, name), []).append(name)
    known = {*table.phi, *table.fluid, *legacy, *bound}
    anywhere = known | in_pir

    def operator(name: str) -> Operator:
        spellings = {name, *(alias for alias in legacy.get(name, []) if alias not in table.phi)}
        return Operator(
            name=name,
            legacy_names=sorted(legacy.get(name, [])),
            kernel=table.kind(name),
            devices=table.devices(name),
            backward=sorted(table.devices(f"{name}_grad")) if f"{name}_grad" in anywhere else None,
            pir="api" if spellings & bound else "op" if spellings & in_pir else "none",
        )

    return [operator(name) for name in sorted(known) if not _BACKWARD.search(name)]


def singled_out(operators: Sequence[Operator], patterns: Iterable[str]) -> Iterator[Operator]:
    """Those that a pattern names in full, or is a part of and of no other. A glob asks only for a list."""
    for pattern in patterns:
        matching = [] if is_glob(pattern) else [it for it in operators if it.matches(pattern)]
        yield from matching if len(matching) == 1 else (it for it in matching if it.is_named(pattern))


def is_glob(pattern: str) -> bool:
    return bool(set(pattern) & set("*?["))


def plain_operator(name: str) -> str:
    """Of a gradient, an in-place form or another kernel of the same operator."""
    return _FORM_OF_OPERATOR.sub("", name)
