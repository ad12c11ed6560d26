"""Routing for a mixture of experts: each token asks for k experts, and an expert serves `capacity` requests."""

from typing import Any

import autograd.numpy as np
from autograd.tracer import getval
from numpy.random import Generator

DTYPES = ("bfloat16", "float16", "float32", "float64")


def gate(rng: Generator, tokens: int, experts: int, scores: str = "probabilities") -> Any:
    """A gate's float32 output. Some experts are in favour, so that they overflow while others have room."""
    logits = rng.normal(size=(tokens, experts)) + rng.permutation(np.linspace(-1.0, 1.0, experts))
    by_name = {
        "probabilities": np.exp(logits) / np.sum(np.exp(logits), axis=1, keepdims=True),
        "equal": np.full(logits.shape, 1 / experts),
        "negative": -np.exp(logits) / np.sum(np.exp(logits), axis=1, keepdims=True),
    }
    return by_name[scores].astype("float32")


def gate_inputs(
    rng: Generator, tokens: int, hidden: int, experts: int, bias: bool, scores: str = "probabilities"
) -> dict[str, Any]:
    return {
        "x": rng.normal(size=(tokens, hidden)),
        "gate_logits": gate(rng, tokens, experts, scores),
        "corr_bias": rng.uniform(0.0, 0.5, size=experts).astype("float32") if bias else None,
    }


def top_k(gate_logits: Any, corr_bias: Any, k: int) -> Any:
    """Each token's experts, best first. The kernel adds the bias in float32, and a tie goes to the lower number."""
    scores = getval(gate_logits).astype("float32")
    if corr_bias is not None:
        scores = scores + corr_bias.astype("float32")
    return np.argsort(-scores, axis=1, kind="stable")[:, :k].astype("int32")


def place_in_queue(keys: Any, order: str) -> Any:
    """How many equal keys come before each one. Order "C" goes by token, and "F" takes all first choices first."""
    flat = keys.ravel(order)
    by_key = np.argsort(flat, kind="stable")
    place = np.empty_like(by_key)
    place[by_key] = np.arange(flat.size) - np.searchsorted(flat[by_key], flat[by_key])
    return place.reshape(keys.shape, order=order)


def first_rows(counts: Any, capacity: int, use_pad: bool) -> tuple[Any, int]:
    """Where each expert's part of the output starts, and how many rows there are in all."""
    sizes = np.full(len(counts), capacity) if use_pad else counts
    return np.cumsum(sizes) - sizes, int(np.sum(sizes))


def scatter(x: Any, row: Any, served: Any, rows: int) -> tuple[Any, Any, Any]:
    """The experts' rows, zero where unused; each request's row, as [k, tokens]; each row's token, or `len(x)`."""
    token = np.full(rows, len(x), dtype="int32")
    token[row[served]] = np.nonzero(served)[0]
    y = np.concatenate([x, np.zeros((1, x.shape[1]))])[token]
    return y, np.where(served, row, 0).T.astype("int32"), token


def dispatch(x: Any, gate_logits: Any, corr_bias: Any, k: int, capacity: int, use_pad: bool) -> tuple[Any, ...]:
    """The five outputs of moe_gate_dispatch. Despite their name, `gate_logits` become weights with no softmax."""
    tokens, experts = gate_logits.shape
    expert_id = top_k(gate_logits, corr_bias, k)
    place = place_in_queue(expert_id, "F" if use_pad else "C")
    served = place < capacity
    # Dropped requests count too, so without padding they leave rows of zeros.
    counts = np.bincount(expert_id.ravel(), minlength=experts)
    first, rows = first_rows(counts, capacity, use_pad)
    y, scatter_index, _ = scatter(x, first[expert_id] + place, served, rows)
    weights = np.where(served, gate_logits[np.arange(tokens)[:, None], expert_id], 0.0)
    return y, weights.astype("float32"), scatter_index, np.cumsum(counts), expert_id


def x_grad(y_grad: Any, scatter_index: Any, combine_weights: Any) -> Any:
    """Like the real kernels, this knows a dropped request only by its saved weight."""
    return np.sum(np.where(combine_weights.T[..., None] != 0, y_grad[scatter_index], 0.0), axis=0)


def gate_grad(combine_weights_grad: Any, expert_id: Any, combine_weights: Any, experts: int) -> Any:
    if combine_weights_grad is None:
        raise ValueError("combine_weights_grad has no memory, and the real kernel reads it")
    grad = np.zeros((len(expert_id), experts), dtype="float32")
    token, choice = np.nonzero(combine_weights)
    grad[token, expert_id[token, choice]] = combine_weights_grad[token, choice]
    return grad
