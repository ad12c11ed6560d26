"""`paddle.distribution`: the distributions of one number."""

import functools
from types import SimpleNamespace
from typing import Any

import numpy as np
import scipy

from ... import makers as m
from ...counterparts import only_if
from ...record import Namespace
from .questions import DRAWS_ARE_DATA, answered, asked, cases, finite, valid

api = Namespace("paddle.distribution")
distribution = functools.partial(api, usage=asked, allows=[DRAWS_ARE_DATA])

ONE, TWO, AT = "f32[3]", "f32[3], f32[3]", "f32[2,3]"
MOMENTS, WITH_STDDEV, ALL = "mean variance entropy", "mean variance stddev entropy", "kl_divergence rsample"
SCALE, SHAPE = m.between(0.5, 2), m.between(1.2, 3)
LOCATED = valid(loc=m.signed, scale=SCALE)


def normal_divergence(loc: Any, scale: Any, other_loc: Any, other_scale: Any) -> Any:
    return np.log(other_scale / scale) + (scale**2 + (loc - other_loc) ** 2) / (2 * other_scale**2) - 0.5


def laplace_divergence(loc: Any, scale: Any, other_loc: Any, other_scale: Any) -> Any:
    gap = abs(loc - other_loc)
    return np.log(other_scale / scale) + (scale * np.exp(-gap / scale) + gap) / other_scale - 1


def gamma_divergence(shape: Any, rate: Any, other_shape: Any, other_rate: Any) -> Any:
    of_shapes = (shape - other_shape) * scipy.special.digamma(shape)
    of_shapes += scipy.special.gammaln(other_shape) - scipy.special.gammaln(shape)
    return of_shapes + other_shape * np.log(rate / other_rate) + shape * (other_rate / rate - 1)


def beta_divergence(a: Any, b: Any, other_a: Any, other_b: Any) -> Any:
    log_x, log_rest = (scipy.special.digamma(it) - scipy.special.digamma(a + b) for it in (a, b))
    normalisers = scipy.special.betaln(other_a, other_b) - scipy.special.betaln(a, b)
    return normalisers + (a - other_a) * log_x + (b - other_b) * log_rest


def coin_divergence(p: Any, q: Any) -> Any:
    return scipy.special.rel_entr(p, q) + scipy.special.rel_entr(1 - p, 1 - q)


distribution(
    "Normal",
    **cases(TWO, AT, "log_prob probs", MOMENTS, f"{ALL} sample"),
    numbers=f'0.5, 2.0, ask="log_prob", at={AT}',
    inputs=LOCATED,
    numpy=answered(lambda loc, scale: scipy.stats.norm(loc, scale), normal_divergence),
)
distribution(
    "LogNormal",
    **cases(TWO, AT, "log_prob probs", MOMENTS, ALL),
    inputs=LOCATED | {"at": m.POSITIVE},
    numpy=answered(lambda loc, scale: scipy.stats.lognorm(scale, scale=np.exp(loc)), normal_divergence),
)
distribution(
    "Laplace",
    **cases(TWO, AT, "log_prob prob cdf icdf", WITH_STDDEV, ALL),
    inputs=LOCATED | {"at": m.PROBABILITY},
    numpy=answered(lambda loc, scale: scipy.stats.laplace(loc, scale), laplace_divergence),
)
distribution(
    "Cauchy",
    **cases(TWO, AT, "log_prob prob cdf", "entropy", ALL),
    inputs=LOCATED,
    numpy=answered(
        lambda loc, scale: scipy.stats.cauchy(loc, scale),
        lambda a, s, b, t: np.log(((s + t) ** 2 + (a - b) ** 2) / (4 * s * t)),
    ),
)
distribution(
    "Gumbel",
    **cases(TWO, AT, "log_prob prob cdf", WITH_STDDEV, "rsample"),
    inputs=LOCATED,
    numpy=answered(lambda loc, scale: scipy.stats.gumbel_r(loc, scale)),
)
distribution(
    "StudentT",
    **cases(f"{ONE}, {TWO}", AT, "log_prob prob", MOMENTS, "sample"),
    inputs=valid(df=m.between(3, 6), loc=m.signed, scale=SCALE),
    numpy=answered(lambda df, loc, scale: scipy.stats.t(df, loc, scale)),
)


def uniform_divergence(low: Any, high: Any, other_low: Any, other_high: Any) -> Any:
    return np.where((other_low <= low) & (high <= other_high), np.log((other_high - other_low) / (high - low)), np.inf)


distribution(
    "Uniform",
    **cases(TWO, AT, "log_prob probs", "entropy", "sample"),
    kl_divergence=f'{TWO}, ask="kl_divergence", other=[-3.0, 3.0]',
    inputs=valid(low=m.between(-2, -1), high=m.between(1, 2)),
    numpy=answered(lambda low, high: scipy.stats.uniform(low, high - low), uniform_divergence),
)
distribution(
    "Exponential",
    **cases(ONE, AT, "log_prob prob cdf icdf", MOMENTS, ALL),
    inputs=valid(m.PROBABILITY, rate=SCALE),
    numpy=answered(lambda rate: scipy.stats.expon(scale=1 / rate), lambda a, b: gamma_divergence(1, a, 1, b)),
)
distribution(
    "Gamma",
    **cases(TWO, AT, "log_prob prob", MOMENTS, ALL),
    inputs=valid(m.POSITIVE, concentration=SHAPE, rate=SCALE),
    numpy=answered(lambda shape, rate: scipy.stats.gamma(shape, scale=1 / rate), gamma_divergence),
)
distribution(
    "Chi2",
    **cases(ONE, AT, "log_prob prob", MOMENTS, ALL),
    inputs=valid(m.POSITIVE, df=m.between(3, 6)),
    numpy=answered(lambda df: scipy.stats.chi2(df), lambda a, b: gamma_divergence(a / 2, 0.5, b / 2, 0.5)),
)
distribution(
    "Beta",
    f'{TWO}, ask="mean variance"',
    **cases(TWO, AT, "log_prob prob", "entropy", "kl_divergence sample"),
    inputs=valid(m.PROBABILITY, alpha=SHAPE, beta=SHAPE),
    numpy=answered(lambda alpha, beta: scipy.stats.beta(alpha, beta), beta_divergence),
)


