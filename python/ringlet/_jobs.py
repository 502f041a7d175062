"""Runs a call that the cache has not seen, and teaches it to the cache."""

import operator
import os
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from typing import Any, TypeAlias

import numpy as np

from . import _core
from ._devices import DeviceLike, choose_device
from ._frameworks import Array, Layout, dtype_name, framework_of, numpy
from ._types import arithmetic_type, borrowed, floating_type, is_complex, is_double, layout_of

Inputs: TypeAlias = tuple[Array, ...]
ArraySpec: TypeAlias = _core.TransformSpec | _core.ConvolutionSpec | _core.StftSpec
Spec: TypeAlias = ArraySpec | _core.RegistrationSpec | _core.SortSpec
Describe: TypeAlias = Callable[[], Spec]

MAX_PLANS = 256
MAX_TABLE_BYTES = 512 << 20

_cache = _core.CallCache(MAX_PLANS, MAX_TABLE_BYTES)
repeat = _cache.run


def cached_plans() -> int:
    """How many plans the one-call functions are keeping."""
    return len(_cache)


def clear_cache() -> None:
    """Drops the plans that the one-call functions have kept."""
    _cache.clear()


def _after_fork_in_child() -> None:
    _core.after_fork_in_child()
    if _core.gpus_are_lost():
        clear_cache()


os.register_at_fork(
    before=_core.before_fork,
    after_in_parent=_core.after_fork_in_parent,
    after_in_child=_after_fork_in_child,
)


def plain(value: Any) -> Any:
    """A setting in terms of Python's own numbers and tuples, which can be part of a key."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, tuple | list | range | Set | Iterator):
        return tuple(map(plain, value))
    return value


def integers(value: int | Sequence[int] | None, name: str) -> list[int]:
    """One number or several; None gives none."""
    items = plain(() if value is None else value)
    try:
        return list(map(operator.index, items if isinstance(items, Iterable) else [items]))
    except TypeError:
        raise ValueError(f"{name} must be a scalar or iterable of integers") from None


def member(enumeration: Any, value: object, name: str) -> Any:
    if not isinstance(value, str) or value not in enumeration.__members__:
        choices = ", ".join(map(repr, enumeration.__members__))
        raise ValueError(f"{name} is {value!r}, but must be one of {choices}")
    return enumeration[value]


def assign(spec: object, **settings: Any) -> None:
    """Sets the fields of a specification, and names the one that does not fit."""
    for name, value in settings.items():
        try:
            setattr(spec, name, value)
        except TypeError:
            raise TypeError(f"{name} cannot be {value!r}: its type or size is wrong") from None


def needs_double(inputs: Sequence[Array | Layout]) -> bool:
    framework = framework_of(inputs[0])
    return any(is_double(framework.canonical(arithmetic_type(dtype_name(x.dtype)))) for x in inputs)


def set_result(spec: ArraySpec, double: bool, dtype: Any = None) -> None:
    """C order, in `dtype` or else the precision of the arithmetic."""
    natural = spec.output_layout()
    name = floating_type(double, is_complex(natural.dtype)) if dtype is None else dtype_name(dtype)
    spec.output = _core.Layout(name, natural.shape)


def has_double(spec: Spec, inputs: Sequence[Array | Layout]) -> bool:
    if isinstance(spec, _core.SortSpec):
        return False
    types = [layout_of(x).dtype for x in inputs]
    if not isinstance(spec, _core.RegistrationSpec) and spec.output is not None:
        types.append(spec.output.dtype)
    return any(map(is_double, types))


def check_target(out: Array, like: Array, shape: Sequence[int], dtype: str) -> None:
    """Accepts what NumPy's transforms do: the result's shape, and a type of its kind."""
    framework = framework_of(like)
    if framework_of(out) is not framework:
        raise TypeError(f"out must be a {framework.name} array as the input is, not {type(out)}")
    framework.check_writable(out)
    if framework is not numpy and out.device != like.device:
        raise ValueError(f"out is on {out.device}, but the input on {like.device}. Use one device")
    if tuple(out.shape) != tuple(shape):
        raise ValueError(f"out has the shape {tuple(out.shape)}, but the result {tuple(shape)}")
    given = dtype_name(out.dtype)
    if not is_complex(given) and (is_complex(dtype) or "float" not in given):
        raise TypeError(f"out is {given}, which cannot hold a result of {dtype}. Use that type")


def deliver(result: Array, out: Array) -> Array:
    """`result`, or `out` filled from it."""
    if out is None:
        return result
    check_target(out, result, result.shape, dtype_name(result.dtype))
    framework_of(out).fill(out, result)
    return out


def free_target(out: Array, inputs: Inputs, result: _core.Layout) -> _core.Layout | None:
    """The layout of `out`, if a plan can write `result` straight into it."""
    check_target(out, inputs[0], result.shape, result.dtype)
    target = _core.borrow_target(out)
    if target is None or target.layout.dtype != result.dtype:
        return None
    return target.layout if all(target.is_apart_from(borrowed(x)) for x in inputs) else None


def _aim(spec: ArraySpec, inputs: Inputs, out: Array) -> bool:
    """Makes `spec` write into `out`, if that can be done without a copy."""
    result = spec.output_layout()
    layout = free_target(out, inputs, result)
    if layout is None and isinstance(spec, _core.TransformSpec):
        target = _core.borrow_target(out)
        if (
            target
            and target.layout.dtype == result.dtype
            and target.is_same_as(borrowed(inputs[0]))
        ):
            layout = target.layout
            spec.in_place = True
    spec.output = layout
    return layout is not None


def start(
    cache: _core.CallCache, settings: object, inputs: Inputs, out: Array, runner: _core.Runner
) -> Any:
    """Runs a plan, with its results and scratch from the framework of its inputs."""
    like = inputs[0]
    framework = framework_of(like)
    arguments = runner.arguments()
    allocators = []
    for argument in arguments:
        if not argument.read and out is None:
            # To the library, a sort's values are only bytes.
            layout = layout_of(inputs[1]) if argument.name == "sorted_values" else argument.layout
            allocators.append(framework.allocator(layout.shape, layout.dtype, like))
    scratch = None
    if runner.scratch_bytes and borrowed(like).gpu is not None:
        scratch = framework.allocator((runner.scratch_bytes,), "uint8", like)
    return cache.add(settings, inputs, out, runner, allocators, scratch)


def run(
    settings: object,
    inputs: Inputs,
    out: Array,
    describe: Describe,
    device: DeviceLike,
    workers: int | None = None,
    default_workers: int = 0,
) -> Any:
    """`settings` must hold all that `describe` and the choice of device depend on, but `inputs`."""
    state = framework_of(inputs[0]).state()
    key = settings if state is None else (settings, state)
    result = repeat(key, inputs, out)
    if result is not None:
        return result
    spec = describe()
    double = has_double(spec, inputs)
    if out is not None:
        assert not isinstance(spec, _core.SortSpec | _core.RegistrationSpec)
        if not _aim(spec, inputs, out):
            result = run(settings, inputs, None, describe, device, workers, default_workers)
            return deliver(result, out)
    runner = spec.plan(choose_device(device, inputs, double, workers, default_workers))
    return start(_cache, key, inputs, out, runner)
