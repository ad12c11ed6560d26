"""The table of statuses, row by row."""

import pytest
from msgspec.structs import replace

from pirmatrix._data.results import Cell, Kernel
from pirmatrix._judging.status import verdicts

FLOAT32_ONLY = Kernel("k", "phi", {"cpu": ["float32"]})
GPU_ONLY = Kernel("k", "phi", {"gpu": ["float32"]})


def cell(outcome="pass", *causes, mode="pir", dtype="float32", case="a", evidence="kernel", kernel=None):
    return Cell("op", case, dtype, mode, outcome, evidence, [], list(causes), kernel=kernel)


def no_half(mode="pir", kernel=FLOAT32_ONLY):
    return cell("blocked", "no-kernel", mode=mode, dtype="float16", evidence="none", kernel=kernel)


@pytest.mark.parametrize(
    ("cells", "status"),
    [
        ([cell()], "migrated"),
        ([cell(), cell("crash", mode="dynamic"), cell("mismatch", mode="legacy")], "migrated"),
        ([cell(), cell("absent", "no-option", case="b")], "migrated"),
        ([cell(), cell("pass", "decomposed", case="b")], "migrated"),
        ([cell(), no_half(), no_half("dynamic")], "migrated"),
        ([cell(), no_half(), cell(mode="dynamic", dtype="float16")], "blocked"),
        ([cell(), no_half(kernel=GPU_ONLY)], "blocked"),
        ([no_half()], "blocked"),
        ([cell("crash"), cell("blocked", "no-pir-grad", case="b")], "diverged"),
        ([replace(cell("crash", "no-kernel", evidence="stand-in"), stand_ins=["k"])], "blocked"),
        ([cell(), replace(no_half(), runs_in=["dynamic"])], "blocked"),
        *(([cell("pass", cause)], "unverified") for cause in ("only-nan", "no-elements", "ill-conditioned")),
        ([cell(), cell("timeout", case="b")], "diverged"),
        ([cell("pass", "decomposed")], "unverified"),
        ([cell(evidence="graph")], "unverified"),
        ([cell(), cell(evidence="graph", case="b")], "unverified"),
        ([cell(), cell("not-run", "interrupted", case="b")], "unverified"),
        ([cell(), cell("error", "op-bug", case="b")], "unverified"),
        *(([cell(), cell("pass", it, case="b")], "unverified") for it in ("random", "only-nan", "unjudged-gradient")),
        ([cell(), cell("pass", "only-nan", case="a+x.nan")], "migrated"),
        ([cell(), cell("not-run", "control-flow", case="b")], "unverified"),
        ([cell(), cell("pass", "not-compared", mode="legacy")], "unverified"),
        ([replace(cell(), left_out=["to_static"])], "unverified"),
        ([cell(mode="dynamic")], "unverified"),
        ([cell("absent", "no-api")], "absent"),
    ],
)
def test_status(cells, status):
    assert verdicts(cells, "cpu")[0].status == status


def test_a_gap_is_shown():
    assert verdicts([cell(), no_half()], "cpu")[0].gaps == ["float16"]
