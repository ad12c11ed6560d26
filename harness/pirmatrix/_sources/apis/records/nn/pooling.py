"""`paddle.nn`: pooling."""

from ... import makers as m
from ...record import Namespace

api = Namespace("paddle.nn")

api("AvgPool1D", "(2)(f32[1,2,5])")
api("MaxPool1D", "(2)(f32[1,2,5])")
api("AdaptiveAvgPool1D", "(2)(f32[1,2,5])")
api("AdaptiveMaxPool1D", "(2)(f32[1,2,5])", aliases="AdaptiveMaxPool1d")
api("AvgPool2D", "(2)(f32[1,2,5,4])")
api("MaxPool2D", "(2)(f32[1,2,5,4])")
api("AdaptiveAvgPool2D", "(2)(f32[1,2,5,4])")
api("AdaptiveMaxPool2D", "(2)(f32[1,2,5,4])", aliases="AdaptiveMaxPool2d")
api("AvgPool3D", "(2)(f32[1,1,3,4,4])")
api("MaxPool3D", "(2)(f32[1,1,3,4,4])")
api("AdaptiveAvgPool3D", "(2)(f32[1,1,3,4,4])")
api("AdaptiveMaxPool3D", "(2)(f32[1,1,3,4,4])", aliases="AdaptiveMaxPool3d")
api("LPPool1D", "(2.0, 2)(f32[1,2,6])", aliases="LPPool1d", inputs={"x": m.POSITIVE, "y": m.POSITIVE})
api("LPPool2D", "(2.0, 2)(f32[1,2,4,4])", aliases="LPPool2d", inputs={"x": m.POSITIVE, "y": m.POSITIVE})
api("FractionalMaxPool2D", "(2, random_u=0.3)(f32[1,1,5,5])")
api("FractionalMaxPool3D", "(2, random_u=0.3)(f32[1,1,3,5,3])")
api("MaxUnPool1D", "(2)(f32[1,2,3], i32[1,2,3])", inputs={"x": None, "indices": m.unique_below(m.size("x"))})
api("MaxUnPool2D", "(2)(f32[1,2,2,2], i32[1,2,2,2])", inputs={"x": None, "indices": m.unique_below(m.size("x"))})
api("MaxUnPool3D", "(2)(f32[1,1,2,2,2], i32[1,1,2,2,2])", inputs={"x": None, "indices": m.unique_below(m.size("x"))})
