"""A generated program as steps on numbered values, and the programs that have one step or output less."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ..._data import dtypes
from ..._data.dtypes import Array


@dataclass(frozen=True)
class Step:
    name: str  # none if it stands for any operator
    template: str  # an expression, with {0}, {1} and so on for its operands
    operands: tuple[int, ...]
    results: tuple[int, ...]
    unpacks: bool = False  # the expression gives a list
    constants: tuple[int, ...] = ()  # the operands that get no gradient from it, by design


@dataclass(frozen=True)
class Graph:
    steps: tuple[Step, ...]
    outputs: tuple[int, ...]

    @property
    def inputs(self) -> list[int]:
        """The values that no step makes."""
        read = {*self.outputs, *(it for step in self.steps for it in step.operands)}
        return sorted(read - self._made)

    @property
    def _made(self) -> set[int]:
        return {it for step in self.steps for it in step.results}

    def name_of(self, value: int) -> str:
        return f"v{sorted(self._made).index(value)}" if value in self._made else f"x{self.inputs.index(value)}"

    def statements(self) -> Iterator[str]:
        for step in self.steps:
            targets = ", ".join(map(self.name_of, step.results)) + "," * (step.unpacks and len(step.results) == 1)
            yield f"{targets} = {step.template.format(*map(self.name_of, step.operands))}"
        yield f"return {', '.join(map(self.name_of, self.outputs))}"

    def smaller(self, values: Sequence[Array]) -> Iterator[tuple[str, "Graph"]]:
        """The boldest first, each with a label that names the same cut in any smaller graph."""
        found = [("dead code", self._pruned())]
        found += [(f"only {it}", replace(self, outputs=(it,))._pruned()) for it in self.outputs]
        found += [(f"output {it}", self._without_output(it)._pruned()) for it in self.outputs]
        found += [(f"step {step.results}", self._without(step)) for step in reversed(self.steps)]
        for step in reversed(self.steps):
            result = values[step.results[0]]
            alike = [it for it in step.operands if (values[it].shape, values[it].dtype) == (result.shape, result.dtype)]
            found += [(f"skip {step.results}", self._skipping(step, it)) for it in alike[:1] if not step.unpacks]
        for step in (it for it in self.steps if it.name and len(it.results) == 1):
            found += [(f"plain {step.results}", self._made_plain(step))] * dtypes.is_inexact(values[step.results[0]])
        return ((label, it) for label, it in found if it != self and it.outputs)

    def _pruned(self) -> "Graph":
        needed, kept = set(self.outputs), list[Step]()
        for step in reversed(self.steps):
            if needed.intersection(step.results):
                needed.update(step.operands)
                kept.insert(0, step)
        return replace(self, steps=tuple(kept))

    def _without_output(self, value: int) -> "Graph":
        return replace(self, outputs=tuple(it for it in self.outputs if it != value))

    def _without(self, step: Step) -> "Graph":
        """Its results become inputs. In place of one that was an output, what it was made from is returned."""
        sources = [it for it in step.operands if it in self._made]
        outputs = (new for it in self.outputs for new in (sources if it in step.results else [it]))
        return Graph(tuple(it for it in self.steps if it != step), tuple(dict.fromkeys(outputs)))

    def _made_plain(self, step: Step) -> "Graph":
        """Some faults need an operator there, and any will do. Its input has the values that its result had."""
        plain = Step("", "paddle.sin({0})", (~step.results[0],), step.results)
        return replace(self, steps=tuple(plain if it == step else it for it in self.steps))._pruned()

    def _skipping(self, step: Step, operand: int) -> "Graph":
        def renamed(values: tuple[int, ...]) -> tuple[int, ...]:
            return tuple(operand if it in step.results else it for it in values)

        steps = tuple(replace(it, operands=renamed(it.operands)) for it in self.steps if it != step)
        return Graph(steps, tuple(dict.fromkeys(renamed(self.outputs))))
