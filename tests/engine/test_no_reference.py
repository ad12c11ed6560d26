"""With no reference: what results may differ in, and what they may not. The modes' results are made up here."""

from dataclasses import replace

import numpy as np
import pytest

from pirmatrix._cases.apis.lookup import allowed_for
from pirmatrix._data.case import CaseInfo
from pirmatrix._data.host import Host
from pirmatrix._data.kernels import KernelTable
from pirmatrix._data.plan import CaseMaker, Job, Settings
from pirmatrix._data.results import Build
from pirmatrix._data.trials import FORWARD, Failure, Tensor, Trial, Variant
from pirmatrix._judging.cells import judge_mode
from pirmatrix._judging.observations import Observations, OpBug

X = np.random.default_rng(0).normal(size=(4, 3))
BOTH, ALONE = Variant(("x", "y")), Variant(("x",), label="with y frozen")
RAISED = Trial(FORWARD, failure=Failure("ValueError", "no"))


def gave(*values, variant=FORWARD, **grads):
    outputs = {f"out[{index}]": Tensor(value) for index, value in enumerate(values)}
    grads = {path: None if grad is None else Tensor(grad) for path, grad in grads.items()}
    return Trial(variant, "[tensor]", outputs=outputs, grads=grads, executed=True)


def no_worker(*_):
    raise OpBug("there is no worker here")


def pir_cell(api, dtype_of_y="float64", **by_mode):
    inputs = {"x": (X.shape, "float64"), "y": (X.shape, dtype_of_y)}
    allowed = replace(allowed_for(api), no_gradient=True)
    case = CaseInfo("float64", "", inputs, 1.0, ("x", "y"), allowed=allowed)
    host, job = Host(Build(), "cpu", KernelTable({}, {}, {})), Job(api, "case", "float64", CaseMaker())
    seen = Observations(job, case, host, Settings(), ("pir",), lambda _: [RAISED], no_worker, by_mode)
    return judge_mode(seen, "pir").cell


@pytest.mark.parametrize("matrix", [X, X + 1j * X[::-1]], ids=["real", "complex"])
def test_a_decomposition_may_choose_its_signs_but_one_choice_for_all_factors(matrix):
    u, s, vh = np.linalg.svd(matrix, full_matrices=False)
    phases = np.exp(1j * np.arange(3)) if np.iscomplexobj(matrix) else np.array([1, -1, -1])

    def outcome(*factors, api="svd"):
        return pir_cell(api, dynamic=[gave(u, s, vh)], pir=[gave(*factors)]).outcome

    turned = u * phases, s, vh * phases.conj()[:, None]
    assert outcome(*turned) == "pass"
    assert outcome(*turned, api="split") == "mismatch"
    assert outcome(u * phases, s, vh) == "mismatch"
    assert outcome(u, -s, vh) == "mismatch"
    assert outcome(2 * u, s, vh / 2) == "mismatch"


def test_a_gradient_where_dynamic_mode_has_none_is_a_mismatch():
    eager = [gave(X), gave(X, variant=BOTH, x=None, y=None)]
    assert pir_cell("detach", dynamic=eager, pir=eager).outcome == "pass"
    assert pir_cell("detach", dynamic=eager, pir=[gave(X), gave(X, variant=BOTH, x=X, y=None)]).outcome == "mismatch"


def test_freezing_an_input_may_not_change_a_gradient_even_if_all_modes_agree():
    trials = [gave(X), gave(X, variant=BOTH, x=X, y=X), gave(X, variant=ALONE, x=2 * X)]
    (finding,) = pir_cell("add", dynamic=trials, pir=trials).findings
    assert "gradient of x, with y frozen" in finding.message


def test_a_gradient_that_no_other_mode_has_a_value_for_is_not_checked():
    eager = [gave(X), Trial(BOTH, failure=RAISED.failure)]
    cell = pir_cell("add", dynamic=eager, pir=[gave(X), gave(X, variant=BOTH, x=X, y=X)])
    assert (cell.outcome, cell.causes, cell.compared.gradients) == ("pass", ["unjudged-gradient"], 0)


def test_gradients_after_other_signs_are_not_checked():
    u, s, vh = np.linalg.svd(X, full_matrices=False)
    eager, own = ([gave(*it), gave(*it, variant=BOTH, x=X, y=X)] for it in ((u, s, vh), (-u, s, -vh)))
    assert pir_cell("svd", dynamic=eager, pir=own).causes == ["unjudged-gradient"]


def test_a_call_is_rejected_only_if_no_mode_takes_it():
    assert pir_cell("add", dynamic=[RAISED], legacy=[RAISED], pir=[RAISED]).causes == ["rejected"]
    assert pir_cell("add", dynamic=[RAISED], legacy=[gave(X)], pir=[RAISED]).outcome == "error"
    assert pir_cell("add", dynamic=[gave(X)], legacy=[RAISED], pir=[RAISED]).outcome == "error"
    assert pir_cell("add", dynamic=[RAISED], legacy=[RAISED], pir=[gave(X)]).outcome == "not-run"


def test_a_backward_that_raises_in_every_mode_is_a_fault():
    trials = [gave(X), Trial(BOTH, "[tensor]", failure=RAISED.failure)]
    cell = pir_cell("add", dynamic=trials, legacy=trials, pir=trials)
    assert (cell.forward, cell.backward, "rejected" in cell.causes) == ("pass", "error", False)


@pytest.mark.parametrize("own", [X + 1, X[:2], X > 0], ids=["value", "shape", "dtype"])
def test_neither_of_two_modes_is_called_expected_unless_a_third_agrees(own):
    alone = pir_cell("add", dynamic=[gave(X)], legacy=[RAISED], pir=[gave(own)]).findings[0]
    assert (alone.is_unsettled, alone.judge, "expected" in alone.message) == (True, "dynamic", False)
    assert "No third judge" in alone.message
    outvoted = pir_cell("add", dynamic=[gave(X)], legacy=[gave(X)], pir=[gave(own)]).findings[0]
    assert (outvoted.is_unsettled, "expected" in outvoted.message) == (False, True)


def test_an_input_that_an_earlier_release_needs_in_another_dtype_is_an_option_that_it_lacks():
    refused = [
        Trial(FORWARD, failure=Failure("ValueError", "The data type of y should be float64, but received int32"))
    ]
    cell = pir_cell("add", "int32", dynamic=refused, legacy=refused, pir=refused)
    assert (cell.outcome, cell.causes) == ("absent", ["no-option"])
