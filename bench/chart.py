"""Draws every case of the suite in a report of ringlet-bench, and each class's mean."""

import argparse
import sys
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from reports import Case, cases_in, classes_of, figure, mean, read, shape_name

# Each library's label, colour and marker.
STYLES = {
    "cuFFT": ("cuFFT", "#8a8f98", "s"),
    "VkFFT": ("VkFFT", "#e69f00", "^"),
    "cuda": ("Ringlet", "#0072b2", "o"),
}


def draw_means(axes: Any, cases: list[Case]) -> None:
    groups = classes_of(cases) | {f"all {len(cases)}": cases}
    for place, (library, (label, colour, _)) in enumerate(STYLES.items()):
        means = [mean(figure(case, library) for case in group) for group in groups.values()]
        drawn = [(x + 0.28 * (place - 1), value) for x, value in enumerate(means) if value]
        if drawn:
            bars = axes.bar(*zip(*drawn, strict=True), width=0.27, color=colour, label=label)
            axes.bar_label(bars, fmt="%.2f", fontsize=8, padding=2)
    axes.set_xticks(range(len(groups)), list(groups))
    axes.set_xlim(-0.6, len(groups) - 0.4)
    axes.margins(y=0.08)
    axes.set_ylabel("Geometric mean")
    axes.legend(frameon=False, ncols=len(STYLES), loc="upper right")


def draw_cases(axes: Any, cases: list[Case]) -> None:
    for library, (_, colour, marker) in STYLES.items():
        values = [figure(case, library) or float("nan") for case in cases]
        axes.plot(values, linestyle="", color=colour, marker=marker, markersize=4.5)
    start = 0
    for number, (name, group) in enumerate(classes_of(cases).items()):
        if number % 2:
            axes.axvspan(start - 0.5, start + len(group) - 0.5, color="#f1f2f4", zorder=0)
        middle = start + (len(group) - 1) / 2
        axes.text(middle, 1.01, name, transform=axes.get_xaxis_transform(), ha="center")
        start += len(group)
    axes.set_xticks(range(len(cases)), map(shape_name, cases), rotation=90, fontsize=7.5)
    axes.set_xlim(-0.7, len(cases) - 0.3)
    axes.set_yscale("log")
    ticks = [1, 1.5, 2, 3, 5, 10, 20]
    axes.set_yticks(ticks, map(str, ticks))
    axes.minorticks_off()
    axes.grid(axis="y", linewidth=0.4)
    axes.set_ylabel("Each case")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report", type=Path, help="the file that ringlet-bench --json wrote")
    parser.add_argument("picture", type=Path, help="such as docs/performance.png")
    arguments = parser.parse_args()
    report = read(arguments.report)
    cases = cases_in(report, "suite")
    cards = [name for key, name in report["devices"].items() if key.startswith("cuda:")]
    if not cases or not cards:
        sys.exit(f"{arguments.report} has no case of the suite on CUDA.")

    picture = Figure(figsize=(11, 7.5), layout="constrained")
    picture.suptitle(f"Time over a copy on {cards[0]}: lower is faster, and 1 is the floor")
    above, below = picture.subplots(2, height_ratios=[2, 3], gridspec_kw={"hspace": 0.08})
    draw_means(above, cases)
    draw_cases(below, cases)
    for axes in (above, below):
        axes.axhline(1, color="black", linewidth=0.6, zorder=1)
        axes.spines[["top", "right"]].set_visible(False)
    picture.savefig(arguments.picture, dpi=110, metadata={"Software": None})


if __name__ == "__main__":
    main()
