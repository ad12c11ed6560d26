"""`paddle.nn.utils`."""

from .. import allowances as allow
from ..record import Namespace

api = Namespace("paddle.nn.utils")

api("parameters_to_vector", allows=[allow.DYNAMIC_ONLY])
api("vector_to_parameters", allows=[allow.DYNAMIC_ONLY])
