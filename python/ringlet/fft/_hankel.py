"""The fast Hankel transform, FFTLog (Hamilton 2000, MNRAS 312, 257).

On a logarithmic grid the transform is a reversed circular convolution. The kernel's spectrum at
the angular frequency w is exp(-i w offset) U(bias + i w), where
U(z) = 2^z Gamma((mu + 1 + z) / 2) / Gamma((mu + 1 - z) / 2).
"""

import math
import warnings

import numpy as np

from .._devices import DeviceLike
from .._frameworks import Array, dtype_name, framework_of
from .._jobs import deliver, needs_double
from .._types import floating, floating_type, is_complex
from ._signatures import fourier_1d

_rfft, _hfft = fourier_1d("rfft", ""), fourier_1d("hfft", "")

# B(2k) / (2k (2k - 1)), which reach double precision from a real part of _STIRLING_FROM.
_STIRLING = (1 / 12, -1 / 360, 1 / 1260, -1 / 1680, 1 / 1188, -691 / 360360, 1 / 156)
_STIRLING_FROM = 10


def _log_gamma(real: float, imaginary: Array) -> Array:
    """Up to a multiple of 2 pi i."""
    z = real + 1j * imaginary
    steps = max(math.ceil(_STIRLING_FROM - real), 0)
    below = sum(np.log(z + k) for k in range(steps))
    z = z + steps
    series = np.polyval(_STIRLING[::-1], 1 / (z * z)) / z
    return (z - 0.5) * np.log(z) - z + math.log(2 * math.pi) / 2 + series - below


def _log_gamma_ratio(mu: float, bias: float, frequency: Array) -> Array:
    above = _log_gamma((mu + 1 + bias) / 2, frequency / 2)
    return above - _log_gamma((mu + 1 - bias) / 2, -frequency / 2)


def _constant_term(mu: float, bias: float) -> float:
    """U(bias), where either gamma function may have a pole."""
    above, below = (mu + 1 + bias) / 2, (mu + 1 - bias) / 2
    poles = [x <= 0 and x == math.floor(x) for x in (above, below)]
    if all(poles):  # The ratio of the residues.
        ratio = (-1) ** int(above - below) * math.exp(
            math.lgamma(1 - below) - math.lgamma(1 - above)
        )
        return float(2**bias * ratio)
    if any(poles):
        return math.inf if poles[0] else 0
    return float(2**bias * np.exp(_log_gamma_ratio(mu, bias, np.float64(0))).real)


def _factors(n: int, dln: float, mu: float, offset: float, bias: float, inverse: bool) -> Array:
    frequency = 2 * math.pi / (n * dln) * np.arange(1, n // 2 + 1)
    exponent = math.log(2) * (bias + 1j * frequency) - 1j * frequency * offset
    factors = np.exp(exponent + _log_gamma_ratio(mu, bias, frequency))
    if n % 2 == 0:
        factors[-1] = factors[-1].real
    constant = _constant_term(mu, bias)
    if inverse:
        factors, constant = 1 / factors.conj(), 1 / constant if constant else math.inf
    if math.isinf(constant):
        which = "inverse transform" if inverse else "transform"
        warnings.warn(f"singular {which}: its constant term is left out. Change bias", stacklevel=4)
        constant = 0
    # With this turn, a forward transform in place of the inverse gives the result reversed.
    return np.append(constant, factors) * np.exp(-2j * math.pi / n * np.arange(n // 2 + 1))


def _hankel(
    x: Array, dln: float, mu: float, offset: float, bias: float, inverse: bool, device: DeviceLike
) -> Array:
    framework = framework_of(x)
    x = floating(framework.adopt(x))
    if is_complex(dtype_name(x.dtype)):
        raise TypeError("x must be a real sequence")
    n = x.shape[-1]
    if n < 1:
        raise ValueError(f"invalid number of data points ({n}) specified")
    double = bias != 0 or needs_double([x])
    log_radius = (np.arange(n) - (n - 1) / 2) * dln
    before, after = np.exp(-bias * log_radius), np.exp(-bias * (log_radius + offset))
    if inverse:
        before, after = 1 / after, 1 / before
    factors = _factors(n, dln, mu, offset, bias, inverse).astype(floating_type(double, True))

    if bias != 0:
        x = x * framework.from_host(before, x)
    spectrum = _rfft(x, device=device) * framework.from_host(factors, x)
    result = _hfft(spectrum, n, norm="forward", device=device)
    return result * framework.from_host(after, x) if bias != 0 else result


def fht(
    a: Array,
    dln: float,
    mu: float,
    offset: float = 0.0,
    bias: float = 0.0,
    *,
    device: DeviceLike = None,
    out: Array = None,
) -> Array:
    """The Hankel transform of order `mu` along the last axis, as `scipy.fft.fht`.

    The samples lie `dln` apart in the logarithm of the radius. `offset` moves the output's grid,
    and `bias` is the exponent of a power law that is taken out before the transform.
    """
    return deliver(_hankel(a, dln, mu, offset, bias, False, device), out)


def ifht(
    A: Array,
    dln: float,
    mu: float,
    offset: float = 0.0,
    bias: float = 0.0,
    *,
    device: DeviceLike = None,
    out: Array = None,
) -> Array:
    """The inverse of `fht`, as `scipy.fft.ifht`."""
    return deliver(_hankel(A, dln, mu, offset, bias, True, device), out)


def fhtoffset(dln: float, mu: float, initial: float = 0.0, bias: float = 0.0) -> float:
    """The `offset` nearest to `initial` at which `fht` rings least: its last factor is real."""
    phase = _log_gamma_ratio(mu, bias, np.float64(math.pi / dln)).imag
    half_turns = (math.log(2) - initial) / dln + phase / math.pi
    return float(initial + (half_turns - round(half_turns)) * dln)
