"""Stable sorts. -0.0 equals 0.0; all NaNs are equal, and rank above infinity."""

import math
import operator
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.exceptions import AxisError

from . import _core
from ._devices import DeviceLike, device_setting
from ._frameworks import Array, Layout, dtype_name, framework_of, together
from ._jobs import integers, member, repeat, run
from ._plan import Plan, examples
from ._types import borrowed, dense, layout_of, refuse_masks

_KEY_TYPES = {"float16", "bfloat16", "float32", "float64"} | {
    f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)
}
_VALUE_TYPES = _KEY_TYPES | {"complex32", "complex64", "complex128"}


class _Order(NamedTuple):
    descending: bool
    bits: tuple[int, ...] | None
    offsets: Array = None


def _bit_range(bits: Any) -> tuple[int, ...] | None:
    if bits is None:
        return None
    ends = tuple(integers(bits, "bits"))
    if len(ends) != 2 or not 0 <= ends[0] <= ends[1] <= 64:
        raise ValueError(f"bits is {bits!r}, but must be (begin, end) within a key, as in (0, 12)")
    return ends


def _checked_offsets(offsets: Array, keys: Array) -> Array:
    """Beside the keys. They are read on the host, since nothing checks them on a GPU."""
    framework = framework_of(offsets)
    given = framework.to_host(framework.adopt(offsets))
    if keys.ndim != 1:
        raise ValueError(f"offsets need keys of one axis, not {tuple(keys.shape)}. Give axis=None")
    if given.ndim != 1 or given.size == 0 or given.dtype.kind not in "iu":
        raise ValueError("offsets must be a list of integers, from 0 to the number of keys")
    if given[0] != 0 or given[-1] != keys.shape[0] or np.any(given[1:] < given[:-1]):
        raise ValueError(f"offsets must run from 0 to the {keys.shape[0]} keys, and never decrease")
    return together(keys, given.astype(framework_of(keys).canonical("int64")))[1]


def _spec(kind: str, inputs: Sequence[Array | Layout], order: _Order) -> _core.SortSpec:
    spec = _core.SortSpec()
    spec.kind, spec.descending = member(_core.Sort, kind, "kind"), order.descending
    if order.bits is not None:
        spec.set_bits(*order.bits)
    if order.offsets is not None:
        spec.set_offsets(layout_of(order.offsets))
    keys = layout_of(inputs[0])
    spec.set_keys(keys)
    if kind == "pairs":
        values = layout_of(inputs[1])
        _check_values(keys.shape, values.shape)
        spec.value_bytes = values.element_bytes * math.prod(values.shape[len(keys.shape) :])
    elif kind != "keys":
        spec.set_index_type(framework_of(inputs[0]).canonical("int64"))
    return spec


def _check_values(keys: Sequence[int], values: Sequence[int]) -> None:
    if tuple(values[: len(keys)]) != tuple(keys):
        raise ValueError(
            f"values have the shape {tuple(values)}, which must begin with the keys' {tuple(keys)}"
        )


def _sort_rows(kind: str, inputs: Sequence[Array], order: _Order, device: DeviceLike) -> Any:
    """Along the keys' last axis. Gives a tuple."""
    keys, framework = inputs[0], framework_of(inputs[0])
    dtype = dtype_name(keys.dtype)
    if dtype == "bool":
        as_bytes = framework.converted(keys, "uint8")
        first, *rest = _sort_rows(kind, (as_bytes, *inputs[1:]), order, device)
        return (first if kind == "indices" else framework.converted(first, dtype), *rest)
    if dtype not in _KEY_TYPES:
        raise TypeError(f"keys are {dtype}, but must be booleans, integers or floats to 64 bits")
    if kind == "pairs" and (
        dtype_name(inputs[1].dtype) not in _VALUE_TYPES or 0 in inputs[1].shape
    ):
        values = inputs[1]
        keys, indices = _sort_rows("keys_and_indices", (keys,), order, device)
        indices = indices[(..., *[None] * (values.ndim - keys.ndim))]
        return keys, framework.take(values, indices, keys.ndim - 1)
    arrays = tuple(map(dense, inputs))
    # Values of several numbers are moved in words of up to four bytes.
    if arrays[-1].ndim > keys.ndim and borrowed(arrays[1]).address % 4:
        arrays = (arrays[0], framework.converted(arrays[1], dtype_name(arrays[1].dtype)))
    arrays += () if order.offsets is None else (order.offsets,)
    key = ("sort", kind, -1, order.descending, order.bits, device)
    result = run(key, arrays, None, lambda: _spec(kind, arrays, order), device)
    return result if isinstance(result, tuple) else (result,)


