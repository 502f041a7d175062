"""Transforms and convolution that PyTorch can differentiate, to any order and in either mode.

>>> import ringlet.torch
>>> ringlet.torch.rfft2(image).abs().sum().backward()

The transforms are those of `ringlet.fft`, with their lengths, axes, `norm`, `type`, `orthogonalize`
and `device`. PyTorch's `dim` may stand for `axis` or `axes`.
"""

import inspect
import math
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

from . import _convolution
from . import fft as _fft
from ._convolution import Mode, convolved_axes, cropped_as_in_scipy
from ._devices import DeviceLike
from ._frameworks import together
from ._transform import (
    FROM_HALF_SPECTRUM,
    OPPOSITE_NORM,
    TO_HALF_SPECTRUM,
    Integers,
    Settings,
    axes_and_lengths,
    transform,
)
from .fft._signatures import described

# torch.compile runs these as they are, between its graphs.
_not_compiled: Callable[[Callable[..., Tensor]], Callable[..., Tensor]] = torch.compiler.disable


def _along(values: Tensor, axis: int) -> Tensor:
    return values.reshape(-1, *[1] * (-1 - axis))


def _resized(x: Tensor, axis: int, length: int, before: int = 0) -> Tensor:
    """Padded with zeros or cropped to `length`, with `before` zeros in front."""
    after = length - before - x.shape[axis]
    if before == after == 0:
        return x
    return torch.nn.functional.pad(x, [0, 0] * (-1 - axis) + [before, after])


def _like(gradient: Tensor, dtype: torch.dtype) -> Tensor:
    return (gradient.real if gradient.is_complex() and not dtype.is_complex else gradient).to(dtype)


def _scaled(x: Tensor, axis: int, entries: Sequence[int | slice], factor: float) -> Tensor:
    weights = torch.ones(x.shape[axis], dtype=x.real.dtype, device=x.device)
    for entry in entries:
        weights[entry].fill_(factor)
    return x * _along(weights, axis)


def _weighted_ends(call: Settings) -> tuple[list[int], list[int]]:
    """The entries of input and output by which a DCT or DST differs from its orthogonal form."""
    if call.orthogonalize or (call.orthogonalize is None and call.norm == "ortho"):
        return [], []
    cosine = call.kind.endswith("dct")
    if call.type == 1 and cosine:
        return [0, -1], [0, -1]
    if call.type in (1, 4):
        return [], []
    end = [0 if cosine else -1]
    return ([], end) if (call.type == 2) != call.kind.startswith("i") else (end, [])


