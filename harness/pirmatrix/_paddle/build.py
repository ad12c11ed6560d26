"""Describing the installed Paddle."""

import importlib
import inspect
import platform
from dataclasses import replace

import numpy as np
import paddle

from .._cases.calls.policy import is_public_method
from .._cases.catalogue.entries import counted_namespaces
from .._cases.catalogue.options import options_set
from .._data.host import Host
from .._data.kernels import Devices, KernelTable
from .._data.plan import Settings
from .._data.results import Build
from . import compat, device


def describe_host(settings: Settings) -> Host:
    build = Build(paddle.__version__, paddle.version.commit, device.accelerator())
    kernels = compat.kernel_table()
    chosen = device.choose(settings, kernels)
    if chosen.name not in ("cpu", "gpu", "xpu"):
        kernels = KernelTable(
            _for_plugin(kernels.phi, chosen.name), _for_plugin(kernels.fluid, chosen.name), kernels.aliases
        )
    fused = paddle.incubate.nn.functional
    functions = tuple(sorted(f"{fused.__name__}.{name}" for name in set(fused.__all__)))
    public = {namespace: _functions_and_layers(namespace) for namespace in counted_namespaces()}
    is_x86 = platform.machine() == "x86_64"
    host = Host(build, chosen.name, kernels, _has_avx512(), is_x86, chosen.cards, functions, public)
    host = replace(host, options=options_set()) if settings.reads_options else host
    libraries = {"python": [platform.python_version()], "numpy": [np.__version__]}
    return replace(host, libraries=libraries, default_ir="pir" if paddle.framework.use_pir_api() else "legacy")


def _functions_and_layers(namespace: str) -> list[str]:
    classes = (
        paddle.nn.Layer,
        paddle.distribution.Distribution,
        paddle.distribution.Transform,
        paddle.optimizer.Optimizer,
    )

    def counts(value: object) -> bool:
        return issubclass(value, classes) if isinstance(value, type) else inspect.isroutine(value)

    if namespace == "paddle.Tensor":
        return [name for name in dir(paddle.Tensor) if is_public_method(name) and counts(getattr(paddle.Tensor, name))]
    try:
        module = importlib.import_module(namespace)
    except ImportError:  # a later release may drop one
        return []
    return sorted({name for name in module.__all__ if counts(getattr(module, name, None))})


def _for_plugin(table: dict[str, Devices], name: str) -> dict[str, Devices]:
    """List under the plugin's own spelling its kernels, and those that Paddle has for every custom device."""
    keys = (name.lower(), "custom")
    merged = {}
    for kernel, devices in table.items():
        merged[kernel] = {key: dtypes for key, dtypes in devices.items() if key not in keys}
        if own := {dtype for key in keys for dtype in devices.get(key, ())}:
            merged[kernel][name] = sorted(own)
    return merged


def _has_avx512() -> bool:
    found = np.show_config(mode="dicts").get("SIMD Extensions", {}).get("found", [])
    return any(name.startswith(("AVX512", "X86_V4")) for name in found)
