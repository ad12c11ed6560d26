"""What some APIs are free to do by design. Randomness that follows the seed is not listed: it is observed."""

from .._data.case import Allowed

COLUMNS, ROWS = -1, -2

# Operators whose gradient is scaled by word frequency, or takes an estimated singular vector for a constant.
NOT_DERIVATIVES = frozenset({"embedding_with_scaled_gradient", "spectral_norm"})
# The position of the argument that an in-place API overwrites, where it is not the first.
OVERWRITTEN_POSITIONS = {"where_": 1}

_ROWS = {
    "empty empty_like new_empty resize_": Allowed(unset=("out",)),
    "svd": Allowed(signs={"out[0]": COLUMNS, "out[2]": ROWS}),
    "svd_lowrank pca_lowrank": Allowed(signs={"out[0]": COLUMNS, "out[2]": COLUMNS}),
    "eig eigh": Allowed(signs={"out[1]": COLUMNS}),
    "qr": Allowed(signs={"out[0]": COLUMNS, "out[1]": ROWS, "out": ROWS}),
    "as_strided as_complex view view_as is_contiguous get_strides stride": Allowed(sees_layout=True),
    "set_": Allowed(dynamic_only=True, sees_layout=True),
    "class_center_sample": Allowed(unseeded=("out[1]",)),
    "gumbel_softmax": Allowed(surrogate_gradient=True),
    "softshrink hardshrink": Allowed(kink_at_zero=True),  # with a threshold of 0
    "multigammaln multigammaln_": Allowed(shifts_input=True),
    # These hand a tensor's contents or storage to Python, and a graph has neither.
    "item tolist numpy __len__ __bool__ __nonzero__ __int__ __float__ __complex__ __index__ "
    "set_value hessian jacobian parameters_to_vector vector_to_parameters": Allowed(dynamic_only=True),
}
_BY_NAME = {name: allowed for names, allowed in _ROWS.items() for name in names.split()}


def allowed_for(name: str) -> Allowed:
    """By an API's dotted name, or by the name of its operator."""
    return _BY_NAME.get(name.rpartition(".")[2], Allowed())