def _adjoint(gradient: Tensor, call: Settings) -> Tensor:
    """The inverse with the opposite norm is the adjoint, but for the weights of some entries."""
    kind = call.kind[1:] if call.kind.startswith("i") else "i" + call.kind
    back = call._replace(kind=kind, norm=OPPOSITE_NORM[call.norm])
    mirrored = [slice(1, (call.lengths[-1] + 1) // 2)]  # The bins that stand for two.
    if call.kind in TO_HALF_SPECTRUM:
        return _transform(_scaled(gradient, call.axes[-1], mirrored, 0.5), back)
    if call.kind in FROM_HALF_SPECTRUM:
        return _scaled(_transform(gradient, back), call.axes[-1], mirrored, 2)
    if call.type is None:
        return _transform(gradient, back)
    inputs, outputs = _weighted_ends(call)
    for axis in call.axes if outputs else ():
        gradient = _scaled(gradient, axis, outputs, math.sqrt(2))
    gradient = _transform(gradient, back._replace(orthogonalize=True))
    for axis in call.axes if inputs else ():
        gradient = _scaled(gradient, axis, inputs, math.sqrt(0.5))
    return gradient


class _Transform(torch.autograd.Function):
    """Its settings list every length, and count the axes from the end."""

    @staticmethod
    def forward(x: Tensor, call: Settings) -> Any:
        return transform(call, x.detach(), None)

    @staticmethod
    def setup_context(ctx: Any, inputs: Any, output: Tensor) -> None:
        x, ctx.call = inputs
        ctx.shape, ctx.dtype = x.shape, x.dtype

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Any:
        gradient = _adjoint(gradient, ctx.call)
        for axis in ctx.call.axes:
            gradient = _resized(gradient, axis, ctx.shape[axis])
        return _like(gradient, ctx.dtype), None

    @staticmethod
    def jvp(ctx: Any, tangent: Tensor, _: None) -> Tensor:
        return _transform(tangent, ctx.call)

    @staticmethod
    def vmap(info: Any, mapped: Any, x: Tensor, call: Settings) -> Any:
        return _transform(x.movedim(mapped[0], 0), call), 0


_transform: Callable[[Tensor, Settings], Tensor] = _Transform.apply


def _differentiable(name: str) -> Callable[..., Tensor]:
    parameters = inspect.signature(getattr(_fft, name)).parameters
    left_out = ("overwrite_x", "plan", "out", "workers")
    keyword = inspect.Parameter.KEYWORD_ONLY
    signature = inspect.Signature(
        [
            parameter.replace(kind=keyword) if key == "orthogonalize" else parameter
            for key, parameter in parameters.items()
            if key not in left_out
        ]
    )
    one_axis = "axis" in parameters
    lengths_name, axes_name = ("n", "axis") if one_axis else ("s", "axes")
    kind = name if one_axis else name[:-1]

    def function(*args: Any, **kwargs: Any) -> Tensor:
        if "dim" in kwargs and axes_name not in kwargs:
            kwargs[axes_name] = kwargs.pop("dim")
        bound = signature.bind(*args, **kwargs)
        bound.apply_defaults()
        given = bound.arguments
        x = torch.as_tensor(given["x"])
        call = Settings(kind, one_axis, given[lengths_name], given[axes_name], given["norm"])
        axes, lengths = axes_and_lengths(x.shape, call)
        if not axes:
            return x
        call = call._replace(
            one_axis=False,
            lengths=lengths,
            axes=[axis - x.ndim for axis in axes],
            type=given.get("type"),
            orthogonalize=given.get("orthogonalize"),
            default_workers=torch.get_num_threads(),
            device=given["device"],
        )
        return _transform(x, call)

    function.__signature__ = signature  # type: ignore[attr-defined]
    return described(
        _not_compiled(function), name, __name__, f"`ringlet.fft.{name}`, with gradients."
    )


fft, fft2, fftn = map(_differentiable, ("fft", "fft2", "fftn"))
ifft, ifft2, ifftn = map(_differentiable, ("ifft", "ifft2", "ifftn"))
rfft, rfft2, rfftn = map(_differentiable, ("rfft", "rfft2", "rfftn"))
irfft, irfft2, irfftn = map(_differentiable, ("irfft", "irfft2", "irfftn"))
hfft, hfft2, hfftn = map(_differentiable, ("hfft", "hfft2", "hfftn"))
ihfft, ihfft2, ihfftn = map(_differentiable, ("ihfft", "ihfft2", "ihfftn"))
dct, dctn, idct, idctn = map(_differentiable, ("dct", "dctn", "idct", "idctn"))
dst, dstn, idst, idstn = map(_differentiable, ("dst", "dstn", "idst", "idstn"))


def _full_gradient(gradient: Tensor, x: Tensor, kernel: Tensor, mode: str, axis: int) -> Tensor:
    """With zeros for the entries that the mode leaves out."""
    n, m = x.shape[axis], kernel.shape[axis]
    first = {"full": 0, "same": (m - 1) // 2, "valid": min(n, m) - 1}[mode]
    return _resized(gradient, axis, n + m - 1, first)


class _Convolve(torch.autograd.Function):
    """Its arrays have the same rank, and its axes count from the end."""

    @staticmethod
    def forward(x: Tensor, kernel: Tensor, settings: tuple[Any, ...]) -> Any:
        mode, axes, summed_axis, device = settings
        # One more axis on the input keeps SciPy's rules for equal ranks away.
        return _convolution.convolve(
            x.detach()[None], kernel.detach(), mode, axes, summed_axis=summed_axis, device=device
        )[0].detach()

    @staticmethod
    def setup_context(ctx: Any, inputs: Any, output: Tensor) -> None:
        x, kernel, ctx.settings = inputs
        ctx.save_for_backward(x, kernel)
        ctx.save_for_forward(x, kernel)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Any:
        x, kernel = ctx.saved_tensors
        mode, axes, summed_axis, device = ctx.settings
        if summed_axis is not None:
            shape = list(gradient.unsqueeze(summed_axis).shape)
            shape[summed_axis] = max(x.shape[summed_axis], kernel.shape[summed_axis])
            gradient = gradient.unsqueeze(summed_axis).expand(shape)
        if mode != "circular":
            for axis in axes:
                gradient = _full_gradient(gradient, x, kernel, mode, axis)
        back = ("circular" if mode == "circular" else "valid", axes, None, device)

        def toward(wanted: Tensor, other: Tensor) -> Tensor:
            result = _correlate(gradient, other, back)
            for axis in axes:
                result = _resized(result, axis, wanted.shape[axis])
            return _like(result.sum_to_size(wanted.shape), wanted.dtype)

        for_x, for_kernel, _ = ctx.needs_input_grad
        return toward(x, kernel) if for_x else None, toward(kernel, x) if for_kernel else None, None

    @staticmethod
    def jvp(ctx: Any, x_tangent: Tensor, kernel_tangent: Tensor, _: None) -> Tensor:
        x, kernel = ctx.saved_tensors
        from_x = _convolve(x_tangent, kernel, ctx.settings)
        return from_x + _convolve(x, kernel_tangent, ctx.settings)


_convolve: Callable[[Tensor, Tensor, tuple[Any, ...]], Tensor] = _Convolve.apply


def _correlate(x: Tensor, kernel: Tensor, settings: tuple[Any, ...]) -> Tensor:
    mode, axes, summed_axis, _ = settings
    result = _convolve(x, kernel.flip(axes).conj(), settings)
    if mode != "circular":
        return result
    kept = [axis + 1 if summed_axis is not None and axis < summed_axis else axis for axis in axes]
    return result.roll([1 - kernel.shape[axis] for axis in axes], kept)


@_not_compiled
def _filter(
    arrays: Sequence[Any],
    mode: str,
    axes: Integers,
    summed_axis: int | None,
    device: DeviceLike,
    correlate: bool,
) -> Tensor:
    x, kernel = arrays
    if not isinstance(kernel, Tensor):
        kernel = together(x.detach(), kernel)[1]
    rank = max(x.ndim, kernel.ndim)
    listed = convolved_axes(rank, axes)
    kernel = cropped_as_in_scipy(x, kernel, mode, listed, summed_axis)
    if summed_axis is not None and 0 <= summed_axis < rank:
        summed_axis -= rank
    x, kernel = (a[(None,) * (rank - a.ndim)] for a in (x, kernel))
    return (_correlate if correlate else _convolve)(x, kernel, (mode, listed, summed_axis, device))


def convolve(
    in1: Tensor,
    in2: Tensor,
    mode: Mode = "full",
    axes: Integers = None,
    *,
    summed_axis: int | None = None,
    device: DeviceLike = None,
) -> Tensor:
    """`ringlet.convolve`, with gradients for both arrays."""
    return _filter((in1, in2), mode, axes, summed_axis, device, correlate=False)


def correlate(
    in1: Tensor,
    in2: Tensor,
    mode: Mode = "full",
    axes: Integers = None,
    *,
    summed_axis: int | None = None,
    device: DeviceLike = None,
) -> Tensor:
    """`ringlet.correlate`, with gradients for both arrays."""
    return _filter((in1, in2), mode, axes, summed_axis, device, correlate=True)
