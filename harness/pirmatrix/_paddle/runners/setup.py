"""All that a mode's steps are given."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ..._data import dtypes
from ..._data.dtypes import Array
from ..._data.results import ALL_PASSES, ONEDNN
from ..._data.trials import Variant
from .. import compat, device
from . import Request


@dataclass
class Setup:
    place: Any
    arrays: dict[str, Array]  # by path, as Paddle takes them
    shapes: dict[str, list[int]]  # as programs declare them
    trainable: list[str]
    overwritten: list[str]  # those of the trainable inputs that the call may write to
    watched: list[str]  # the inputs that are read again after the call
    float8: dict[str, str]  # the dtypes of the inputs that travel as float32
    cotangents: dict[str, Array]  # by output
    copied: list[str]  # the outputs whose backward starts from a copy
    strided_inputs: bool
    strided_cotangents: bool
    builds_pir: bool
    runs_on_pir: bool
    decomposes: bool
    dry_run: bool
    exports: bool  # and does not load a model that the user saved
    on_gpu: bool
    on_xpu: bool
    plugin: str  # the name of a custom device
    card: int
    without_onednn: bool
    without_passes: bool
    deleted_passes: list[str]
    output_paths: list[str]  # of the tensors that the forward trial returned
    layer: Any  # which the call calls, if any
    thawed: bool  # it is first called with its parameters frozen
    rebatched: bool  # under SOT, it is first called with another batch size

    # The runner fills these in.
    call: Callable[..., Any] = field(init=False)  # takes a tensor for each of `arrays`
    results: Callable[[Any], dict[str, Any]] = field(init=False)  # the tensors of what `call` returned, by path
    prefix: str = ""  # of a saved model's files
    unused: list[int] = field(default_factory=list)  # the places of the inputs that no result depends on


def setup_of(request: Request, variant: Variant) -> Setup:
    case, mode, trainable = request.case, request.mode, set(variant.trainable)
    # Outside a program of ours a layer keeps its own parameters, as it does for its users.
    arrays = case.arrays if mode.executor else case.inputs
    kind, card = device.current()
    return Setup(
        place=request.place,
        arrays={path: compat.to_paddle(array) for path, array in arrays.items()},
        shapes={path: list(case.declared_shape(path)) for path in arrays},
        trainable=[path for path in variant.trainable if path in arrays],
        overwritten=[path for path in case.overwritable if path in trainable and path in arrays],
        watched=case.watched,
        float8={path: dtypes.name_of(array) for path, array in arrays.items() if dtypes.is_float8(array)},
        cotangents={path: compat.to_paddle(array) for path, array in request.cotangents.items()},
        copied=request.forward.repeated_outputs if request.forward else [],
        strided_inputs=case.form.strided == "inputs",
        strided_cotangents=case.form.strided == "cotangents",
        builds_pir=mode.ir == "pir",
        runs_on_pir=mode.executor == "pir",
        decomposes=mode.decomposes,
        dry_run=request.dry_run,
        exports=case.callee.program is None,
        on_gpu=kind == "gpu",
        on_xpu=kind == "xpu",
        plugin="" if kind in ("cpu", "gpu", "xpu") else kind,
        card=card,
        without_onednn=ONEDNN in request.switched_off,
        without_passes=ALL_PASSES in request.switched_off,
        deleted_passes=[name for name in request.switched_off if name not in (ONEDNN, ALL_PASSES)],
        output_paths=[path for path, it in request.forward.outputs.items() if not it.is_python]
        if request.forward
        else [],
        layer=case.callee.layer and case.callee.layer.layer,
        thawed=case.form.is_thawed and not trainable.isdisjoint(case.state),
        rebatched=case.callee.layer is not None and not variant.label,
        unused=request.forward.unused_inputs if request.forward else [],
    )
