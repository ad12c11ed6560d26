"""Generated programs as cases."""

from collections.abc import Iterator, Mapping
from typing import Any

from ..._data import dtypes
from ..._data.case import Allowed, Callee, Case
from ..._data.errors import UsageError
from ..._data.modes import DYNAMIC, MODES, PIR, PREDICTOR, TO_STATIC, ModeRoles
from ..._data.plan import CaseMaker, Job, Listing
from ..._data.results import DERIVATION_MARK, GENERATED, Selection
from ..source_text import defined
from .generator import DETACH, NARROW, generated
from .graph import Graph

MAX_PROGRAMS = 1_000_000
MAX_TRAINED = 2  # inputs. Each is also tried alone


class GeneratedProgram(CaseMaker, frozen=True):
    shrunk: Graph | None = None

    def case(self, job: Job, key: str, definitions: Mapping[str, Any]) -> Case:
        graph, values = self._graph(key), generated(key)[1]
        arguments = {graph.name_of(it): values[it] for it in graph.inputs}
        source = "\n    ".join([f"def program({', '.join(['paddle', *arguments])}):", *graph.statements()]) + "\n"
        constants = {graph.name_of(it) for step in graph.steps for it in step.constants}
        trained = [name for name, it in arguments.items() if dtypes.is_inexact(it) and name not in constants]
        allowed = Allowed(no_gradient=True, other_gradient=any(it.name in (DETACH, NARROW) for it in graph.steps))
        callee = Callee(defined(source, "program", {}))
        return Case(key, "float32", arguments, callee, grad=tuple(trained[:MAX_TRAINED]), allowed=allowed)

    def smaller(self, key: str) -> Iterator[tuple[str, CaseMaker]]:
        return ((label, GeneratedProgram(it)) for label, it in self._graph(key).smaller(generated(key)[1]))

    def listing(self, key: str) -> Listing:
        graph, values = self._graph(key), generated(key)[1]
        inputs = [f"{graph.name_of(it)}: {values[it].dtype}{list(values[it].shape)}" for it in graph.inputs]
        names = [step.name.partition("_to_")[0] if step.name == NARROW else step.name for step in graph.steps]
        return Listing([*inputs, *graph.statements()], list(filter(None, names)) or ["any operator"] * bool(names))

    def _graph(self, key: str) -> Graph:
        return self.shrunk or generated(key)[0]

    @property
    def modes(self) -> ModeRoles:
        return ModeRoles((DYNAMIC, PIR, TO_STATIC, PREDICTOR), tuple(MODES), (DYNAMIC, PIR), (DYNAMIC,))

    @property
    def shown_as(self) -> dict[str, Any]:
        return {"is_model": True}


def generated_jobs(selection: Selection) -> list[Job]:
    """A program depends on the seed and its number alone, so one can be asked for by that number."""
    if selection.generate > MAX_PROGRAMS:
        raise UsageError(f"--generate takes at most {MAX_PROGRAMS:,} programs")
    named = (name.partition(DERIVATION_MARK)[0] for name in selection.cases if GENERATED in selection.ops)
    cases = dict.fromkeys([*map(str, range(selection.generate)), *filter(str.isdecimal, named)])
    return [Job(GENERATED, case, "float32", GeneratedProgram()) for case in cases]
