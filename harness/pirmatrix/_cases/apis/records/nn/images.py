"""`paddle.nn`: padding and resizing."""

from typing import Any

from ...formulas import Function, listed
from ...record import Namespace
from ..nn_functional.images import fold, pad, unfold
from ..nn_functional.resampling import interpolate

api = Namespace("paddle.nn")


def _padding(default: str = "constant") -> Function:
    def padded(x: Any, padding: Any, mode: str = default, value: float = 0.0, data_format: str | None = None) -> Any:
        return pad(x, listed(padding, 2 * (x.ndim - 2)), mode, value, data_format)

    return padded


api(
    "Pad1D",
    "([1,2])(f32[1,2,3])",
    channels_last='([1,2], value=0.5, data_format="NLC")(f32[1,3,2])',
    reflect='(1, mode="reflect")(f32[1,3,2])',
    numpy=_padding(),
)
api("ZeroPad1D", "([1,2])(f32[1,2,3])", channels_last='([1,2], data_format="NLC")(f32[1,3,2])', numpy=_padding())
api(
    "CircularPad1D",
    "([1,2])(f32[1,2,3])",
    channels_last='([1,2], data_format="NLC")(f32[1,3,2])',
    aliases="CircularPad1d",
    numpy=_padding("circular"),
)
api(
    "ReflectionPad1D",
    "([1,2])(f32[1,2,3])",
    channels_last='([1,2], data_format="NLC")(f32[1,3,2])',
    aliases="ReflectionPad1d",
    numpy=_padding("reflect"),
)
api(
    "ReplicationPad1D",
    "([1,2])(f32[1,2,3])",
    channels_last='([1,2], data_format="NLC")(f32[1,3,2])',
    aliases="ReplicationPad1d",
    numpy=_padding("replicate"),
)
api(
    "Pad2D",
    "([1,0,2,1])(f32[1,1,3,3])",
    channels_last='([1,0,0,1], value=0.5, data_format="NHWC")(f32[1,2,2,2])',
    reflect='(1, mode="reflect")(f32[1,2,2,2])',
    numpy=_padding(),
)
api(
    "ZeroPad2D",
    "([1,0,2,1])(f32[1,1,3,3])",
    channels_last='([1,0,0,1], data_format="NHWC")(f32[1,2,2,2])',
    numpy=_padding(),
)
api(
    "CircularPad2D",
    "([1,0,2,1])(f32[1,1,3,3])",
    channels_last='([1,0,0,1], data_format="NHWC")(f32[1,2,2,2])',
    aliases="CircularPad2d",
    numpy=_padding("circular"),
)
api(
    "ReflectionPad2D",
    "([1,0,2,1])(f32[1,1,3,3])",
    channels_last='([1,0,0,1], data_format="NHWC")(f32[1,2,2,2])',
    aliases="ReflectionPad2d",
    numpy=_padding("reflect"),
)
api(
    "ReplicationPad2D",
    "([1,0,2,1])(f32[1,1,3,3])",
    channels_last='([1,0,0,1], data_format="NHWC")(f32[1,2,2,2])',
    aliases="ReplicationPad2d",
    numpy=_padding("replicate"),
)
api(
    "Pad3D",
    "([1,0,0,1,1,1])(f32[1,1,2,2,2])",
    channels_last='(1, value=0.5, data_format="NDHWC")(f32[1,2,2,2,1])',
    reflect='(1, mode="reflect")(f32[1,2,2,2,2])',
    numpy=_padding(),
)
api(
    "ZeroPad3D",
    "([1,0,0,1,1,1])(f32[1,1,2,2,2])",
    channels_last='(1, data_format="NDHWC")(f32[1,2,2,2,1])',
    numpy=_padding(),
)
api(
    "CircularPad3D",
    "([1,0,0,1,1,1])(f32[1,1,2,2,2])",
    channels_last='(1, data_format="NDHWC")(f32[1,2,2,2,1])',
    aliases="CircularPad3d",
    numpy=_padding("circular"),
)
api(
    "ReflectionPad3D",
    "([1,0,0,1,1,1])(f32[1,1,2,2,2])",
    channels_last='(1, data_format="NDHWC")(f32[1,2,2,2,1])',
    aliases="ReflectionPad3d",
    numpy=_padding("reflect"),
)
api(
    "ReplicationPad3D",
    "([1,0,0,1,1,1])(f32[1,1,2,2,2])",
    channels_last='(1, data_format="NDHWC")(f32[1,2,2,2,1])',
    aliases="ReplicationPad3d",
    numpy=_padding("replicate"),
)
api(
    "ConstantPad1D",
    "([1,2], 0.5)(f32[1,2,3])",
    channels_last='([1,2], 0.5, data_format="NLC")(f32[1,3,2])',
    aliases="ConstantPad1d",
    numpy=_padding(),
)
api(
    "ConstantPad2D",
    "([1,0,2,1], 0.5)(f32[1,1,3,3])",
    channels_last='([1,0,0,1], 0.5, data_format="NHWC")(f32[1,2,2,2])',
    aliases="ConstantPad2d",
    numpy=_padding(),
)
api(
    "ConstantPad3D",
    "([1,0,0,1,1,1], 0.5)(f32[1,1,2,2,2])",
    channels_last='(1, 0.5, data_format="NDHWC")(f32[1,2,2,2,1])',
    aliases="ConstantPad3d",
    numpy=_padding(),
)
api(
    "Upsample",
    "([4,5])(f32[1,1,3,3])",
    aligned_corners='(scale_factor=2, mode="bilinear", align_corners=True, data_format="NHWC")(f32[1,2,3,2])',
    align_mode='([5], mode="linear", align_mode=1, data_format="NCW")(f32[1,2,3])',
    recomputed='(scale_factor=1.5, mode="bilinear", recompute_scale_factor=True)(f32[1,1,3,3])',
    numpy=interpolate,
)
api(
    "UpsamplingBilinear2D",
    "([4,5])(f32[1,1,3,3])",
    scaled='(scale_factor=2, data_format="NHWC")(f32[1,2,3,2])',
    numpy=lambda x, size=None, scale_factor=None, data_format="NCHW": interpolate(
        x, size, scale_factor, "bilinear", align_corners=True, data_format=data_format
    ),
)
api(
    "UpsamplingNearest2D",
    "([4,5])(f32[1,1,3,3])",
    scaled='(scale_factor=2, data_format="NHWC")(f32[1,2,3,2])',
    numpy=interpolate,
)
api(
    "Unflatten",
    "(1, [2,3])(f32[2,6])",
    numpy=lambda x, axis, shape: x.reshape(*x.shape[:axis], *shape, *x.shape[axis:][1:]),
)
api(
    "Unfold",
    "(2)(f32[1,2,3,3])",
    options="(2, dilations=[2,1], paddings=[1,0], strides=[1,2])(f32[1,1,3,4])",
    numpy=unfold,
)
api(
    "Fold",
    "([3,3], 2)(f32[1,4,4])",
    options="([3,4], 2, dilations=[2,1], paddings=[1,0], strides=[1,2])(f32[1,4,6])",
    numpy=fold,
)
