"""Times NumPy on the rows of ringlet-bench-cpu-sort: `python3 numpy_sort.py [log2 keys]`.

NumPy has no sort by key, so for pairs this times argsort alone, without the two gathers.
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

ROWS = [
    ("uint16", "uint16", False, 0),
    ("uint32", "uint32", False, 0),
    ("float32", "float32", False, 0),
    ("uint64", "uint64", False, 0),
    ("uint32 pairs", "uint32", True, 0),
    ("float64 pairs", "float64", True, 0),
    ("float32 pairs, rows of 64", "float32", True, 64),
    ("float32 pairs, rows of 4096", "float32", True, 4096),
]


def best_milliseconds(keys: Any, work: Callable[[Any], object], runs: int) -> float:
    times = []
    for _ in range(runs):
        copy = keys.copy()
        start = time.process_time()
        work(copy)
        times.append(time.process_time() - start)
    return 1000 * min(times)


def main() -> None:
    count = 1 << (int(sys.argv[1]) if len(sys.argv) > 1 else 24)
    random = np.random.default_rng(1)
    print(f"{'ms, NumPy ' + np.__version__:28} {'stable':>10} {'unstable':>10}")
    for name, dtype, paired, row in ROWS:
        keys: Any
        if dtype.startswith("float"):
            keys = random.uniform(-1, 1, count).astype(dtype)
        else:
            keys = random.integers(0, 2**64, count, dtype=np.uint64).astype(dtype)
        keys = keys.reshape(-1, min(row or count, count))
        work: Any = np.ndarray.argsort if paired else np.ndarray.sort
        stable = best_milliseconds(keys, partial(work, kind="stable"), 1)
        unstable = best_milliseconds(keys, work, 2)
        print(f"{name:28} {stable:10.1f} {unstable:10.1f}")


if __name__ == "__main__":
    main()
