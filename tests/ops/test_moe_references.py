"""The references of the mixture-of-experts ops, on each of their cases, against loops and Paddle's unfused maths."""

import itertools
import math
import sys
from collections.abc import Iterator
from typing import Any

import autograd
import ml_dtypes
import numpy as np
import paddle
import pytest

from pirmatrix_ops import cal_aux_loss, moe_combine, moe_gate_dispatch
from pirmatrix_ops import moe_gate_dispatch_partial_nosoftmaxtopk as partial
from support import built_in_cases


@pytest.fixture(autouse=True)
def dynamic_mode_on_cpu() -> Iterator[None]:
    with paddle.base.dygraph.guard(paddle.CPUPlace()):
        yield


def unfused(function: str, name: str) -> Any:
    """The version in plain operators that Paddle keeps beside a function, for devices without its kernel."""
    found = getattr(sys.modules.get(f"paddle.incubate.nn.functional.{function}"), name, None)
    return found or pytest.skip(f"this Paddle has no {name}")


def tensors(a: dict[str, Any]) -> dict[str, Any]:
    return {name: paddle.to_tensor(value) if isinstance(value, np.ndarray) else value for name, value in a.items()}


def assert_same(got: Any, want: Any) -> None:
    for index, (mine, theirs) in enumerate(zip(got, want, strict=True)):
        assert np.shape(mine) == np.shape(theirs), index
        np.testing.assert_array_equal(mine, theirs, err_msg=f"output {index}")


def queue(expert_id: Any, expert: int, by_choice: bool) -> list[tuple[int, int]]:
    requests = [request for request in np.ndindex(expert_id.shape) if expert_id[request] == expert]
    return sorted(requests, key=lambda request: request[::-1]) if by_choice else requests


def dispatched_one_by_one(a: dict[str, Any]) -> list[Any]:
    x, gate, k, capacity, use_pad = a["x"], a["gate_logits"], a["k"], a["capacity"], a.get("use_pad", True)
    tokens, experts = gate.shape
    scores = gate if a["corr_bias"] is None else gate + a["corr_bias"]
    expert_id = np.array([sorted(range(experts), key=(-row).item)[:k] for row in scores])
    rows: list[Any] = []
    weights, scatter_index, asked = np.zeros((tokens, k)), np.zeros((k, tokens)), []
    for expert in range(experts):
        waiting = queue(expert_id, expert, by_choice=use_pad)
        end = len(rows) + (capacity if use_pad else len(waiting))
        for token, choice in waiting[:capacity]:
            weights[token, choice], scatter_index[choice, token] = gate[token, expert], len(rows)
            rows.append(x[token])
        rows += [0 * x[0]] * (end - len(rows))
        asked.append(len(waiting))
    return [np.array(rows), weights, scatter_index, list(itertools.accumulate(asked)), expert_id]


@pytest.mark.parametrize(("op", "a"), built_in_cases("moe_gate_dispatch"))
def test_dispatch_serves_each_queue_in_order(op: Any, a: dict[str, Any]) -> None:
    got = op.reference(**a)
    assert_same(got, dispatched_one_by_one(a))
    assert [out.dtype.name for out in got[1:]] == ["float32", "int32", "int64", "int32"]
    assert not got[1].all(), "the case drops no request"


def test_dispatch_agrees_with_paddles_unfused_version() -> None:
    # That version lets a dropped request overwrite the next expert's rows, so here every request has room.
    a = moe_gate_dispatch.inputs(np.random.default_rng(0), capacity=12)
    want = unfused("moe_gate_dispatch", "math_moe_gate_dispatch")(**tensors(a))
    assert_same(moe_gate_dispatch.op.reference(**a), [out.numpy() for out in want])


