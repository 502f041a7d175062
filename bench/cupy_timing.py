"""ringlet-bench's method, for work that runs on CuPy's current stream."""

import statistics
from collections.abc import Callable

import cupy
from reports import TIMED_RUNS, WARM_UPS


def median_seconds(
    launch: Callable[[], object], restore: Callable[[], object] = lambda: None
) -> float:
    """Nothing waits until the end, so the host stays ahead and its delays are not counted."""
    events = [(cupy.cuda.Event(), cupy.cuda.Event()) for _ in range(WARM_UPS + TIMED_RUNS)]
    for start, end in events:
        restore()
        start.record()
        launch()
        end.record()
    events[-1][1].synchronize()
    milliseconds = [float(cupy.cuda.get_elapsed_time(*pair)) for pair in events[WARM_UPS:]]
    return statistics.median(milliseconds) / 1000
