"""Brings an array into a type and a layout that a job reads, copying it only if it must."""

from collections.abc import Sequence

import numpy as np

from . import _core
from ._frameworks import Array, Layout, dtype_name, framework_of

_WIDENED = {
    "float16": "float32",
    "bfloat16": "float32",
    "complex32": "complex64",
    **{name: name for name in ("float32", "float64", "complex64", "complex128")},
}
# Transforms convert these as they read them.
_READ_AS_THEY_ARE = {*_WIDENED, "uint8", "uint16"}


class LongDoubleError(_core.UnsupportedError, TypeError):
    """Ringlet has no arithmetic beyond float64."""


def is_complex(dtype: str) -> bool:
    return "complex" in dtype


def arithmetic_type(dtype: str) -> str:
    """SciPy's promotion: 16-bit floats become single precision, and all but floats double."""
    if dtype in ("float96", "float128", "complex192", "complex256"):
        raise LongDoubleError(
            f"Ringlet has no long double, and the array is {dtype}. "
            f"Convert it to {'complex128' if is_complex(dtype) else 'float64'}"
        )
    return _WIDENED.get(dtype, "float64")


def is_double(dtype: str) -> bool:
    return dtype in ("float64", "complex128")


def floating_type(double: bool, complex_: bool) -> str:
    return (("float32", "complex64"), ("float64", "complex128"))[double][complex_]


def borrowed(x: Array) -> _core.Borrowed:
    memory = _core.borrow(x)
    if memory is None:
        raise TypeError(
            f"Ringlet cannot read an array of {x.dtype} on {getattr(x, 'device', 'the CPU')}. "
            "It takes numbers, in host or CUDA memory"
        )
    return memory


def floating(x: Array, complex_: bool = False) -> Array:
    """An adopted array, fit for a transform."""
    if isinstance(x, Layout):
        return x
    dtype = dtype_name(x.dtype)
    if dtype in _READ_AS_THEY_ARE and (is_complex(dtype) or not complex_) and _core.borrow(x):
        return x
    dtype = arithmetic_type(dtype)
    return framework_of(x).converted(
        x, floating_type(is_double(dtype), True) if complex_ else dtype
    )


def refuse_masks(*given: Array) -> None:
    """For sorts and registration. Transforms ignore a mask, as SciPy's do."""
    if any(isinstance(x, np.ma.MaskedArray) for x in given):
        raise TypeError("this job would lose the mask of a masked array. Give its .filled(...)")


def dense(x: Array) -> Array:
    """An adopted array, in C order with no gaps."""
    memory = _core.borrow(x)
    if memory is not None and not memory.layout.strides:
        return x
    return framework_of(x).converted(x, dtype_name(x.dtype))


def layout_of(x: Array | Layout) -> _core.Layout:
    if isinstance(x, Layout):
        if not isinstance(x.shape, Sequence):
            raise TypeError(f"a Layout's shape is a sequence of lengths, not {x.shape!r}")
        return _core.Layout(dtype_name(x.dtype), x.shape)
    return borrowed(x).layout


def host_copy(x: Array) -> _core.Borrowed:
    """For the library to keep."""
    framework = framework_of(x)
    x = framework.adopt(x)
    return borrowed(framework.to_host(framework.converted(x, arithmetic_type(dtype_name(x.dtype)))))