@pytest.mark.parametrize(("op", "a"), built_in_cases("moe_gate_dispatch_permute"))
def test_permute_groups_the_experts_by_their_number_within_a_rank(op: Any, a: dict[str, Any]) -> None:
    rows, *routing = dispatched_one_by_one(a)
    by_expert = np.split(rows, len(rows) // a["capacity"])
    per_rank = len(by_expert) // a["world_size"]
    assert_same(op.reference(**a), [[by_expert[local::per_rank] for local in range(per_rank)], *routing])


@pytest.mark.parametrize(("op", "a"), built_in_cases("moe_gate_dispatch_and_quant"))
def test_quantised_rows_are_the_nearest_float8_values(op: Any, a: dict[str, Any]) -> None:
    out, scales, *routing = op.reference(**a)
    rows, *expected_routing = dispatched_one_by_one(a)
    assert_same(routing, expected_routing)
    assert (out.dtype, out.shape) == (ml_dtypes.float8_e4m3fn, rows.shape)
    assert (scales.dtype, scales.shape) == (np.float32, (len(rows), rows.shape[1] // 128))
    magnitudes = np.arange(127, dtype="uint8").view(out.dtype).astype("float64")
    for block, stored, scale in zip(rows.reshape(-1, 128), out.reshape(-1, 128), scales.flat, strict=True):
        exact = np.abs(block).max() / magnitudes[-1] or 1.0
        assert scale == pytest.approx(2.0 ** math.ceil(math.log2(exact)) if a["use_pow2_scale"] else exact, rel=2e-7)
        nearest = magnitudes[np.abs(np.abs(block / scale)[:, None] - magnitudes).argmin(axis=1)]
        np.testing.assert_array_equal(stored.astype("float64"), np.sign(block) * nearest)


@pytest.mark.parametrize(("op", "a"), built_in_cases(partial.NAME))
def test_partial_dispatch_serves_the_local_queues(op: Any, a: dict[str, Any]) -> None:
    x, capacity = a["x"], a["capacity"]
    queues = [queue(a["expert_id"], expert, by_choice=True) for expert in range(a["num_experts"])]
    weights, scatter_index = np.zeros_like(a["combine_weights"]), np.zeros_like(a["expert_id"].T)
    source: list[int] = []
    local_counts = [0] * len(queues)
    for expert in range(a["expert_start_index"], a["expert_end_index"]):
        served = queues[expert][-capacity:] if a["reverse_token_drop"] else queues[expert][:capacity]
        for token, choice in sorted(served):
            weights[token, choice], scatter_index[choice, token] = a["combine_weights"][token, choice], len(source)
            source.append(token)
        source += [len(x)] * (capacity - len(served) if a["use_pad"] else 0)
        local_counts[expert] = len(queues[expert] if a["use_pad"] else served)
    y = [x[token] if token < len(x) else 0 * x[0] for token in source]
    want = [y, weights, scatter_index, source, list(map(len, queues)), local_counts]
    assert_same(op.reference(**a), partial.written(want, a["idle"]))
    assert a["idle"] == (not source)


def test_the_ranges_of_a_partial_dispatch_add_up_to_a_whole_one() -> None:
    a = moe_gate_dispatch.inputs(np.random.default_rng(0))
    y, weights, _, offsets, expert_id = moe_gate_dispatch.op.reference(**a)
    chosen = np.take_along_axis(a["gate_logits"], expert_id, axis=1)
    parts = [
        partial.forward(a["x"], chosen, expert_id, a["k"], a["capacity"], len(offsets), True, start, start + 2, False)
        for start in range(0, len(offsets), 2)
    ]
    rows, part_weights, _, _, counts, local_counts = zip(*parts, strict=True)
    assert_same([sum(part_weights), np.cumsum(counts[0]), sum(local_counts)], [weights, offsets, counts[0]])
    # Within an expert, the two order their rows differently.
    joined, whole = (np.sort(np.reshape(it, (len(offsets), a["capacity"], -1)), axis=1) for it in (rows, y))
    np.testing.assert_array_equal(joined, whole)


@pytest.mark.parametrize(("op", "a"), built_in_cases("moe_combine"))
def test_combine_is_a_product_with_a_sparse_matrix(op: Any, a: dict[str, Any]) -> None:
    x, weights = (paddle.to_tensor(a[name], stop_gradient=False) for name in ("x", "combine_weights"))
    picks = paddle.to_tensor(np.eye(len(x))[a["scatter_index"]])
    y = paddle.matmul((picks * weights.unsqueeze(-1)).sum(1), x)
    np.testing.assert_allclose(op.reference(**a), y.numpy(), atol=1e-13)

    # Paddle's faults keep a run from comparing the weights' gradient, so the stand-in is held to it here.
    y_grad = np.random.default_rng(1).normal(size=y.shape)
    x_grad, unsummed = moe_combine.backward(**a, y_grad=y_grad)
    for got, want in zip(
        (x_grad, unsummed.sum(-1)), paddle.grad(y, [x, weights], paddle.to_tensor(y_grad)), strict=True
    ):
        np.testing.assert_allclose(got, want.numpy(), atol=1e-13)


@pytest.mark.parametrize(("op", "a"), built_in_cases("moe_gate_dispatch"))
def test_combine_brings_dispatched_tokens_back(op: Any, a: dict[str, Any]) -> None:
    y, weights, scatter_index, *_ = op.reference(**a)
    back = moe_combine.reference(y, weights, scatter_index.T)
    np.testing.assert_allclose(back, a["x"] * weights.sum(1, keepdims=True, dtype="float64"), atol=1e-13)


@pytest.mark.parametrize(("op", "a"), built_in_cases("cal_aux_loss"))
def test_aux_loss_agrees_with_paddles_unfused_version(op: Any, a: dict[str, Any]) -> None:
    given = tensors(a)
    given["gate_prob"].stop_gradient = False
    want = unfused("cal_aux_loss", "math_cal_aux_loss")(**given)
    for got, out in zip(op.reference(**a), want, strict=True):
        np.testing.assert_allclose(got, out.numpy(), rtol=1e-12)
    grad = autograd.grad(lambda gate_prob: op.reference(**a | {"gate_prob": gate_prob})[0])(a["gate_prob"])
    np.testing.assert_allclose(grad, paddle.grad(want[0], given["gate_prob"])[0].numpy(), rtol=1e-12)


@pytest.mark.parametrize(("use_group", "loss"), [(False, 3.0), (True, 1.0)])
def test_aux_loss_of_an_even_gate_is_the_number_of_choices(use_group: bool, loss: float) -> None:
    a = cal_aux_loss.inputs(np.random.default_rng(0), experts=5, moe_k=3, use_group=use_group)
    assert cal_aux_loss.reference(**a | {"gate_prob": np.full((32, 5), 1 / 5)})[0] == pytest.approx(loss)


@pytest.mark.parametrize(("op", "a"), built_in_cases("build_src_rank_and_local_expert_id"))
def test_each_row_gets_its_rank_and_local_expert(op: Any, a: dict[str, Any]) -> None:
    experts = ((rank, local) for rank in itertools.count() for local in range(a["num_local_experts"]))
    rows = [expert for count, expert in zip(a["expert_num_global"], experts, strict=False) for _ in range(count)]
    assert_same(op.reference(**a), np.transpose(rows))


@pytest.mark.parametrize(("op", "a"), built_in_cases("expand_modality_expert_id"))
def test_an_expanded_id_is_the_experts_place_among_both_modalities(op: Any, a: dict[str, Any]) -> None:
    per_rank = a["num_expert_per_modality"]
    modalities = [modality for _ in range(20) for modality in (0, 1) for _ in range(per_rank)]
    places = [place for place, modality in enumerate(modalities) if modality == a["modality_offset"]]
    got = op.reference(**a)
    assert got.dtype == a["expert_id"].dtype
    for (token, choice), expert in np.ndenumerate(a["expert_id"]):
        number = expert + choice * a["group_size"] * a["is_group_expert"]
        assert got[token, choice] == (places[number] if per_rank else number)


@pytest.mark.parametrize(("op", "a"), built_in_cases("int_bincount"))
def test_bincount_counts_the_values_in_its_range(op: Any, a: dict[str, Any]) -> None:
    got = op.reference(**a)
    assert got.tolist() == [a["x"].ravel().tolist().count(value) for value in range(a["low"], a["high"])]
    assert got.dtype == (a["dtype"] or a["x"].dtype)
