"""What a sample asks of a distribution, and how SciPy answers.

After its parameters, `ask` names methods and properties, `at` is the value that a density is asked for, and
`other` holds the parameters of the second distribution of a divergence. For `sample`, `frozen` holds the parameters.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from ... import allowances as allow
from ... import makers as m
from ...counterparts import only_if

Function = Callable[..., Any]

DRAWS_ARE_DATA = allow.because("Unlike `rsample`, `sample` is not differentiable", constant=("frozen",))

_IN_SCIPY = {
    **{"log_prob": "logpdf logpmf", "log_pmf": "logpmf", "prob": "pdf pmf", "probs": "pdf pmf"},
    **{"icdf": "ppf", "variance": "var", "stddev": "std"},
}


def asked(paddle: Any, make: Any, *parameters: Any, ask: str, at: Any = None, other: Any = None, **options: Any) -> Any:
    frozen = [it if isinstance(it, int) else it.detach() for it in options.pop("frozen", ())]
    distribution = make(*parameters, *frozen, **options)
    if ask == "kl_divergence":
        return paddle.distribution.kl_divergence(distribution, make(*other))
    if ask in ("sample", "rsample"):
        return getattr(distribution, ask)([2])
    members = {name: getattr(distribution, name) for name in ask.split()}
    return {name: it(at) if at is not None else it() if callable(it) else it for name, it in members.items()}


def answered(frozen: Function, divergence: Function | None = None) -> Function:
    """`frozen(*parameters)` has the methods of SciPy's distributions. `divergence` takes both sets of parameters."""

    def answer(distribution: Any, name: str, at: Any) -> Any:
        method = next(filter(None, (getattr(distribution, it, None) for it in _IN_SCIPY.get(name, name).split())))
        return np.asarray(method() if at is None else method(at), np.float64)

    def counterpart(*parameters: Any, ask: str, at: Any = None, other: Any = None, **options: Any) -> Any:
        only_if("sample" not in ask, "a draw")
        only_if(all(np.size(it) for it in parameters), "a parameter with no elements")
        if divergence and other:
            return finite(divergence(*parameters, *other))
        return {name: finite(answer(frozen(*parameters, **options), name, at)) for name in ask.split()}

    return counterpart


def finite(result: Any) -> Any:
    only_if(np.isfinite(result).all(), "a value outside the domain")
    return result


def valid(at: m.Maker | None = None, **parameters: m.Maker) -> dict[str, m.Maker | None]:
    """Parameters that come in a list are drawn as the others are."""

    def in_list(s: m.Slot) -> Any:
        position = [it is s.spec for it in s.written[s.name]].index(True)
        return list(parameters.values())[position](s)

    return {**parameters, "at": at, "other": in_list, "frozen": in_list}


def cases(parameters: str, at: str, densities: str, moments: str, further: str = "") -> dict[str, Any]:
    """`further` may hold `kl_divergence`, `sample` and `rsample`, which get a case each."""
    first, _, rest = densities.partition(" ")  # the first case gets the edges, so it is kept cheap
    calls = {first: f'{parameters}, ask="{first}", at={at}', "functions": f'{parameters}, ask="{rest}", at={at}'}
    calls["moments"] = f'{parameters}, ask="{moments}"'
    for name in further.split():
        calls[name] = f'{parameters}, ask="{name}"' + f", other=[{parameters}]" * (name == "kl_divergence")
    if "sample" in calls:
        calls["sample"] = f'frozen=[{parameters}], ask="sample"'
    return calls
