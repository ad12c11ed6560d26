"""`paddle.nn`: recurrent layers."""

from ...record import Namespace

api = Namespace("paddle.nn")

api("SimpleRNNCell", "(3, 2)(f32[2,3])", state="(3, 2)(f32[2,3], f32[2,2])")
api("GRUCell", "(3, 2)(f32[2,3])", state="(3, 2)(f32[2,3], f32[2,2])")
api("LSTMCell", "(3, 2)(f32[2,3])", state="(3, 2)(f32[2,3], (f32[2,2], f32[2,2]))")
api(
    "SimpleRNN",
    "(3, 2)(f32[2,3,3])",
    bidirectional='(3, 2, num_layers=2, direction="bidirect", time_major=True)(f32[3,2,3])',
)
api(
    "GRU",
    "(3, 2)(f32[2,3,3])",
    bidirectional='(3, 2, num_layers=2, direction="bidirect", time_major=True)(f32[3,2,3])',
    lengths="(3, 2)(f32[2,3,3], sequence_length=i64[2]{3,2})",
)
api("RNN", "(paddle.nn.SimpleRNNCell(3, 2))(f32[2,2,3])")
api("BiRNN", "(paddle.nn.SimpleRNNCell(3, 2), paddle.nn.SimpleRNNCell(3, 2))(f32[2,2,3])")
