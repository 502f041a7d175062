"""Plans: jobs that are compiled once and run many times."""

from collections.abc import Callable, Sequence
from typing import Any

from . import _core
from ._devices import DeviceLike, choose_device
from ._frameworks import Array, Layout, dtype_name, framework_of, together
from ._jobs import Inputs, Spec, assign, deliver, free_target, has_double, start
from ._types import borrowed, dense, floating, layout_of, refuse_masks

Prepare = Callable[[Array], Array]


def examples(prepare: Prepare, *given: Array | Layout) -> list[Array | Layout]:
    """What a plan is made for, once its inputs have been prepared."""
    return [x if isinstance(x, Layout) else prepare(framework_of(x).adopt(x)) for x in given]


class Plan:
    """A compiled job, from `plan_transform` or its like. Many threads may call it at once.

    It takes host arrays of any framework and, if its device is a CUDA GPU, arrays on that GPU.
    """

    def __init__(
        self,
        spec: Spec,
        inputs: Sequence[Array | Layout],
        device: DeviceLike,
        max_scratch_bytes: int | None,
        prepare: Prepare = floating,
        finish: Callable[[Any], Any] | None = None,
        kept_kernel: _core.Borrowed | None = None,
    ) -> None:
        assign(spec, max_scratch_bytes=max_scratch_bytes)
        self._device = choose_device(device, inputs, has_double(spec, inputs))
        if kept_kernel is None:
            self._runner = spec.plan(self._device)
        else:
            assert isinstance(spec, _core.ConvolutionSpec)
            self._runner = spec.plan_keeping(kept_kernel, self._device)
        arguments = self._runner.arguments()
        read = [argument for argument in arguments if argument.read]
        self._names = tuple(argument.name for argument in read)
        self._layouts = [layout_of(x) for x in inputs] + [a.layout for a in read[len(inputs) :]]
        self._results = [argument.layout for argument in arguments if not argument.read]
        self._takes_out = not isinstance(spec, _core.SortSpec | _core.RegistrationSpec)
        # A step's named arrays come after the job's own.
        self._prepares = [prepare] * len(inputs) + [floating] * (len(read) - len(inputs))
        self._finish = finish
        self._calls = _core.CallCache(16, 1 << 62)

    @property
    def device(self) -> _core.Device:
        """Where it runs."""
        return self._device

    @property
    def inputs(self) -> dict[str, Layout]:
        """The arrays that a call takes, by name and in order."""
        layouts = (Layout(layout.shape, layout.dtype) for layout in self._layouts)
        return dict(zip(self._names, layouts, strict=True))

    @property
    def scratch_bytes(self) -> int:
        """The memory that a call on a GPU's arrays borrows from their framework."""
        return self._runner.scratch_bytes

    def explain(self, *, ir: bool = False, code: bool = False) -> str:
        """The passes and their traffic, for people to read; on a GPU, its kernels if asked."""
        return self._runner.explain(ir, code)

    def __call__(self, /, *arrays: Array, out: Array = None, **named: Array) -> Any:
        """Runs the job on `inputs`, given in order or by name, and returns its result or `out`."""
        if named or len(arrays) != len(self._names):
            rest = self._names[len(arrays) :]
            if len(arrays) > len(self._names) or set(named) != set(rest):
                raise TypeError(
                    f"this plan takes the arrays {self._names}, but got {len(arrays)} in order "
                    f"and {tuple(named)} by name"
                )
            arrays += tuple(named[name] for name in rest)
        result = self._calls.run(None, arrays, out)
        if result is None:
            if not self._takes_out:
                refuse_masks(*arrays)
            result = self._run(tuple(map(self._fit, together(*arrays), range(len(arrays)))), out)
        return result if self._finish is None else self._finish(result)

    def _fit(self, x: Array, index: int) -> Array:
        name, expected = self._names[index], self._layouts[index]
        if dtype_name(x.dtype) != expected.dtype or not _core.borrow(x):
            x = self._prepares[index](x)
        given = layout_of(x)
        if given.shape != expected.shape:
            raise ValueError(f"{name} has the shape {given.shape}, not the plan's {expected.shape}")
        if given.dtype != expected.dtype:
            raise TypeError(f"{name} is {given.dtype}, not the plan's {expected.dtype}. Convert it")
        if given != expected and expected.strides:
            raise ValueError(
                f"{name} lacks the strides {expected.strides} that the plan was made for. "
                "A plan for C order takes any"
            )
        return x if given == expected else dense(x)

    def _run(self, inputs: Inputs, out: Array) -> Any:
        if out is not None:
            if not self._takes_out:
                raise TypeError("out applies to transforms and convolution. Use the result instead")
            if free_target(out, inputs, self._results[0]) != self._results[0]:
                return deliver(self._run(inputs, None), out)
        result = self._calls.run(None, inputs, out)
        if result is not None:
            return result
        gpu = borrowed(inputs[0]).gpu
        if gpu is not None and self._device.info.id != f"cuda:{gpu}":
            raise ValueError(
                f"the arrays are on cuda:{gpu}, but the plan on {self._device.info.id}. "
                f"Make it with device='cuda:{gpu}'"
            )
        return start(self._calls, None, inputs, out, self._runner)