def _sort(
    kind: str,
    given: tuple[Array, ...],
    axis: Any,
    descending: Any,
    bits: Any,
    offsets: Any,
    device: Any,
) -> Any:
    key = ("sort", kind, axis, descending, bits, device)
    single_values = getattr(given[0], "ndim", 0) == getattr(given[-1], "ndim", 0)
    result = repeat(key, given, None) if offsets is None and single_values else None
    if result is not None:
        return result
    refuse_masks(*given)
    inputs = together(*given)
    rank = inputs[0].ndim
    _check_values(inputs[0].shape, inputs[-1].shape)
    if axis is None:
        size = math.prod(inputs[0].shape)
        inputs, axis, rank = tuple(x.reshape((size, *x.shape[rank:])) for x in inputs), 0, 1
    axis = operator.index(axis)
    if not -rank <= axis < rank:
        raise AxisError(axis, rank)
    axis %= rank
    if offsets is not None:
        offsets = _checked_offsets(offsets, inputs[0])
    order = _Order(bool(descending), _bit_range(bits), offsets)

    def swapped(arrays: Sequence[Array]) -> tuple[Array, ...]:
        return tuple(x if axis == rank - 1 else x.swapaxes(axis, rank - 1) for x in arrays)

    results = swapped(_sort_rows(kind, swapped(inputs), order, device_setting(device)))
    return results if kind == "pairs" else results[0]


def sort(
    x: Array,
    axis: int | None = -1,
    *,
    descending: bool = False,
    bits: tuple[int, int] | None = None,
    offsets: Array = None,
    device: DeviceLike = None,
) -> Array:
    """A sorted copy of `x`, along `axis` or, with None, flattened.

    NaNs come last, or first if `descending`. Keys keep their bits, and equal ones their order.

    With `bits=(begin, end)`, only those bits of the unsigned number that has a key's order count.
    With `offsets`, which run from 0 to the number of keys, each segment is sorted by itself.
    """
    return _sort("keys", (x,), axis, descending, bits, offsets, device)


def argsort(
    x: Array,
    axis: int | None = -1,
    *,
    descending: bool = False,
    bits: tuple[int, int] | None = None,
    offsets: Array = None,
    device: DeviceLike = None,
) -> Array:
    """The indices along `axis` that `sort` takes its keys from."""
    return _sort("indices", (x,), axis, descending, bits, offsets, device)


def sort_by_key(
    keys: Array,
    values: Array,
    axis: int | None = -1,
    *,
    descending: bool = False,
    bits: tuple[int, int] | None = None,
    offsets: Array = None,
    device: DeviceLike = None,
) -> tuple[Array, Array]:
    """Sorted copies of `keys` and `values`, as in `sort`.

    `values` have any type. They have the keys' shape, perhaps with more axes after it.
    """
    sorted_keys, sorted_values = _sort(
        "pairs", (keys, values), axis, descending, bits, offsets, device
    )
    return sorted_keys, sorted_values


def plan_sort(
    kind: Literal["keys", "pairs", "indices", "keys_and_indices"],
    keys: Array | Layout,
    values: Array | Layout | None = None,
    *,
    descending: bool = False,
    bits: tuple[int, int] | None = None,
    max_scratch_bytes: int | None = None,
    device: DeviceLike = None,
) -> Plan:
    """Plans a sort along the last axis of `keys`, which returns what `kind` says.

    The kind "pairs" is `sort_by_key`, and is the one that takes `values`.
    """
    if (kind == "pairs") != (values is not None):
        raise ValueError(f"kind is {kind!r}, but values go with the kind 'pairs' and no other")
    inputs = examples(dense, *([keys] if values is None else [keys, values]))
    spec = _spec(kind, inputs, _Order(bool(descending), _bit_range(bits)))
    return Plan(spec, inputs, device, max_scratch_bytes, dense)
