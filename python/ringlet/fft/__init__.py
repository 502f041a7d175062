"""The transforms and helpers of scipy.fft, with its signatures, promotion and exceptions.

Every transform also takes:

device: where to run it, such as "cpu", "cuda" or "vulkan:1", if the array is in host memory.
out: an array for the result, as in NumPy 2. It may be the input.

`workers` is the number of CPU threads, and -1 means one for each core. `overwrite_x` permits what
Ringlet never needs: an input is unchanged unless it is `out`.
"""

from ._hankel import fht, fhtoffset, ifht
from ._helpers import (
    fftfreq,
    fftshift,
    get_workers,
    ifftshift,
    next_fast_len,
    prev_fast_len,
    rfftfreq,
    set_workers,
)
from ._signatures import cosine_1d, cosine_nd, fourier_1d, fourier_2d, fourier_nd

fft = fourier_1d("fft", "The discrete Fourier transform")
fft2 = fourier_2d("fft", "The discrete Fourier transform")
fftn = fourier_nd("fft", "The discrete Fourier transform")
ifft = fourier_1d("ifft", "The inverse of `fft`")
ifft2 = fourier_2d("ifft", "The inverse of `fft2`")
ifftn = fourier_nd("ifft", "The inverse of `fftn`")
rfft = fourier_1d("rfft", "The first n // 2 + 1 bins of the `fft` of real input")
rfft2 = fourier_2d("rfft", "The `fft2` of real input, with its last axis halved")
rfftn = fourier_nd("rfft", "The `fftn` of real input, with its last axis halved")
irfft = fourier_1d("irfft", "The inverse of `rfft`; from m bins, n defaults to 2 * (m - 1)")
irfft2 = fourier_2d("irfft", "The inverse of `rfft2`; give `s` if the last length may be odd")
irfftn = fourier_nd("irfft", "The inverse of `rfftn`; give `s` if the last length may be odd")
hfft = fourier_1d("hfft", "The real `fft` of a Hermitian signal, from its first half")
hfft2 = fourier_2d("hfft", "The real `fft2` of a Hermitian signal, from its first half")
hfftn = fourier_nd("hfft", "The real `fftn` of a Hermitian signal, from its first half")
ihfft = fourier_1d("ihfft", "The inverse of `hfft`")
ihfft2 = fourier_2d("ihfft", "The inverse of `hfft2`")
ihfftn = fourier_nd("ihfft", "The inverse of `hfftn`")
dct = cosine_1d("dct", "The discrete cosine transform")
dctn = cosine_nd("dct", "The discrete cosine transform")
idct = cosine_1d("idct", "The inverse of `dct`")
idctn = cosine_nd("idct", "The inverse of `dctn`")
dst = cosine_1d("dst", "The discrete sine transform")
dstn = cosine_nd("dst", "The discrete sine transform")
idst = cosine_1d("idst", "The inverse of `dst`")
idstn = cosine_nd("idst", "The inverse of `dstn`")

__all__ = [
    "dct",
    "dctn",
    "dst",
    "dstn",
    "fft",
    "fft2",
    "fftfreq",
    "fftn",
    "fftshift",
    "fht",
    "fhtoffset",
    "get_workers",
    "hfft",
    "hfft2",
    "hfftn",
    "idct",
    "idctn",
    "idst",
    "idstn",
    "ifft",
    "ifft2",
    "ifftn",
    "ifftshift",
    "ifht",
    "ihfft",
    "ihfft2",
    "ihfftn",
    "irfft",
    "irfft2",
    "irfftn",
    "next_fast_len",
    "prev_fast_len",
    "rfft",
    "rfft2",
    "rfftfreq",
    "rfftn",
    "set_workers",
]
