"""`pirmatrix kernels`."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from .._data.errors import UsageError, suggestion
from .._data.kernels import STATUSES, Operator, StandInSignature, singled_out
from .._workers import require_paddle
from .options import SourceFolder

# The current folder may hold a `paddle` source tree, and Paddle 2.6 breaks a zlib that is loaded after it.
_LIST = "import sys, zlib; sys.path[:] = filter(None, sys.path); from pirmatrix._paddle.operators import main; main()"
_Listing = tuple[Sequence[Operator], dict[str, list[StandInSignature]]]  # signatures for those that were singled out


def kernels(
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[NAME]...",
            help="A glob, or part of a name. A whole name also shows the signature for a stand-in.",
            show_default=False,
        ),
    ] = None,
    device: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only those with a kernel there; with --status, judge by it.")
    ] = None,
    status: Annotated[str | None, typer.Option(metavar="NAME", help=", ".join(STATUSES) + ".")] = None,
    source: SourceFolder = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """List the operators of the installed Paddle, or of a source tree, and the kernels that each has."""
    import msgspec

    from .operators_output import print_operators

    device, status = device and device.lower(), status and status.lower()
    if status and status not in STATUSES:
        raise UsageError(f"unknown status {status!r}.{suggestion(status, STATUSES)}")
    operators, signatures = _read_source(source, names or [], device) if source else _read_build(names or [])
    devices = {name for operator in operators for name in operator.devices}
    if device and device not in devices:
        what = "source" if source else "build"
        raise UsageError(f"this {what} has no kernels for {device!r}.{suggestion(device, devices)}")
    for pattern in names or ():
        if not any(operator.matches(pattern) for operator in operators):
            hint = suggestion(pattern, [operator.name for operator in operators])
            raise UsageError(f"no operator matches {pattern!r}.{hint}")
    chosen = [
        operator
        for operator in operators
        if any(map(operator.matches, names or ["*"]))
        and (operator.status(device) == status if status else not device or operator.runs_on(device))
    ]
    if as_json:
        extra = {name: {"signatures": msgspec.to_builtins(found)} for name, found in signatures.items()}
        rows = [msgspec.to_builtins(it) | {"status": it.status(device)} | extra.get(it.name, {}) for it in chosen]
        print(json.dumps(rows, indent=1))
    else:
        print_operators(chosen, signatures, device)


def _read_build(patterns: list[str]) -> _Listing:
    import msgspec

    require_paddle()
    with tempfile.NamedTemporaryFile() as file:
        process = subprocess.run([sys.executable, "-c", _LIST, file.name, *patterns], capture_output=True, check=False)
        if process.returncode:
            raise UsageError(f"cannot read Paddle's operators:\n{process.stderr.decode(errors='replace')[-500:]}")
        listing = tuple[list[Operator], dict[str, list[StandInSignature]]]
        return msgspec.json.decode(Path(file.name).read_bytes(), type=listing)


def _read_source(folder: Path, patterns: list[str], device: str | None) -> _Listing:
    from .._source_tree.tree import read_tree
    from .operators_output import warn_of_unread

    tree = read_tree(folder)
    warn_of_unread(tree.source.unread)
    operators = tree.operators(device)
    return operators, {it.name: tree.signatures(it.name) for it in singled_out(operators, patterns)}
