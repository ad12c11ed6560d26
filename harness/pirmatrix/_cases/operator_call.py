"""One operator of a model, with the inputs that it had there, as a case."""

import pickle
from collections.abc import Callable, Mapping
from typing import Any

from .._data import dtypes, tree
from .._data.case import Allowed, Callee, Case
from .._data.plan import CaseMaker, Job


class OperatorCall(CaseMaker, frozen=True):
    name: str
    arguments: list[Any]

    def case(self, job: Job, key: str, definitions: Mapping[str, Any]) -> Case:
        name, arguments = self.name, {f"arg{index}": value for index, value in enumerate(self.arguments)}

        def text(given: Mapping[str, Any], quote: Callable[[Any], str], _: object) -> str:
            return f"paddle._C_ops.{name}({', '.join(map(quote, given.values()))})"

        return Case(
            key,
            dtypes.coarsest(map(dtypes.name_of, tree.arrays(arguments).values())),
            arguments,
            Callee(lambda paddle, /, **given: getattr(paddle._C_ops, name)(*given.values()), text),
            grad=tuple(arguments),
            allowed=Allowed(no_gradient=True),
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, OperatorCall) and pickle.dumps(self) == pickle.dumps(other)  # it holds arrays
