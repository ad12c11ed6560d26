"""A test harness for PaddlePaddle's migration to PIR. Only the names in `__all__` are public."""

from ._pytest.expansion import cells
from ._sources.op import Op
from ._sources.stand_in import StandIn

__all__ = ["Op", "StandIn", "cells"]
