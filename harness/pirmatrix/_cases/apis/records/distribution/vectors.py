"""`paddle.distribution`: the distributions of a category, a vector or a matrix."""

import functools
from types import SimpleNamespace
from typing import Any

import numpy as np
import scipy

from ... import makers as m
from ...counterparts import only_if
from ...record import Namespace
from .questions import DRAWS_ARE_DATA, answered, asked, cases, valid

api = Namespace("paddle.distribution")
distribution = functools.partial(api, usage=asked, allows=[DRAWS_ARE_DATA])

MOMENTS = "mean variance entropy"


def with_density(logpdf: Any, **others: Any) -> Any:
    return SimpleNamespace(logpdf=logpdf, pdf=lambda at: np.exp(logpdf(at)), **others)


def categorical(logits: Any) -> Any:
    logs = scipy.special.log_softmax(logits, -1)
    return with_density(lambda at: logs[..., at], entropy=lambda: -(np.exp(logs) * logs).sum(-1))


def categorical_divergence(logits: Any, other: Any) -> Any:
    own, others = (scipy.special.log_softmax(it, -1) for it in (logits, other))
    return (np.exp(own) * (own - others)).sum(-1, keepdims=True)


distribution(
    "Categorical",
    entropy='f32[2,3], ask="entropy"',
    density='f32[2,3], ask="log_prob probs", at=i64[4]',
    kl_divergence='f32[2,3], ask="kl_divergence", other=[f32[2,3]]',
    sample='frozen=[f32[2,3]], ask="sample"',
    inputs=valid(m.few, logits=m.POSITIVE),
    numpy=answered(categorical, categorical_divergence),
)


def multinomial(count: int, probs: Any) -> Any:
    only_if(probs.ndim == 1 and len(probs) > 1 and (probs > 0).all(), "a batch, or a category that cannot occur")
    shares = probs / probs.sum()
    whole = scipy.stats.multinomial(count, shares)
    return with_density(whole.logpmf, entropy=whole.entropy, mean=whole.mean, var=lambda: np.diag(whole.cov()))


distribution(
    "Multinomial",
    **cases("4, f32[3]", "f32[2,3]", "log_prob prob", MOMENTS, "sample"),
    inputs=valid(lambda s: s.rng.permutation([0, 1, 3]), total_count=m.digits, probs=m.distribution()),
    numpy=answered(multinomial),
)


def dirichlet(concentration: Any) -> Any:
    only_if(concentration.ndim == 1 and len(concentration) > 1 and (concentration > 0).all(), "this concentration")

    def logpdf(at: Any) -> Any:
        only_if((at > 0).all() and np.allclose(at.sum(-1), 1), "a value outside the simplex")
        return ((concentration - 1) * np.log(at)).sum(-1) - log_beta(concentration)

    whole = scipy.stats.dirichlet(concentration)
    return with_density(logpdf, entropy=whole.entropy, mean=whole.mean, var=whole.var)


def log_beta(concentration: Any) -> Any:
    return scipy.special.gammaln(concentration).sum() - scipy.special.gammaln(concentration.sum())


def dirichlet_divergence(own: Any, other: Any) -> Any:
    mean_logs = scipy.special.digamma(own) - scipy.special.digamma(own.sum())
    return log_beta(other) - log_beta(own) + (own - other) @ mean_logs


distribution(
    "Dirichlet",
    **cases("f32[3]", "f32[2,3]", "log_prob prob", MOMENTS, "kl_divergence sample"),
    inputs=valid(m.distribution(), concentration=m.between(1.2, 3)),
    numpy=answered(dirichlet, dirichlet_divergence),
)


def of_symmetric(paddle: Any, make: Any, loc: Any, **given: Any) -> Any:
    """A step in one element of a matrix would leave it no covariance, so each is made symmetric or triangular."""
    for name in {"covariance_matrix", "precision_matrix"} & set(given):
        given[name] = (given[name] + given[name].T) / 2
    if "other" in given:
        given["other"] = [given["other"][0], None, None, paddle.tril(given["other"][1])]
    return asked(paddle, make, loc, **given)


def multivariate_normal(
    loc: Any, covariance_matrix: Any = None, precision_matrix: Any = None, scale_tril: Any = None
) -> Any:
    matrix = next(it for it in (covariance_matrix, precision_matrix, scale_tril) if it is not None)
    only_if(loc.ndim == 1 and loc.size, "a batch, or no dimension")
    matrix = matrix @ matrix.T if scale_tril is not None else matrix
    only_if(np.linalg.eigvalsh(matrix)[0] > 1e-4 * abs(matrix).max(), "a matrix that is not positive definite")
    whole = scipy.stats.multivariate_normal(loc, matrix if precision_matrix is None else np.linalg.inv(matrix))
    return with_density(
        lambda at: np.reshape(whole.logpdf(at), at.shape[:-1]),
        entropy=whole.entropy,
        mean=lambda: loc,
        var=lambda: np.diag(whole.cov),
    )


def multivariate_answers(loc: Any, other: Any = None, **given: Any) -> Any:
    if other is None:
        return answered(multivariate_normal)(loc, **given)
    scaled, gap = (np.linalg.solve(other[1], it) for it in (given["scale_tril"], loc - other[0]))
    return ((scaled**2).sum() + gap @ gap - len(loc)) / 2 - np.log(np.diag(scaled)).sum()


api(
    "MultivariateNormal",
    density='f32[3], scale_tril=f32[3,3], ask="log_prob", at=f32[2,3]',
    moments=f'f32[3], covariance_matrix=f32[3,3], ask="{MOMENTS}"',
    precision='f32[3], precision_matrix=f32[3,3], ask="prob", at=f32[2,3]',
    kl_divergence='f32[3], scale_tril=f32[3,3], ask="kl_divergence", other=[f32[3], f32[3,3]]',
    rsample='f32[3], scale_tril=f32[3,3], ask="rsample"',
    usage=of_symmetric,
    inputs=valid(loc=m.signed, scale_tril=m.factor)
    | dict.fromkeys(("covariance_matrix", "precision_matrix"), m.positive_definite),
    numpy=multivariate_answers,
)


def correlation_factor(s: m.Slot) -> Any:
    factor = m.factor(s)
    return factor / np.linalg.norm(factor, axis=-1, keepdims=True)


def lkj(dim: int, concentration: Any) -> Any:
    only_if((concentration > 0).all(), "this concentration")
    k, shape = np.arange(1, dim), concentration[..., None] + (dim - 1) / 2
    normaliser = k / 2 * np.log(np.pi) + scipy.special.gammaln(shape - k / 2) - scipy.special.gammaln(shape)

    def logpdf(at: Any) -> Any:
        only_if(at.shape[-2:] == (dim, dim), "a matrix of another size")
        return ((2 * shape - k - 2) * np.log(np.diagonal(at, 0, -2, -1)[..., 1:]) - normaliser).sum(-1)

    return with_density(logpdf)


distribution(
    "LKJCholesky",
    density='3, f32[2], ask="log_prob", at=f32[2,3,3]',
    sample='frozen=[3, f32[2]], ask="sample"',
    vine='frozen=[3, f32[2]], sample_method="cvine", ask="sample"',
    inputs=valid(correlation_factor, dim=m.digits, concentration=m.between(1.2, 3)),
    numpy=answered(lkj),
)
