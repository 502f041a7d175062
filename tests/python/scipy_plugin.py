"""Makes Ringlet the global back end for SciPy's own tests, and reports what it served."""

import collections
import json
import multiprocessing
from typing import Any

import numpy as np
import scipy.fft

import ringlet

served: collections.Counter[str] = collections.Counter()
declined: set[str] = set()
_serve = ringlet.scipy_backend.__ua_function__


def _counting(method: Any, args: Any, kwargs: Any) -> Any:
    result = _serve(method, args, kwargs)
    if result is NotImplemented:
        declined.add("plan" if kwargs.get("plan") else np.asarray(args[0]).dtype.char)
    else:
        served[method.__name__] += 1
    return result


ringlet.scipy_backend.__ua_function__ = _counting
scipy.fft.set_global_backend(ringlet.scipy_backend)
# One test wants its workers' rounding errors to equal its own, so they need the same back end.
multiprocessing.set_forkserver_preload([__name__])


def pytest_unconfigure() -> None:
    print(json.dumps({"served": served, "declined": sorted(declined)}))
