"""`pirmatrix kernels`."""

import dataclasses
import fnmatch
import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from .._data.errors import UsageError, suggestion
from .._data.kernels import Operator
from .._data.text import counted
from .._workers import require_paddle
from .options import make_console

MAX_COLUMN = 44
STATUSES = ("registered", "no-kernel", "fluid-kernel", "no-pir-op")
# The current folder may hold a `paddle` source tree, and Paddle 2.6 breaks a zlib that is loaded after it.
_LIST = "import sys, zlib; sys.path[:] = filter(None, sys.path); from pirmatrix._paddle.operators import main; main()"


def kernels(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[NAME]...", help="A glob, or part of a name.", show_default=False)
    ] = None,
    device: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only those with a kernel there; with --status, judge by it.")
    ] = None,
    status: Annotated[str | None, typer.Option(metavar="NAME", help=", ".join(STATUSES) + ".")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """List the installed Paddle's operators, and the kernels that each has."""
    device, status = device and device.lower(), status and status.lower()
    if status and status not in STATUSES:
        raise UsageError(f"unknown status {status!r}.{suggestion(status, STATUSES)}")
    operators = _read_build()
    devices = {name for operator in operators for name in operator.devices}
    if device and device not in devices:
        raise UsageError(f"this build has no kernels for {device!r}.{suggestion(device, devices)}")
    for pattern in names or ():
        if not any(_matches(operator, pattern) for operator in operators):
            hint = suggestion(pattern, [operator.name for operator in operators])
            raise UsageError(f"no operator matches {pattern!r}.{hint}")
    chosen = [
        operator
        for operator in operators
        if any(_matches(operator, pattern) for pattern in names or ["*"])
        and (operator.status(device) == status if status else not device or operator.runs_on(device))
    ]
    if as_json:
        print(json.dumps([dataclasses.asdict(it) | {"status": it.status(device)} for it in chosen], indent=1))
    else:
        _print(chosen, device)


def _read_build() -> list[Operator]:
    import msgspec

    require_paddle()
    with tempfile.NamedTemporaryFile() as file:
        process = subprocess.run([sys.executable, "-c", _LIST, file.name], capture_output=True, check=False)
        if process.returncode:
            raise UsageError(f"cannot read Paddle's operators:\n{process.stderr.decode(errors='replace')[-500:]}")
        return msgspec.json.decode(Path(file.name).read_bytes(), type=list[Operator])


def _matches(operator: Operator, pattern: str) -> bool:
    glob = pattern.lower() if set(pattern) & set("*?[") else f"*{pattern.lower()}*"
    return any(fnmatch.fnmatchcase(name.lower(), glob) for name in (operator.name, *operator.legacy_names))


def _print(operators: list[Operator], device: str | None) -> None:
    rows = [("operator", "status", "kernel", "PIR", "backward", "devices and dtypes")]
    for it in operators:
        backward = "-" if it.backward is None else ",".join(it.backward) or "no kernel"
        dtypes = "; ".join(f"{name}: {' '.join(found)}" for name, found in it.devices.items())
        rows.append((it.name, it.status(device), it.kernel, it.pir, backward, dtypes))
    widths = [min(max(map(len, column)), MAX_COLUMN) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    counts = Counter(operator.status(device) for operator in operators)
    tally = ", ".join(f"{counts[status]:,} {status}" for status in STATUSES)
    make_console().print(
        "\n".join(lines), f"{counted(len(operators), 'operator')}: {tally}", sep="\n\n", soft_wrap=True
    )
