"""Makes scipy.fft, and all of SciPy that uses it, run on Ringlet.

>>> scipy.fft.set_global_backend(ringlet.scipy_backend)

What Ringlet does not do, such as long double, it declines, and SciPy then does itself.
"""

import os
import sys
from typing import Any

import numpy as np

from . import _core, fft
from ._frameworks import framework_of, numpy
from ._transform import defaults

__ua_domain__ = "numpy.scipy.fft"

_scipy_is_registered = False


def _decline() -> Any:
    """A global back end replaces SciPy's own, so there may be none left to decline to."""
    global _scipy_is_registered
    import scipy.fft

    if not _scipy_is_registered:
        try:
            with scipy.fft.skip_backend(sys.modules[__name__]):
                scipy.fft.fft(np.ones(1))
        except NotImplementedError:
            scipy.fft.register_backend("scipy")
            _scipy_is_registered = True
    return NotImplemented


def _is_left_to_scipy(x: object) -> bool:
    """SciPy's own settings decide what type a foreign array in host memory comes back as."""
    if framework_of(x) is numpy:
        return hasattr(x, "__array_namespace__") and not isinstance(x, np.ndarray | np.generic)
    memory = _core.borrow(x)
    return memory is not None and memory.gpu is None and not os.environ.get("SCIPY_ARRAY_API")


def __ua_function__(method: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """Called by SciPy in place of `method`."""
    function = getattr(fft, method.__name__, None)
    if function is None or (
        args and type(args[0]) is not np.ndarray and _is_left_to_scipy(args[0])
    ):
        return _decline()
    workers, defaults.workers = defaults.workers, sys.modules["scipy.fft"].get_workers()
    try:
        return function(*args, **kwargs)
    except _core.UnsupportedError:
        return _decline()
    finally:
        defaults.workers = workers
