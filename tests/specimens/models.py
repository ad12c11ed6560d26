"""Small models, right ones and ones with a fault planted in one sublayer."""

import numpy as np

from pirmatrix import Model


def rows(rng):
    return {"x": rng.normal(size=(3, 8)).astype("float32")}


def stack(middle):
    """Four blocks, of which the third has the sublayer that `middle` makes."""

    def build(paddle):
        nn = paddle.nn

        class Block(nn.Layer):
            def __init__(self, act):
                super().__init__()
                self.fc, self.act = nn.Linear(8, 8), act

            def forward(self, x):
                return x + self.act(self.fc(x))

        class Stack(nn.Layer):
            def __init__(self):
                super().__init__()
                self.blocks = nn.LayerList(Block(middle(paddle) if index == 2 else nn.Tanh()) for index in range(4))

            def forward(self, x):
                for block in self.blocks:
                    x = block(x)
                return x

        return Stack()

    return build


def in_a_graph(function):
    """A tanh in dynamic mode, and `function` in every other."""

    def make(paddle):
        class Planted(paddle.nn.Layer):
            def forward(self, x):
                return paddle.tanh(x) if paddle.in_dynamic_mode() else function(paddle, x)

        return Planted()

    return make


def same_value_other_gradient(paddle, x):
    fixed = paddle.assign(x)
    fixed.stop_gradient = True
    return paddle.tanh(x) + 0.1 * (x - fixed)


def branching(paddle):
    class Branching(paddle.nn.Layer):
        def __init__(self):
            super().__init__()
            self.fc = paddle.nn.Linear(8, 8)

        def forward(self, x):
            y = self.fc(x)
            if paddle.mean(y) > 100:  # noqa: SIM108 (to_static turns this statement into an operator)
                y = y * 2
            else:
                y = y * 3
            return y

    return Branching()


def loaded(paddle):
    """Its result is wrong in a graph unless the weight is still what was loaded."""

    class Loaded(paddle.nn.Linear):
        def forward(self, x):
            return super().forward(x) if paddle.in_dynamic_mode() else x * 2 + self.bias + 0 * super().forward(x)

    layer = Loaded(8, 8)
    layer.weight.set_value(2 * np.eye(8, dtype="float32"))
    layer.weight.stop_gradient = True
    return layer


def normalised(paddle, momentum_in_a_graph=0.9):
    class Normalised(paddle.nn.Layer):
        def __init__(self):
            super().__init__()
            self.norm = paddle.nn.BatchNorm1D(8)

        def forward(self, x):
            self.norm._momentum = 0.9 if paddle.in_dynamic_mode() else momentum_in_a_graph
            return self.norm(x)

    return Normalised()


def dropping(factor):
    """In training, a graph multiplies the result by `factor`."""

    def make(paddle):
        class Dropping(paddle.nn.Dropout):
            def forward(self, x):
                y = paddle.nn.functional.dropout(x, 0.3, training=self.training)
                return y * factor if self.training and not paddle.in_dynamic_mode() else y

        return Dropping()

    return stack(make)


def oddly_named(paddle):
    return paddle.nn.Sequential(
        ("part[0]", paddle.nn.Linear(8, 8)), ("tail", in_a_graph(same_value_other_gradient)(paddle))
    )


def only_converted(paddle, x):
    return paddle.tanh(x) * (1.5 if paddle.base.dygraph.base.in_to_static_mode() else 1.0)


def own_backward(paddle):
    class Halve(paddle.autograd.PyLayer):
        @staticmethod
        def forward(ctx, x):
            return x * 0.5

        @staticmethod
        def backward(ctx, cotangent):
            return cotangent * 0.5

    class Halving(paddle.nn.Layer):
        def forward(self, x):
            return Halve.apply(x)

    return Halving()


def grouped_upsampling(paddle):
    nn = paddle.nn
    return nn.Sequential(nn.Conv2DTranspose(6, 6, 2, groups=3, bias_attr=False), nn.BatchNorm2D(6))


def given_as(name, *shape):
    return lambda rng: {name: rng.normal(size=shape).astype("float32")}


models = [
    Model("right_with_dropout", dropping(1.0), rows),
    Model("wrong_with_dropout", dropping(4.0), rows),
    Model("oddly_named", oddly_named, given_as("input", 3, 8)),
    Model("only_converted", stack(in_a_graph(only_converted)), rows),
    Model("own_backward", stack(own_backward), rows),
    Model("grouped_upsampling", grouped_upsampling, given_as("input", 2, 6, 3, 3)),
    Model("right", stack(lambda paddle: paddle.nn.Tanh()), rows),
    Model("one_percent_off", stack(in_a_graph(lambda paddle, x: paddle.scale(paddle.tanh(x), 1.01))), rows),
    Model("wrong_gradient", stack(in_a_graph(same_value_other_gradient)), rows),
    Model("raising", stack(in_a_graph(lambda paddle, x: paddle.reshape(x, [5, 5]))), rows),
    Model("branching", branching, rows),
    Model("loaded", loaded, rows),
    Model("normalised", normalised, rows),
    Model("wrong_statistics", lambda paddle: normalised(paddle, 0.5), rows),
]
