"""Convolution and correlation, with the meanings of scipy.signal."""

from typing import Any, Literal, TypeAlias

from . import _core, step
from ._devices import DeviceLike, device_setting
from ._frameworks import Array, Layout, dtype_name, framework_of, together
from ._jobs import assign, deliver, integers, member, needs_double, plain, repeat, run, set_result
from ._plan import Plan, examples
from ._transform import Integers
from ._types import floating, floating_type, host_copy, is_complex, is_double, layout_of

Mode: TypeAlias = Literal["full", "same", "valid", "circular"]


def convolved_axes(rank: int, axes: Integers) -> list[int]:
    """Counted from the end, where the two arrays are aligned."""
    if axes is None:
        return list(range(-rank, 0))
    listed = integers(axes, "axes")
    if not listed:
        raise ValueError("when provided, axes cannot be empty")
    if not all(-rank <= axis < rank for axis in listed):
        raise ValueError(f"axes exceeds dimensionality of input: {listed} for {rank} axes")
    if len({axis % rank for axis in listed}) < len(listed):
        raise ValueError("all axes must be unique")
    return [axis % rank - rank for axis in listed]


def cropped_as_in_scipy(
    x: Array, kernel: Array, mode: str, axes: list[int], summed_axis: int | None
) -> Array:
    """SciPy's "same" has the input's shape, so of a bank of kernels only the middle one counts."""
    if mode != "same" or x.ndim != kernel.ndim or summed_axis is not None:
        return kernel
    for axis in set(range(-x.ndim, 0)) - set(axes):
        if x.shape[axis] == 1 < kernel.shape[axis]:
            middle = (kernel.shape[axis] - 1) // 2
            kernel = kernel[(..., slice(middle, middle + 1), *[slice(None)] * (-1 - axis))]
    return kernel


def _spec(
    mode: str, axes: list[int], summed_axis: int | None, correlate: bool, normalize: bool
) -> _core.ConvolutionSpec:
    spec = _core.ConvolutionSpec()
    spec.mode = member(_core.ConvolutionMode, mode, "mode")
    assign(spec, axes=axes, summed_axis=summed_axis)
    spec.correlate, spec.normalize = bool(correlate), bool(normalize)
    return spec


def _convolve(settings: tuple[Any, ...], x: Array, kernel: Array, out: Array) -> Array:
    settings = (*plain(settings[:-1]), device_setting(settings[-1]))
    name, mode, axes, summed_axis, normalize, device = settings
    x, kernel = map(floating, together(x, kernel))
    if x.ndim == kernel.ndim == 0:
        return deliver(_convolve(settings, x[None], kernel[None], None)[0], out)
    listed = convolved_axes(max(x.ndim, kernel.ndim), axes)
    if any(a.ndim >= -axis and a.shape[axis] == 0 for a in (x, kernel) for axis in listed):
        _spec(mode, listed, summed_axis, name == "correlate", normalize)  # To refuse bad settings.
        complex_ = any(is_complex(dtype_name(a.dtype)) for a in (x, kernel))
        dtype = floating_type(needs_double([x, kernel]), complex_)
        return deliver(framework_of(x).allocator((0,), dtype, x)(), out)
    kernel = cropped_as_in_scipy(x, kernel, mode, listed, summed_axis)

    def describe() -> _core.ConvolutionSpec:
        spec = _spec(mode, listed, summed_axis, name == "correlate", normalize)
        spec.input, spec.kernel = layout_of(x), layout_of(kernel)
        set_result(spec, needs_double([x, kernel]))
        return spec

    return run(settings, (x, kernel), out, describe, device)


def convolve(
    in1: Array,
    in2: Array,
    mode: Mode = "full",
    axes: Integers = None,
    *,
    summed_axis: int | None = None,
    normalize: bool = False,
    device: DeviceLike = None,
    out: Array = None,
) -> Array:
    """Convolves `in1` with `in2` along `axes`, as `scipy.signal.fftconvolve` does.

    The arrays are aligned at their last axes, and the other axes broadcast. The mode "circular"
    takes `in1` as periodic. The results are added up over `summed_axis`, if given. `normalize`
    scales each product of the spectra to magnitude 1.
    """
    settings = ("convolve", mode, axes, summed_axis, normalize, device)
    result = repeat(settings, (in1, in2), out)
    return _convolve(settings, in1, in2, out) if result is None else result


def correlate(
    in1: Array,
    in2: Array,
    mode: Mode = "full",
    axes: Integers = None,
    *,
    summed_axis: int | None = None,
    normalize: bool = False,
    device: DeviceLike = None,
    out: Array = None,
) -> Array:
    """`convolve` with `in2` reversed and conjugated, as `scipy.signal.correlate`."""
    settings = ("correlate", mode, axes, summed_axis, normalize, device)
    result = repeat(settings, (in1, in2), out)
    return _convolve(settings, in1, in2, out) if result is None else result


def plan_convolution(
    x: Array | Layout,
    kernel: Array | Layout | None,
    mode: Mode = "full",
    axes: Integers = None,
    *,
    correlate: bool = False,
    summed_axis: int | None = None,
    normalize: bool = False,
    kernel_form: Literal["values", "spectrum"] = "values",
    load: step.Step | None = None,
    spectrum: step.Step | None = None,
    store: step.Step | None = None,
    dtype: Any = None,
    max_scratch_bytes: int | None = None,
    tune: float = 0,
    device: DeviceLike = None,
) -> Plan:
    """Plans a convolution of arrays such as `x`.

    If `kernel` is an array, the plan keeps its spectrum; if a `Layout`, each call takes a kernel.
    With None and the mode "circular", the `spectrum` step alone is the filter. In that mode,
    `kernel_form="spectrum"` says that the kernel holds factors for the input's `fftn`, or its
    `rfftn` if it is real. `load` and `store` are steps too, and `dtype` is the result's type.
    """
    inputs = examples(floating, x)
    rank = len(inputs[0].shape)
    kept = None if kernel is None or isinstance(kernel, Layout) else host_copy(kernel)
    double = needs_double(inputs)
    if isinstance(kernel, Layout):
        inputs.append(kernel)
        layout, double = layout_of(kernel), needs_double(inputs)
    elif kept is not None:
        layout, double = kept.layout, double or is_double(kept.layout.dtype)
    if kernel is not None:
        rank = max(rank, len(layout.shape))
    spec = _spec(mode, convolved_axes(rank, axes), summed_axis, correlate, normalize)
    spec.input, spec.kernel = layout_of(inputs[0]), None if kernel is None else layout
    spec.kernel_form = member(_core.KernelForm, kernel_form, "kernel_form")
    spec.load, spec.spectrum, spec.store = map(step.traced, (load, spectrum, store))
    set_result(spec, double, dtype)
    assign(spec, tune_seconds=tune)
    return Plan(spec, inputs, device, max_scratch_bytes, kept_kernel=kept)
