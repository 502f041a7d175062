"""ringlet.scipy_backend."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import scipy.fft
import scipy.signal

import ringlet
from support import QUICK, TRANSFORMS, assert_close, noise


def test_scipys_own_tests_pass_on_ringlet(tmp_path: Path) -> None:
    """Those of scipy.fft._pocketfft are left out, as they never reach a back end."""
    paths = [Path(__file__).parent, Path(ringlet.__file__).parents[1]]
    command = [sys.executable, "-m", "pytest", "-q", "-p", "scipy_plugin", "-p", "no:cacheprovider"]
    command += ["--pyargs", "scipy.fft.tests", "--disable-warnings"]
    if QUICK:
        command += ["-k", "not test_identity_ or 1d and backward-0-5 or nd and backward-shape8"]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, paths))}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-5000:] + done.stderr
    *_, summary, last = done.stdout.splitlines()
    report = json.loads(last)
    print(summary, sum(report["served"].values()), "calls served")
    assert set(report["served"]) == {*TRANSFORMS, "fht", "ifht"}
    assert report["declined"] == ["G", "g", "plan"]  # Long double, complex and real.


def test_scipy_signal_runs_on_it() -> None:
    a, b = noise(100), noise(9)
    ringlet.clear_cache()
    with scipy.fft.set_backend(ringlet.scipy_backend, only=True):
        assert_close(scipy.signal.fftconvolve(a, b), np.convolve(a, b))
    assert ringlet.cached_plans() == 3


def test_it_declines_long_double() -> None:
    x = np.ones(4, np.longdouble)
    with scipy.fft.set_backend(ringlet.scipy_backend):
        assert scipy.fft.fft(x).dtype == np.clongdouble
    with scipy.fft.set_backend(ringlet.scipy_backend, only=True):
        with pytest.raises(NotImplementedError):
            scipy.fft.fft(x)
