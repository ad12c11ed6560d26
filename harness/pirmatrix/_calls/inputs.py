from typing import Any

import numpy as np

from .. import _dtypes as dtypes
from .. import _tree as tree
from .syntax import Call, TensorSpec


def make_inputs(call: Call, rng: np.random.Generator) -> dict[str, Any]:
    return dict(
        tree.map_leaves(
            lambda p, t: (
                rng.uniform(0.1, 1.9, t.shape).astype(dtypes.numpy_dtype(t.dtype)) if isinstance(t, TensorSpec) else t
            ),
            call.arguments,
            "",
        )
    )
