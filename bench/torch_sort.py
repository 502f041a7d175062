"""Times torch.sort on the rows in a report of ringlet-bench-gpu-sort."""

import argparse
import functools
import json
from pathlib import Path

import torch
from torch_spectrogram import median_seconds


def time_sort(rows: int, length: int) -> float:
    """The faster of the stable and the unstable sort."""
    torch.manual_seed(1)
    keys = 2 * torch.rand(rows, length, device="cuda") - 1
    return min(
        median_seconds(functools.partial(torch.sort, keys, stable=stable))
        for stable in (True, False)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report", type=Path, help="what ringlet-bench-gpu-sort --json wrote")
    cases = json.loads(parser.parse_args().report.read_text())
    print(f"PyTorch {torch.__version__}. Microseconds, and its time over Ringlet's on CUDA.")
    for case in cases:
        if case["kind"] == "rows":
            seconds = time_sort(case["rows"], case["length"])
            shape = f"{case['rows']:17}{case['length']:11}"
            print(f"{shape}{seconds * 1e6:10.1f}{seconds / case['CUDA']:7.2f}")


if __name__ == "__main__":
    main()
