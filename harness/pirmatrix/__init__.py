"""A test harness for PaddlePaddle's migration to PIR. Only the names in `__all__` are public."""

from ._data.stand_in import StandIn
from ._pytest.expansion import cells
from ._sources.models.model import Model
from ._sources.op import Op

__all__ = ["Model", "Op", "StandIn", "cells"]
