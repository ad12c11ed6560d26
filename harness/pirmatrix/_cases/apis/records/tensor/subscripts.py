"""`paddle.Tensor`: subscripts."""

from typing import Any

import numpy as np

from ... import makers as m
from ...counterparts import Typed, only_if
from ...record import Namespace
from ...torch_adapters import tensors

api = Namespace("paddle.Tensor")

INPUTS = {"x": None, "item": m.subscript, "value": None}
ALL = "slice(None)"
BACKWARDS = "slice(None,None,-1)"
# These are in range on any axis. A build that applies them to the wrong one then gives a wrong result, and not a hang.
ENDS = "i64[3]{-1,0,-1}"


def getitem(x: Any, item: Any) -> Any:
    """As in NumPy, except that integers apply first. So `x[0, :, [1, 2]]` is `x[0][:, [1, 2]]`, as in PyTorch."""
    integers: list[Any] = []
    others = []
    for part in item if isinstance(item, tuple) else (item,):
        array = np.asarray(part)
        if array.dtype.kind in "iu" and not array.ndim:
            integers.append(int(part))
            continue
        axes = array.ndim if array.dtype == bool else int(part is not None)
        integers += [part] if part is ... else [slice(None)] * axes
        others.append(part)
    return np.asarray(x[tuple(integers)])[tuple(others)]


api(
    "__getitem__",
    f"f32[3,4,2], (slice(1,None), {BACKWARDS}, 0)",
    # Integers
    integer="f32[3,4], 1",
    negative_integers="f32[3,4,2], (-1, -4)",
    element="f32[3,4], (2, -1)",
    # Slices
    slices="f32[4,5], (slice(1,3), slice(-4,-1))",
    whole=f"f32[2,3], {ALL}",
    steps="f32[4,5], (slice(None,None,2), slice(1,None,3))",
    negative_steps="f32[4,5], (slice(2,0,-1), slice(-1,None,-2))",
    outside="f32[4,5], (slice(-9,9), slice(2,100))",
    outside_with_step="f32[4], slice(-6,2,2)",
    backwards_past_the_start="f32[4], slice(3,-5,-1)",
    backwards_from_past_the_end="f32[4], slice(9,1,-2)",
    backwards_from_before_the_start="f32[4], slice(-5,None,-1)",
    backwards_to_the_last="f32[4], slice(2,-1,-1)",
    backwards_from_the_last_to_itself="f32[4], slice(None,-1,-1)",
    empty_slice="f32[3,4], (slice(2,1), slice(1,3))",
    empty_past_the_end=f"f32[3,4], ({ALL}, slice(5,9))",
    # None and Ellipsis
    new_axis=f"f32[2,3], ({ALL}, None)",
    new_axes=f"f32[2,3], (None, {ALL}, None, 1, None)",
    ellipsis="f32[2,3,4], (1, ..., slice(1,3))",
    ellipsis_for_nothing="f32[2,3], (0, ..., None, -1)",
    zero_dim="f32[], (..., None)",
    empty_tuple="f32[2,3], ()",
    # Lists
    list="f32[4,2], [2,0,-1,2]",
    nested_list="f32[4,2], ([[0,1],[3,1]],)",
    lists="f32[3,4], ([0,2], [-1,1])",
    empty_list="f32[3,2], []",
    list_of_bools=f"f32[2,3], ({ALL}, [True,False,True])",
    # Integer tensors
    tensor="f32[4,2], i64[2,3]",
    negative_tensor=f"f32[2,4], ({ALL}, i32[3]{{-1,0,-4}})",
    zero_dim_tensor=f"f32[3,4], ({ALL}, i64[])",
    negative_zero_dim_tensor="f32[3,4], i64[]{-1}",
    one_element_tensor="f32[3,4], i64[1]",
    empty_tensor="f32[3,4], i64[0]",
    broadcast_tensors="f32[3,4,2], (i64[2,1], i32[3])",
    tensors_after_slice=f"f32[2,3,4], ({ALL}, i64[3], i64[3])",
    tensors_apart=f"f32[2,3,4,2], ({ALL}, i64[3], {ALL}, i64[3])",
    # Masks
    mask="f32[3,4], bool[3,4]",
    mask_of_rows="f32[4,2], bool[4]",
    mask_of_last_axis=f"f32[2,4], ({ALL}, bool[4])",
    mask_of_last_axes="f32[2,3,2], (..., bool[3,2])",
    mask_of_nothing="f32[2,3], bool[2]{0,0}",
    zero_dim_mask="f32[2,3], bool[]",
    masks="f32[4,3], (bool[4], bool[3])",
    # Python's bools
    true="f32[2,3], True",
    false="f32[2,3], False",
    true_after_slice="f32[2,3], (slice(1,None), True, 1)",
    # Mixed
    new_axis_before_tensor=f"f32[2,3,4], (None, {ENDS})",
    new_axis_between_slice_and_tensor=f"f32[2,3,4], ({ALL}, None, {ENDS})",
    new_axis_before_zeros="f32[1,3], (None, i64[2])",  # 2.6 refuses a negative index in a tensor
    new_axis_between_tensors=f"f32[3,4], (i64[3], None, {ENDS})",
    new_axis_after_tensor="f32[3,4], (i64[2], None)",
    new_axis_before_mask="f32[4,3], (None, bool[4])",
    integer_apart_from_tensor=f"f32[2,3,4], (1, {ALL}, i64[2])",
    tensor_and_steps="f32[4,3,4], (slice(None,None,2), i64[2], slice(1,None,2))",
    tensor_and_negative_step=f"f32[3,4], (i64[2], {BACKWARDS})",
    mask_and_tensor="f32[4,2,3], (bool[4], ..., i64[2])",
    mask_and_integer="f32[4,3], (bool[4], -1)",
    true_and_tensor="f32[3,4], (True, i64[2])",
    every_kind="f32[2,3,2,4,3], (-1, [2,0], ..., slice(1,None,2), i64[2], None)",
    inputs=INPUTS,
    numpy=getitem,
    torch=lambda x, item: x[item],
)


