"""`paddle.signal`."""

from typing import Any

import numpy as np

from .. import allowances as allow
from ..counterparts import only_if
from ..record import Namespace
from ..torch_adapters import torch

api = Namespace("paddle.signal")


def whole_window(n_fft: int, win_length: int | None, window: Any) -> Any:
    window = np.ones(win_length or n_fft) if window is None else window
    spare = n_fft - len(window)
    return np.pad(window, (spare // 2, spare - spare // 2))


def stft(
    x: Any,
    n_fft: int,
    hop_length: int | None = None,
    win_length: int | None = None,
    window: Any = None,
    center: bool = True,
    pad_mode: Any = "reflect",
    normalized: bool = False,
    onesided: bool | None = None,
) -> Any:
    x = np.pad(x, [(0, 0)] * (x.ndim - 1) + [(n_fft // 2 * center,) * 2], pad_mode)
    frames = np.lib.stride_tricks.sliding_window_view(x, n_fft, -1)[..., :: hop_length or n_fft // 4, :]
    frames = frames * whole_window(n_fft, win_length, window)
    is_halved = not np.iscomplexobj(frames) if onesided is None else onesided
    return (np.fft.rfft if is_halved else np.fft.fft)(frames, norm="ortho" if normalized else None).swapaxes(-1, -2)


api(
    "stft",
    "f32[2,16], 8",
    window="f64[16], 8, hop_length=4, win_length=6, window=f64[6], center=False, normalized=True",
    complex="c64[16], 8, onesided=False",
    two_sided='f32[1,12], 8, win_length=5, pad_mode="constant", onesided=False',
    allows=[allow.NEEDS_FINITE],
    numpy=stft,
    torch=lambda x, n_fft, hop_length, win_length, window, center, pad_mode, normalized, onesided: torch.stft(
        x, n_fft, hop_length, win_length, window, center, pad_mode, normalized, onesided, return_complex=True
    ),
)


def istft(
    x: Any,
    n_fft: int,
    hop_length: int | None = None,
    win_length: int | None = None,
    window: Any = None,
    center: bool = True,
    normalized: bool = False,
    onesided: bool = True,
    length: int | None = None,
    return_complex: bool = False,
) -> Any:
    """The windowed frames, overlapped and added, over the same sum of the window's squares."""
    hop, window = hop_length or n_fft // 4, whole_window(n_fft, win_length, window)
    if not onesided and not return_complex:
        mirrored = np.roll(np.flip(x, -2), 1, -2).conj()
        only_if(np.allclose(x, mirrored), "a real signal from a spectrum that is not symmetric")
    frames = (np.fft.irfft if onesided else np.fft.ifft)(x, n_fft, -2, "ortho" if normalized else None)
    size = n_fft + hop * (x.shape[-1] - 1)
    signal, weight = np.zeros((*x.shape[:-2], size), frames.dtype), np.zeros(size, window.dtype)
    for index in range(x.shape[-1]):
        signal[..., index * hop : index * hop + n_fft] += frames[..., index] * window
        weight[index * hop : index * hop + n_fft] += window**2
    start = n_fft // 2 * center
    end = size - start if length is None else start + length
    only_if(end <= size and weight[start:end].all(), "samples that no window covers")
    signal = signal[..., start:end] / weight[start:end]
    return signal if return_complex else signal.real


api(
    "istft",
    "c64[2,5,4], 8",
    two_sided="c128[8,4], 8, normalized=True, onesided=False, length=5, return_complex=True",
    window="c64[5,3], 8, hop_length=3, win_length=6, window=f32[6]",
    not_centred="c64[1,5,3], 8, hop_length=3, center=False",
    allows=[allow.NEEDS_FINITE],
    numpy=istft,
)
