"""`paddle.signal`."""

from .. import allowances as allow
from ..record import Namespace
from ..torch_adapters import torch

api = Namespace("paddle.signal")

api(
    "stft",
    "f32[2,16], 8",
    window="f64[16], 8, hop_length=4, win_length=6, window=f64[6], center=False, normalized=True",
    complex="c64[16], 8, onesided=False",
    allows=[allow.NEEDS_FINITE],
    torch=lambda x, n_fft, hop_length, win_length, window, center, pad_mode, normalized, onesided: torch.stft(
        x, n_fft, hop_length, win_length, window, center, pad_mode, normalized, onesided, return_complex=True
    ),
)
api("istft", "c64[2,5,4], 8", two_sided="c128[8,4], 8, normalized=True, onesided=False, length=5, return_complex=True")
