"""Reads what ringlet-bench --json writes."""

import json
import statistics
from collections.abc import Iterable
from pathlib import Path
from typing import Any

Case = dict[str, Any]
Report = dict[str, Any]

WARM_UPS = 2
TIMED_RUNS = 9


def read(path: Path) -> Report:
    report: Report = json.loads(path.read_text())
    return report


def cases_in(report: Report, group: str) -> list[Case]:
    return [case for case in report.get("cases", []) if group in case["groups"]]


def classes_of(cases: list[Case]) -> dict[str, list[Case]]:
    """In the order of their first cases."""
    classes: dict[str, list[Case]] = {}
    for case in cases:
        classes.setdefault(case["class"], []).append(case)
    return classes


def figure(case: Case, library: str, name: str = "over_copy") -> float | None:
    """`library` is a peer's name, or a back end of Ringlet's without its index."""
    for key, result in case["results"].items():
        if key.split(":")[0] == library and name in result:
            return float(result[name])
    return None


def mean(values: Iterable[float | None]) -> float | None:
    """Geometric. There is none if a value is missing, since a failure must not improve it."""
    every = list(values)
    present = [value for value in every if value is not None]
    return statistics.geometric_mean(present) if present and len(present) == len(every) else None


def result_of(case: Case, seconds: float) -> dict[str, float]:
    return {"seconds": seconds, "over_copy": seconds / case["copy_seconds"]}


def shape_name(case: Case) -> str:
    shape = case["shape"]
    return f"{shape[0]:,}" if len(shape) == 1 else "×".join(map(str, shape))
