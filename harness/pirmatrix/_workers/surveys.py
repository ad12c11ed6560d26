"""What a worker is asked before a run, to choose and derive its cases."""

from dataclasses import replace
from typing import Any

from .._cases.apis.counterparts import in_paddle, signature_of
from .._cases.catalogue.derived_cases import Survey
from .._cases.given_out import OUT
from .._data.case import Case
from .._data.modes import LEGACY, PIR
from .._data.reach import UsedCode
from .._data.trials import FORWARD


def survey(case: Case, runner: Any, api: str) -> Survey:
    parameters = list(signature.parameters if (signature := signature_of(in_paddle(api))) else ())
    for mode in (PIR, LEGACY):
        trial = runner.run(replace(runner.request(case, mode), dry_run=True, reads_graph=True), FORWARD, None)
        if trial.finished:
            shapes = [tensor.declared_shape for tensor in trial.outputs.values()]
            operators = [(node.name, node.dtypes[0]) for node in trial.nodes if node.dtypes]
            return Survey(case.info, operators, shapes == [()], parameters)
    return Survey(case.info, [], False, parameters)


def used_code(case: Case, runner: Any, notes_functions: bool, runs: bool) -> UsedCode:
    from .._paddle import used_code

    return used_code.used_code(case, runner, notes_functions, runs and not runner.dry_run)


def takes_out(_: Case, __: Any, name: str) -> bool:
    signature = signature_of(in_paddle(name))
    return signature is not None and OUT in signature.parameters


def are_one_object(_: Case, __: Any, name: str, other: str) -> bool:
    """A method has to be that object on a PIR value too, where it is there at all."""
    function, on_values = in_paddle(other), in_paddle(name.replace("paddle.Tensor.", "paddle.pir.Value."))
    return function is not None and in_paddle(name) is function and on_values in (function, None)
