"""VkFFT's forward transforms, in place, for peers.py.

It plans slowly, so several processes plan and check the cases. When all have finished, they take
turns to time them on a quiet GPU.
"""

import math
import multiprocessing
import os
import time
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import cupy
import numpy as np
import pyvkfft.cuda
import pyvkfft.version
from cupy_timing import median_seconds
from reports import Case, result_of

MOST_PROCESSES = 8
NOISE_PERIOD = 1048573
# VkFFT takes float32 twiddles from the GPU's fast sine, so this only tells right from wrong.
LARGEST_ERROR = {"f32": 1e-4, "f64": 1e-11}


class Transform:
    """Its arrays exist only while they are used, since a process holds many of these."""

    def __init__(self, case: Case) -> None:
        self.case = case
        self.real = case["kind"] == "r2c"
        self.part = np.dtype(np.float64 if case["precision"] == "f64" else np.float32)
        self.dtype = self.part if self.real else np.result_type(self.part, np.complex64)
        *outer, length = case["shape"]
        self.shape = (case["batch"], *outer, length // 2 * 2 + 2 if self.real else length)
        start = time.perf_counter()
        self.plan = pyvkfft.cuda.VkFFTApp(
            self.shape,
            self.dtype.type,
            ndim=len(case["shape"]),
            norm=0,
            r2c=self.real,
            r2c_odd=self.real and length % 2 == 1,
        )
        self.plan_seconds = time.perf_counter() - start

    def random_input(self) -> Any:
        """Made by copies alone, as each kernel of CuPy's would have to be compiled."""
        block = np.random.default_rng(1).uniform(-1, 1, NOISE_PERIOD).astype(self.part)
        data = cupy.empty(self.shape, self.dtype)
        done = min(block.nbytes, data.nbytes)
        data.data.copy_from_host(block.ctypes.data, done)
        while done < data.nbytes:
            (data.data + done).copy_from_device(data.data, min(done, data.nbytes - done))
            done *= 2
        return data

    def check(self) -> None:
        """The last item holds a few impulses, so that any of its bins is a short sum."""
        random = np.random.default_rng(2)
        lengths = np.array(self.case["shape"])
        places = np.unique(random.integers(lengths, size=(8, len(lengths))), axis=0)
        heights = random.uniform(1, 2, len(places)).astype(self.dtype)
        data = self.random_input()
        item = data[-1]
        item.data.memset(0, item.nbytes)
        for place, height in zip(places, heights, strict=True):
            target = item.data + int(place @ item.strides)
            source = np.array([height])
            target.copy_from_host(source.ctypes.data, source.nbytes)
        spectrum = self.plan.fft(data)[-1].get()
        bins = random.integers(spectrum.shape, size=(4096, len(lengths)))
        turns = (bins[:, None] * places % lengths / lengths).sum(axis=-1)
        expected = np.exp(-2j * np.pi * turns) @ heights
        error = np.linalg.norm(spectrum[tuple(bins.T)] - expected) / np.linalg.norm(expected)
        if not error <= LARGEST_ERROR[self.case["precision"]]:
            raise RuntimeError(f"wrong result: the relative error is {error}")

    def result(self) -> dict[str, Any]:
        source = self.random_input()
        data = cupy.empty_like(source)
        seconds = median_seconds(
            lambda: self.plan.fft(data),
            lambda: data.data.copy_from_device_async(source.data, data.nbytes),
        )
        return result_of(self.case, seconds) | {"plan_seconds": self.plan_seconds}


def work(cases: dict[int, Case], card: int, planned: Any, turn: Any) -> dict[int, dict[str, Any]]:
    results: dict[int, dict[str, Any]] = {}
    transforms = {}
    try:
        cupy.cuda.Device(card).use()
        cupy.cuda.runtime.free(0)  # Makes the context that VkFFT plans in.
        for number, case in cases.items():
            try:
                transform = Transform(case)
                transform.check()
                transforms[number] = transform
            except (RuntimeError, MemoryError) as error:
                results[number] = {"failure": str(error)}
            cupy.get_default_memory_pool().free_all_blocks()
        planned.wait()
        with turn:
            results |= {number: each.result() for number, each in transforms.items()}
            cupy.get_default_memory_pool().free_all_blocks()
        planned.wait()  # To free a plan would hold up another's timing.
    except BaseException:
        planned.abort()
        raise
    return results


def measure(cases: list[Case], card: int) -> list[dict[str, Any]]:
    count = min(MOST_PROCESSES, os.cpu_count() or 1, len(cases))
    # Long transforms plan the slowest, so they are dealt evenly.
    order = sorted(range(len(cases)), key=lambda number: math.prod(cases[number]["shape"]))
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    context = multiprocessing.get_context("spawn")
    manager: Any = context.Manager()
    with manager, ProcessPoolExecutor(count, context) as pool:
        planned, turn = manager.Barrier(count), manager.Lock()
        shares = [{number: cases[number] for number in order[i::count]} for i in range(count)]
        futures = [pool.submit(work, share, card, planned, turn) for share in shares]
        results = {number: result for f in futures for number, result in f.result().items()}
    return [results[number] for number in range(len(cases))]


def version() -> str:
    return f"{pyvkfft.cuda.vkfft_version()}, pyvkfft {pyvkfft.version.__version__}"
