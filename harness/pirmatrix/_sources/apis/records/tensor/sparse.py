"""`paddle.Tensor`: the methods of sparse tensors."""

from ...record import Namespace

api = Namespace("paddle.Tensor")

api("to_dense", torch=lambda x: x.clone())
api("coalesce", torch=lambda x: x.clone())
