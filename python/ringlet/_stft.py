"""Short-time Fourier transforms and spectrograms."""

import functools
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypedDict

import numpy as np

from . import _core
from ._devices import DeviceLike, device_setting
from ._frameworks import Array, Layout, dtype_name, framework_of
from ._jobs import assign, member, needs_double, plain, run, set_result
from ._plan import Plan, examples
from ._types import floating, layout_of

if TYPE_CHECKING:
    from typing_extensions import Unpack

Kind: TypeAlias = Literal["stft", "istft", "complex_istft", "spectrogram"]

_SHORT_INTEGERS = ("bool", "int8", "int16", "uint8", "uint16")


class Framing(TypedDict, total=False):
    """How a signal is cut into frames. `stft` describes each."""

    window: Array
    window_length: int | None
    step: int | None
    n: int | None
    centered: bool | None
    scaling: Literal["none", "spectrum", "density"] | None
    sample_rate: float | None
    frames_first: bool
    signal_length: int | None


def _weights(window: Array) -> bytes:
    if isinstance(window, str | tuple) and any(isinstance(item, str) for item in window):
        raise TypeError(
            f"window is {window!r}, but must hold the weights. Leave it out for Hann's, or pass "
            "scipy.signal.get_window(...)"
        )
    framework = framework_of(window)
    weights = framework.to_host(framework.adopt(window))
    if weights.ndim != 1 or weights.size == 0 or np.iscomplexobj(weights):
        raise ValueError(
            f"window is {weights.dtype} {weights.shape}, but must be real, of one axis"
        )
    return bytes(weights.astype(np.float64).tobytes())


def _settings(framing: Framing) -> tuple[tuple[str, Any], ...]:
    for name in framing.keys() - Framing.__annotations__.keys():
        raise TypeError(f"there is no setting {name!r}. Use {', '.join(Framing.__annotations__)}")
    return tuple(
        (name, _weights(value) if name == "window" else plain(value))
        for name, value in framing.items()
        if value is not None
    )


def _spec(kind: str, x: Array | Layout, settings: tuple[tuple[str, Any], ...]) -> _core.StftSpec:
    spec = _core.StftSpec()
    spec.kind, spec.input = member(_core.ShortTime, kind, "kind"), layout_of(x)
    for name, value in settings:
        if name == "window":
            value = np.frombuffer(value).tolist()
        elif name == "scaling":
            value = member(_core.Scaling, value, name)
        assign(spec.framing, **{name: value})
    return spec


def _prepared(kind: Kind, x: Array) -> Array:
    """As in scipy.signal, and unlike in scipy.fft, short integers take single precision."""
    if kind in ("istft", "complex_istft"):
        return floating(x, True)
    dtype = dtype_name(x.dtype)
    if dtype in _SHORT_INTEGERS and not (dtype.startswith("uint") and _core.borrow(x)):
        return framework_of(x).converted(x, "float32")
    return floating(x)


def _needs_double(x: Array | Layout) -> bool:
    return dtype_name(x.dtype) not in _SHORT_INTEGERS and needs_double([x])


def _short_time(kind: Kind, x: Array, framing: Framing, device: DeviceLike, out: Array) -> Array:
    x = _prepared(kind, framework_of(x).adopt(x))
    settings, device = _settings(framing), device_setting(device)

    def describe() -> _core.StftSpec:
        spec = _spec(kind, x, settings)
        set_result(spec, _needs_double(x))
        return spec

    return run((kind, settings, device), (x,), out, describe, device)


def stft(
    x: Array, *, device: DeviceLike = None, out: Array = None, **framing: "Unpack[Framing]"
) -> Array:
    """The transform of each windowed frame of `x`: from (..., samples) to (..., bins, frames).

    With no settings it is `scipy.signal.stft(x)[2]`. They are:

    window: the weights of a frame's samples. By default a periodic Hann window.
    window_length: the samples in a frame. By default the size of `window`, else 256.
    step: the samples from one frame to the next. By default half a window, rounded up.
    n: the transform's length, to which frames are padded with zeros.
    centered: whether frame k is centred on sample k * step, or starts there. By default True.
    scaling: "none", "spectrum" (the default) or "density".
    sample_rate: for "density".
    frames_first: gives (..., frames, bins), which is faster.
    """
    return _short_time("stft", x, framing, device, out)


def istft(
    spectra: Array,
    *,
    onesided: bool = True,
    device: DeviceLike = None,
    out: Array = None,
    **framing: "Unpack[Framing]",
) -> Array:
    """The signal whose `stft`, with the same settings, is nearest to `spectra`.

    It is real if `onesided`, else complex. `signal_length` says how many samples to give.
    """
    return _short_time("istft" if onesided else "complex_istft", spectra, framing, device, out)


def spectrogram(
    x: Array, *, device: DeviceLike = None, out: Array = None, **framing: "Unpack[Framing]"
) -> Array:
    """The power in each bin of each frame, as `scipy.signal.spectrogram` with `detrend=False`.

    It has the settings of `stft`, and so not SciPy's default window and overlap. By default it is
    not centred, and has the scaling "density".
    """
    return _short_time("spectrogram", x, framing, device, out)


def plan_stft(
    kind: Kind,
    x: Array | Layout,
    *,
    dtype: Any = None,
    max_scratch_bytes: int | None = None,
    tune: float = 0,
    device: DeviceLike = None,
    **framing: "Unpack[Framing]",
) -> Plan:
    """Plans `stft`, `istft` or `spectrogram` for arrays such as `x`; `dtype` is the result's."""
    prepare = functools.partial(_prepared, kind)
    inputs = examples(prepare, x)
    spec = _spec(kind, inputs[0], _settings(framing))
    set_result(spec, _needs_double(inputs[0]), dtype)
    assign(spec, tune_seconds=tune)
    return Plan(spec, inputs, device, max_scratch_bytes, prepare)
