"""`paddle.sparse.nn.functional`."""

from .. import makers as m
from ..record import Namespace
from ..torch_adapters import F

api = Namespace("paddle.sparse.nn.functional")

api("leaky_relu", torch=F.leaky_relu)
api("relu", torch=F.relu)
api("relu6", inputs={"x": m.WIDE}, torch=F.relu6)
