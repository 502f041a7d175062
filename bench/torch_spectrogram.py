"""Times PyTorch on the spectrogram in a report of ringlet-bench, and adds the result to it."""

import argparse
import json
import statistics
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

WARM_UPS = 2
TIMED_RUNS = 9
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


def time_spectrogram(case: dict[str, Any]) -> float:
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
        sys.exit(f"PyTorch gave a wrong result: the relative error is {error}")
    return median_seconds(powers)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report", type=Path, help="the file that ringlet-bench --json wrote")
    path: Path = parser.parse_args().report
    report = json.loads(path.read_text())
    cards = [name for name in report["devices"] if name.startswith("cuda:")]
    cases = [case for case in report.get("cases", []) if case["class"] == "spectrogram"]
    if not cards or not cases or not torch.cuda.is_available():
        print("PyTorch was not timed: that takes a spectrogram on CUDA, and its CUDA build.")
        return
    torch.cuda.set_device(cards[0])
    for case in cases:
        seconds = time_spectrogram(case)
        results = case["results"]
        results["PyTorch"] = {"seconds": seconds, "over_copy": seconds / case["copy_seconds"]}
        print(f"\nThe spectrogram beside PyTorch {torch.__version__} (stft, abs, square)")
        for name, result in results.items():
            if "seconds" in result:
                times = f"{result['over_copy']:6.2f} / copy {result['seconds'] / seconds:7.3f}"
                print(f"{name:12}{times} / PyTorch")
    path.write_text(json.dumps(report, indent=1) + "\n")


if __name__ == "__main__":
    main()
