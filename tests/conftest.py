import zlib  # noqa: F401 (must be loaded before Paddle 2.6, which exports a zlib of its own)

import pytest

pytest.register_assert_rewrite("support")
