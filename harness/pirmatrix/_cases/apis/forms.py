"""The other forms in which Paddle offers its functions. Each is a row, and takes its cases from its function's record.

They are listed so that `list` needs no Paddle, and so that a form which a build loses is `absent`.
"""

METHOD_NAMESPACES = ("paddle", "paddle.linalg", "paddle.signal", "paddle.nn.functional")  # where a method's function is

IN_PLACE_FUNCTIONS = """
    abs_ acos_ addmm_ atan_ baddbmm_ bitwise_and_ bitwise_invert_ bitwise_left_shift_ bitwise_not_ bitwise_or_
    bitwise_right_shift_ bitwise_xor_ cast_ copysign_ cos_ cumprod_ cumsum_ digamma_ div_ divide_ equal_ erf_ expm1_
    flatten_ floor_divide_ floor_mod_ frac_ gammainc_ gammaincc_ gammaln_ gcd_ greater_equal_ greater_than_ hypot_
    i0_ index_add_ index_fill_ index_put_ lcm_ ldexp_ less_ less_equal_ less_than_ lgamma_ log10_ log2_ log_
    logical_and_ logical_not_ logical_or_ logit_ masked_fill_ masked_scatter_ mod_ multigammaln_ multiply_
    nan_to_num_ neg_ nn.functional.elu_ nn.functional.hardtanh_ nn.functional.leaky_relu_ nn.functional.relu_
    nn.functional.softmax_ nn.functional.tanh_ nn.functional.thresholded_relu_ polygamma_ pow_ remainder_ renorm_
    reshape_ scatter_ scatter_add_ sin_ sinc_ sinh_ square_ squeeze_ sub_ subtract_ t_ tan_ tanh_ transpose_ tril_
    triu_ trunc_ unsqueeze_ where_
"""

METHODS = """
    abs abs_ acos acos_ acosh acosh_ add add_ add_n addmm addmm_ all allclose amax amin angle any argmax argmin
    argsort argwhere as_complex as_real as_strided asin asin_ asinh asinh_ atan atan2 atan_ atanh atanh_ atleast_1d
    atleast_2d atleast_3d baddbmm baddbmm_ bernoulli_ bincount bitwise_and bitwise_and_ bitwise_invert
    bitwise_invert_ bitwise_left_shift bitwise_left_shift_ bitwise_not bitwise_not_ bitwise_or bitwise_or_
    bitwise_right_shift bitwise_right_shift_ bitwise_xor bitwise_xor_ bmm broadcast_to bucketize cast cast_ cauchy_
    cdist ceil ceil_ cholesky cholesky_inverse cholesky_solve chunk clamp clamp_ clip clip_ clone combinations cond
    conj copysign copysign_ corrcoef cos cos_ cosh cosh_ count_nonzero cov cross cummax cummin cumprod cumprod_
    cumsum cumsum_ cumulative_trapezoid deg2rad detach_ diag diag_embed diagflat diagonal diagonal_scatter diff
    digamma digamma_ dist div div_ divide divide_ dot dsplit eig eigvals eigvalsh eq equal equal_ equal_all erf
    erfinv erfinv_ exp exp_ expand expand_as expm1 fill_diagonal_tensor_ flatten flatten_ flip floor floor_
    floor_divide floor_divide_ floor_mod floor_mod_ fmax fmin frac frac_ frexp gammainc gammainc_ gammaincc
    gammaincc_ gammaln gammaln_ gather gather_nd gcd gcd_ ge geometric_ greater greater_equal greater_equal_
    greater_than greater_than_ gt heaviside histogram histogram_bin_edges histogramdd householder_product hsplit
    hypot hypot_ i0 i0_ i0e i1 i1e imag increment index_add index_add_ index_fill index_fill_ index_put index_put_
    index_sample index_select inner inverse is_empty isclose isfinite isin isinf isnan isneginf isposinf isreal
    istft kron kthvalue lcm lcm_ ldexp ldexp_ le lerp lerp_ less less_ less_equal less_equal_ less_than less_than_
    lgamma lgamma_ log log10 log10_ log1p log1p_ log2 log2_ log_ log_normal_ logaddexp logcumsumexp logical_and
    logical_and_ logical_not logical_not_ logical_or logical_or_ logical_xor logical_xor_ logit logit_ logsumexp
    lstsq lt lu lu_unpack masked_fill masked_fill_ masked_scatter masked_scatter_ masked_select matmul matrix_power
    matrix_transpose max maximum mean median min minimum mm mod mod_ mode moveaxis msort mul mul_ multigammaln
    multigammaln_ multinomial multiply multiply_ mv nan_to_num nan_to_num_ nanmean nanmedian nanquantile nansum
    narrow ne neg neg_ negative nextafter nonzero norm normal_ not_equal not_equal_ numel ormqr outer pca_lowrank
    permute pinv polar polygamma polygamma_ pow pow_ prod put_along_axis put_along_axis_ qr quantile rad2deg rank
    ravel real reciprocal reciprocal_ reduce_as remainder remainder_ renorm renorm_ repeat_interleave reshape
    reshape_ reverse roll rot90 round round_ rsqrt rsqrt_ scale scale_ scatter scatter_ scatter_add scatter_add_
    scatter_nd scatter_nd_add scatter_reduce select_scatter sgn shard_index sigmoid sigmoid_ sign signbit sin sin_
    sinc sinc_ sinh sinh_ slice slice_scatter slogdet softmax solve sort split sqrt sqrt_ square square_ squeeze
    squeeze_ stanh std stft strided_slice sub sub_ subtract subtract_ sum svd_lowrank swapaxes swapdims t t_ take
    take_along_axis take_along_dim tan tan_ tanh tanh_ tensor_split tensordot tile tolist topk trace transpose
    transpose_ trapezoid tril tril_ triu triu_ true_divide trunc trunc_ unbind unflatten unfold unique
    unique_consecutive unsqueeze unsqueeze_ unstack vander var view view_as view_as_complex view_as_real vsplit
    where where_
"""

# Each with its function. `__rsub__` and `__isub__` follow from `sub`.
OPERATORS = {
    **{"add": "add", "sub": "subtract", "mul": "multiply", "div": "divide", "truediv": "divide"},
    **{"floordiv": "floor_divide", "mod": "remainder", "pow": "pow", "matmul": "matmul"},
    **{"and": "bitwise_and", "or": "bitwise_or", "xor": "bitwise_xor"},
    **{"lshift": "bitwise_left_shift", "rshift": "bitwise_right_shift"},
}
COMPARISONS = {
    **{"eq": "equal", "ne": "not_equal", "lt": "less_than", "le": "less_equal"},
    **{"gt": "greater_than", "ge": "greater_equal"},
}
UNARY_OPERATORS = {"neg": "neg", "pos": "positive", "abs": "abs", "invert": "bitwise_not"}


def form_names() -> list[str]:
    operators = [*OPERATORS, *(f"r{name}" for name in OPERATORS), *COMPARISONS, *UNARY_OPERATORS]
    methods = [*METHODS.split(), *(f"__{name}__" for name in operators)]
    return [*(f"paddle.{name}" for name in IN_PLACE_FUNCTIONS.split()), *(f"paddle.Tensor.{it}" for it in methods)]
