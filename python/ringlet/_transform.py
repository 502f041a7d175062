"""Fourier, cosine and sine transforms, with the rules and exceptions of scipy.fft."""

import operator
import os
import threading
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from . import _core, step
from ._devices import DeviceLike, device_setting
from ._frameworks import Array, Layout, dtype_name, framework_of
from ._jobs import assign, deliver, integers, member, needs_double, plain, repeat, run, set_result
from ._plan import Plan, examples
from ._types import arithmetic_type, floating, is_complex, layout_of

Norm: TypeAlias = Literal["backward", "ortho", "forward"] | None
Integers: TypeAlias = int | Sequence[int] | None

OPPOSITE_NORM: dict[Norm, Norm] = {
    None: "forward",
    "backward": "forward",
    "ortho": "ortho",
    "forward": "backward",
}
TO_HALF_SPECTRUM = ("rfft", "ihfft")
FROM_HALF_SPECTRUM = ("irfft", "hfft")


class _Defaults(threading.local):
    workers = 1


defaults = _Defaults()


class Settings(NamedTuple):
    """A call's arguments. The functions pass them as a plain tuple, which is faster to make."""

    kind: str
    one_axis: bool
    lengths: Any
    axes: Any
    norm: Any
    type: Any = None
    orthogonalize: Any = None
    workers: Any = None
    default_workers: int = 1
    plan: Any = None
    device: Any = None


class OnePointError(ValueError, RuntimeError):
    """A DCT-I of one point, for which SciPy raises a RuntimeError."""


def checked_workers(workers: int) -> int:
    """A negative count goes back from the number of cores."""
    workers, cores = operator.index(workers), os.cpu_count() or 1
    if workers == 0:
        raise ValueError("workers must not be zero")
    if workers < -cores:
        raise ValueError(f"workers value out of range: {workers} is below {-cores}")
    return workers if workers > 0 else workers + cores + 1


def _one_axis(shape: Sequence[int], n: Any, axis: Any) -> tuple[list[int], list[int]]:
    axis = operator.index(axis)
    if not -len(shape) <= axis < len(shape):
        raise IndexError(f"axis {axis} is out of range for an array of shape {tuple(shape)}")
    return [axis % len(shape)], [shape[axis] if n is None else operator.index(n)]


def _many_axes(shape: Sequence[int], s: Any, listed: Any) -> tuple[list[int], list[int]]:
    rank = len(shape)
    lengths = integers(s, "shape")
    if listed is None:
        if len(lengths) > rank:
            raise ValueError("shape requires more axes than are present")
        axes = list(range(0 if s is None else rank - len(lengths), rank))
    else:
        axes = integers(listed, "axes")
        if not all(-rank <= axis < rank for axis in axes):
            raise ValueError(f"axes exceeds dimensionality of input: {axes} for {tuple(shape)}")
        axes = [axis % rank for axis in axes]
        if len(set(axes)) < len(axes):
            raise ValueError("all axes must be unique")
        if s is not None and axes and len(lengths) != len(axes):
            raise ValueError("when given, axes and shape arguments have to be of the same length")
    pairs = zip(axes, [-1] * len(axes) if s is None else lengths, strict=False)
    return axes, [shape[axis] if length == -1 else length for axis, length in pairs]


def axes_and_lengths(shape: Sequence[int], call: Settings) -> tuple[list[int], list[int]]:
    """The axes from 0, and the transform's length along each."""
    axes, lengths = (_one_axis if call.one_axis else _many_axes)(shape, call.lengths, call.axes)
    if not axes and call.kind in TO_HALF_SPECTRUM + FROM_HALF_SPECTRUM:
        raise ValueError("at least 1 axis must be transformed")
    if call.kind in FROM_HALF_SPECTRUM and call.lengths is None and lengths[-1] > 0:
        lengths[-1] = max(2 * (lengths[-1] - 1), 0 if call.one_axis else 1)
    if any(length < 1 for length in lengths):
        shown = lengths[0] if call.one_axis else lengths
        raise ValueError(f"invalid number of data points ({shown}) specified")
    return axes, lengths


