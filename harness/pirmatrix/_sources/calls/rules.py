"""What the tensors of a call must hold, for the APIs that the defaults do not suit.

By default floats are signed and of magnitude 0.1 to 0.9. Integers are 0 or 1 in a call with floats, else 1 to 9.

A row names APIs by their last component, so `paddle.log`, `Tensor.log` and `Tensor.log_` share one. Its keywords are
the API's leading parameters, in order. A maker applies only where the line passes a tensor. For a layer of the
catalogue, the parameters are those of `forward`.
"""

from . import makers as m
from .makers import Maker, below, between, dim, exactly, given, size, unique_below

Rule = dict[str, Maker | None]

RULES: dict[str, Rule] = {}
# What a keyword of a call may be called in a row.
ALIASES = {
    **dict.fromkeys(("input", "arr", "logit", "logits", "log_probs", "data", "tensor"), "x"),
    **dict.fromkeys(("other", "exponent"), "y"),
    **dict.fromkeys(("dim", "dims", "axes"), "axis"),
    **dict.fromkeys(("labels", "target"), "label"),
    **dict.fromkeys(("size", "sizes", "shape_or_dtype"), "shape"),
    **dict.fromkeys(("num_or_sections", "chunks"), "sections"),
    "indices": "index",
}


def rule_for(name: str) -> Rule:
    return RULES.get(name) or RULES.get(name.removesuffix("_"), {})


def rule(names: str, /, **parameters: Maker | None) -> None:
    for name in names.split():
        assert name not in RULES, f"{name} has two rows"
        RULES[name] = parameters


ANY = None
POSITIVE = between(0.2, 3)
PROBABILITY = between(0.1, 0.9)
WIDE = between(-9, 9)
ONE = exactly(1)
IMAGE_SIZE = between(32, 64)
ALONG_X = dim("x", "axis")
ROW_OF_X = below(dim("x"))
NODE = below(lambda s: s.shape_of("colptr")[0] - 1)

# fmt: off
# Domains
rule("log log2 log10 log1p sqrt rsqrt lgamma gammaln digamma polygamma standard_gamma poisson", x=POSITIVE)
rule("gammainc gammaincc lp_pool1d lp_pool2d LPPool1D LPPool1d LPPool2D LPPool2d", x=POSITIVE, y=POSITIVE)
rule("acosh", x=between(1.1, 4))
rule("multigammaln", x=m.above(given("p")), p=ANY)
rule("logit bernoulli top_p_sampling", x=PROBABILITY, p=PROBABILITY, ps=PROBABILITY)
rule("pow __pow__ __ipow__ __rpow__", x=POSITIVE, y=between(1, 3))
rule("divide div true_divide __div__ __truediv__ __idiv__ __itruediv__", x=ANY, y=m.nonzero)
rule("floor_divide mod floor_mod remainder __floordiv__ __ifloordiv__ __mod__ __imod__", x=WIDE, y=m.nonzero)
rule("reciprocal __rdiv__ __rtruediv__ __rfloordiv__ __rmod__", x=m.nonzero, y=WIDE)
rule("bitwise_left_shift bitwise_right_shift __lshift__ __rshift__", x=between(8, 15), y=between(0, 3))
rule("clip clamp", x=ANY, min=between(-0.6, -0.2), max=between(0.2, 0.6))
rule("batch_norm instance_norm", x=ANY, running_mean=ANY, running_var=POSITIVE)
rule("dropout", x=ANY, p=PROBABILITY)
rule("normal log_normal", mean=ANY, std=POSITIVE, shape=m.small)
rule("binomial", count=m.digits, prob=PROBABILITY)
rule("multinomial", x=PROBABILITY, num_samples=ONE)
rule("quantile nanquantile", x=m.distinct, q=PROBABILITY)

