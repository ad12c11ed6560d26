"""What `pirmatrix kernels` prints."""

import sys
import textwrap
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from .._data.kernels import STATUSES, Operator, StandInSignature
from .._data.source import SourceOperator, Unread
from .._data.text import counted, printable

MAX_COLUMN = 44
WIDTH = 100


def print_operators(
    operators: Sequence[Operator], signatures: Mapping[str, list[StandInSignature]], device: str | None
) -> None:
    parts = ["\n".join(_table(operators, device))]
    for it in operators:
        if it.name in signatures and isinstance(it, SourceOperator):
            parts.append("\n".join(_places(it)))
        parts += map(_signature, signatures.get(it.name, ()))
    counts = Counter(operator.status(device) for operator in operators)
    tally = ", ".join(f"{counts[status]:,} {status}" for status in STATUSES)
    print(printable("\n\n".join([*parts, f"{counted(len(operators), 'operator')}: {tally}"])))


def warn_of_unread(unread: Sequence[Unread]) -> None:
    for it in unread:
        print(printable(f"Warning: could not read {it}."), file=sys.stderr)


def _table(operators: Sequence[Operator], device: str | None) -> Iterator[str]:
    rows = [("operator", "status", "kernel", "PIR", "backward", "devices and dtypes")]
    for it in operators:
        backward = "-" if it.backward is None else ",".join(it.backward) or "no kernel"
        dtypes = "; ".join(f"{name}: {' '.join(found)}" for name, found in it.devices.items())
        rows.append((it.name, it.status(device), it.kernel, it.pir, backward, dtypes))
    widths = [min(max(map(len, column)), MAX_COLUMN) for column in zip(*rows, strict=True)]
    for row, operator in zip(rows, [None, *operators], strict=True):
        yield "  ".join(map(str.ljust, row, widths)).rstrip()
        if isinstance(operator, SourceOperator) and operator.file:
            yield f"    {operator.file}:{operator.line}{_if(operator.conditions)}"


def _places(operator: SourceOperator) -> Iterator[str]:
    yield f"{operator.name} in the source:"
    place = operator.pir_definition
    yield f"  PIR operator: {f'{place.file}:{place.line}' if place else 'none found'}"
    for it in operator.registrations:
        yield f"  {it.kernel}, {it.kind}{', strided' * it.strided}, {it.device}: {' '.join(it.dtypes)}"
        yield f"    {it.file}:{it.line}{_if(it.conditions)}"
    yield from (f"  could not read {it}" for it in operator.unread)


def _if(conditions: Sequence[str]) -> str:
    return f"  if {'; '.join(conditions)}" if conditions else ""


def _signature(signature: StandInSignature) -> str:
    if signature.unavailable:
        return f"No stand-in signature for {signature.kernel}: {signature.unavailable}."
    width = max(map(len, signature.parameters), default=0) + 1
    outputs = ", ".join(name + " (a list)" * type_.endswith("[]") for name, type_ in signature.outputs.items())
    return "\n".join(
        [
            f"A stand-in for {signature.kernel} takes:",
            *(f"  {name + ',':<{width}}  # {type_}" for name, type_ in signature.parameters.items()),
            textwrap.fill(f"and returns: {outputs}", WIDTH, subsequent_indent="  "),
        ]
    )