def continuous_bernoulli(probs: Any, lims: Any = None) -> Any:
    """For a probability below a half, it is an exponential distribution that is cut off at 1."""
    only_if(lims is None and (probs < 0.5).all(), "a probability of a half or more, or an approximation")
    rate = np.log((1 - probs) / probs)
    return scipy.stats.truncexpon(rate, scale=1 / rate)


def continuous_bernoulli_divergence(p: Any, q: Any) -> Any:
    """The log-density is linear, so its mean is its value at the mean."""
    own, other = continuous_bernoulli(p), continuous_bernoulli(q)
    return own.logpdf(own.mean()) - other.logpdf(own.mean())


distribution(
    "ContinuousBernoulli",
    **cases(ONE, AT, "log_prob prob cdf icdf", MOMENTS, ALL),
    approximated=f'{ONE}, lims=(0.05, 0.95), ask="log_prob", at={AT}',
    inputs=valid(m.PROBABILITY, probs=m.between(0.1, 0.3)),
    numpy=answered(continuous_bernoulli, continuous_bernoulli_divergence),
)
distribution(
    "Bernoulli",
    f'{ONE}, ask="mean variance"',
    **cases(ONE, AT, "log_prob prob cdf", "entropy", ALL),
    inputs=valid(m.coin, probs=m.PROBABILITY),
    numpy=answered(lambda probs: scipy.stats.bernoulli(probs), coin_divergence),
)
distribution(
    "Binomial",
    **cases(f"4, {ONE}", AT, "log_prob prob", MOMENTS, "kl_divergence sample"),
    inputs=valid(m.few, total_count=m.digits, probs=m.PROBABILITY),
    numpy=answered(lambda count, probs: scipy.stats.binom(count, probs), lambda n, p, _, q: n * coin_divergence(p, q)),
)
distribution(
    "Geometric",
    **cases(ONE, AT, "log_pmf pmf cdf", WITH_STDDEV, ALL),
    inputs=valid(m.few, probs=m.PROBABILITY),
    numpy=answered(lambda probs: scipy.stats.geom(probs, loc=-1), lambda p, q: coin_divergence(p, q) / p),
)
distribution(
    "Poisson",
    **cases(ONE, AT, "log_prob prob", MOMENTS, "kl_divergence sample"),
    inputs=valid(m.few, rate=SCALE),
    numpy=answered(lambda rate: scipy.stats.poisson(rate), lambda a, b: scipy.special.kl_div(a, b)),
)


def of_two_families(paddle: Any, divergence: Any, shape: Any, rate: Any, df: Any) -> Any:
    """No rule is registered for this pair, so that of their base classes has to be found."""
    return divergence(paddle.distribution.Gamma(shape, rate), paddle.distribution.Chi2(df))


api(
    "kl_divergence",
    f"{TWO}, {ONE}",
    usage=of_two_families,
    inputs={"shape": SHAPE, "rate": SCALE, "df": SHAPE},
    numpy=lambda shape, rate, df: finite(gamma_divergence(shape, rate, df / 2, 0.5)),
)


def of_normals(paddle: Any, make: Any, *parameters: Any, **question: Any) -> Any:
    return asked(paddle, lambda *it: make(paddle.distribution.Normal(*it), 1), *parameters, **question)


def independent_normals(loc: Any, scale: Any) -> Any:
    each = scipy.stats.norm(loc, scale)
    return SimpleNamespace(
        logpdf=lambda at: each.logpdf(at).sum(-1),
        pdf=lambda at: each.pdf(at).prod(-1),
        entropy=lambda: each.entropy().sum(-1),
        mean=each.mean,
        var=each.var,
    )


api(
    "Independent",
    **cases(TWO, AT, "log_prob prob", MOMENTS),
    usage=of_normals,
    inputs=LOCATED,
    numpy=answered(independent_normals),
)


def of_moved_normal(paddle: Any, make: Any, loc: Any, scale: Any, shift: Any, factor: Any, **question: Any) -> Any:
    transforms = [paddle.distribution.ExpTransform(), paddle.distribution.AffineTransform(shift, factor)]
    return asked(paddle, make, paddle.distribution.Normal(loc, scale), transforms, **question)


api(
    "TransformedDistribution",
    density=f'{TWO}, {TWO}, ask="log_prob", at={AT}',
    rsample=f'{TWO}, {TWO}, ask="rsample"',
    usage=of_moved_normal,
    inputs=valid(m.between(1.5, 3), loc=m.signed, scale=SCALE, shift=m.signed, factor=SCALE),
    numpy=answered(lambda loc, scale, shift, factor: scipy.stats.lognorm(scale, shift, factor * np.exp(loc))),
)