# Values without which a result would be constant, or arbitrary
rule("floor ceil round trunc frac frexp relu6 hardtanh hardswish hardsigmoid thresholded_relu", x=WIDE)
rule("ReLU6 Hardtanh Hardswish Hardsigmoid", x=WIDE)
rule("cast astype __int__", x=between(0, 4))
rule("equal eq not_equal ne isclose isin __eq__ __ne__ logical_and logical_or logical_xor", x=m.few, y=m.few,
     test_x=m.few)
rule("logical_not nonzero argwhere count_nonzero unique unique_consecutive mode", x=m.few)
rule("prod cumprod", x=m.near_one, axis=m.axes)
rule("isnan isinf isfinite isneginf isposinf nan_to_num", x=m.special)
rule("max min amax amin argmax argmin sort argsort median nanmedian cummax cummin", x=m.distinct, axis=m.axes)
rule("topk kthvalue", x=m.distinct, k=m.up_to(dim("x", "axis", -1)), axis=m.axes)
rule("searchsorted", sorted_sequence=m.ascending, values=ANY, sorter=m.in_order)
rule("bucketize", x=ANY, sorted_sequence=m.ascending)
rule("histogramdd", x=PROBABILITY, bins=m.ascending, ranges=ANY, density=ANY, weights=POSITIVE)

# Indices
rule("gather index_select take_along_axis take_along_dim scatter_add scatter_reduce", x=ANY,
     index=below(ALONG_X), axis=m.axes)
rule("index_add index_fill", x=ANY, index=unique_below(ALONG_X), axis=m.axes)
rule("put_along_axis scatter", x=ANY, index=unique_below(ALONG_X, "axis"), values=ANY, axis=m.axes)
rule("index_sample", x=ANY, index=below(dim("x", 1)))
rule("take", x=ANY, index=below(size("x")))
rule("gather_nd scatter_nd_add", x=ANY, index=m.coordinates("x"))
rule("scatter_nd", index=m.coordinates("shape"), updates=ANY, shape=m.small)
rule("__getitem__ __setitem__", x=ANY, item=m.subscript, value=ANY)
rule("index_put", x=ANY, indices=m.subscript, value=ANY)
rule("masked_scatter", x=ANY, mask=m.mask_for_values, value=ANY)
rule("multiplex", inputs=ANY, index=below(m.length("inputs")))
rule("embedding embedding_renorm", x=below(dim("weight")), weight=ANY)
rule("one_hot", x=below(given("num_classes")), num_classes=between(4, 9))
rule("class_center_sample", label=below(given("num_classes")), num_classes=ANY)
rule("shard_index", x=below(given("index_num")), index_num=ANY)
rule("bincount", x=m.digits, weights=ANY, minlength=m.digits)
rule("gather_tree", ids=ANY, parents=below(dim("ids", -1)))
rule("sequence_mask", x=m.digits, maxlen=m.digits)
rule("max_unpool1d max_unpool2d max_unpool3d", x=ANY, indices=m.unpool_indices, kernel_size=ANY, stride=ANY,
     padding=ANY, data_format=ANY, output_size=ANY)
rule("MaxUnPool1D MaxUnPool2D MaxUnPool3D", x=ANY, indices=unique_below(size("x")))

# Graphs
rule("segment_sum segment_mean segment_max segment_min", x=m.distinct, segment_ids=m.segment_ids)
rule("send_u_recv graph_send_recv", x=m.distinct, src_index=ROW_OF_X, dst_index=below(m.receivers), reduce_op=ANY,
     out_size=exactly(dim("x")))
rule("send_ue_recv", x=ANY, y=m.nonzero, src_index=ROW_OF_X, dst_index=below(m.receivers), message_op=ANY,
     reduce_op=ANY, out_size=exactly(dim("x")))
rule("send_uv", x=ANY, y=m.nonzero, src_index=ROW_OF_X, dst_index=below(dim("y")))
rule("sample_neighbors graph_sample_neighbors graph_khop_sampler", row=NODE, colptr=m.offsets(size("row")),
     input_nodes=NODE, sample_size=ANY, eids=m.in_order, return_eids=ANY, perm_buffer=m.in_order)
