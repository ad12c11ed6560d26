"""The attention, transducer and spherical harmonic references against SciPy and against brute force."""

from itertools import combinations
from typing import Any

import autograd
import autograd.numpy as anp
import numpy as np
import paddle
import pytest
from scipy import special

from pirmatrix_ops import _legendre, _maths, rnnt_loss, spherical_harmonics
from support import built_in_cases


def head_by_head(q: Any, k: Any, v: Any, mask: Any, scale: float) -> Any:
    k, v = (np.repeat(it, q.shape[2] // k.shape[2], axis=2) for it in (k, v))
    out = np.empty_like(q)
    for b, h in np.ndindex(len(q), q.shape[2]):
        out[b, :, h] = special.softmax(q[b, :, h] @ k[b, :, h].T * scale + mask[b, 0], axis=1) @ v[b, :, h]
    return out


@pytest.mark.parametrize(("op", "given"), built_in_cases("softmax_mask_fuse_upper_triangle"))
def test_upper_triangle(op: Any, given: Any) -> None:
    x = given["x"]
    expected = np.zeros_like(x)
    for row in range(x.shape[2]):
        expected[..., row, : row + 1] = special.softmax(x[..., row, : row + 1], axis=-1)
    np.testing.assert_allclose(op.reference(x), expected, atol=1e-12)


@pytest.mark.parametrize(("op", "given"), built_in_cases("scaled_dot_product_attention"))
def test_scaled_dot_product_attention(op: Any, given: Any) -> None:
    q, k, v = (np.array(given[name], ndmin=4) for name in ("query", "key", "value"))
    mask = np.tri(q.shape[1], dtype=bool) if given["options"].get("is_causal") else given["attn_mask"]
    if mask is not None and mask.dtype == bool:
        mask = np.where(mask, 0, -np.inf)
    mask = np.zeros((len(q), 1, 1, 1)) + (0 if mask is None else mask)
    expected = head_by_head(q, k, v, mask, given["options"].get("scale", q.shape[3] ** -0.5))
    np.testing.assert_allclose(op.reference(**given), expected.reshape(given["query"].shape), atol=1e-10)


@pytest.mark.parametrize(("op", "given"), built_in_cases("gqa_attention"))
def test_gqa_attention(op: Any, given: Any) -> None:
    x, width = given["x"], given["cos"].shape[1]
    q, k, v = ((x @ given[name]).reshape(*x.shape[:2], -1, width) for name in ("wq", "wk", "wv"))
    turn = (given["cos"] + 1j * given["sin"])[:, None, : width // 2]
    turned = ((it[..., : width // 2] + 1j * it[..., width // 2 :]) * turn for it in (q, k))
    q, k = (np.concatenate([it.real, it.imag], axis=-1) for it in turned)
    expected = head_by_head(q, k, v, given["mask"], width**-0.5).reshape(*x.shape[:2], -1) @ given["wo"]
    np.testing.assert_allclose(op.reference(**given), expected, atol=1e-10)


@pytest.mark.parametrize(("op", "given"), built_in_cases("rnnt_loss"))
def test_rnnt_loss_sums_over_all_alignments(op: Any, given: Any) -> None:
    x, losses = special.log_softmax(given["x"], axis=-1), []
    for b, (frames, labels) in enumerate(zip(given["input_lengths"], given["label_lengths"], strict=True)):
        paths = []
        # The last step is always a blank.
        for emitting in combinations(range(frames + labels - 1), labels):
            u, total = 0, 0.0
            for step in range(frames + labels):
                total += x[b, step - u, u, given["label"][b, u] if step in emitting else given["blank"]]
                u += step in emitting
            paths.append(total)
        losses.append(-special.logsumexp(paths))
    expected: Any = {"none": losses, "sum": np.sum(losses), "mean": np.mean(losses)}[given["reduction"]]
    np.testing.assert_allclose(op.reference(**given), expected, rtol=1e-12)


@pytest.mark.parametrize(("op", "given"), built_in_cases("rnnt_loss"))
def test_rnnt_loss_has_one_gradient_whether_or_not_the_kernel_normalises(op: Any, given: Any) -> None:
    """The GPU kernel applies log_softmax to what it is given, and the CPU kernel does not."""
    rest = {name: value for name, value in given.items() if name != "x"}
    on_cpu = autograd.elementwise_grad(lambda x: op.reference(x, **rest))
    on_gpu = autograd.elementwise_grad(lambda x: op.reference(anp.log(_maths.softmax(x)), **rest))
    np.testing.assert_allclose(on_gpu(given["x"]), on_cpu(given["x"]), atol=1e-12)


def test_rnnt_loss_on_the_cpu_has_no_softmax_term_in_its_gradient() -> None:
    given = rnnt_loss.inputs(np.random.default_rng(0), reduction="sum", fastemit_lambda=0.5, from_logits=False)
    x = given.pop("x")
    with paddle.base.dygraph.guard(paddle.CPUPlace()):
        leaf = paddle.to_tensor(x, stop_gradient=False)
        rest = {name: paddle.to_tensor(it) if isinstance(it, np.ndarray) else it for name, it in given.items()}
        paddle.nn.functional.rnnt_loss(leaf, **rest).backward()
        np.testing.assert_allclose(leaf.grad.numpy(), autograd.grad(rnnt_loss.loss)(x, **given), atol=1e-6)


def test_fastemit_scales_only_the_emissions_gradient() -> None:
    given = rnnt_loss.inputs(np.random.default_rng(0), reduction="sum", from_logits=False)
    x = given.pop("x")
    plain, fast = (autograd.grad(rnnt_loss.loss)(x, **{**given, "fastemit_lambda": it}) for it in (0.0, 0.5))
    np.testing.assert_allclose(fast, plain * [1, 1.5, 1.5, 1.5, 1.5])


@pytest.mark.parametrize("grid", ["legendre-gauss", "equiangular", "lobatto"])
def test_inverse_transform_sums_scipys_harmonics(grid: str) -> None:
    given = spherical_harmonics.inputs(np.random.default_rng(0), nlon=11, grid=grid, inverse=True)
    theta, phi = np.arccos(_legendre.quadrature(grid, 6)[0])[:, None], 2 * np.pi * np.arange(11) / 11
    expected = sum(
        (2 if m else 1) * (given["x"][:, n, m, None, None] * special.sph_harm_y(n, m, theta, phi)).real
        for n in range(6)
        for m in range(n + 1)
    )
    np.testing.assert_allclose(spherical_harmonics.reference(**given), expected, atol=1e-12)


@pytest.mark.parametrize("grid", ["legendre-gauss", "equiangular", "lobatto"])
@pytest.mark.parametrize("norm", ["ortho", "four-pi", "schmidt"])
def test_round_trip(grid: str, norm: str) -> None:
    case: dict[str, Any] = {"nlat": 9, "lmax": 4, "mmax": 4, "grid": grid, "norm": norm}
    back, forth = (spherical_harmonics.inputs(np.random.default_rng(0), inverse=it, **case) for it in (True, False))
    forth["x"] = spherical_harmonics.reference(**back)
    np.testing.assert_allclose(spherical_harmonics.reference(**forth), np.tril(back["x"]), atol=1e-12)
