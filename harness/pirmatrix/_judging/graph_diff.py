"""A program built in PIR against the legacy program for the same call, translated to PIR."""

import re
from collections.abc import Collection, Iterator, Sequence

from .._data.programs import ABSENT, MADE_FROM, GraphOperator

# Each autograd fills in constants, takes lists apart and sums gradients in its own way and order.
_BOOKKEEPING = re.compile(r"full(_like|_int_array)?|zeros_like|add_n(_with_kernel)?|assign|share_data|\w+\.\w+")
_PRODUCER = re.compile(rf"\w+{MADE_FROM}")
_NUMBER = re.compile(r"-?\d+")


def with_backward(names: Collection[str]) -> set[str]:
    return {*names, *(f"{name}_grad" for name in names)}


def differences(
    native: Sequence[GraphOperator], translated: Sequence[GraphOperator], fused: Collection[str]
) -> Iterator[tuple[str, str, str, str]]:
    """Part, operator and both values: of all operators if the programs hold the same sequence, else of the fused."""
    ours, theirs = ([node for node in nodes if not _BOOKKEEPING.fullmatch(node.name)] for nodes in (native, translated))
    is_same_sequence = [node.name for node in ours] == [node.name for node in theirs]
    for name in sorted({node.name for node in ours} if is_same_sequence else with_backward(fused)):
        left, right = ([node for node in nodes if node.name == name] for nodes in (ours, theirs))
        if len(left) != len(right):  # decomposed, or without a backward: other checks name those
            continue
        for pair in _unmatched(left, right, is_same_sequence):
            yield from ((part, name, own, other) for part, own, other in _differing(*pair, is_same_sequence))


def _unmatched(
    native: list[GraphOperator], translated: list[GraphOperator], is_same_sequence: bool
) -> Iterator[tuple[GraphOperator, GraphOperator]]:
    """The operators that have no equal, in pairs. Independent ones may come in any order."""
    ours, theirs = [], list(translated)
    for node in native:
        equal = next((other for other in theirs if not any(_differing(node, other, is_same_sequence))), None)
        if equal is None:
            ours.append(node)
        else:
            theirs.remove(equal)
    return zip(ours, theirs, strict=True)


def _differing(
    native: GraphOperator, translated: GraphOperator, is_same_sequence: bool
) -> Iterator[tuple[str, str, str]]:
    for name, own in native.operands.items():
        other = translated.operands.get(name, own)
        if _operand(name, own, is_same_sequence) != _operand(name, other, is_same_sequence):
            yield f"operand {name}", own, other
    for name, own in native.attributes.items():
        if own != (other := translated.attributes.get(name, own)):
            yield f"attribute {name}", own, other
    for name, own in native.results.items():
        if not _same_type(own, other := translated.results.get(name, own)):
            yield f"result {name}", own, other


def _operand(name: str, text: str, is_same_sequence: bool) -> str:
    if name.endswith("_grad"):
        # The cotangent of an unused output is zeros in one IR and absent in the other.
        return ABSENT if text == "a constant" else _PRODUCER.sub("", text)
    return text.replace(f"assign{MADE_FROM}", "") if is_same_sequence else _PRODUCER.sub("", text)


def _same_type(own: str, other: str) -> bool:
    """An IR may leave out a result that nothing reads, or leave a dimension open."""
    if ABSENT in (own, other):
        return True
    (dtype, _, shape), (other_dtype, _, other_shape) = own.partition("["), other.partition("[")
    sizes, other_sizes = _NUMBER.findall(shape), _NUMBER.findall(other_shape)
    if (dtype, len(sizes)) != (other_dtype, len(other_sizes)):
        return False
    return all(a == b or "-1" in (a, b) for a, b in zip(sizes, other_sizes, strict=True))
