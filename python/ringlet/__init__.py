"""FFTs, convolution, registration and sorting, on any GPU and the CPU.

>>> spectrum = ringlet.fft.rfft2(image)
>>> smooth = ringlet.convolve(image, kernel, mode="same")
>>> ringlet.register(image, moved).shift

The functions take NumPy, PyTorch, CuPy and JAX arrays, and return the type that came in. An array
on a GPU stays there, and its work is queued on its framework's current stream. A host array goes
where `device` says; by default, a small one stays on the CPU and a large one takes a GPU.
"""

from . import fft, scipy_backend, step
from ._convolution import convolve, correlate, plan_convolution
from ._core import Device, DeviceError, DeviceInfo, UnsupportedError, list_devices
from ._core import version as __version__
from ._devices import export_cache, import_cache
from ._frameworks import Layout
from ._jobs import cached_plans, clear_cache
from ._plan import Plan
from ._registration import Registration, plan_registration, register
from ._sort import argsort, plan_sort, sort, sort_by_key
from ._stft import istft, plan_stft, spectrogram, stft
from ._transform import plan_transform

__all__ = [
    "Device",
    "DeviceError",
    "DeviceInfo",
    "Layout",
    "Plan",
    "Registration",
    "UnsupportedError",
    "__version__",
    "argsort",
    "cached_plans",
    "clear_cache",
    "convolve",
    "correlate",
    "export_cache",
    "fft",
    "import_cache",
    "istft",
    "list_devices",
    "plan_convolution",
    "plan_registration",
    "plan_sort",
    "plan_stft",
    "plan_transform",
    "register",
    "scipy_backend",
    "sort",
    "sort_by_key",
    "spectrogram",
    "step",
    "stft",
]
