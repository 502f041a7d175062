"""The gradients of ringlet.torch."""

import importlib
import itertools
from typing import Any

import pytest

import ringlet
from support import ONE_AXIS, QUICK, TRANSFORMS, assert_close, needed, noise

torch = needed("torch")
differentiable = importlib.import_module("ringlet.torch")


def check_gradients(name: str, *inputs: Any, **options: Any) -> None:
    def function(*tensors: Any) -> Any:
        return getattr(differentiable, name)(*tensors, **options)

    tensors = [torch.tensor(x, requires_grad=True) for x in inputs]
    plain = getattr(ringlet.fft, name, None) or getattr(ringlet, name)
    assert_close(function(*tensors).detach(), plain(*inputs, **options))
    torch.manual_seed(1)
    assert torch.autograd.gradcheck(function, tensors, check_forward_ad=True, fast_mode=QUICK)
    assert torch.autograd.gradgradcheck(function, tensors, fast_mode=True)


@pytest.mark.parametrize("name", TRANSFORMS)
def test_transforms(name: str) -> None:
    sizes: list[dict[str, Any]] = [{}, {"n": 5, "axis": 0}, {"n": 3}]
    if name not in ONE_AXIS:
        sizes = [{}, {"s": (3, 5), "axes": (1, 0)}, {"s": (2, 6)}]
    types = ["f8"] * 3 if name.startswith(("rfft", "ihfft")) else ["c16", "f8", "c16"]
    for size, dtype, norm in zip(sizes, types, (None, "ortho", "forward"), strict=True):
        if "fft" in name:
            check_gradients(name, noise((3, 4), dtype), norm=norm, **size)
            continue
        for type_, orthogonalize in itertools.product((1, 2, 3, 4), (None, norm != "ortho")):
            options = size | {"type": type_, "norm": norm, "orthogonalize": orthogonalize}
            check_gradients(name, noise((2, 3)), **options)


@pytest.mark.parametrize("name", ["convolve", "correlate"])
@pytest.mark.parametrize("mode", ["full", "same", "valid", "circular"])
def test_convolution(name: str, mode: str) -> None:
    check_gradients(name, noise((3, 5)), noise((2, 4), "c16", 2), mode=mode)
    check_gradients(name, noise((2, 5), "c16"), noise(3, seed=2), mode=mode, axes=-1)
    check_gradients(name, noise((1, 4)), noise((3, 2), seed=2), mode=mode, axes=1)
    for channels in (1, 2):
        x, bank = noise((4, channels)), noise((3, 2, 2), seed=2)
        check_gradients(name, x, bank, mode=mode, axes=-2, summed_axis=2)
    if mode != "circular":
        check_gradients(name, noise(3), noise(6, seed=2), mode=mode)


def test_it_stands_in_for_torch_fft() -> None:
    x = torch.tensor(noise((5, 8), "f4"))

    def gradient(module: Any) -> Any:
        return torch.func.vmap(torch.func.grad(lambda a: module.rfft(a, dim=0).abs().sum()))(x)

    assert_close(gradient(differentiable), gradient(torch.fft))


def test_it_runs_within_a_compiled_function() -> None:
    def loss(a: Any) -> Any:
        return differentiable.dct(differentiable.convolve(2 * a, a)).sum()

    x = torch.tensor(noise(11), requires_grad=True)
    compiled = torch.compile(loss, backend="eager")
    assert_close(*(torch.autograd.grad(function(x), x)[0] for function in (compiled, loss)))
