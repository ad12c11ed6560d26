"""Ops that harm the process that runs them, and ops that are themselves broken."""

import ctypes
import os
import signal
import sys
import time
from pathlib import Path

import numpy as np

from ._common import doubling


def segfault(_):
    print("last words", file=sys.stderr)
    ctypes.string_at(0)


def stuck_in_handler(_):
    libc = ctypes.CDLL(None)
    libc.signal(signal.SIGSEGV, libc.pause)
    ctypes.string_at(0)


def flood(_):
    while True:
        os.write(2, b"noise " * 10_000 + b"\n")


def crash_once(_):
    marker = Path("crashed-once")
    if not marker.exists():
        marker.touch()
        os.abort()


def leak(paddle):
    paddle.set_default_dtype("float64")
    paddle.set_flags({"FLAGS_check_nan_inf": True})
    os.environ["LEAKED"] = "1"


def expect_clean(paddle):
    assert paddle.get_default_dtype() == "float32"
    assert not paddle.get_flags("FLAGS_check_nan_inf")["FLAGS_check_nan_inf"]
    assert "LEAKED" not in os.environ


ops = [
    doubling("a_segfault", before=segfault),
    doubling("b_exit", before=lambda _: sys.exit(0)),
    doubling("c_hard_exit", before=lambda _: os._exit(7)),
    doubling("d_hang", before=lambda _: time.sleep(1000)),
    doubling("e_flood", before=flood),
    doubling("e_stuck_abort", before=lambda _: (os.write(2, b"malloc(): invalid size\n"), time.sleep(1000))),
    doubling("e_stuck_in_handler", before=stuck_in_handler),
    doubling("e_wild_address", before=lambda _: ctypes.string_at(2**46 + 8)),
    doubling("f_chatter", before=lambda _: print("chatter " * 1_000_000)),
    doubling("g_flaky", before=crash_once),
    doubling("h_leak", before=leak),
    doubling("i_after_leak", before=expect_clean),
    doubling("j_kills_parent", before=lambda _: (os.kill(os.getppid(), signal.SIGKILL), os.abort())),
    doubling("k_illegal_instruction", before=lambda _: signal.raise_signal(signal.SIGILL)),
    doubling("bad_inputs", inputs=lambda rng: {"x": np.ones(3)[5]}),
    doubling("bad_reference", reference=lambda x: x @ x),
    doubling("bad_reference_exits", reference=lambda x: os._exit(3)),
    doubling("bad_grad_name", grad="y"),
    doubling("z_survivor", grad="x"),
]
