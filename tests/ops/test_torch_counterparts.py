"""Each built-in reference against its counterpart in PyTorch, in float64."""

import sys
from dataclasses import replace

import numpy as np
import pytest

from pirmatrix._cases.case_files import CaseTable
from pirmatrix._cases.cases import make_case
from pirmatrix._cases.op_cases import OpCase
from pirmatrix._cases.selection import jobs_of
from pirmatrix._data import dtypes
from pirmatrix._data.plan import Job
from support import ROOT, built_in_cases, built_in_ops

torch = pytest.importorskip("torch")
sys.path.append(str(ROOT))  # benchmarks is not installed

from benchmarks import torch_accuracy  # noqa: E402
from benchmarks.counterparts import COUNTERPARTS, INEXPRESSIBLE  # noqa: E402
from benchmarks.counterparts.running import run  # noqa: E402

# A case's dtype can change more than its rounding, such as the layout of a cache.
JOBS = [job for name in COUNTERPARTS for job in jobs_of(built_in_ops()[name], extended=True)]


def case_of(job):
    return make_case(job, 0, {job.op: built_in_ops()[job.op].op})


def in_float64(job):
    case = case_of(job)
    return replace(case.with_arrays({path: dtypes.widen(it) for path, it in case.arrays.items()}), precision="float64")


def test_an_op_that_names_a_counterpart_in_pytorch_has_one():
    # The first sentence says what the reference is tested against. Later ones only describe.
    claims = {name: (found.op.counterpart or "").partition(". ")[0] for name, found in built_in_ops().items()}
    named = {name for name, claim in claims.items() if "torch" in claim.lower()}
    assert named <= COUNTERPARTS.keys() <= built_in_ops().keys()
    assert INEXPRESSIBLE.keys() <= {(job.op, job.case) for job in JOBS}


@pytest.mark.parametrize("job", [it for it in JOBS if (it.op, it.case) not in INEXPRESSIBLE], ids=lambda job: job.id)
def test_outputs_and_gradients_agree(job):
    done = run(COUNTERPARTS[job.op], in_float64(job), "cpu")
    for subject, target in done.targets().items():
        got, want = done.arrays[subject], target.value
        assert dtypes.name_of(got) == (target.dtype or dtypes.name_of(want)), subject
        tolerance = 2e-7 if target.dtype == "float32" else 1e-11
        # Not relative to a tiny array: PyTorch's y * (1 - y) is 0 for a saturated gate, whose gradient is about 1e-174.
        atol = tolerance * max(np.abs(want).max(), 1e-3)
        np.testing.assert_allclose(got, want, rtol=0, atol=atol, equal_nan=False, err_msg=str(subject))


@pytest.mark.parametrize("job", [it for it in JOBS if (it.op, it.case) in INEXPRESSIBLE], ids=lambda job: job.id)
def test_pytorch_refuses_the_cases_that_are_left_out(job):
    with pytest.raises(RuntimeError, match="has to be greater than 0"):
        run(COUNTERPARTS[job.op], in_float64(job), "cpu")


def is_plain_encoder(arguments):
    """TransformerEncoderLayer has none of these options, which the counterpart covers."""
    lacking = ("cache_kvs", "seq_lens", "rotary_embs", "norm_type", "residual_alpha")
    return arguments["trans_qkvw"] and all(arguments.get(name) is None for name in lacking)


@pytest.mark.parametrize(
    ("op", "arguments"), [it for it in built_in_cases("fused_multi_transformer") if is_plain_encoder(it.values[1])]
)
def test_multi_transformer_is_a_stack_of_encoder_layers(op, arguments):
    x, mask = torch.tensor(arguments["x"]), arguments["attn_mask"]
    width, heads = x.shape[-1], arguments["qkv_weights"][0].shape[1]
    mask = None if mask is None else torch.tensor(mask).repeat_interleave(heads, 0)[:, 0]
    for index in range(len(arguments["qkv_weights"])):
        own = {name: torch.tensor(it[index]).double() for name, it in arguments.items() if isinstance(it, list)}
        layer = torch.nn.TransformerEncoderLayer(
            width,
            heads,
            len(own["ffn2_weights"]),
            dropout=0.0,
            activation=arguments["activation"],
            layer_norm_eps=arguments["epsilon"],
            batch_first=True,
            norm_first=arguments["pre_layer_norm"],
            dtype=torch.float64,
        )
        parameters = {
            "self_attn.in_proj_": (own["qkv_weights"].flatten(0, 2), own["qkv_biases"].flatten()),
            "self_attn.out_proj.": (own["linear_weights"].T, own["linear_biases"]),
            "linear1.": (own["ffn1_weights"].T, own["ffn1_biases"]),
            "linear2.": (own["ffn2_weights"].T, own["ffn2_biases"]),
            "norm1.": (own["ln_scales"], own["ln_biases"]),
            "norm2.": (own["ffn_ln_scales"], own["ffn_ln_biases"]),
        }
        layer.load_state_dict(
            {key + kind: pair[i] for key, pair in parameters.items() for i, kind in enumerate(("weight", "bias"))}
        )
        x = layer(x, mask)
    np.testing.assert_allclose(op.reference(**arguments), x.detach().numpy(), rtol=0, atol=1e-11)


@pytest.mark.parametrize("dtype", torch_accuracy.DTYPES)
@pytest.mark.parametrize(("factor", "verdict"), [(1.0, "passes"), (2.0, "fails")])
def test_the_benchmark_tells_right_from_wrong(dtype, factor, verdict):
    job = Job("swiglu", "basic", dtype, OpCase("swiglu", CaseTable("basic", {}, (dtype,))))
    done = run(lambda **arguments: factor * COUNTERPARTS["swiglu"](**arguments), case_of(job), "cpu")
    assert {dtypes.name_of(array) for array in done.arrays.values()} == {dtype}
    assert [it.verdict for it in torch_accuracy.compare(job, done)] == [verdict] * 3
