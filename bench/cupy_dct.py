"""CuPy's DCT-II, for peers.py."""

from typing import Any

import cupy
import cupyx.scipy.fft
import numpy as np
from cupy_timing import median_seconds
from reports import Case, result_of

LARGEST_ERROR = 1e-5


def by_definition(item: Any) -> Any:
    for axis, length in enumerate(item.shape):
        k = np.arange(length)
        matrix = 2 * np.cos(np.pi / length * np.outer(k, k + 0.5))
        item = np.moveaxis(np.tensordot(matrix, item, (1, axis)), 0, axis)
    return item


def measure_one(case: Case) -> dict[str, Any]:
    data = 2 * cupy.random.random((case["batch"], *case["shape"]), cupy.float32) - 1
    axes = tuple(range(1, data.ndim))

    def transform() -> Any:
        return cupyx.scipy.fft.dctn(data, type=2, axes=axes)

    expected = by_definition(data[-1].get())
    error = np.linalg.norm(transform()[-1].get() - expected) / np.linalg.norm(expected)
    if not error <= LARGEST_ERROR:
        return {"failure": f"wrong result: the relative error is {error}"}
    return result_of(case, median_seconds(transform))


def measure(cases: list[Case], card: int) -> list[dict[str, Any]]:
    cupy.cuda.Device(card).use()
    cupy.random.seed(1)
    return [measure_one(case) for case in cases]


def version() -> str:
    return str(cupy.__version__)
