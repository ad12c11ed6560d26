"""Taking apart what a call returned."""

import numbers
from collections.abc import Callable
from typing import Any

import numpy as np

from ..._data import tree
from ..._data.trials import Tensor, Trial
from .. import compat
from . import WrongExecutor


def record_result(result: Any, is_tensor: Callable[[Any], bool], trial: Trial) -> dict[str, Any]:
    """Note the result's structure and its Python values in `trial`, and return its tensors by path."""

    def label(leaf: Any) -> str:
        if compat.is_absent(leaf):
            return "None"
        if is_tensor(leaf):
            return tree.TENSOR
        if compat.is_eager_tensor(leaf) or compat.is_graph_value(leaf):
            raise WrongExecutor(f"the call returned a {type(leaf).__name__}, which belongs to another mode")
        return (
            repr(leaf)
            if tree.is_literal(leaf)
            else type(leaf.item() if isinstance(leaf, np.generic) else leaf).__name__
        )

    trial.returned = tree.outline(result, label)
    trial.structure = tree.outline(result, lambda leaf: tree.TENSOR if _is_numeric(leaf) else label(leaf))
    tensors = {}
    for path, leaf in tree.leaves(result, tree.OUT):
        if _is_numeric(leaf):
            trial.outputs[path] = Tensor(compat.from_paddle(np.asarray(leaf)), is_python=True)
        elif label(leaf) == tree.TENSOR:
            tensors[path] = leaf
        elif not tree.is_literal(leaf) and not compat.is_absent(leaf):
            trial.has_opaque_part = True
    return tensors


def _is_numeric(leaf: Any) -> bool:
    return isinstance(leaf, numbers.Number | np.generic | np.ndarray) and np.asarray(leaf).dtype.kind not in "OUS"
