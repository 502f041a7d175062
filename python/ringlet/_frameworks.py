"""What differs between NumPy, PyTorch, CuPy and JAX. None but NumPy is imported here."""

import functools
import math
import sys
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from . import _core

Array: TypeAlias = Any
"""An array of one of the four frameworks or, as an input, anything that NumPy converts."""

Allocator: TypeAlias = Callable[[], Array]


class Layout(NamedTuple):
    """Stands for a C-order array where a plan needs only its shape and type."""

    shape: Sequence[int]
    dtype: Any


@functools.lru_cache(maxsize=256)
def dtype_name(dtype: Any) -> str:
    """Such as "complex64", for any framework's type."""
    if isinstance(dtype, str) and dtype in ("bfloat16", "complex32"):
        return dtype
    if type(dtype).__module__ == "torch":
        return str(dtype).removeprefix("torch.")
    return str(np.dtype(dtype).name)


class Framework:
    """NumPy, and the base of those that imitate it.

    For the others, the compiled module calls `export`, `export_target`, `address` and `stream`.
    """

    name = "NumPy"

    def __init__(self, module: Any) -> None:
        self.module = module

    def adopt(self, x: Array) -> Array:
        """The same values, with nothing left to be applied lazily."""
        if hasattr(x, "__dlpack__") and not hasattr(x, "__array__"):
            return np.from_dlpack(x)
        return np.asarray(x)

    def state(self) -> object:
        """A setting that changes the types of results, if the framework has one."""
        return None

    def canonical(self, dtype: str) -> str:
        """The type that stands in for `dtype`."""
        return dtype

    def allocator(self, shape: Sequence[int], dtype: str, like: Array) -> Allocator:
        return functools.partial(self.module.empty, shape, np.dtype(dtype))

    def converted(self, x: Array, dtype: str) -> Array:
        """A copy in C order."""
        return x.astype(dtype, order="C")

    def from_host(self, values: Array, like: Array) -> Array:
        return values

    def to_host(self, x: Array) -> Array:
        return x

    def check_writable(self, out: Array) -> None:
        if not isinstance(out, np.ndarray):
            raise TypeError(f"out must be an array, not {type(out).__name__}")
        if not out.flags.writeable:
            raise ValueError("out is read-only. Give an array that may be written")

    def fill(self, out: Array, values: Array) -> None:
        out[...] = values

    def take(self, x: Array, indices: Array, axis: int) -> Array:
        return self.module.take_along_axis(x, indices, axis)


def _private(torch: Any, *path: str) -> Any:
    """None if this version of PyTorch lacks it."""
    return functools.reduce(lambda owner, name: getattr(owner, name, None), path, torch._C)


class Torch(Framework):
    name = "PyTorch"

    def __init__(self, torch: Any) -> None:
        super().__init__(torch)
        self._to_dlpack = torch.utils.dlpack.to_dlpack
        self.address = torch.Tensor.data_ptr
        # PyTorch's compiled models use these, which cost far less than their public forms.
        self.stream = _private(torch, "_cuda_getCurrentRawStream") or self._public_stream
        self._current_gpu = _private(torch, "_cuda_getDevice") or torch.cuda.current_device
        self._empty_on_current_gpu = _private(torch, "_dynamo", "guards", "_empty_strided_cuda")

    def _public_stream(self, gpu: int) -> int:
        return int(self.module.cuda.current_stream(gpu).cuda_stream)

    def export(self, x: Array) -> object:
        if x.requires_grad or x.is_conj() or x.is_neg():
            return None
        return self._to_dlpack(x)

    def export_target(self, out: Array) -> object:
        if not out.is_inference():
            self.module.autograd.graph.increment_version(out)
        return self.export(out)

    def adopt(self, x: Array) -> Array:
        if x.requires_grad:
            if self.module.is_grad_enabled():
                raise RuntimeError(
                    "this tensor requires a gradient, which this function would lose. Use "
                    "ringlet.torch for transforms and convolution, or pass tensor.detach()"
                )
            x = x.detach()
        return x.resolve_conj().resolve_neg()

    def allocator(self, shape: Sequence[int], dtype: str, like: Array) -> Allocator:
        torch, gpu = self.module, like.device.index
        element = getattr(torch, dtype)
        empty = functools.partial(torch.empty, *shape, dtype=element, device=like.device)
        if not like.is_cuda or self._empty_on_current_gpu is None:
            return empty
        strides = tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))
        direct = functools.partial(self._empty_on_current_gpu, tuple(shape), strides, element)
        current = self._current_gpu
        return lambda: direct() if current() == gpu else empty()

    def converted(self, x: Array, dtype: str) -> Array:
        torch = self.module
        return x.to(getattr(torch, dtype), memory_format=torch.contiguous_format, copy=True)

    def from_host(self, values: Array, like: Array) -> Array:
        return self.module.from_numpy(np.array(values, order="C")).to(like.device)

    def to_host(self, x: Array) -> Array:
        return x.cpu().numpy()

    def check_writable(self, out: Array) -> None:
        """Every tensor is."""

    def take(self, x: Array, indices: Array, axis: int) -> Array:
        return self.module.take_along_dim(x, indices, axis)


