"""`paddle.nn.functional`: dropout."""

from typing import Any

import numpy as np

from ... import allowances as allow
from ... import makers as m
from ...counterparts import only_if
from ...record import Namespace
from ...torch_adapters import layers

api = Namespace("paddle.nn.functional")


def _dropout(
    x: Any,
    p: Any = 0.5,
    axis: Any = None,
    training: bool = True,
    inplace: bool = False,
    mode: str = "upscale_in_train",
    data_format: str | None = None,
) -> Any:
    """Where nothing is drawn, it does not matter which elements would be dropped together."""
    p = np.asarray(p).item()
    only_if(not training or p in (0, 1), "a random draw")
    only_if(not training or p == 0 or np.isfinite(x).all(), "dropping NaN or infinity")
    if training:
        return np.zeros_like(x) if p else x
    only_if(mode == "upscale_in_train" or x.dtype.kind in "fc", "scaling integers")
    return x if mode == "upscale_in_train" else x * (1 - p)


def _alpha_dropout(x: Any, p: float = 0.5, training: bool = True) -> Any:
    only_if(not training or p == 0, "a random draw")
    return x


api(
    "dropout",
    training="f32[2,4,2]",
    inference="f32[2,4,2], training=False",
    axis="f32[4,4], axis=0",
    downscale='f32[2,4], training=False, mode="downscale_in_infer"',
    rate='f32[2,4], p=0.25, training=False, mode="downscale_in_infer"',
    rate_in_tensor='f32[2,4], f32[1], training=False, mode="downscale_in_infer"',
    axes='f32[3,2,3], 0.25, [0,2], mode="downscale_in_infer"',
    drops_all="f32[2,4], p=1.0",
    in_place="f32[2,4], p=0.25, inplace=True",
    inputs={"x": None, "p": m.PROBABILITY},
    allows=[allow.because("The rate is a setting, which is not trained", constant=("p",))],
    numpy=_dropout,
    torch=layers.dropout,
)
for name in ("alpha_dropout", "feature_alpha_dropout"):
    api(
        name,
        training="f32[2,4,2]",
        inference="f32[2,4,2], training=False",
        rate="f32[2,4,2], p=0.25",
        keeps_all="f32[2,4,2], p=0.0",
        numpy=_alpha_dropout,
        torch=layers.dropout,
    )
api(
    "dropout1d",
    training="f32[2,4,2]",
    inference="f32[2,4,2], training=False",
    no_batch="f32[8,2], p=0.25",
    drops_all="f32[2,4,2], p=1.0",
    inert={"inplace": "Paddle warns that it ignores it"},
    numpy=_dropout,
)
api(
    "dropout2d",
    training="f32[2,4,2,2]",
    inference="f32[2,4,2,2], training=False",
    channels_last='f32[2,2,2,4], p=0.25, data_format="NHWC"',
    drops_all="f32[1,2,2,2], p=1.0",
    numpy=_dropout,
    torch=layers.dropout,
)
api(
    "dropout3d",
    training="f32[2,4,1,2,2]",
    inference="f32[2,4,1,2,2], training=False",
    channels_last='f32[2,2,1,2,4], p=0.25, data_format="NDHWC"',
    drops_all="f32[1,2,1,2,2], p=1.0",
    numpy=_dropout,
    torch=layers.dropout,
)
