#!/usr/bin/env python3
"""Times registration beside OpenCV, and convolution beside SciPy, on one thread.

Usage: jobs.py PATH/libringlet-cpu-jobs.so
"""

import ctypes
import math
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import numpy.typing as npt
import scipy.ndimage
import scipy.signal

Shape = tuple[int, ...]

CONVOLUTIONS: list[tuple[Shape, Shape]] = [
    ((4096,), (4096,)),
    ((100_000,), (101,)),
    ((100_000,), (30_000,)),
    ((1_000_000,), (1001,)),
    ((128, 128), (17, 17)),
    ((512, 512), (31, 31)),
    ((300, 400), (300, 400)),
    ((64, 64, 64), (9, 9, 9)),
]


def compare(name: str, own: Callable[[], object], peer: Callable[[], object]) -> float:
    """Prints the best times of runs taken in turns, and returns their ratio."""
    best = [math.inf, math.inf]
    end = time.perf_counter() + 0.3
    rounds = 0
    while rounds < 3 or time.perf_counter() < end:
        for index in (0, 0, 1, 1):
            start = time.perf_counter()
            (own, peer)[index]()
            best[index] = min(best[index], time.perf_counter() - start)
        rounds += 1
    print(f"{name:52}{best[0] * 1e6:10.0f}{best[1] * 1e6:10.0f}{best[1] / best[0]:8.2f}")
    return best[1] / best[0]


def pointer(array: npt.NDArray[Any]) -> ctypes.c_void_p:
    return ctypes.c_void_p(array.ctypes.data)


def time_registration(library: ctypes.CDLL, random: np.random.Generator) -> None:
    try:
        import cv2
    except ImportError:
        print("OpenCV is not installed")
        return
    cv2.setNumThreads(1)
    side, shift = 128, (3.3, -5.6)
    scene = scipy.ndimage.gaussian_filter(random.random((2 * side, 2 * side)), 1)
    reference, moved = (
        np.ascontiguousarray(image[64 : 64 + side, 64 : 64 + side], np.float32)
        for image in (scene, scipy.ndimage.shift(scene, shift))
    )
    found = np.zeros(2, np.float32)
    arguments = (pointer(reference), pointer(moved), pointer(found))
    library.bench_register(*arguments)
    np.testing.assert_allclose(found, shift, atol=0.05)
    # With no window, which would add to OpenCV's time.
    compare(
        f"register {side}x{side}, OpenCV {cv2.__version__}",
        lambda: library.bench_register(*arguments),
        lambda: cv2.phaseCorrelate(reference, moved),
    )


def time_convolution(
    library: ctypes.CDLL, signal: npt.NDArray[Any], kernel: npt.NDArray[Any]
) -> float:
    shapes = np.array(signal.shape + kernel.shape, np.int64)
    float64 = ctypes.c_bool(signal.dtype == np.float64)
    arguments = (float64, signal.ndim, pointer(shapes), pointer(signal), pointer(kernel))
    expected = scipy.signal.fftconvolve(signal, kernel)
    result = np.empty(expected.shape, signal.dtype)
    library.bench_convolve(*arguments, pointer(result))
    tolerance = 20 * np.finfo(signal.dtype).eps * np.linalg.norm(expected)
    if not np.linalg.norm(result - expected) <= tolerance:
        raise SystemExit(f"the results differ for {signal.shape} and {kernel.shape}")
    return compare(
        f"convolve {signal.dtype} {signal.shape} {kernel.shape}",
        lambda: library.bench_convolve(*arguments, None),
        lambda: scipy.signal.fftconvolve(signal, kernel),
    )


def main() -> None:
    if len(sys.argv) != 2:
        raise SystemExit(__doc__)
    library = ctypes.CDLL(sys.argv[1])
    random = np.random.default_rng(1)
    print(f"{'microseconds':52}{'Ringlet':>10}{'peer':>10}{'ratio':>8}")
    time_registration(library, random)
    ratios = [
        time_convolution(library, *(random.standard_normal(shape, dtype) for shape in shapes))
        for dtype in (np.float32, np.float64)
        for shapes in CONVOLUTIONS
    ]
    mean = math.exp(np.mean(np.log(ratios)))
    print(f"over SciPy {scipy.__version__}: {mean:.2f} in the mean, at least {min(ratios):.2f}")


if __name__ == "__main__":
    main()
