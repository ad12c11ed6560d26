"""Compiling bridge.cc against the installed Paddle, once, and loading it."""

import contextlib
import ctypes
import hashlib
import os
import shlex
import shutil
import subprocess
from ctypes import c_char_p, c_int, c_int64, c_void_p
from pathlib import Path

import filelock
import paddle

from ..._data.files import cache_folder

_SOURCE = Path(__file__).with_name("bridge.cc")
_PADDLE = Path(paddle.__file__).parent
_OP_DEFINITIONS = _PADDLE / "include/paddle/fluid/pir/dialect/operator/interface/op_yaml_info.h"
_FUNCTIONS: dict[str, tuple[type | None, list[type]]] = {
    "describe": (c_char_p, [c_char_p]),
    "add_kernel": (None, [c_char_p, c_char_p, c_char_p, c_void_p, c_void_p]),
    "remove_kernel": (None, [c_char_p, c_char_p]),
    "call_directly": (None, [c_void_p, c_void_p, c_char_p, c_void_p]),
    "words_at": (c_int, [c_void_p, c_int]),
    "word_at": (c_char_p, [c_void_p, c_int, c_int]),
    "count_at": (c_int, [c_void_p, c_int]),
    "tensor_at": (c_void_p, [c_void_p, c_int, c_int]),
    "rank_of": (c_int, [c_void_p]),
    "size_of": (c_int64, [c_void_p, c_int]),
    "dtype_of": (c_char_p, [c_void_p]),
    "data_of": (c_void_p, [c_void_p]),
    "allocate": (c_void_p, [c_void_p, c_void_p, c_char_p, c_void_p, c_int]),
}


class Unavailable(Exception):
    """Why there can be no stand-in, as the end of a sentence."""


def load() -> ctypes.CDLL:
    if not _OP_DEFINITIONS.exists():
        raise Unavailable("this Paddle does not ship the headers that define its operators")
    try:
        bridge = ctypes.CDLL(str(_compiled()))
    except OSError as error:
        raise Unavailable(str(error)) from None
    for name, (result, parameters) in _FUNCTIONS.items():
        function = getattr(bridge, name)
        function.restype, function.argtypes = result, parameters
    return bridge


def _compiled() -> Path:
    libraries = [_PADDLE / "base/libpaddle.so", *sorted(_PADDLE.glob("libs/libphi*.so"))]
    libraries += _PADDLE.glob("libs/libcommon.so")
    # A build from source changes while its version and its commit stay the same.
    build = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in libraries]
    key = hashlib.sha256(repr(build).encode() + _SOURCE.read_bytes()).hexdigest()[:20]
    target = cache_folder() / f"bridge-{key}.so"
    if _is_whole(target):
        return target
    compiler = shlex.split(os.environ.get("CXX", "")) or ["c++"]
    if not shutil.which(compiler[0]):
        raise Unavailable(f"there is no C++ compiler named {compiler[0]} (install g++, or set CXX)")
    target.parent.mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(target.with_suffix(".lock")):
        if not _is_whole(target):
            _compile(compiler, libraries, target)
    return target


def _is_whole(library: Path) -> bool:
    """Checked before loading, since a library that was cut short kills the process that maps it."""
    with contextlib.suppress(OSError):
        return library.with_suffix(".sha256").read_bytes() == _digest(library)
    return False


def _digest(library: Path) -> bytes:
    return hashlib.sha256(library.read_bytes()).hexdigest().encode()


def _compile(compiler: list[str], libraries: list[Path], target: Path) -> None:
    draft, log = target.with_suffix(f".{os.getpid()}.tmp"), target.with_suffix(".log")
    includes = [f"-I{_PADDLE / folder}" for folder in ("include", "include/third_party")]
    command = [*compiler, "-std=c++17", "-O0", "-w", "-shared", "-fPIC", *includes, str(_SOURCE), *map(str, libraries)]
    with log.open("w") as output:
        if subprocess.run([*command, "-o", str(draft)], stdout=output, stderr=output, check=False).returncode:
            raise Unavailable(f"they do not compile against this Paddle (see {log})")
    target.with_suffix(".sha256").write_bytes(_digest(draft))
    draft.replace(target)
