"""PyTorch's power spectrogram (stft, abs, square), for peers.py."""

import statistics
from collections.abc import Callable
from typing import Any

import torch
from reports import TIMED_RUNS, WARM_UPS, Case, result_of

LARGEST_ERROR = 1e-5


def median_seconds(launch: Callable[[], object]) -> float:
    """Nothing waits until the end, so the host stays ahead and its delays are not counted."""
    events = [
        (torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True))
        for _ in range(WARM_UPS + TIMED_RUNS)
    ]
    for start, end in events:
        start.record()
        launch()
        end.record()
    torch.cuda.synchronize()
    milliseconds = [float(start.elapsed_time(end)) for start, end in events[WARM_UPS:]]
    return statistics.median(milliseconds) / 1000


def measure_one(case: Case) -> dict[str, Any]:
    length, step = case["window"], case["step"]
    torch.manual_seed(1)
    signals = 2 * torch.rand(case["batch"], case["shape"][0], device="cuda") - 1
    window = torch.hann_window(length, device="cuda")

    def powers() -> torch.Tensor:
        bins = torch.stft(signals, length, step, window=window, center=False, return_complex=True)
        return bins.abs().square()

    frames = signals[-1].cpu().double().unfold(0, length, step) * window.cpu().double()
    expected = torch.fft.rfft(frames).abs().square().T
    error = float((powers()[-1].cpu() - expected).norm() / expected.norm())
    if not error <= LARGEST_ERROR:
        return {"failure": f"wrong result: the relative error is {error}"}
    return result_of(case, median_seconds(powers))


def measure(cases: list[Case], card: int) -> list[dict[str, Any]]:
    if not torch.cuda.is_available():
        return [{"failure": "this build of PyTorch has no CUDA"} for _ in cases]
    torch.cuda.set_device(card)
    return [measure_one(case) for case in cases]


def version() -> str:
    return str(torch.__version__)
