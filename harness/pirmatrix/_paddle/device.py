"""Choosing the device of a run, and putting a process on it."""

import contextlib
import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import paddle
from paddle.base import core

from .._data.errors import UsageError
from .._data.kernels import KernelTable
from .._data.plan import Settings
from .._data.trials import Failure

_BUILT_IN = ("auto", "cpu", "gpu", "xpu")
_SMALLEST_BLOCK, _MAX_SPOILT_BYTES = 512, 2**21
_REQUEST = re.compile(r"(?P<name>[A-Za-z_][\w-]*)(?::(?P<cards> *\d+ *(?:, *\d+ *)*))?", re.ASCII)
_DRY_RUN_HINT = "To check the programs without the device, use --dry-run, which needs the GPU wheel and no GPU."
# After one of these a device's context may be unusable, or its memory still held.
_HARMFUL = re.compile(
    r"\b(?:CU[A-Z]+|NCCL|HIP|XPU) error|cudaError|CU[A-Z]+_STATUS_|\(External\)|ExternalError"
    r"|ResourceExhausted|MemoryError|bad_alloc|[Oo]ut of memory"
)
# CUDA keeps these, such as an illegal address, for the rest of the process.
_STICKY = re.compile(r"(?:CUDA|HIP) error\((?:700|702|710|71[4-9])\)")

_current = "cpu", 0


@dataclass(frozen=True)
class Device:
    """A kind of device, and the cards of it to use. With no cards, everything runs on the CPU."""

    name: str
    cards: tuple[int, ...] = ()


def accelerator() -> str:
    return "gpu" if paddle.is_compiled_with_cuda() else "xpu" if paddle.is_compiled_with_xpu() else "cpu"


def choose(settings: Settings, kernels: KernelTable) -> Device:
    name, cards = _parse(settings.device)
    if settings.dry_run:
        return _imagined(accelerator() if name == "auto" else name, kernels)
    if name == "auto":
        name = "gpu" if _cards_of("gpu") else "cpu"
    if name == "cpu":
        return Device(name)
    present = _cards_of(name)
    if not present:
        raise UsageError(f"there is no {name} device: {_why_absent(name)}. {_DRY_RUN_HINT}")
    if missing := [card for card in cards if card not in present]:
        has = ",".join(map(str, present))
        raise UsageError(f"there is no {name}:{missing[0]}: Paddle sees {name}:{has}. {_DRY_RUN_HINT}")
    return Device(name, cards or present)


def enter(name: str = "cpu", card: int = 0) -> Any:
    """Make the card Paddle's default, so that tensors which a call creates land there too. Returns its place."""
    global _current
    _current = name, card
    # Leaving dynamic mode restores the default from before it was entered, so it has to be set outside.
    paddle.enable_static()
    place = paddle.set_device(name if name == "cpu" else f"{name}:{card}")
    paddle.disable_static(place)
    if name == "gpu":
        for switch in ("set_cublas_switch", "set_cudnn_switch"):  # TF32
            if hasattr(core, switch):
                getattr(core, switch)(False)
    return place


def current() -> tuple[str, int]:
    """The kind of device that this process has entered, and its card."""
    return _current


def may_be_harmed(failure: Failure) -> bool:
    return bool(_HARMFUL.search(str(failure)))


def is_lost(failure: Failure) -> bool:
    """The PIR executor can reduce any error to its C++ type, so the card is tried too."""
    if _STICKY.search(failure.text):
        return True
    try:
        return _current[0] != "cpu" and bool(paddle.to_tensor([1.0]).numpy()[0] != 1)
    except Exception:
        return True


def spoil_free_memory(junk: int) -> None:
    """Or a kernel that writes nothing would be handed the block with the right answer of the mode before it.

    glibc does this for the CPU, and a flag for a GPU. Elsewhere the allocator's free blocks are taken and filled.
    """
    name, card = _current
    if name in ("cpu", "gpu"):
        return

    def held(kind: str) -> int:
        return int(core.device_memory_stat_current_value(kind, card))

    # A block that fits nowhere makes the cache grow. A build that cannot empty it gets only blocks that always fit.
    empty_cache = getattr(core, "xpu_empty_cache" if name == "xpu" else "device_empty_cache", None)
    with contextlib.suppress(Exception):  # a card that is full or lost, which the trial will meet too
        blocks, free = [], held("Reserved") - held("Allocated")
        left, size = (free, free) if empty_cache else (min(free, _MAX_SPOILT_BYTES), 1)
        while size := min(size, left):
            reserved, allocated = held("Reserved"), held("Allocated")
            blocks.append(paddle.to_tensor(np.full(max(size, _SMALLEST_BLOCK), junk, np.uint8)))
            if held("Reserved") > reserved:
                size //= 2
            else:
                left -= min(left, max(held("Allocated") - allocated, size))
        blocks.clear()
        if empty_cache:
            empty_cache()


def warm_up(name: str) -> None:
    """A card's context and its libraries load on first use, which is not a cell's time."""
    with contextlib.suppress(Exception):  # each cell will say what is wrong with the card
        x = paddle.to_tensor([[[[1.0]]]], "float32")
        if name == "gpu":
            paddle.nn.functional.conv2d(paddle.matmul(x, x), x).numpy()


def _parse(text: str) -> tuple[str, tuple[int, ...]]:
    match = _REQUEST.fullmatch(text)
    if not match:
        raise UsageError(f"--device takes auto, cpu, gpu, gpu:0,1, xpu or a custom device's name, not {text!r}")
    name = match["name"].lower() if match["name"].lower() in _BUILT_IN else match["name"]
    cards = tuple(dict.fromkeys(map(int, match["cards"].split(",")))) if match["cards"] else ()
    if cards and name in ("auto", "cpu"):
        raise UsageError(f"--device {name} takes no card numbers")
    return name, cards


def _imagined(name: str, kernels: KernelTable) -> Device:
    # A build may list a stray kernel for an accelerator that it was not compiled for.
    listed = name not in _BUILT_IN and any(name.lower() in devices for devices in kernels.phi.values())
    if name not in ("cpu", accelerator()) and not listed:
        raise UsageError(
            f"this build of Paddle has no {name} kernels. A dry run needs the GPU wheel (paddlepaddle-gpu), "
            "or for another device the build or plugin that has its kernels."
        )
    return Device(name)


def _cards_of(name: str) -> tuple[int, ...]:
    """Asked before any place is made, since making one for an absent card ends the process."""
    if name in _BUILT_IN:
        if name != accelerator():
            return ()
        try:
            return tuple(range(core.get_cuda_device_count() if name == "gpu" else core.get_xpu_device_count()))
        except (OSError, RuntimeError):  # a driver that does not fit the build
            return ()
    return tuple(range(core.get_custom_device_count(name))) if name in _plugins() else ()


def _plugins() -> list[str]:
    return list(core.get_all_custom_device_type() or ())


def _why_absent(name: str) -> str:
    if name == accelerator() or name in _plugins():
        return "Paddle supports it but sees no card"
    if name in _BUILT_IN:
        return f"this build of Paddle has no {name} support"
    return f"no plugin of that name is loaded (loaded: {', '.join(_plugins()) or 'none'}; see CUSTOM_DEVICE_ROOT)"
