"""The host's time for a cached Python call, beside its peer's, and where a GPU starts to pay."""

import argparse
import functools
import statistics
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.fft

import ringlet

ROUNDS = 31
# Few enough that a GPU's queue never fills, which would time the GPU and not the host.
CALLS = 200


def microseconds(
    functions: list[Callable[[Any], Any]], x: Any, wait: Callable[[], object], calls: int = CALLS
) -> list[float]:
    """Medians. The functions take turns, so that a busy machine slows each alike."""
    times: list[list[float]] = [[] for _ in functions]
    for _ in range(ROUNDS):
        for function, own in zip(functions, times, strict=True):
            wait()
            start = time.perf_counter()
            for _ in range(calls):
                function(x)
            own.append((time.perf_counter() - start) / calls * 1e6)
    return [statistics.median(own) for own in times]


def compare(name: str, peer: Any, x: Any, wait: Callable[[], object] = lambda: None) -> None:
    if not abs(ringlet.fft.fft(x) - peer(x)).max() < 1e-4:
        raise SystemExit(f"Ringlet and {name} disagree")
    ours, theirs = microseconds([ringlet.fft.fft, peer], x, wait)
    print(f"{name}, {x.dtype}: {theirs:.2f} us; Ringlet: {ours:.2f} us")


def compare_devices(gpu: str) -> None:
    cpu = functools.partial(ringlet.fft.fft, device="cpu")
    functions: list[Callable[[Any], Any]] = [cpu, functools.partial(cpu, workers=-1)]
    functions.append(functools.partial(ringlet.fft.fft, device=gpu))
    for mebibytes in (1, 4, 16, 64):
        x = np.ones((32 * mebibytes, 4096), np.complex64)
        one, every, other = microseconds(functions, x, lambda: None, calls=1)
        print(f"{mebibytes} MiB: one core {one:.0f} us, all {every:.0f} us, {gpu} {other:.0f} us")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--torch", action="store_true", help="time PyTorch's CUDA tensors too")
    parser.add_argument("--cupy", action="store_true", help="time CuPy's arrays too")
    parser.add_argument("--device", help="time large NumPy arrays on the CPU and on this GPU")
    options = parser.parse_args()
    x = np.random.default_rng(1).standard_normal(128).view(np.complex128)
    for values in (x.astype(np.complex64), x, x.real.copy()):
        compare("scipy.fft.fft", scipy.fft.fft, values)
    if options.torch:
        import torch

        tensor = torch.tensor(x.astype(np.complex64), device="cuda")
        compare("torch.fft.fft", torch.fft.fft, tensor, torch.cuda.synchronize)
    if options.cupy:
        import cupy

        array = cupy.asarray(x.astype(np.complex64))
        compare("cupy.fft.fft", cupy.fft.fft, array, cupy.cuda.Device().synchronize)
    if options.device:
        compare_devices(options.device)


if __name__ == "__main__":
    main()
