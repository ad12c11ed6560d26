"""Keeping Paddle in supervised processes.

    supervisor -> fork server -> worker

Only the fork server and its workers import Paddle. A worker may die at any moment, and the next is then forked.
"""

import importlib.util

from .._data.errors import UsageError


def require_paddle() -> None:
    if importlib.util.find_spec("paddle") is None:
        raise UsageError("Paddle is not installed here. Install the build to test, such as: pip install paddlepaddle")
