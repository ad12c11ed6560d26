"""For a layer that only calls a function."""

from typing import Any

from ...record import Namespace


def like(functions: Namespace, name: str, **own: Any) -> dict[str, Any]:
    """The inputs, allowances and counterpart of the function `name`, but for those that the layer has of its `own`."""
    (record,) = (it for it in functions.records if it.name == f"{functions.name}.{name}")
    return {"inputs": record.inputs, "allows": record.allowances, "numpy": record.numpy} | own
