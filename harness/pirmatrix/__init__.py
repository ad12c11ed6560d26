"""A test harness for PaddlePaddle's migration to PIR. Only the names in `__all__` are public."""

from ._cases.models.model import Model
from ._cases.op import Op
from ._data.stand_in import StandIn
from ._pytest.expansion import cells

__all__ = ["Model", "Op", "StandIn", "cells"]
