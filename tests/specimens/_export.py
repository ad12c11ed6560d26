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


class Detector(nn.Conv2D):
    """It finds nothing in made-up images. `report` makes its result of the scores."""

    def __init__(self, report):
        super().__init__(3, 2, 1)
        self.report = report

    def forward(self, x):
        return self.report(nn.functional.relu(nn.functional.conv2d(x, self.weight) - 500))


class Recurrent(nn.Layer):
    def __init__(self):
        super().__init__()
        self.cells = nn.LSTM(3, 5)

    def forward(self, x):
        return self.cells(x)[0]


class Many(nn.Linear):
    """Its inputs' names do not sort as they are given."""

    def forward(self, xs):
        return paddle.concat(xs, 1) @ self.weight


IMAGE = InputSpec([None, 3, None, None], "float32", "x")
LAYERS = {
    "net": (
        lambda: nn.Sequential(nn.Conv2D(3, 4, 3), nn.BatchNorm2D(4), nn.ReLU(), nn.Conv2D(4, 2, 1), nn.Softmax()),
        IMAGE,
    ),
    "words": (Words, InputSpec([None, None], "int64", "ids")),
    "no_boxes": (lambda: Detector(lambda scores: paddle.nonzero(scores).astype("float32")), IMAGE),
    "one_zero": (lambda: Detector(paddle.max), IMAGE),
    "recurrent": (Recurrent, InputSpec([None, 4, 3], "float32", "x")),
    "many": (lambda: Many(12, 2), [InputSpec([None, 1], "float32", f"x{number}") for number in range(12)]),
    "short_words": (Words, InputSpec([None, None], "int32", "ids")),
    "saturated": (saturated, IMAGE),
    "upsampling": (lambda: nn.Sequential(nn.Conv2D(3, 4, 1), nn.Upsample(scale_factor=2)), IMAGE),
}

paddle.seed(0)
for name in sys.argv[1:]:
    build, spec = LAYERS[name]
    paddle.jit.save(build(), f"{name}/inference", input_spec=[spec])
