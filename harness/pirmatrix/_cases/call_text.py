"""A call as a line of a call list, which `call_syntax` reads back."""

from typing import Any

from .call_syntax import Call, DtypeSpec, RangedTensor, StatedTensor, TensorSpec


def line_of(call: Call) -> str:
    parts = [*map(_text, call.positional), *(f"{name}={_text(it)}" for name, it in call.keywords.items())]
    return f"{call.api}({''.join(f'{part}, ' for part in parts)})"


def _text(value: Any) -> str:
    if isinstance(value, TensorSpec):
        return f'Tensor({list(value.shape)},"{value.dtype}"{_options(value)})'
    if isinstance(value, DtypeSpec):
        return f"type(numpy.{value.name})" if value.is_numpy else f"Dtype({value.name})"
    if isinstance(value, list | tuple):
        items = "".join(f"{_text(it)}," for it in value)
        return f"list[{items}]" if isinstance(value, list) else f"tuple({items})"
    if isinstance(value, slice):
        return f"slice({value.start},{value.stop},{value.step})"
    if isinstance(value, complex):
        return f"complex({value.real!r},{value.imag!r})"
    if isinstance(value, type):
        return f"type({value.__name__})"
    return f'"{value}"' if isinstance(value, str) else repr(value)


def _options(tensor: TensorSpec) -> str:
    if isinstance(tensor, StatedTensor):
        return f", values={_text(list(tensor.values))}"
    if not isinstance(tensor, RangedTensor):
        return ""
    ends = "" if tensor.range is None else f", range={_text([_short(it, tensor.dtype) for it in tensor.range])}"
    return ends + ", stop_gradient=True" * tensor.stop_gradient


def _short(end: float, dtype: str) -> float:
    """Without the digits that rounding to the dtype has added."""
    return end if isinstance(end, int) else float(f"{end:.{2 if '16' in dtype else 6}g}")
