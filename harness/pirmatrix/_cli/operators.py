"""`pirmatrix kernels`."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, NamedTuple

import typer

from .._data.errors import UsageError, suggestion
from .._data.kernels import STATUSES, Operator, StandInSignature, is_glob, singled_out
from .._data.text import listed, printable
from .._workers import require_paddle
from .options import SourceFolder

# The current folder may hold a `paddle` source tree, and Paddle 2.6 breaks a zlib that is loaded after it.
_LIST = "import sys, zlib; sys.path[:] = filter(None, sys.path); from pirmatrix._paddle.operators import main; main()"


class _Listing(NamedTuple):
    operators: Sequence[Operator]
    signatures: dict[str, list[StandInSignature]]  # for those that were singled out
    operators_of_api: Callable[[str], Sequence[str] | None]


def kernels(
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[NAME]...",
            help="An operator, an API such as paddle.roll, a glob, or part of a name.",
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
    names = names or []
    operators, offered, of_api = _read_source(source, names, device) if source else _read_build(names)
    devices = {name for operator in operators for name in operator.devices}
    if device and device not in devices:
        what = "source" if source else "build"
        raise UsageError(f"this {what} has no kernels for {device!r}.{suggestion(device, devices)}")
    signatures: dict[str, list[StandInSignature]] = {}
    named: set[str] = set() if names else {it.name for it in operators}
    for name in names:
        is_operator = is_glob(name) or any(it.is_named(name) for it in operators)
        if (called := None if is_operator else of_api(name)) is not None:
            print(printable(f"{name} calls {listed(called) or 'no operator that could be found'}."), file=sys.stderr)
            named.update(called)
        elif found := [it.name for it in operators if it.matches(name)]:
            named.update(found)
            signatures |= {it.name: offered[it.name] for it in singled_out(operators, [name])}
        else:
            raise UsageError(f"no operator or API matches {name!r}.{suggestion(name, [it.name for it in operators])}")
    chosen = [
        operator
        for operator in operators
        if operator.name in named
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

    def of_api(name: str) -> Sequence[str] | None:
        from .api_operators import in_build

        return in_build(name)

    require_paddle()
    with tempfile.NamedTemporaryFile() as file:
        process = subprocess.run([sys.executable, "-c", _LIST, file.name, *patterns], capture_output=True, check=False)
        if process.returncode:
            raise UsageError(f"cannot read Paddle's operators:\n{process.stderr.decode(errors='replace')[-500:]}")
        listing = tuple[list[Operator], dict[str, list[StandInSignature]]]
        return _Listing(*msgspec.json.decode(Path(file.name).read_bytes(), type=listing), of_api)


def _read_source(folder: Path, patterns: list[str], device: str | None) -> _Listing:
    from .._source_tree.tree import read_tree
    from .operators_output import warn_of_unread

    def of_api(name: str) -> Sequence[str] | None:
        from .api_operators import in_source

        return in_source(name, folder, tree)

    tree = read_tree(folder)
    warn_of_unread(tree.source.unread)
    operators = tree.operators(device)
    return _Listing(operators, {it.name: tree.signatures(it.name) for it in singled_out(operators, patterns)}, of_api)