class CuPy(Framework):
    name = "CuPy"

    def export(self, x: Array) -> object:
        # DLPack counts strides in elements, and CuPy rounds those of a structured array's field.
        if not x.flags.c_contiguous and any(stride % x.itemsize for stride in x.strides):
            return None
        return x.__dlpack__(stream=-1)

    export_target = export

    def address(self, x: Array) -> int:
        return int(x.data.ptr)

    def stream(self, gpu: int) -> int:
        return int(self.module.cuda.get_current_stream(gpu).ptr)

    def adopt(self, x: Array) -> Array:
        return x

    def allocator(self, shape: Sequence[int], dtype: str, like: Array) -> Allocator:
        gpu, empty, element = like.device.id, self.module.empty, np.dtype(dtype)
        device = self.module.cuda.Device

        def allocate() -> Array:
            with device(gpu):
                return empty(shape, element)

        return allocate

    def converted(self, x: Array, dtype: str) -> Array:
        with x.device:
            return super().converted(x, dtype)

    def from_host(self, values: Array, like: Array) -> Array:
        with like.device:
            return self.module.asarray(values)

    def to_host(self, x: Array) -> Array:
        return x.get()

    def check_writable(self, out: Array) -> None:
        """Every CuPy array is."""

    def fill(self, out: Array, values: Array) -> None:
        with out.device:
            super().fill(out, values)


class Jax(Framework):
    """JAX shows no stream, so a call waits for its inputs and then for its own work.

    A result is a new array that is written before anyone else can see it.
    """

    name = "JAX"

    def __init__(self, jax: Any) -> None:
        super().__init__(jax.numpy)
        self._jax = jax

    def export(self, x: Array) -> object:
        if isinstance(x, self._jax.core.Tracer):
            return None
        return x.block_until_ready().__dlpack__()

    def export_target(self, out: Array) -> object:
        return None

    def address(self, x: Array) -> int:
        return int(x.block_until_ready().unsafe_buffer_pointer())

    def stream(self, gpu: int) -> None:
        return None

    def adopt(self, x: Array) -> Array:
        if isinstance(x, self._jax.core.Tracer):
            raise TypeError(
                "Ringlet takes concrete JAX arrays, not the tracers of jit, grad or vmap. Call it "
                "outside the traced function, or through jax.pure_callback"
            )
        return x

    def state(self) -> object:
        return self.canonical("float64")

    def canonical(self, dtype: str) -> str:
        return dtype_name(self._jax.dtypes.canonicalize_dtype(self.module.dtype(dtype)))

    def allocator(self, shape: Sequence[int], dtype: str, like: Array) -> Allocator:
        (device,) = like.devices()

        def allocate() -> Array:
            if self.canonical(dtype) != dtype:
                raise TypeError(f"the result is {dtype}, which JAX has only with jax_enable_x64")
            with self._jax.ensure_compile_time_eval():
                return self.module.zeros(shape, dtype, device=device)

        return allocate

    def converted(self, x: Array, dtype: str) -> Array:
        with self._jax.ensure_compile_time_eval():
            return self.module.array(x, self.canonical(dtype))

    def from_host(self, values: Array, like: Array) -> Array:
        with self._jax.ensure_compile_time_eval():
            return self._jax.device_put(values, *like.devices())

    def to_host(self, x: Array) -> Array:
        return np.asarray(x)

    def check_writable(self, out: Array) -> None:
        raise TypeError("a JAX array is immutable, so it cannot be out. Use the result instead")


numpy = Framework(np)
_core.add_array_type(np.ndarray, numpy)
_by_type: dict[type, Framework] = {np.ndarray: numpy, list: numpy}
_others = (("torch", "Tensor", Torch), ("cupy", "ndarray", CuPy), ("jax", "Array", Jax))
_loaded: dict[str, Framework] = {}


def framework_of(x: Array) -> Framework:
    """NumPy for whatever belongs to no other."""
    known = _by_type.get(type(x))
    if known is not None:
        return known
    for name, array_type, adapter in _others:
        module = sys.modules.get(name)
        if isinstance(x, getattr(module, array_type, ())):
            framework = _loaded.setdefault(name, adapter(module))
            _core.add_array_type(type(x), framework)
            _by_type[type(x)] = framework
            return framework
    return numpy


def together(*arrays: Array) -> tuple[Array, ...]:
    """The arrays in one framework. NumPy arrays and lists join any other on its device."""
    adopted = [framework_of(x).adopt(x) for x in arrays]
    lead = next((x for x in adopted if framework_of(x) is not numpy), None)
    if lead is None:
        return tuple(adopted)
    framework = framework_of(lead)
    for index, x in enumerate(adopted):
        if framework_of(x) is numpy:
            adopted[index] = framework.from_host(x, lead)
        elif framework_of(x) is not framework or x.device != lead.device:
            raise ValueError(
                f"one array is {framework.name}'s on {lead.device} and another "
                f"{framework_of(x).name}'s on {x.device}. Give them one framework and one device"
            )
    return tuple(adopted)
