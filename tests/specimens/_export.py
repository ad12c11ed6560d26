"""Saves small models in the current folder, in the format that this Paddle and its flags give."""

import sys

import paddle
from paddle import nn
from paddle.static import InputSpec


class Words(nn.Layer):
    def __init__(self):
        super().__init__()
        self.table = nn.Embedding(7, 4)

    def forward(self, ids):
        return self.table(ids)


def saturated():
    layer = nn.Sequential(nn.Conv2D(3, 1, 1), nn.Sigmoid())
    layer[0].bias.set_value(paddle.full([1], 60.0))
    return layer


IMAGE = InputSpec([None, 3, None, None], "float32", "x")
LAYERS = {
    "net": (
        lambda: nn.Sequential(nn.Conv2D(3, 4, 3), nn.BatchNorm2D(4), nn.ReLU(), nn.Conv2D(4, 2, 1), nn.Softmax()),
        IMAGE,
    ),
    "words": (Words, InputSpec([None, None], "int64", "ids")),
    "saturated": (saturated, IMAGE),
    "upsampling": (lambda: nn.Sequential(nn.Conv2D(3, 4, 1), nn.Upsample(scale_factor=2)), IMAGE),
}

paddle.seed(0)
for name in sys.argv[1:]:
    build, spec = LAYERS[name]
    paddle.jit.save(build(), f"{name}/inference", input_spec=[spec])
