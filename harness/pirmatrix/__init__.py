"""A test harness for PaddlePaddle's migration to PIR. Only the names in `__all__` are public."""

from ._registry.op import Op
from ._registry.stand_in import StandIn
from ._suite.expansion import cells

__all__ = ["Op", "StandIn", "cells"]
