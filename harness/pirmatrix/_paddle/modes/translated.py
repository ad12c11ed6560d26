"""A legacy program on the PIR executor, which translates it first. Old saved models run this way."""

from __future__ import annotations

from ..._data.trials import Trial
from .. import compat
from . import Request, _static


def run(request: Request, trial: Trial) -> None:
    with compat.legacy_ir(pir_executor=True):
        _static.execute(_static.build(request, trial, compat.legacy_gradients), request, trial, "pir")
