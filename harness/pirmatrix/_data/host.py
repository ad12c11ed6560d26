"""The Paddle that a worker found, and the device that it took."""

from dataclasses import dataclass, field

from .kernels import KernelTable
from .modes import Ir
from .results import Build


@dataclass(frozen=True)
class Host:
    build: Build
    device: str
    kernels: KernelTable
    avx512: bool = False
    is_x86: bool = True
    cards: tuple[int, ...] = ()
    fused_functions: tuple[str, ...] = ()  # the public ones, by their dotted names
    public: dict[str, list[str]] = field(default_factory=dict)  # the functions and layers of each namespace
    notes: tuple[str, ...] = ()  # what the user should know before the run
    flags: dict[str, str] = field(default_factory=dict)  # the FLAGS_* in the workers' environment
    default_ir: Ir = "pir"  # what `to_static` builds

    @property
    def lacks_avx512(self) -> bool:
        return self.is_x86 and not self.avx512

    def card_for(self, seat: int) -> int:
        return self.cards[seat % len(self.cards)] if self.cards else 0
