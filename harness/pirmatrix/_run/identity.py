"""What is installed on a machine, and which machine it is.

execnet runs this module's source on nodes whose pirmatrix may be another, or missing, so it imports none of it.
"""

import hashlib
import importlib.metadata
import importlib.util
import platform
import sys
from collections.abc import Iterable
from pathlib import Path


def pirmatrix_version() -> str | None:
    """With a digest of the source, since every checkout between two releases has the same number."""
    if importlib.util.find_spec("pirmatrix") is None:
        return None
    try:
        number = importlib.metadata.version("pirmatrix")
    except importlib.metadata.PackageNotFoundError:
        number = "unknown"
    return f"{number} (source {_digest(['pirmatrix'])})"


def installed_ops() -> str:
    packages = sorted({point.module for point in importlib.metadata.entry_points(group="pirmatrix.ops")})
    return f"{', '.join(packages) or 'none'} (source {_digest(packages)})"


def host() -> str:
    boot = Path("/proc/sys/kernel/random/boot_id")  # machines made from one image may share a name
    return platform.node() + (boot.read_text() if boot.exists() else "")


def _digest(packages: Iterable[str]) -> str:
    digest = hashlib.sha256()
    for spec in filter(None, map(importlib.util.find_spec, packages)):
        for folder in map(Path, list(spec.submodule_search_locations or ())[:1]):
            for file in sorted(folder.rglob("[!.]*.py")):
                digest.update(f"\0{file.relative_to(folder)}\0".encode() + file.read_bytes())
    return digest.hexdigest()[:10]


if __name__ == "__channelexec__":
    sys.path[:] = filter(None, sys.path)
    globals()["channel"].send((pirmatrix_version(), installed_ops(), host()))
