"""Taking apart what a call returned."""

from __future__ import annotations

import numbers
from collections.abc import Callable
from typing import Any

import numpy as np

from ..._data import tree
from ..._data.trials import TENSOR, Tensor, Trial
from .. import compat
from . import WrongExecutor


def record_result(result: Any, is_tensor: Callable[[Any], bool], trial: Trial) -> dict[str, Any]:
    """Note the result's structure and its Python numbers in `trial`, and return its tensors by path."""

    def label(leaf: Any) -> str:
        if compat.is_absent(leaf):
            return "None"
        if is_tensor(leaf):
            return TENSOR
        if compat.is_eager_tensor(leaf) or compat.is_graph_value(leaf):
            raise WrongExecutor(f"the call returned a {type(leaf).__name__}, which belongs to another mode")
        return type(leaf).__name__ if not isinstance(leaf, np.generic) else type(leaf.item()).__name__

    trial.structure = tree.outline(result, label)
    tensors = {}
    for path, leaf in tree.leaves(result, tree.OUT):
        if label(leaf) == TENSOR:
            tensors[path] = leaf
        elif isinstance(leaf, numbers.Number | np.bool_):
            trial.outputs[path] = Tensor(np.asarray(leaf), is_number=True)
    return tensors
