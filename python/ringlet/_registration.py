"""Finds the shift between signals, images or volumes, by phase correlation."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from . import _core
from ._devices import DeviceLike, device_setting
from ._frameworks import Array, Layout, dtype_name, framework_of, numpy, together
from ._jobs import assign, integers, run
from ._plan import Plan, examples
from ._transform import Integers
from ._types import is_complex, layout_of, refuse_masks

_EXACT_IN_FLOAT32 = ("bool", "int8", "int16", "float16", "bfloat16", "float32")


class Registration(NamedTuple):
    """How far images have moved, in arrays of the images' own framework and device.

    Their leading axes count the pairs of a batch, and then the windows of a motion field. For a
    lone pair of NumPy arrays, `confidence` and `reliable` are Python's own float and bool.
    """

    shift: Array
    """The last axis holds (dy, dx) or its like, with moved(p) = reference(p - shift)."""
    confidence: Array
    """From 0, for no sign of a common picture, to 1."""
    reliable: Array
    """Whether the shift can be trusted."""
    origin: Array = None
    """In a motion field, a NumPy array of each window's first pixel: (windows..., axes)."""


class _Settings(NamedTuple):
    batch: bool
    subpixel: bool
    max_shift: list[int]
    window: list[int]
    step: list[int]


def _settings(batch: bool, subpixel: bool, *sizes: Integers) -> _Settings:
    max_shift, window, step = map(integers, sizes, ("max_shift", "window", "step"))
    return _Settings(bool(batch), bool(subpixel), max_shift, window, step)


def _pixels(x: Array) -> Array:
    dtype = dtype_name(x.dtype)
    if is_complex(dtype):
        raise TypeError(f"an image is {dtype}, but must be real. Register its magnitude, say")
    if dtype in ("uint8", "uint16", "float32", "float64") and _core.borrow(x):
        return x
    return framework_of(x).converted(x, "float32" if dtype in _EXACT_IN_FLOAT32 else "float64")


def _spec(images: Sequence[Array | Layout], settings: _Settings) -> _core.RegistrationSpec:
    spec = _core.RegistrationSpec()
    spec.reference, spec.moved = map(layout_of, images)
    spec.batch, spec.subpixel, spec.max_shift, spec.window, spec.step = settings
    return spec


def _read(settings: _Settings, results: Array) -> Registration:
    origin = None
    if settings.window:
        steps = settings.step or [max(side // 2, 1) for side in settings.window]
        origin = np.moveaxis(np.indices(tuple(results.shape[1:-1])), 0, -1) * steps
    rows = results if settings.batch else results[0]
    shift, confidence, reliable = rows[..., :-2], rows[..., -2], rows[..., -1] != 0
    if rows.ndim == 1 and framework_of(rows) is numpy:
        return Registration(shift, float(confidence), bool(reliable))
    return Registration(shift, confidence, reliable, origin)


def register(
    reference: Array,
    moved: Array,
    *,
    batch: bool = False,
    window: Integers = None,
    step: Integers = None,
    subpixel: bool = True,
    max_shift: Integers = None,
    device: DeviceLike = None,
) -> Registration:
    """Finds how far `moved` has shifted from `reference`. An image has one, two or three axes.

    With `batch`, the first axis of `moved` counts its images, and `reference` holds one for each
    or one for all. With `window`, each pair gives a motion field, whose windows lie `step` apart:
    by default, half a window. `subpixel=False` gives the whole-pixel peak, which is faster.
    `max_shift` limits the search. Sizes are one number, or one for each axis.
    """
    refuse_masks(reference, moved)
    inputs = tuple(map(_pixels, together(reference, moved)))
    settings, device = _settings(batch, subpixel, max_shift, window, step), device_setting(device)
    key = ("register", settings, device)
    return _read(settings, run(key, inputs, None, lambda: _spec(inputs, settings), device))


def plan_registration(
    reference: Array | Layout,
    moved: Array | Layout,
    *,
    batch: bool = False,
    window: Integers = None,
    step: Integers = None,
    subpixel: bool = True,
    max_shift: Integers = None,
    max_scratch_bytes: int | None = None,
    tune: float = 0,
    device: DeviceLike = None,
) -> Plan:
    """Plans `register` for arrays such as these. The plan returns a `Registration`."""
    inputs = examples(_pixels, reference, moved)
    settings = _settings(batch, subpixel, max_shift, window, step)
    spec = _spec(inputs, settings)
    assign(spec, tune_seconds=tune)
    return Plan(
        spec, inputs, device, max_scratch_bytes, _pixels, functools.partial(_read, settings)
    )