def _spec(x: Array | Layout, call: Settings) -> _core.TransformSpec:
    if call.norm not in OPPOSITE_NORM:
        raise ValueError(
            f'Invalid norm value {call.norm!r}: use "backward", "ortho" or "forward" instead'
        )
    spec = _core.TransformSpec()
    spec.input = layout_of(x)
    axes, lengths = axes_and_lengths(x.shape, call)
    assign(spec, axes=axes, lengths=lengths)
    kind, norm = call.kind, call.norm
    # A Hermitian transform is a real one the other way, with its spectrum conjugated.
    if kind == "hfft":
        kind, norm, spec.load = "irfft", OPPOSITE_NORM[norm], step.traced(step.conj)
    elif kind == "ihfft":
        kind, norm, spec.store = "rfft", OPPOSITE_NORM[norm], step.traced(step.conj)
    spec.kind = _core.Transform[kind]
    spec.norm = _core.Norm[norm or "backward"]
    if call.type is not None:
        if operator.index(call.type) not in (1, 2, 3, 4):
            raise ValueError(f"type is {call.type}, but must be 1, 2, 3 or 4")
        spec.type = int(call.type)
    if call.orthogonalize is not None:
        spec.orthogonalize = bool(call.orthogonalize)
    if kind in ("dct", "idct") and call.type == 1 and 1 in spec.lengths:
        raise OnePointError("a DCT of type 1 needs at least 2 points. Use another type")
    return spec


def _padded_from_nothing(x: Array, axes: Sequence[int]) -> Array:
    """SciPy pads an empty axis with zeros, as it does any other."""
    shape = [1 if axis in axes and n == 0 else n for axis, n in enumerate(x.shape)]
    if shape == list(x.shape):
        return x
    return framework_of(x).from_host(np.zeros(shape, arithmetic_type(dtype_name(x.dtype))), x)


def _plan_and_run(call: Settings, given: Array, x: Array, out: Array) -> Array:
    if call.plan is not None:
        raise _core.UnsupportedError(
            "plan takes no precomputed plan. Leave it out, or call the ringlet.Plan itself"
        )
    if call.kind in TO_HALF_SPECTRUM and is_complex(dtype_name(x.dtype)):
        raise TypeError("x must be a real sequence")
    if call.type is None and "fft" not in call.kind:
        raise TypeError("type is None, but must be 1, 2, 3 or 4")
    workers = None if call.workers is None else checked_workers(call.workers)
    axes, _ = axes_and_lengths(x.shape, call)
    if not axes:
        return framework_of(given).adopt(given) if out is None else deliver(x, out)
    x = _padded_from_nothing(x, axes)

    def describe() -> _core.TransformSpec:
        spec = _spec(x, call)
        set_result(spec, needs_double([x]))
        return spec

    return run(call, (x,), out, describe, call.device, workers, call.default_workers)


def transform(settings: tuple[Any, ...], given: Array, out: Array) -> Array:
    """For a call that `repeat` does not know as it stands."""
    x = floating(framework_of(given).adopt(given), settings[0] in FROM_HALF_SPECTRUM)
    result = None if x is given else repeat(settings, (x,), out)
    if result is not None:
        return result
    call = Settings._make((*plain(settings[:-1]), device_setting(settings[-1])))
    return _plan_and_run(call, given, x, out)


def plan_transform(
    kind: Literal["fft", "ifft", "rfft", "irfft", "dct", "idct", "dst", "idst"],
    x: Array | Layout,
    *,
    s: Integers = None,
    axes: Integers = None,
    norm: Norm = None,
    type: int | None = None,
    orthogonalize: bool | None = None,
    load: step.Step | None = None,
    store: step.Step | None = None,
    dtype: Any = None,
    max_scratch_bytes: int | None = None,
    tune: float = 0,
    device: DeviceLike = None,
) -> Plan:
    """Plans `fftn`, `rfftn`, `dctn` or their like, for arrays such as `x`.

    `load` is applied to each element as it is read, and `store` to each of the result, at no cost
    in passes; `ringlet.step` says what they may hold. `dtype` is the result's type. On a GPU,
    `tune` is the seconds to spend on timing schedules; the fastest is saved for later plans.
    """
    member(_core.Transform, kind, "kind")

    def prepare(array: Array) -> Array:
        return floating(array, kind == "irfft" and load is None)

    inputs = examples(prepare, x)
    spec = _spec(inputs[0], Settings(kind, False, s, axes, norm, type, orthogonalize))
    if not spec.axes:
        raise ValueError("at least 1 axis must be transformed")
    spec.load, spec.store = step.traced(load), step.traced(store)
    set_result(spec, needs_double(inputs), dtype)
    assign(spec, tune_seconds=tune)
    return Plan(spec, inputs, device, max_scratch_bytes, prepare)
