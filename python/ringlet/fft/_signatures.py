"""Makes the transforms, which share four signatures."""

from typing import Any, Protocol, TypeVar

from .._devices import DeviceLike
from .._frameworks import Array
from .._jobs import repeat
from .._transform import Integers, Norm, defaults, transform

_Function = TypeVar("_Function")

_ONE_AXIS = """n: the length along `axis`. The input is cropped to it, or padded with zeros.
axis: the axis to transform."""
_MANY_AXES = """s: the lengths along `axes`, to which the input is cropped or padded; -1 is its own.
axes: the axes to transform. None means the last len(s), or all."""
_COSINE = """type: 1, 2, 3 or 4.
orthogonalize: whether to weight the ends so that the matrix is orthogonal, as "ortho" implies."""
_COMMON = """norm: the direction that is scaled: "backward" (the default), "forward" or "ortho".
workers: the CPU's threads; -1 means one for each core.
device: where to transform a host array, such as "cpu", "cuda" or "vulkan".
out: an array for the result. It may be `x`."""


def described(function: _Function, name: str, module: str, doc: str) -> _Function:
    attributes = {"__name__": name, "__qualname__": name, "__module__": module, "__doc__": doc}
    for attribute, value in attributes.items():
        setattr(function, attribute, value)
    return function


def _published(function: _Function, name: str, summary: str, *parameters: str) -> _Function:
    doc = "\n".join([f"{summary}, as `scipy.fft.{name}`.", "", *parameters, _COMMON])
    return described(function, name, "ringlet.fft", doc)


# fmt: off
class Fourier1d(Protocol):
    def __call__(
        self, x: Array, n: int | None = ..., axis: int = ..., norm: Norm = ...,
        overwrite_x: bool = ..., workers: int | None = ..., *, plan: Any = ...,
        device: DeviceLike = ..., out: Array = ...,
    ) -> Array: ...


class FourierNd(Protocol):
    def __call__(
        self, x: Array, s: Integers = ..., axes: Integers = ..., norm: Norm = ...,
        overwrite_x: bool = ..., workers: int | None = ..., *, plan: Any = ...,
        device: DeviceLike = ..., out: Array = ...,
    ) -> Array: ...


class Cosine1d(Protocol):
    def __call__(
        self, x: Array, type: int = ..., n: int | None = ..., axis: int = ..., norm: Norm = ...,
        overwrite_x: bool = ..., workers: int | None = ..., orthogonalize: bool | None = ..., *,
        device: DeviceLike = ..., out: Array = ...,
    ) -> Array: ...


class CosineNd(Protocol):
    def __call__(
        self, x: Array, type: int = ..., s: Integers = ..., axes: Integers = ..., norm: Norm = ...,
        overwrite_x: bool = ..., workers: int | None = ..., orthogonalize: bool | None = ..., *,
        device: DeviceLike = ..., out: Array = ...,
    ) -> Array: ...


def fourier_1d(kind: str, summary: str) -> Fourier1d:
    def function(
        x: Array, n: int | None = None, axis: int = -1, norm: Norm = None,
        overwrite_x: bool = False, workers: int | None = None, *, plan: Any = None,
        device: DeviceLike = None, out: Array = None,
    ) -> Array:
        settings = (kind, True, n, axis, norm, None, None,
                    workers, defaults.workers, plan, device)
        result = repeat(settings, (x,), out)
        return transform(settings, x, out) if result is None else result

    return _published(function, kind, summary, _ONE_AXIS)


def fourier_nd(kind: str, summary: str, suffix: str = "n", default: Integers = None) -> FourierNd:
    def function(
        x: Array, s: Integers = None, axes: Integers = default, norm: Norm = None,
        overwrite_x: bool = False, workers: int | None = None, *, plan: Any = None,
        device: DeviceLike = None, out: Array = None,
    ) -> Array:
        settings = (kind, False, s, axes, norm, None, None,
                    workers, defaults.workers, plan, device)
        result = repeat(settings, (x,), out)
        return transform(settings, x, out) if result is None else result

    return _published(function, kind + suffix, summary, _MANY_AXES)


def cosine_1d(kind: str, summary: str) -> Cosine1d:
    def function(
        x: Array, type: int = 2, n: int | None = None, axis: int = -1, norm: Norm = None,
        overwrite_x: bool = False, workers: int | None = None, orthogonalize: bool | None = None, *,
        device: DeviceLike = None, out: Array = None,
    ) -> Array:
        settings = (kind, True, n, axis, norm, type, orthogonalize,
                    workers, defaults.workers, None, device)
        result = repeat(settings, (x,), out)
        return transform(settings, x, out) if result is None else result

    return _published(function, kind, summary, _ONE_AXIS, _COSINE)


def cosine_nd(kind: str, summary: str) -> CosineNd:
    def function(
        x: Array, type: int = 2, s: Integers = None, axes: Integers = None, norm: Norm = None,
        overwrite_x: bool = False, workers: int | None = None, orthogonalize: bool | None = None, *,
        device: DeviceLike = None, out: Array = None,
    ) -> Array:
        settings = (kind, False, s, axes, norm, type, orthogonalize,
                    workers, defaults.workers, None, device)
        result = repeat(settings, (x,), out)
        return transform(settings, x, out) if result is None else result

    return _published(function, kind + "n", summary, _MANY_AXES, _COSINE)
# fmt: on


def fourier_2d(kind: str, summary: str) -> FourierNd:
    return fourier_nd(kind, summary, "2", (-2, -1))
