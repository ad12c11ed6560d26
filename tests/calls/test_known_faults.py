"""Real faults of Paddle's, each of which has to show from the name of its API alone."""

import fnmatch

import pytest

from support import RELEASE, judged, on_latest

F = "nn.functional."
# By what the case has in its name.
AT_EDGES = {
    "*zeros": ["prod"],
    "*large": [f"{F}silu", f"{F}celu", "gammainc", f"{F}log_softmax"],
    "*empty*": [
        *("addmm", f"{F}embedding", "expand_as", "put_along_axis", "geometric.segment_sum", "stack", "unique"),
        *("matmul", f"{F}linear", "index_add", f"{F}group_norm", "bmm", "slice_scatter", "topk"),
    ],
    "*zero_dim": ["index_put", "fft.ifftn", "mode"],
    "no_dimensions": ["cummin", "kthvalue"],  # with an axis, or the only k that fits
    "*unknown_dim*": ["hsplit", "linalg.cov", "trapezoid", "fft.rfft", "signbit", "cumsum", "unbind"],
}
BY_RELEASE = [
    ("isin", "*-bool-pir", "3."),
    ("where", "*number-*", ("3.0", "2.6")),
    (f"{F}pixel_shuffle", "*unknown_dim*", ("3.0", "2.6")),
    ("linalg.norm", "*long-*", "3."),
    ("Tensor.__getitem__", "*", ""),
    ("Tensor.__setitem__", "*-pir", "3."),
]


def shows_fault(name, cell_pattern, **selected):
    cells = judged(f"paddle.{name}", **selected).cells(f"paddle.{name}")
    return any(
        cell["outcome"] in ("crash", "error", "mismatch") or "dtype-rejected" in cell.get("causes", ())
        for cell in cells
        if fnmatch.fnmatch("{case}-{dtype}-{mode}".format(**cell), cell_pattern)
    )


@on_latest
@pytest.mark.slow
@pytest.mark.parametrize(("name", "case"), [(name, case) for case, names in AT_EDGES.items() for name in names])
def test_a_fault_at_an_edge(name, case):
    assert shows_fault(name, f"{case}-*")


@pytest.mark.slow
@pytest.mark.per_build
@pytest.mark.parametrize(("name", "cell"), [it[:2] for it in BY_RELEASE if RELEASE.startswith(it[2])])
def test_a_fault_of_this_release(name, cell):
    assert shows_fault(name, cell)


@pytest.mark.slow
@pytest.mark.per_build
def test_a_view_whose_strides_are_ignored():
    assert shows_fault("as_complex", "*strided_inputs-*", full=True) == RELEASE.startswith("2.6")


@on_latest
def test_a_size_that_is_read_from_stray_memory_fails_in_every_mode():
    cells = [
        it for it in judged(f"paddle.{F}label_smooth").cells(f"paddle.{F}label_smooth") if "zero_dim" in it["case"]
    ]
    judges = [{it.get("judge") for it in cell["findings"] if it["kind"] == "value"} for cell in cells]
    assert len(judges) == 3 and all("numpy" in it for it in judges)
