"""The compiled module. Only what `ringlet` itself exports is public."""

import builtins
import enum
from collections.abc import Callable, Sequence
from typing import Any, Literal, TypeAlias

version: str

class UnsupportedError(NotImplementedError):
    """The request is sound, but Ringlet or the device cannot do it."""

class DeviceError(RuntimeError):
    """A device is missing, or its driver reported a failure."""

    code: Literal["device_unavailable", "device_failure"]

class DeviceInfo:
    """What a device is and what it can do."""

    @property
    def id(self) -> str: ...
    @property
    def backend(self) -> str: ...
    @property
    def name(self) -> str: ...
    @property
    def software(self) -> bool: ...
    @property
    def float64(self) -> bool: ...
    @property
    def memory_bytes(self) -> int: ...

class Device:
    """An open device, for `device=` where a name alone is not enough."""

    def __init__(
        self, name: str = "auto", *, threads: int = 0, profile: str = "", memory_limit: int = 0
    ) -> None: ...
    @property
    def info(self) -> DeviceInfo: ...

def list_devices() -> list[DeviceInfo]:
    """Every device that this process can use."""

def export_cache(device: Device, /) -> bytes: ...
def import_cache(data: bytes, device: Device, /) -> int: ...
def before_fork() -> None: ...
def after_fork_in_parent() -> None: ...
def after_fork_in_child() -> None: ...
def gpus_are_lost() -> bool: ...

class Layout:
    dtype: str
    shape: tuple[int, ...]
    strides: list[int]
    element_bytes: int
    def __init__(self, dtype: str, shape: Sequence[int], /) -> None: ...

class Borrowed:
    layout: Layout
    gpu: int | None
    address: int
    def is_apart_from(self, other: Borrowed, /) -> bool: ...
    def is_same_as(self, other: Borrowed, /) -> bool: ...

def add_array_type(array_type: type, framework: object, /) -> None: ...
def borrow(array: object, /) -> Borrowed | None: ...
def borrow_target(array: object, /) -> Borrowed | None: ...

class Argument:
    name: str
    layout: Layout
    read: bool

class Runner:
    scratch_bytes: int
    def arguments(self) -> list[Argument]: ...
    def explain(self, ir: bool, code: bool, /) -> str: ...

class CallCache:
    def __init__(self, max_jobs: int, max_bytes: int, /) -> None: ...
    def run(self, settings: object, inputs: tuple[object, ...], out: object, /) -> Any: ...
    def add(
        self,
        settings: object,
        inputs: tuple[object, ...],
        out: object,
        runner: Runner,
        allocators: Sequence[Callable[[], object]],
        scratch_allocator: Callable[[], object] | None,
        /,
    ) -> Any: ...
    def clear(self) -> None: ...
    def __len__(self) -> int: ...

class Expr:
    @staticmethod
    def real(number: float, /) -> Expr: ...
    @staticmethod
    def complex(number: builtins.complex, /) -> Expr: ...
    @staticmethod
    def index(axis: int, /) -> Expr: ...
    @staticmethod
    def copied(values: Borrowed, /) -> Expr: ...
    @staticmethod
    def named(name: str, layout: Layout, /) -> Expr: ...
    @staticmethod
    def unary(name: str, a: Expr, /) -> Expr: ...
    @staticmethod
    def binary(name: str, a: Expr, b: Expr, /) -> Expr: ...
    @staticmethod
    def where(condition: Expr, a: Expr, b: Expr, /) -> Expr: ...

_Step: TypeAlias = Callable[[Expr], Expr] | None

Transform = enum.Enum("Transform", "fft ifft rfft irfft dct idct dst idst")
Norm = enum.Enum("Norm", "backward ortho forward")
ConvolutionMode = enum.Enum("ConvolutionMode", "full same valid circular")
KernelForm = enum.Enum("KernelForm", "values spectrum")
ShortTime = enum.Enum("ShortTime", "stft istft complex_istft spectrogram")
Scaling = enum.Enum("Scaling", "none spectrum density")
Sort = enum.Enum("Sort", "keys pairs indices keys_and_indices")

class _Spec:
    max_scratch_bytes: int | None
    def plan(self, device: Device, /) -> Runner: ...

class _ArraySpec(_Spec):
    tune_seconds: float
    input: Layout
    output: Layout | None
    def output_layout(self) -> Layout: ...

class TransformSpec(_ArraySpec):
    kind: Transform
    axes: list[int]
    lengths: list[int]
    norm: Norm
    type: int | None
    orthogonalize: bool | None
    in_place: bool
    load: _Step
    store: _Step

class ConvolutionSpec(_ArraySpec):
    kernel: Layout | None
    mode: ConvolutionMode
    axes: list[int]
    summed_axis: int | None
    correlate: bool
    normalize: bool
    kernel_form: KernelForm
    load: _Step
    spectrum: _Step
    store: _Step
    def plan_keeping(self, kernel: Borrowed, device: Device, /) -> Runner: ...

class Framing:
    window: list[float]
    window_length: int | None
    step: int | None
    n: int | None
    centered: bool | None
    scaling: Scaling | None
    sample_rate: float | None
    frames_first: bool
    signal_length: int | None

class StftSpec(_ArraySpec):
    kind: ShortTime
    framing: Framing

class RegistrationSpec(_Spec):
    tune_seconds: float
    reference: Layout
    moved: Layout
    batch: bool
    subpixel: bool
    max_shift: list[int]
    window: list[int]
    step: list[int]

class SortSpec(_Spec):
    kind: Sort
    descending: bool
    value_bytes: int
    def set_bits(self, begin: int, end: int, /) -> None: ...
    def set_offsets(self, offsets: Layout, /) -> None: ...
    def set_keys(self, keys: Layout, /) -> None: ...
    def set_index_type(self, name: str, /) -> None: ...
