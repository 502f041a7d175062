"""Times the peers that are Python packages on the cases of a report, and adds their results to it.

They are VkFFT (pyvkfft, with CuPy) for the transforms, CuPy for the DCTs and PyTorch for the
spectrogram. One that is not installed is left out.
"""

import argparse
import importlib
import importlib.util
import json
import sys
from pathlib import Path

import reports

# The peer, its script, the packages that it needs, and the kinds of case that it takes.
PEERS = [
    ("VkFFT", "vkfft_transforms", ["pyvkfft", "cupy"], ["c2c", "r2c"]),
    ("CuPy", "cupy_dct", ["cupy"], ["dct2"]),
    ("PyTorch", "torch_spectrogram", ["torch"], ["power"]),
]


def is_comparable(case: reports.Case) -> bool:
    return not case["inverse"] and not case["class"].startswith(("lone", "pow2-sweep"))


def print_results(peer: str, cases: list[reports.Case]) -> None:
    print(f"\nTimes over a copy{peer:>28}  Ringlet")
    for case in cases:
        name = f"{case['class']} {case['precision']} {reports.shape_name(case)}"
        figures = (reports.figure(case, library) for library in (peer, "cuda"))
        cells = "".join(f"{value:9.2f}" if value else "   FAILED" for value in figures)
        print(f"{name:36}{cells} {case['results'][peer].get('failure', '')}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report", type=Path, help="the file that ringlet-bench --json wrote")
    path: Path = parser.parse_args().report
    report = reports.read(path)
    cards = [name for name in report.get("devices", []) if name.startswith("cuda:")]
    failed = False
    for peer, script, packages, kinds in PEERS:
        cases = [c for c in report.get("cases", []) if c["kind"] in kinds and is_comparable(c)]
        if not cards or not cases:
            continue
        if not all(map(importlib.util.find_spec, packages)):
            print(f"{peer} was not timed. That takes the packages {' and '.join(packages)}.")
            continue
        print(f"Timing {peer} on {len(cases)} cases.", file=sys.stderr)
        module = importlib.import_module(script)
        results = module.measure(cases, int(cards[0].split(":")[1]))
        for case, result in zip(cases, results, strict=True):
            case["results"][peer] = result
            failed = failed or "failure" in result
        report.setdefault("peers", {})[peer] = module.version()
        path.write_text(json.dumps(report, indent=1) + "\n")
        print_results(peer, cases)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
