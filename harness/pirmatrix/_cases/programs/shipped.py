"""The programs that come with pirmatrix. Each module of `ops/programs` has its cases in a file beside it."""

import functools
import importlib
import importlib.resources
import inspect
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import tomli

from ..._data.case import Case, generator
from ..._data.modes import DYNAMIC, MODES, PIR, PREDICTOR, SAVED, SOT, TO_STATIC, ModeRoles
from ..._data.plan import CaseMaker, Job
from ..call_syntax import Call
from ..calls.inputs import make_inputs
from ..catalogue.entries import written_out
from ..catalogue.layers import parse_with_layers
from ..models.cases import case_of_model
from ..models.model import Model

_PACKAGE = "pirmatrix_ops.programs"
# docs/programs.md says what each means.
TRAITS = ("inference", "training", "converted", "other-gradient", "thawed", "loaded")
INFERENCE, TRAINING, CONVERTED, OTHER_GRADIENT, THAWED, LOADED = TRAITS


class ShippedProgram(CaseMaker, frozen=True):
    module: str
    line: str  # its function's name, and the case's arguments
    traits: tuple[str, ...]

    def case(self, job: Job, key: str, definitions: Mapping[str, Any]) -> Case:
        from .layer import program_layer

        call = parse_with_layers(written_out(self.line))
        function = getattr(importlib.import_module(f"{_PACKAGE}.{self.module}"), call.api)
        made = make_inputs(replace(call, api=""), generator(key, "inputs"))
        positional, keywords = list(made.values())[: len(call.positional)], {it: made[it] for it in call.keywords}
        arguments = inspect.signature(function).bind(*positional, **keywords).arguments
        parts = {name: (it.name, it.positional, it.keywords) for name, it in arguments.items() if isinstance(it, Call)}
        inputs = {name: it for name, it in arguments.items() if name not in parts}
        model = Model(job.op, functools.partial(program_layer, function=function, parts=parts), lambda _: inputs)
        grad = () if INFERENCE in self.traits else None
        case = case_of_model(model, inputs, key, job.dtype, training=TRAINING in self.traits, grad=grad)
        allowed = replace(case.allowed, other_gradient=OTHER_GRADIENT in self.traits)
        return replace(case, allowed=allowed).with_form(is_thawed=THAWED in self.traits)

    @property
    def modes(self) -> ModeRoles:
        graphs = () if CONVERTED in self.traits else (PIR,)
        converted = () if INFERENCE in self.traits else (TO_STATIC, SOT)
        deployed = () if TRAINING in self.traits else (SAVED,) if LOADED in self.traits else (PREDICTOR,)
        return ModeRoles((DYNAMIC, *graphs, *converted, *deployed), tuple(MODES), (DYNAMIC, *graphs), (DYNAMIC,))

    @property
    def shown_as(self) -> dict[str, Any]:
        return {"call": self.line, "is_model": True}

    @property
    def listed_as(self) -> tuple[str, str]:
        return self.line, "" if INFERENCE in self.traits else "inputs and parameters"


@functools.cache
def shipped_jobs() -> dict[str, list[Job]]:
    """By row."""
    jobs = {}
    files = (it for it in importlib.resources.files(_PACKAGE).iterdir() if it.name.endswith(".toml"))
    for file in files:
        for function, table in tomli.loads(file.read_text(encoding="utf-8")).items():
            row, module, traits = f"program.{function}", file.name.removesuffix(".toml"), tuple(table.pop("is", ()))
            assert set(traits) <= set(TRAITS) and row not in jobs, f"{row} has an unknown trait, or a namesake"
            makers = {case: ShippedProgram(module, f"{function}({text})", traits) for case, text in table.items()}
            jobs[row] = [Job(row, case, "float32", maker) for case, maker in makers.items()]
    return dict(sorted(jobs.items()))
