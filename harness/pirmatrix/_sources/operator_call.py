"""One operator of a model, with the inputs that it had there, as a case."""

from collections.abc import Callable, Mapping
from typing import Any

from .._data import dtypes, tree
from .._data.case import Case
from .._data.plan import OperatorCall


def case_of_operator(operator: OperatorCall, key: str) -> Case:
    arguments = {f"arg{index}": value for index, value in enumerate(operator.arguments)}
    arrays = tree.arrays(arguments)

    def text(given: Mapping[str, Any], quote: Callable[[Any], str], _: object) -> str:
        return f"paddle._C_ops.{operator.name}({', '.join(map(quote, given.values()))})"

    return Case(
        key,
        dtypes.coarsest(map(dtypes.name_of, arrays.values())),
        arguments,
        lambda paddle, /, **given: getattr(paddle._C_ops, operator.name)(*given.values()),
        grad=tuple(dict.fromkeys(map(tree.argument_of, arrays))),
        call_text=text,
    )
