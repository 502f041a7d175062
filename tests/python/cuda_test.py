"""Streams and graphs. These need a real GPU."""

from typing import Any

import numpy as np
import pytest
import scipy.fft

import ringlet
from support import assert_close, noise

pytestmark = pytest.mark.skipif(
    not any(device.backend == "cuda" for device in ringlet.list_devices()),
    reason="there is no CUDA GPU",
)

# One pass, and several with scratch.
LENGTHS = [64, 100_003]


@pytest.fixture
def torch() -> Any:
    module = pytest.importorskip("torch")
    if not module.cuda.is_available():
        pytest.skip("this PyTorch has no CUDA")
    return module


@pytest.mark.parametrize("length", LENGTHS)
def test_torch_work_is_queued_on_the_current_stream(torch: Any, length: int) -> None:
    """The input is written behind a long kernel, so work on any other stream would see zeros."""
    values = noise((4, length), "c8")
    source = torch.tensor(values, device="cuda")
    x, stream = torch.zeros_like(source), torch.cuda.Stream()
    ringlet.fft.fft(x)
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        torch.cuda._sleep(500_000_000)
        x.copy_(source)
        results = [ringlet.fft.fft(x).clone() for _ in range(3)]
        x.zero_()
        assert not stream.query(), "a call waited for the stream"
    ringlet.clear_cache()
    stream.synchronize()
    for result in results:
        assert_close(result.cpu(), scipy.fft.fft(values))


@pytest.mark.parametrize("length", LENGTHS)
def test_cupy_work_is_queued_on_the_current_stream(length: int) -> None:
    cupy = pytest.importorskip("cupy")
    delay = cupy.RawKernel(
        'extern "C" __global__ void delay() {'
        "  for (long long end = clock64() + 500000000; clock64() < end;) {} }",
        "delay",
    )
    values = noise((4, length), "c8")
    source = cupy.asarray(values)
    x = cupy.zeros_like(source)
    ringlet.fft.fft(x)
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True) as stream:
        delay((1,), (1,), ())
        x.data.copy_from_device_async(source.data, x.nbytes, stream)
        results = [ringlet.fft.fft(x) for _ in range(3)]
        x.data.memset_async(0, x.nbytes, stream)
        assert not stream.done, "a call waited for the stream"
        for result in results:
            assert_close(result.get(), scipy.fft.fft(values))


def test_cupy_strides() -> None:
    cupy = pytest.importorskip("cupy")
    x = noise((6, 16), "f4")
    assert_close(ringlet.fft.rfft(cupy.asarray(x)[::-2, ::-1]).get(), scipy.fft.rfft(x[::-2, ::-1]))


@pytest.mark.parametrize("planned", [True, False])
@pytest.mark.parametrize("length", LENGTHS)
def test_a_graph_replays_after_the_cache_has_gone(torch: Any, length: int, planned: bool) -> None:
    values = noise((2, length), "c8")
    x, graph = (
        torch.zeros(values.shape, dtype=torch.complex64, device="cuda"),
        torch.cuda.CUDAGraph(),
    )
    ringlet.clear_cache()
    if planned:
        ringlet.fft.ifft(x)
    with torch.cuda.graph(graph):
        result = ringlet.fft.ifft(x)
    ringlet.clear_cache()
    x.copy_(torch.tensor(values))
    graph.replay()
    assert_close(result.cpu(), scipy.fft.ifft(values))


def test_a_torch_call_allocates_only_its_result(torch: Any) -> None:
    x = torch.ones((64, 1024), dtype=torch.float16, device="cuda")[:, 1:513]
    torch.cuda.reset_peak_memory_stats()
    before = torch.cuda.memory_allocated()
    result = ringlet.fft.fft(x)
    assert torch.cuda.max_memory_allocated() - before == result.nbytes
    assert result[0, 0] == 512 and result.is_contiguous()
    assert ringlet.fft.rfft(x[:0]).shape == (0, 257)


def test_torch_gradients(torch: Any) -> None:
    import ringlet.torch

    def function(a: Any, b: Any) -> Any:
        return ringlet.torch.rfft(ringlet.torch.convolve(a, b, "same"))

    inputs = [torch.tensor(noise(n), device="cuda", requires_grad=True) for n in (8, 3)]
    assert torch.autograd.gradcheck(function, inputs)


def test_torch_arrays_stay_on_their_gpu(torch: Any) -> None:
    for gpu in range(torch.cuda.device_count()):
        x = torch.ones(8, device=f"cuda:{gpu}")
        result = ringlet.fft.fft(x, device=x.device)
        assert result.device == x.device and result[0] == 8
    with pytest.raises(ValueError, match="never moves"):
        ringlet.fft.fft(x, device="cpu")
    with pytest.raises(ValueError, match="the plan on cpu"):
        ringlet.plan_transform("fft", np.ones(8, "f4"))(x)
    assert ringlet.fft.fft(x.cpu().pin_memory(), device="cuda").device.type == "cpu"
