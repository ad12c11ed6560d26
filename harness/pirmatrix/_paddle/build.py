"""Describing the installed Paddle."""

from __future__ import annotations

import platform

import numpy as np
import paddle

from .._kernels import KernelTable
from .._observation import Host
from .._results.schema import Build
from . import compat


def describe_host() -> Host:
    accelerator = "gpu" if paddle.is_compiled_with_cuda() else "xpu" if paddle.is_compiled_with_xpu() else "cpu"
    build = Build(paddle.__version__, paddle.version.commit, accelerator)
    kernels = KernelTable(
        compat.registered_kernels("function"), compat.registered_kernels("structure"), compat.kernel_aliases()
    )
    return Host(build, "cpu", kernels, _lacks_avx512())


def _lacks_avx512() -> bool:
    found = np.show_config(mode="dicts").get("SIMD Extensions", {}).get("found", [])
    return platform.machine() == "x86_64" and not any(name.startswith(("AVX512", "X86_V4")) for name in found)
