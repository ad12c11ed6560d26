"""The Paddle that a worker found, and the device that it took."""

from dataclasses import dataclass, field

from .kernels import KernelTable
from .modes import Ir
from .results import Build, Libraries

JUNK = 0x5A  # in each byte of a card's fresh memory, as glibc puts it in the CPU's: about 1e16 in float32
# Read while Paddle and the vendor's libraries load, so a process on a card has to start with them.
_CARD_ENVIRONMENT = {
    "FLAGS_allocator_strategy": "auto_growth",
    "FLAGS_alloc_fill_value": str(JUNK),
    "FLAGS_cudnn_deterministic": "1",
    "FLAGS_cudnn_exhaustive_search": "0",
    "FLAGS_embedding_deterministic": "1",
    "CUBLAS_WORKSPACE_CONFIG": ":4096:8",
    "NVIDIA_TF32_OVERRIDE": "0",
}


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
    libraries: Libraries = field(default_factory=dict)
    default_ir: Ir = "pir"  # what `to_static` builds
    options: dict[str, dict[str, bool]] = field(default_factory=dict)  # by API: whether a sample call sets each

    @property
    def lacks_avx512(self) -> bool:
        return self.is_x86 and not self.avx512

    @property
    def device_kernels(self) -> dict[str, list[str]]:
        return self.kernels.on_device(self.device)

    def environment(self, seat: int = 0) -> dict[str, str]:
        """What a worker needs, and so does a script that is to do the same."""
        if not self.cards:
            return {}
        # A plugin's error is only a number, and the C++ stack shows whether it is about memory.
        stack = {} if self.device in ("gpu", "xpu") else {"FLAGS_call_stack_level": "2"}
        return _CARD_ENVIRONMENT | stack | {f"FLAGS_selected_{self.device}s": str(self.card_for(seat))}

    def card_for(self, seat: int) -> int:
        return self.cards[seat % len(self.cards)] if self.cards else 0