rule("weighted_sample_neighbors", row=NODE, colptr=m.offsets(size("row")), edge_weight=POSITIVE, input_nodes=NODE)
rule("reindex_graph graph_reindex", x=m.distinct, neighbors=ANY, count=m.parts_of(size("neighbors")))

# Losses
rule("cross_entropy CrossEntropyLoss", x=PROBABILITY, label=m.labels(dim("x", "axis", -1)), weight=POSITIVE,
     ignore_index=ANY, reduction=ANY, soft_label=ANY, axis=ANY)
rule("softmax_with_cross_entropy margin_cross_entropy", x=ANY, label=m.labels(dim("x", "axis", -1)), soft_label=ANY,
     ignore_index=ANY, numeric_stable_mode=ANY, return_softmax=ANY, axis=ANY)
rule("nll_loss NLLLoss multi_margin_loss MultiMarginLoss multi_label_margin_loss", x=ANY, label=below(dim("x", 1)),
     weight=POSITIVE)
rule("dice_loss", x=m.distribution(), label=below(dim("x", -1)))
rule("binary_cross_entropy BCELoss log_loss", x=PROBABILITY, label=PROBABILITY, weight=POSITIVE)
rule("binary_cross_entropy_with_logits BCEWithLogitsLoss sigmoid_focal_loss multi_label_soft_margin_loss "
     "MultiLabelSoftMarginLoss", x=ANY, label=m.coin, weight=POSITIVE, normalizer=POSITIVE, pos_weight=POSITIVE)
rule("kl_div KLDivLoss poisson_nll_loss PoissonNLLLoss", x=POSITIVE, label=POSITIVE)
rule("gaussian_nll_loss GaussianNLLLoss", x=ANY, label=ANY, variance=POSITIVE)
rule("soft_margin_loss SoftMarginLoss hinge_embedding_loss HingeEmbeddingLoss", x=ANY, label=m.signs)
rule("cosine_embedding_loss CosineEmbeddingLoss margin_ranking_loss MarginRankingLoss", x=ANY, y=ANY, label=m.signs)
rule("npair_loss", anchor=ANY, positive=ANY, label=m.coin)
rule("hsigmoid_loss", x=ANY, label=below(given("num_classes")), num_classes=ANY, weight=ANY, bias=ANY,
     path_table=below(dim("weight")), path_code=m.coin)
rule("adaptive_log_softmax_with_loss", x=ANY, label=below(given("cutoffs", -1)), head=ANY, tails=ANY, cutoffs=ANY)
rule("ctc_loss CTCLoss", x=ANY, label=m.transcript(dim("x", -1)), input_lengths=m.lengths(dim("x")),
     label_lengths=m.lengths(dim("label", 1), within="input_lengths"), blank=ANY)
rule("rnnt_loss RNNTLoss", x=m.log_probabilities, label=m.transcript(dim("x", -1)),
     input_lengths=m.lengths(dim("x", 1)), label_lengths=m.lengths(dim("label", 1)), blank=ANY)

# Matrices
rule("inv inverse pinv det slogdet cond matrix_power solve lstsq lu qr svd svdvals svd_lowrank", x=m.well_conditioned)
rule("cholesky eigh eigvalsh", x=m.positive_definite)
rule("triangular_solve cholesky_inverse eig eigvals", x=m.dominant)
rule("cholesky_solve", x=ANY, y=m.factor, upper=ANY)
rule("lu_unpack", x=m.dominant, y=m.pivots("x"))
rule("lu_solve", b=ANY, lu=m.dominant, pivots=m.pivots("lu"))
rule("matrix_rank", x=ANY, tol=PROBABILITY, hermitian=ANY, atol=PROBABILITY, rtol=between(0.01, 0.1))
rule("cov", x=ANY, rowvar=ANY, ddof=ANY, fweights=m.digits, aweights=POSITIVE)

