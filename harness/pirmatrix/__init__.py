"""A test harness for PaddlePaddle's migration to PIR. Only the names in `__all__` are public."""

from ._registry.op import Op

__all__ = ["Op"]
