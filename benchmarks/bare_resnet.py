"""A script that puts ResNet-18 through the passes that pirmatrix makes of a model, and checks nothing."""

import sys
from typing import Any

import numpy as np
import paddle
from paddle.autograd import ir_backward
from paddle.vision.models import resnet18

# Whether the input and the parameters are trainable: the forward alone, then the three gradient variants.
PASSES = (False, False), (True, True), (True, False), (False, True)


def eager(net: Any, call: Any, feed: dict[str, Any], of_input: bool, of_parameters: bool) -> list[Any]:
    x = paddle.to_tensor(feed["x"], stop_gradient=not of_input)
    trainable = [x] * of_input + _trained(net, of_parameters)
    net.clear_gradients(set_to_zero=False)
    out = call(net, x)
    if trainable:
        out.backward(paddle.to_tensor(feed["cotangent"]))
    return [out.numpy(), *(it.grad.numpy() for it in trainable)]


def pir(feed: dict[str, Any]) -> None:
    """The layer is built and initialised once. Each pass adds its backward to a copy of that program."""
    forward, startup, executor = paddle.static.Program(), paddle.static.Program(), paddle.static.Executor("cpu")
    with paddle.static.program_guard(forward, startup):
        x, cotangent = (paddle.static.data(name, array.shape, "float32") for name, array in feed.items())
        net = _built()
        out = net(x)
    executor.run(startup)
    for of_input, of_parameters in PASSES:
        x.stop_gradient = not of_input
        trainable, copies = [x] * of_input + _trained(net, of_parameters), paddle.pir.IrMapping()
        program = forward.clone(copies)
        result, given, *inputs = map(copies.look_up, [out, cotangent, *trainable])
        with paddle.static.program_guard(program):
            grads = ir_backward.grad([result], inputs, [given]) if inputs else []
        executor.run(program, feed=feed, fetch_list=[result, *grads])


def _built() -> Any:
    net = resnet18()
    for part in net.sublayers(include_self=True):
        part.training = False  # after `eval`, `to_static` would build no backward
    return net


def _call(net: Any, x: Any) -> Any:
    return net(x)


def _trained(net: Any, is_trainable: bool) -> list[Any]:
    parameters = [it for name, it in net.named_parameters() if not name.endswith(("._mean", "._variance"))]
    for parameter in parameters:
        parameter.stop_gradient = not is_trainable
    return parameters if is_trainable else []


def main(shape: list[int]) -> None:
    rng = np.random.default_rng(0)
    feed = {"x": rng.standard_normal(shape, "float32"), "cotangent": rng.standard_normal((shape[0], 1000), "float32")}
    net = _built()
    for trainable in PASSES:
        eager(net, _call, feed, *trainable)
    with paddle.pir_utils.IrGuard():
        pir(feed)
    for trainable in PASSES:  # converted anew, since a kept program would not notice which parameters are frozen
        eager(net, paddle.jit.to_static(_call, backend=None, full_graph=True), feed, *trainable)


if __name__ == "__main__":
    main(list(map(int, sys.argv[1:])))
