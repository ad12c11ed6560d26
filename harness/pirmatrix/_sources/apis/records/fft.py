"""`paddle.fft`."""

from .. import allowances as allow
from ..record import Namespace
from ..torch_adapters import torch

api = Namespace("paddle.fft")

api(
    "fft",
    "c64[3,4]",
    real="f32[3,4]",
    padded='c128[3,2], n=5, axis=0, norm="ortho"',
    allows=[allow.NEEDS_FINITE],
    torch=torch.fft.fft,
)
api("fft2", "c64[3,4]", allows=[allow.NEEDS_FINITE], torch=torch.fft.fft2)
api(
    "fftn",
    "c64[3,4]",
    real="f32[3,4]",
    sizes='c128[2,3,3], s=[3,2], axes=[0,2], norm="forward"',
    allows=[allow.NEEDS_FINITE],
    torch=torch.fft.fftn,
)
api(
    "ifft",
    "c64[3,4]",
    real="f32[3,4]",
    padded='c128[3,2], n=5, axis=0, norm="ortho"',
    allows=[allow.NEEDS_FINITE],
    torch=torch.fft.ifft,
)
api("ifft2", "c64[3,4]", allows=[allow.NEEDS_FINITE], torch=torch.fft.ifft2)
api("ifftn", "c64[3,4]", allows=[allow.NEEDS_FINITE], torch=torch.fft.ifftn)
api(
    "hfft", "c64[3,4]", padded='c128[3,2], n=5, axis=0, norm="ortho"', allows=[allow.NEEDS_FINITE], torch=torch.fft.hfft
)
api("hfft2", "c64[3,4]", allows=[allow.NEEDS_FINITE], torch=torch.fft.hfft2)
api("hfftn", "c64[3,4]", allows=[allow.NEEDS_FINITE], torch=torch.fft.hfftn)
api(
    "irfft",
    "c64[3,4]",
    padded='c128[3,2], n=5, axis=0, norm="ortho"',
    allows=[allow.NEEDS_FINITE],
    torch=torch.fft.irfft,
)
api("irfft2", "c64[3,4]", allows=[allow.NEEDS_FINITE], torch=torch.fft.irfft2)
api(
    "irfftn",
    "c64[3,4]",
    sizes='c128[2,3,3], s=[3,2], axes=[0,2], norm="forward"',
    allows=[allow.NEEDS_FINITE],
    torch=torch.fft.irfftn,
)
api("rfft", "f32[3,4]", cut='f64[5,2], n=3, axis=0, norm="forward"', allows=[allow.NEEDS_FINITE], torch=torch.fft.rfft)
api("rfft2", "f32[3,4]", allows=[allow.NEEDS_FINITE], torch=torch.fft.rfft2)
api(
    "rfftn",
    "f32[3,4]",
    sizes='f64[2,3,3], s=[3,2], axes=[0,2], norm="ortho"',
    allows=[allow.NEEDS_FINITE],
    torch=torch.fft.rfftn,
)
api(
    "ihfft", "f32[3,4]", cut='f64[5,2], n=3, axis=0, norm="forward"', allows=[allow.NEEDS_FINITE], torch=torch.fft.ihfft
)
api("ihfft2", "f32[3,4]", allows=[allow.NEEDS_FINITE], torch=torch.fft.ihfft2)
api("ihfftn", "f32[3,4]", allows=[allow.NEEDS_FINITE], torch=torch.fft.ihfftn)
api("fftshift", "f32[3,4]", axis="f32[3,4], axes=[0]", torch=torch.fft.fftshift)
api("ifftshift", "f32[3,4]", axis="f32[3,4], axes=[0]", torch=torch.fft.ifftshift)
api("fftfreq", "5, d=0.5")
api("rfftfreq", "5, d=0.5")
