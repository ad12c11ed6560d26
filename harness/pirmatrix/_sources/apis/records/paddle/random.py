"""`paddle`: random numbers."""

from ... import makers as m
from ...record import Namespace

api = Namespace("paddle")

api("bernoulli", "f32[4,4]", inputs={"x": m.PROBABILITY, "p": m.PROBABILITY, "ps": m.PROBABILITY})
api("bernoulli_", "f32[4,4]", inputs={"x": m.PROBABILITY, "p": m.PROBABILITY, "ps": m.PROBABILITY})
api("cauchy_", "f32[4,4]")
api("log_normal_", "f32[4,4]", inputs={"mean": None, "std": m.POSITIVE, "shape": m.small})
api("normal_", "f32[4,4]", inputs={"mean": None, "std": m.POSITIVE, "shape": m.small})
api("poisson", "f32[4,4]", inputs={"x": m.POSITIVE})
api("standard_gamma", "f32[4,4]", inputs={"x": m.POSITIVE})
api("geometric_", "f32[4,4], 0.3")
api("binomial", "i64[4,4], f32[4,4]", inputs={"count": m.digits, "prob": m.PROBABILITY})
api(
    "multinomial",
    "f32[3,5], 2",
    replacement="f32[3,5], 6, replacement=True",
    inputs={"x": m.PROBABILITY, "num_samples": m.ONE},
)
api(
    "normal",
    "0.5, 2.0, [2,3]",
    tensors="f32[2,3], f32[2,3]",
    inputs={"mean": None, "std": m.POSITIVE, "shape": m.small},
)
api(
    "log_normal",
    "0.5, 2.0, [2,3]",
    tensors="f32[2,3], f32[2,3]",
    inputs={"mean": None, "std": m.POSITIVE, "shape": m.small},
)
api("randint", "0, 9, [2,3]", inputs={"low": m.ONE, "high": m.between(5, 9), "shape": m.small})
api("randint_like", "i64[2,3], 0, 9")
api("randperm", "6")
