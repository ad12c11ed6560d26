"""Reading the programs that Paddle prints costs few system calls, and loses nothing that a crash prints later."""

import subprocess
import sys

SCRIPT = """
import ctypes, os, re, pathlib
from pirmatrix._paddle.output import captured, stdout_buffered

def writes():
    return int(re.search(r"syscw: (\\d+)", pathlib.Path("/proc/self/io").read_text())[1])

printf, texts, before = ctypes.CDLL(None).printf, [], writes()
with captured(1, texts), stdout_buffered():
    for _ in range(20_000):
        printf(b"word ")
print(texts == ["word " * 20_000], writes() - before < 10, end=" ")
printf(b"last words")
os._exit(0)
"""


def test_stdout_is_buffered_only_while_it_is_captured():
    done = subprocess.run([sys.executable, "-u", "-c", SCRIPT], capture_output=True, text=True, check=True)
    assert done.stdout == "True True last words"
