"""`paddle.autograd`."""

from .. import allowances as allow
from ..record import Namespace

api = Namespace("paddle.autograd")

api("hessian", allows=[allow.DYNAMIC_ONLY])
api("jacobian", allows=[allow.DYNAMIC_ONLY])