# Shapes, axes and counts that are given as tensors
rule("zeros ones empty full rand randn standard_normal uniform", shape=m.small, dtype=ANY, min=m.zeros, max=ONE)
rule("randint", low=ONE, high=between(5, 9), shape=m.small)
rule("arange range", start=between(1, 2), end=between(5, 9), step=between(0.5, 2))
rule("linspace logspace", start=ANY, stop=ANY, num=between(3, 9), base=between(2, 3))
rule("reshape view", x=ANY, shape=m.factors_of(size("x")))
rule("unflatten", x=ANY, axis=m.axes, shape=m.factors_of(ALONG_X))
rule("expand broadcast_to", x=ANY, shape=m.expanded)
rule("tile repeat repeat_interleave", x=ANY, repeats=m.small, axis=m.axes, repeat_times=m.small)
rule("split chunk", x=ANY, sections=m.parts_of(ALONG_X), axis=m.divisible_axis)
rule("slice strided_slice", x=ANY, axes=m.axes, starts=m.zeros, ends=between(2, 4), strides=between(1, 2))
rule("crop", x=ANY, shape=m.cropped, offsets=m.zeros)
rule("sum nansum mean std var logsumexp cumsum all any flip reverse squeeze unsqueeze concat", x=ANY, axis=m.axes)
rule("roll", x=ANY, shifts=m.digits, axis=m.axes)
rule("pad zeropad2d", x=ANY, pad=ONE, padding=ONE)
rule("interpolate upsample", x=ANY, shape=between(2, 6), scale_factor=between(1, 2))
rule("conv2d_transpose", x=ANY, weight=ANY, bias=ANY, stride=ANY, padding=ANY, output_padding=ANY, dilation=ANY,
     groups=ANY, output_size=m.transposed_size, data_format=ANY)
rule("affine_grid", theta=ANY, out_shape=m.grid_shape)

# Detection
rule("roi_align RoIAlign roi_pool RoIPool psroi_pool PSRoIPool", x=m.distinct, boxes=m.boxes(m.image_extent),
     boxes_num=m.parts_of(dim("boxes")), output_size=ANY, spatial_scale=ANY)
rule("nms", boxes=m.boxes(32), iou_threshold=ANY, scores=m.distinct, category_idxs=below(m.length("categories")),
     categories=ANY)
rule("matrix_nms", bboxes=m.boxes(1), scores=PROBABILITY)
rule("box_coder", prior_box=m.boxes(1), prior_box_var=PROBABILITY, target_box=m.boxes(1))
rule("yolo_box", x=ANY, img_size=IMAGE_SIZE)
rule("yolo_loss", x=ANY, gt_box=PROBABILITY, gt_label=below(given("class_num")), anchors=ANY, anchor_mask=ANY,
     class_num=ANY, ignore_thresh=ANY, downsample_ratio=ANY, gt_score=PROBABILITY)
rule("generate_proposals", scores=m.distinct, bbox_deltas=ANY, img_size=IMAGE_SIZE, anchors=m.boxes(32),
     variances=PROBABILITY)
rule("distribute_fpn_proposals", fpn_rois=m.boxes(512), min_level=ANY, max_level=ANY, refer_level=ANY,
     refer_scale=ANY, pixel_offset=ANY, rois_num=m.parts_of(dim("fpn_rois")))

# Attention
rule("fused_rotary_position_embedding", q=ANY, k=ANY, v=ANY, sin=ANY, cos=ANY,
     position_ids=below(dim("position_ids", -1)))
rule("flash_attn_unpadded", query=ANY, key=ANY, value=ANY, cu_seqlens_q=m.offsets(dim("query")),
     cu_seqlens_k=m.offsets(dim("key")))
rule("variable_length_memory_efficient_attention", query=ANY, key=ANY, value=ANY, seq_lens=m.lengths(dim("query", 2)),
     kv_seq_lens=m.lengths(dim("key", 2)))
