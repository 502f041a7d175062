"""What the tests share."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import ringlet

ROOT = Path(__file__).resolve().parents[2]
QUICK = bool(os.environ.get("RINGLET_TEST_QUICK"))

ONE_AXIS = "fft ifft rfft irfft hfft ihfft dct idct dst idst".split()
TRANSFORMS = ONE_AXIS + [name + "n" for name in ONE_AXIS] + [name + "2" for name in ONE_AXIS[:6]]


def missing(what: str) -> None:
    """Under CI, only a real GPU may be missing."""
    if os.environ.get("CI"):
        pytest.fail(f"{what} is missing")
    pytest.skip(f"{what} is missing", allow_module_level=True)


def needed(module: str) -> Any:
    try:
        return __import__(module)
    except ModuleNotFoundError:
        missing(module)


def vulkan() -> str:
    if not any(device.backend == "vulkan" for device in ringlet.list_devices()):
        missing("a Vulkan driver")
    return "vulkan"


def noise(shape: Any, dtype: Any = "float64", seed: int = 1) -> Any:
    random = np.random.default_rng(seed)
    kind = np.dtype(dtype).kind
    if kind in "iub":
        return random.integers(-100 * (kind == "i"), 2 if kind == "b" else 100, shape).astype(dtype)
    real, imaginary = random.standard_normal((2, *np.atleast_1d(shape).astype(int)))
    return np.asarray(real + 1j * imaginary if kind == "c" else real).astype(dtype)


def assert_close(actual: Any, expected: Any, dtype: Any = None, scale: float = 0) -> None:
    """To ten roundings of the whole array's norm, or of `scale` if that is more."""
    actual, expected = np.asarray(actual), np.asarray(expected)
    assert (actual.shape, actual.dtype) == (expected.shape, dtype or expected.dtype)
    size = max(float(np.linalg.norm(expected.ravel())), scale)
    assert np.linalg.norm((actual - expected).ravel()) <= 10 * np.finfo(actual.dtype).eps * size


def run_python(program: str, python: Any = sys.executable, **options: Any) -> str:
    done = subprocess.run(
        [python, "-c", program], capture_output=True, text=True, timeout=300, **options
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return str(done.stdout)
