"""Python's objects for the values of PIR programs that are gone.

Paddle hands out a block's arguments by reference, and its backward leaves them in garbage that outlives the program. A
new value at the same address would get that dead object, and the crash would be blamed on any op at random.
"""

import gc

_may_exist = False


def expect() -> None:
    """After a conversion, or a program with control flow."""
    global _may_exist
    _may_exist = True


def collect() -> None:
    """Before a program is built."""
    global _may_exist
    if _may_exist:
        gc.collect()
        _may_exist = False
