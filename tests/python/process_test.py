"""Threads, the cache's bound, and fork."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np

import ringlet
from support import assert_close, noise, run_python, vulkan


def test_the_gil_is_released() -> None:
    """With no forced switches, the other thread runs only when this one lets go."""
    x = noise((64, 4096))
    out = ringlet.fft.fft(x)
    ringlet.fft.fft(x, out=out)
    start, seen = threading.Event(), []
    other = threading.Thread(target=lambda: seen.append(start.wait()))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        other.start()
        start.set()
        for _ in range(5000):
            if not seen:
                ringlet.fft.fft(x, out=out)
        assert seen
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_threads_share_a_bounded_cache() -> None:
    def work(seed: int) -> None:
        for length in np.random.default_rng(seed).permutation(np.arange(1, 400)):
            x = noise(length, seed=seed)
            assert_close(ringlet.fft.fft(x), np.fft.fft(x))
            assert ringlet.cached_plans() <= 256

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    assert ringlet.cached_plans() == 256
    ringlet.clear_cache()
    assert ringlet.cached_plans() == 0


def test_a_repeated_call_keeps_one_plan_and_no_array() -> None:
    ringlet.clear_cache()
    for x in (noise(8), noise(8, "i4")):
        references = sys.getrefcount(x)
        for n in (8, np.int32(8), 8):
            ringlet.fft.fft(x, n)
        assert (ringlet.cached_plans(), sys.getrefcount(x)) == (1, references)


FORKING = """
import os, signal, threading, numpy as np, ringlet
import numpy.fft  # Else a thread may hold the lock of its lazy import during the fork.

def in_child(check):
    child = os.fork()
    if child == 0:
        signal.alarm(100)
        check()
        raise SystemExit  # Through the interpreter's whole shutdown.
    assert os.waitpid(child, 0)[1] == 0
"""


def test_fork_while_other_threads_compute() -> None:
    run_python(
        FORKING
        + """
x = np.random.default_rng(1).standard_normal((128, 1024))
plan = ringlet.plan_transform("fft", x, axes=1, device=ringlet.Device("cpu", threads=3))

def check(n=1024):
    assert np.allclose(plan(x), np.fft.fft(x))
    assert np.allclose(ringlet.fft.fft(x, n, workers=2), np.fft.fft(x, n))

def keep_busy(n):
    while not done:
        check(n := n % 500 + 7)

done = False
threads = [threading.Thread(target=keep_busy, args=(n,)) for n in (1, 2)]
for thread in threads:
    thread.start()
try:
    for _ in range(8):
        in_child(check)
finally:
    done = True
"""
    )


def test_a_gpu_from_before_the_fork_is_refused() -> None:
    run_python(
        FORKING
        + f"""
x = np.ones(8, "f4")
plan = ringlet.plan_transform("fft", x, device="{vulkan()}")
calls = [lambda: plan(x), lambda: ringlet.fft.fft(x, device="vulkan")]

def check():
    for call in calls:
        try:
            call()
        except ringlet.DeviceError as error:
            assert "spawn" in str(error)
        else:
            raise AssertionError("the GPU was used")
    assert ringlet.fft.fft(np.ones((1 << 18, 8)))[0, 0] == 8

for _ in range(2):
    assert all(call()[0] == 8 for call in calls)
    in_child(check)
"""
    )


def test_the_interpreter_exits_while_a_daemon_thread_computes() -> None:
    run_python("""
import threading, numpy as np, ringlet

def keep_busy():
    while True:
        ringlet.fft.fft(np.ones((8, 512)))
        started.set()

started = threading.Event()
for _ in range(8):
    threading.Thread(target=keep_busy, daemon=True).start()
started.wait()
""")
