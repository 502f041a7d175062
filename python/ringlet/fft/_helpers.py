"""Frequencies, shifts, fast lengths and the default number of threads."""

import contextlib
import functools
import operator
from collections.abc import Iterator
from typing import Any

import numpy as np

from .._frameworks import Array, framework_of, numpy
from .._jobs import integers
from .._transform import Integers, checked_workers, defaults

_LONGEST = 2**64 // 11


def _frequencies(name: str, n: int, d: float, xp: Any, device: Any) -> Array:
    if xp is not None and not hasattr(xp, "fft"):
        return xp.asarray(getattr(np.fft, name)(n, d), device=device)
    function = getattr((xp or np).fft, name)
    return function(n, d=d) if device is None else function(n, d=d, device=device)


def fftfreq(n: int, d: float = 1.0, *, xp: Any = None, device: Any = None) -> Array:
    """The frequency of each bin of an `fft` of `n` samples that lie `d` apart.

    The array is that of the module `xp`, by default NumPy, on that module's `device`.
    """
    return _frequencies("fftfreq", n, d, xp, device)


def rfftfreq(n: int, d: float = 1.0, *, xp: Any = None, device: Any = None) -> Array:
    """As `fftfreq`, for the n // 2 + 1 bins of `rfft`."""
    return _frequencies("rfftfreq", n, d, xp, device)


def _shift(name: str, x: Array, axes: Integers) -> Array:
    framework = framework_of(x)
    if framework is not numpy and axes is not None:
        axes = tuple(integers(axes, "axes"))
    return getattr(framework.module.fft, name)(x, axes)


def fftshift(x: Array, axes: Integers = None) -> Array:
    """Rolls `axes`, by default all, so that frequency 0 lies in the middle."""
    return _shift("fftshift", x, axes)


def ifftshift(x: Array, axes: Integers = None) -> Array:
    """The inverse of `fftshift`."""
    return _shift("ifftshift", x, axes)


def _odd_parts(target: int, real: bool) -> list[int]:
    """The products of the small odd primes, up to twice `target`."""
    if target < 0:
        raise ValueError("Target length must be positive")
    if target > _LONGEST:
        raise ValueError(f"Target length is too large to perform an FFT: {target}")
    products = [1]
    for prime in (3, 5) if real else (3, 5, 7, 11):
        for product in products:  # Which grows meanwhile.
            if product * prime <= 2 * target:
                products.append(product * prime)
    return products


@functools.lru_cache(typed=True)
def next_fast_len(target: int, real: bool = False) -> int:
    """The least length from `target` up whose prime factors are at most 11, or 5 if `real`."""
    target = operator.index(target)
    odd_parts = _odd_parts(target, real)
    return target and min(odd << ((target - 1) // odd).bit_length() for odd in odd_parts)


@functools.lru_cache(typed=True)
def prev_fast_len(target: int, real: bool = False) -> int:
    """The greatest length up to `target` whose prime factors are at most 11, or 5 if `real`."""
    target = operator.index(target)
    odd_parts = [odd for odd in _odd_parts(target, real) if odd <= target]
    return max((odd << ((target // odd).bit_length() - 1) for odd in odd_parts), default=0)


def get_workers() -> int:
    """The CPU threads that this thread's transforms use when `workers` is None. At first 1."""
    return defaults.workers


@contextlib.contextmanager
def set_workers(workers: int) -> Iterator[None]:
    """Sets `get_workers` within a `with` block. -1 means one for each core."""
    before, defaults.workers = defaults.workers, checked_workers(workers)
    try:
        yield
    finally:
        defaults.workers = before
