"""`paddle.nn`: normalisation."""

from ... import allowances as allow
from ...record import Namespace

api = Namespace("paddle.nn")

api("BatchNorm1D", "(2)(f32[2,2,4])", training="(2).train()(f32[6,2])")
api("InstanceNorm1D", "(2)(f32[2,2,4])")
api("BatchNorm", "(2)(f32[2,2,2,3])", training="(2).train()(f32[2,2,2,3])")
api(
    "BatchNorm2D",
    "(2)(f32[2,2,2,3])",
    training="(2).train()(f32[2,2,2,3])",
    global_statistics="(2, use_global_stats=True).train()(f32[2,2,2,3])",
)
api("SyncBatchNorm", "(2)(f32[2,2,2,3])")
api("InstanceNorm2D", "(2)(f32[2,2,2,3])")
api("BatchNorm3D", "(2)(f32[2,2,2,2,2])", training='(2, data_format="NDHWC").train()(f32[2,2,2,2,2])')
api("InstanceNorm3D", "(2)(f32[2,2,2,2,2])")
api("GroupNorm", "(2, 4)(f32[2,4,2,2])")
api("LayerNorm", "(4)(f32[2,4])", no_parameters="(4, weight_attr=False, bias_attr=False)(f32[2,4])")
api("LocalResponseNorm", "(3, alpha=0.5)(f32[1,4,2,2])")
api(
    "SpectralNorm",
    "([3,4], power_iters=2)(f32[3,4])",
    allows=[allow.because("It takes the estimated singular vectors for constants", not_derivatives=("spectral_norm",))],
)
api("CosineSimilarity", "()(f32[2,4], f32[2,4])")
api("PairwiseDistance", "()(f32[2,4], f32[2,4])")
