"""`paddle.audio.functional`."""

from typing import Any

import numpy as np
import scipy

from .. import makers as m
from ..counterparts import Typed, only_if
from ..record import Namespace

api = Namespace("paddle.audio.functional")

STEP = np.log(6.4) / 27  # Slaney's scale is linear up to 15 mels at 1000 Hz, and has 27 more up to 6400 Hz


def hz_to_mel(freq: Any, htk: bool = False) -> Any:
    only_if(np.isrealobj(freq) and np.all(freq >= 0), "a complex or negative frequency")
    if htk:
        return 2595 * np.log10(1 + freq / 700)
    return np.where(freq < 1000, freq * 0.015, 15 + np.log(freq / 1000) / STEP)


def mel_to_hz(mel: Any, htk: bool = False) -> Any:
    only_if(np.isrealobj(mel), "a complex pitch")
    if htk:
        return 700 * (10 ** (mel / 2595) - 1)
    return np.where(mel < 15, mel / 0.015, 1000 * np.exp((mel - 15) * STEP))


def mel_frequencies(n_mels: int = 64, f_min: float = 0.0, f_max: float = 11025.0, htk: bool = False) -> Any:
    return mel_to_hz(np.linspace(hz_to_mel(np.float64(f_min), htk), hz_to_mel(np.float64(f_max), htk), n_mels), htk)


def filter_bank(
    sr: int,
    n_fft: int,
    n_mels: int = 64,
    f_min: float = 0.0,
    f_max: float | None = None,
    htk: bool = False,
    norm: Any = "slaney",
    dtype: str = "float32",
) -> Any:
    corners, bins = mel_frequencies(n_mels + 2, f_min, f_max or sr / 2, htk), np.fft.rfftfreq(n_fft, 1 / sr)
    triangles = np.array([np.interp(bins, corners[it : it + 3], [0, 1, 0]) for it in range(n_mels)])
    sizes = (corners[2:] - corners[:-2]) / 2 if norm == "slaney" else np.linalg.norm(triangles, norm, 1)
    return Typed(triangles / sizes[:, None], dtype)


def power_to_db(spect: Any, ref_value: float = 1.0, amin: float = 1e-10, top_db: float | None = 80.0) -> Any:
    only_if(spect.size and spect.dtype.kind == "f", "an empty spectrum, or one of integers")
    decibels = 10 * np.log10(np.maximum(spect, amin) / max(ref_value, amin))
    return decibels if top_db is None else np.maximum(decibels, decibels.max() - top_db)


def dct_matrix(n_mfcc: int, n_mels: int, norm: str | None = "ortho", dtype: str = "float32") -> Any:
    return Typed(scipy.fft.dct(np.eye(n_mels), norm=norm)[:, :n_mfcc], dtype)


def window(window: Any, win_length: int, fftbins: bool = True, dtype: str = "float64") -> Any:
    only_if("float" in dtype, "a window that is not of floats")
    return Typed(scipy.signal.get_window(window, win_length, fftbins), dtype)


api("hz_to_mel", "f32[2,4]", htk="f32[2,4], htk=True", inputs={"freq": m.between(100, 2500)}, numpy=hz_to_mel)
api("mel_to_hz", "f32[2,4]", htk="f32[2,4], htk=True", inputs={"mel": m.between(2, 30)}, numpy=mel_to_hz)
api(
    "mel_frequencies",
    "n_mels=6",
    options='n_mels=6, f_min=100.0, f_max=4000.0, htk=True, dtype="float64"',
    numpy=lambda n_mels=64, f_min=0.0, f_max=11025.0, htk=False, dtype="float32": Typed(
        mel_frequencies(n_mels, f_min, f_max, htk), dtype
    ),
)
api(
    "fft_frequencies",
    "8000, 16",
    odd='8000, 15, dtype="float64"',
    numpy=lambda sr, n_fft, dtype="float32": Typed(np.fft.rfftfreq(n_fft, 1 / sr), dtype),
)
api(
    "compute_fbank_matrix",
    "8000, 32, n_mels=3",
    options='8000, 32, n_mels=3, f_min=100.0, f_max=3000.0, htk=True, norm=2.0, dtype="float64"',
    numpy=filter_bank,
)
api(
    "power_to_db",
    "f32[2,4]",
    options="f32[2,4], ref_value=2.0, amin=1.0, top_db=None",
    floor="f32[2,4], top_db=3.0",
    inputs={"spect": m.POSITIVE},
    numpy=power_to_db,
)
api("create_dct", "3, 5", plain='3, 5, norm=None, dtype="float64"', numpy=dct_matrix)

WINDOWS: dict[str, Any] = {
    **{
        it: f'"{it}", 8'
        for it in ["hamming", "triang", "bohman", "blackman", "cosine", "taylor", "bartlett", "nuttall"]
    },
    "gaussian": '("gaussian", 2.0), 8',
    "general_gaussian": '("general_gaussian", 1.5, 2.0), 8',
    "exponential": '("exponential", None, 2.0), 8',
    "tukey": '("tukey", 0.5), 8',
    "kaiser": '("kaiser", 6.0), 8',
}

api("get_window", '"hann", 8', symmetric='"hann", 7, fftbins=False, dtype="float32"', **WINDOWS, numpy=window)
