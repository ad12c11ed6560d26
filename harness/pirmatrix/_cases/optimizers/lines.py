"""A line such as `paddle.optimizer.Adam(learning_rate=0.1)` as a case."""

import functools
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ..._data.case import Case, generator
from ..._data.errors import suggestion
from ..._data.modes import DEFAULT_MODES, MODES, TO_STATIC, ModeRoles
from ..._data.plan import CaseMaker, Job
from ..._data.text import listed
from ..call_syntax import BadCall, Call, parse, place_in
from ..models.cases import case_of_training
from ..models.model import Model
from .formulas import FORMULAS
from .reference import CLIPS, DECAYS, GROUP_RATE, GROUPS, SCHEDULES, STEPS, reference_for, small_model

_OBJECTS = {"learning_rate": SCHEDULES, "grad_clip": CLIPS, "weight_decay": DECAYS}


class OptimizerLine(CaseMaker, frozen=True):
    line: str
    occurrence: int = 0  # as for any listed call

    def case(self, job: Job, key: str, definitions: Mapping[str, Any]) -> Case:
        call, inputs = parse(self.line), {"x": generator(key, "inputs").uniform(0.5, 2, (3, 4)).astype(job.dtype)}
        model = Model(call.api, small_model, lambda _: inputs, optimizer=functools.partial(_optimizer, call))
        case = case_of_training(model, inputs, key, job.dtype, STEPS, minimizes=bool(call.keywords.get("minimize")))
        # A user's line may be one that no build takes.
        case = case.with_form(is_ordinary=not self.occurrence)
        return replace(case, reference=reference_for(call.name, call.keywords))

    @property
    def modes(self) -> ModeRoles:
        return ModeRoles((*DEFAULT_MODES, TO_STATIC), tuple(MODES), is_for_upgrade=bool(place_in(self.line)))

    @property
    def shown_as(self) -> dict[str, Any]:
        return {"call": self.line, "occurrence": self.occurrence, "place": place_in(self.line), "is_model": True}

    @property
    def listed_as(self) -> tuple[str, str]:
        return self.line, "parameters"


def admit_optimizer(call: Call) -> None:
    """Raises `BadCall` unless the line may be run."""
    if call.name not in FORMULAS:
        raise BadCall(f"pirmatrix cannot train with this optimizer.{suggestion(call.name[:40], FORMULAS)}")
    if call.positional or call.tensors:
        raise BadCall("an optimizer takes only keywords here, and no tensor")
    if call.keywords.get("parameters") not in (None, GROUPS):
        raise BadCall(f'leave out parameters, or write parameters="{GROUPS}"')
    for option, kinds in _OBJECTS.items():
        value = call.keywords.get(option)
        is_object = isinstance(value, tuple) and len(value) > 1 and isinstance(value[0], str) and value[0] in kinds
        if not (is_object or value is None or (isinstance(value, int | float) and option != "grad_clip")):
            raise BadCall(f'{option} is written as tuple("NAME",0.1,). The names are {listed(kinds)}')


def _optimizer(call: Call, paddle: Any, parameters: list[Any]) -> Any:
    homes = {"learning_rate": paddle.optimizer.lr, "grad_clip": paddle.nn, "weight_decay": paddle.regularizer}
    options = {name: it for name, it in call.keywords.items() if name != "minimize"}
    for name, home in homes.items():
        if isinstance(value := options.get(name), tuple):
            options[name] = getattr(home, value[0])(*value[1:])
    groups = [{"params": parameters[:1]}, {"params": parameters[1:], "learning_rate": GROUP_RATE}]
    return getattr(paddle.optimizer, call.name)(
        **options | {"parameters": groups if options.get("parameters") else parameters}
    )
