"""Models that train: a right one, and ones that a mode or a setting trains otherwise."""

import os

from pirmatrix import Model

BETA1 = float(os.environ.get("BETA1", 0.9))


def build(paddle):
    """The first bias has no true gradient, so Adam moves it by rounding errors."""
    nn = paddle.nn
    return nn.Sequential(nn.Linear(6, 6), nn.BatchNorm1D(6), nn.Softsign(), nn.Dropout(0.5), nn.Linear(6, 2))


def rounding_otherwise(paddle):
    class Tripled(paddle.nn.Linear):
        def forward(self, x):
            y = paddle.nn.functional.linear(x, self.weight, self.bias)
            return y if paddle.in_dynamic_mode() else (y * 3) / 3

    return paddle.nn.Sequential(Tripled(6, 6), *build(paddle)[1:])


def losing_a_gradient(paddle):
    class Frozen(paddle.nn.Linear):
        def forward(self, x):
            y = super().forward(x)
            return y if paddle.in_dynamic_mode() else y - self.bias + self.bias.detach() * 1

    return paddle.nn.Sequential(paddle.nn.Linear(6, 6), Frozen(6, 2))


def adamw(paddle, parameters, beta1=BETA1):
    schedule, clip = paddle.optimizer.lr.StepDecay(1e-3, 2), paddle.nn.ClipGradByNorm(1.0)
    return paddle.optimizer.AdamW(schedule, beta1, parameters=parameters, grad_clip=clip)


def other_beta_in_a_graph(paddle, parameters):
    return adamw(paddle, parameters, 0.9 if paddle.in_dynamic_mode() else 0.89)


def in_groups(paddle, parameters):
    groups = [{"params": parameters[:2], "weight_decay": 0.1}, {"params": parameters[2:], "learning_rate": 0.5}]
    return paddle.optimizer.Momentum(0.1, parameters=groups)


def rows(rng):
    return {"input": rng.normal(size=(5, 6)).astype("float32")}


models = [
    Model("right", rounding_otherwise, rows, optimizer=adamw),
    Model("other_beta", build, rows, optimizer=other_beta_in_a_graph),
    Model("lost_gradient", losing_a_gradient, rows, optimizer=adamw),
    Model("grouped", build, rows, optimizer=in_groups),
    Model("no_optimizer", build, rows, optimizer=lambda paddle, parameters: None),
]
