"""The models that are measured, as a user's file for `--ops`."""

from functools import partial
from typing import Any

from pirmatrix import Model

IMAGES = 2, 3, 224, 224
FAULTY_LAYER = "layer3.1.conv1"
WIDTH, DEPTHS = 512, (10, 100)
BYTES_IN_BLOCK = 4 * WIDTH * (WIDTH + 1)


def images(rng: Any) -> dict[str, Any]:
    return {"x": rng.normal(size=IMAGES).astype("float32")}


def faulty_resnet(paddle: Any) -> Any:
    """One convolution is 1% off in every mode but the dynamic one."""
    net = paddle.vision.models.resnet18()
    part = dict(net.named_sublayers())[FAULTY_LAYER]
    part.forward = lambda x: type(part).forward(part, x) * (1.0 if paddle.in_dynamic_mode() else 1.01)
    return net


def stack(depth: int, paddle: Any) -> Any:
    nn = paddle.nn
    return nn.Sequential(*(nn.Sequential(nn.Linear(WIDTH, WIDTH), nn.Tanh()) for _ in range(depth)))


def rows(rng: Any) -> dict[str, Any]:
    return {"input": rng.normal(size=(8, WIDTH)).astype("float32")}


resnet = Model("resnet", lambda paddle: paddle.vision.models.resnet18(), images)
faulty = Model("faulty", faulty_resnet, images)
shallow, deep = (Model(f"stack{depth}", partial(stack, depth), rows) for depth in DEPTHS)