def setitem(x: Any, item: Any, value: Any) -> Any:
    result, places = x.flatten(), getitem(np.arange(x.size).reshape(x.shape), item)
    only_if(np.size(value) == 1 or len(np.unique(places)) == places.size, "writing twice to one place")
    result[places[None]] = np.asarray(value).astype(x.dtype)
    # Floats of any width get here as float64, so which of two was that of `x` is not known.
    are_floats = isinstance(value, np.ndarray) and value.dtype.kind in "fc" and x.dtype.kind in "fc"
    return Typed(result.reshape(x.shape), None) if are_floats else result.reshape(x.shape)


api(
    "__setitem__",
    f"f32[3,4], (slice(1,None), {ALL}), f32[4]",
    # Values
    number="f32[3], 0, 10",
    fraction="f32[3,4], (slice(1,3), -1), 0.1",
    bool_value="f32[3], slice(1,None), True",
    zero_dim_value="f32[3,4], slice(0,2), f32[]",
    broadcast_value="f32[3,4], slice(0,2), f32[2,1]",
    value_of_higher_rank="f32[3,4], 1, f32[1,1,4]",
    wider_value="f32[3,4], 1, f64[4]",
    integer_value="f32[3,4], 1, i64[4]{1,-2,3,4}",
    floats_into_integers="i64[3,2], 1, f32[2]{2.5,-1.5}",
    large_integer="i64[3], 1, 9007199254740993",
    # Integers
    integer="f32[3,4], -2, f32[4]",
    element="f32[3,4], (2, -1), f32[]",
    # Slices
    whole=f"f32[2,3], {ALL}, f32[2,3]",
    steps="f32[4,5], (slice(None,None,2), slice(1,None,3)), f32[2,2]",
    negative_steps="f32[4,5], (slice(2,0,-1), slice(-1,None,-2)), f32[2,3]",
    outside="f32[2,5], (slice(-9,9), slice(2,100)), f32[2,3]",
    outside_with_step="f32[4], slice(-6,2,2), f32[1]",
    backwards_past_the_start="f32[4], slice(3,-5,-1), f32[4]",
    backwards_from_before_the_start="f32[4], slice(-5,None,-1), 2.0",
    backwards_to_the_last="f32[4], slice(2,-1,-1), 2.0",
    empty_slice="f32[3,4], slice(2,1), f32[4]",
    # None and Ellipsis
    new_axes=f"f32[2,3], (None, {ALL}, None, 1), f32[1,2,1]",
    ellipsis="f32[2,3,4], (1, ..., slice(1,3)), f32[3,2]",
    zero_dim="f32[], ..., f32[]",
    # Lists
    list="f32[4,2], [2,0,-1], f32[3,2]",
    lists="f32[3,4], ([0,2], [-1,1]), 2.5",
    list_of_bools=f"f32[2,3], ({ALL}, [True,False,True]), f32[2,2]",
    # Integer tensors
    tensor="f32[5,2], i64[2,2], f32[2,2,2]",
    tensor_and_number="f32[4,2], i64[3]{1,3,1}, 2.5",
    tensor_and_wider_value="f32[4,2], i64[2], f64[2]",
    negative_tensor=f"f32[2,4], ({ALL}, i32[2]{{-1,-4}}), f32[2,2]",
    zero_dim_tensor=f"f32[3,4], ({ALL}, i64[]), f32[3]",
    empty_tensor="f32[3,4], i64[0], f32[4]",
    broadcast_tensors="f32[3,4], (i64[2,1], i32[3]), f32[3]",
    tensors_after_slice=f"f32[2,3,4], ({ALL}, i64[3], i64[3]), f32[2,3]",
    tensors_apart=f"f32[3,2,4], (i64[3], {ALL}, i64[3]), f32[3,2]",
    # Masks
    mask="f32[3,4], bool[3,4], f32[5]",
    mask_and_number="f32[3,4], bool[3,4], 2.5",
    mask_and_zero_dim_value="f32[3,4], bool[3,4], f32[]",
    mask_of_rows="f32[4,2], bool[4], f32[2]",
    mask_of_last_axes="f32[2,3,2], (..., bool[3,2]), f32[2,1]",
    mask_of_nothing="f32[2,3], bool[2]{0,0}, f32[3]",
    # Python's bools
    true="f32[2,3], True, f32[3]",
    false="f32[2,3], False, 2.5",
    # Mixed
    new_axis_before_tensor=f"f32[3,4], (None, {ENDS}), 2.5",
    new_axis_between_slice_and_tensor=f"f32[2,3,4], ({ALL}, None, {ENDS}), 2.5",
    integer_apart_from_tensor=f"f32[2,3,4], (1, {ALL}, i64[2]), f32[3,2]",
    tensor_and_steps="f32[4,3,2], (slice(None,None,2), i64[2]), 2.5",
    tensor_and_negative_step=f"f32[3,4], (i64[2], {BACKWARDS}), f32[2,4]",
    new_axis_after_tensor=f"f32[2,3,4], ({ALL}, {ENDS}, None, slice(1,3)), f32[]",
    mask_and_tensor="f32[4,2,3], (bool[4], ..., i64[2]), f32[2,2]",
    mask_and_integer="f32[4,3], (bool[4], -1), f32[]",
    every_kind="f32[2,3,2,4,3], (-1, [2,0], ..., slice(1,None,2), i64[2], None), 2.5",
    inputs=INPUTS,
    numpy=setitem,
    torch=tensors.assigned,
)
