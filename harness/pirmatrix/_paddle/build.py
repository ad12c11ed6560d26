"""Describing the installed Paddle."""

from __future__ import annotations

import platform

import numpy as np
import paddle

from .._kernels import KernelTable
from .._observation import Host
from .._registry.plan import Settings
from .._results.schema import Build
from . import compat, device


def describe_host(settings: Settings) -> Host:
    build = Build(paddle.__version__, paddle.version.commit, device.accelerator())
    kernels = KernelTable(
        compat.registered_kernels("function"), compat.registered_kernels("structure"), compat.kernel_aliases()
    )
    chosen = device.choose(settings, kernels)
    return Host(build, chosen.name, kernels, _lacks_avx512(), chosen.cards)


def _lacks_avx512() -> bool:
    found = np.show_config(mode="dicts").get("SIMD Extensions", {}).get("found", [])
    return platform.machine() == "x86_64" and not any(name.startswith(("AVX512", "X86_V4")) for name in found)
