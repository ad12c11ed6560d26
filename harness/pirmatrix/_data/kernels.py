"""Which kernels a build has."""

from dataclasses import dataclass
from typing import Literal

Devices = dict[str, list[str]]  # dtypes by device
KernelKind = Literal["phi", "fluid", "none"]


@dataclass(frozen=True)
class KernelTable:
    phi: dict[str, Devices]
    fluid: dict[str, Devices]
    aliases: dict[str, str]  # legacy operator to kernel

    def resolve(self, name: str) -> str:
        """The kernel behind an operator's name."""
        return name if name in self.phi or name in self.fluid else self.aliases.get(name, name)

    def kind(self, name: str) -> KernelKind:
        name = self.resolve(name)
        return "phi" if name in self.phi else "fluid" if name in self.fluid else "none"

    def devices(self, name: str) -> Devices:
        name = self.resolve(name)
        return {**self.fluid.get(name, {}), **self.phi.get(name, {})}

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
