"""Bar charts. Places are in per cent, so a chart fills any width and its text keeps its size."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from camera_daemon.arrays import Array
from camera_daemon.ops.count_rows import WHOLLY_OBSERVED, percent
from camera_daemon.ops.report.markup import Markup, tag

HEIGHT = 150
MOST_LABELS, MOST_TIPS = 8, 100
WELL_OBSERVED = 0.98
COLOURS = ("first", "second")


def _grid_step(highest: float) -> int:
    """A round number, of which four or fewer reach the highest bar."""
    steps = (digit * 10**power for power in itertools.count() for digit in (1, 2, 5))
    return int(next(step for step in steps if 4 * step >= highest))


def _plot(series: Mapping[str, Array], top: float, observed: Array) -> Iterator[Markup]:
    """One unit across for each interval."""
    missing = np.ceil(3 * (1 - observed)) * (observed < WELL_OBSERVED)
    for thirds in (1, 2, 3):
        gaps = (f"M{at} 0h1V{HEIGHT}h-1z" for at in np.flatnonzero(missing == thirds))
        yield tag("path", d="".join(gaps), opacity=thirds / 3, class_="gap")
    width = 0.8 / len(series)
    for number, values in enumerate(series.values()):
        bars = (
            f"M{at + 0.1 + number * width:.1f} {HEIGHT}v{-HEIGHT * values[at] / top:.1f}"
            f"h{width:g}V{HEIGHT}z"
            for at in np.flatnonzero(values > 0)
        )
        yield tag("path", d="".join(bars), class_=COLOURS[number])


def _tips(labels: Sequence[str], series: Mapping[str, Array], observed: Array) -> Iterator[Markup]:
    for at, label in enumerate(labels):
        figures = [f"{name} {row[at]:,.0f}" for name, row in series.items() if row[at] >= 0]
        if observed[at] < WHOLLY_OBSERVED:
            figures.append(f"{percent(observed[at])} observed")
        tip = tag("title", f"{label}: {', '.join(figures)}")
        yield tag("rect", tip, x=at, width=1, height=HEIGHT, class_="tip")


def bar_chart(
    labels: Sequence[str],
    series: Mapping[str, Array],
    observed: Array | None = None,
    edge_labels: Sequence[str] = (),
) -> Markup:
    """With `edge_labels`, the axis names the borders between the bars, as for a histogram."""
    count = len(labels)
    observed = np.ones(count) if observed is None else observed
    highest = max(max(np.nan_to_num(values).max() for values in series.values()), 1)
    step = _grid_step(highest)
    top, axes = step * math.ceil(highest / step), list[Markup]()
    for level in range(0, top + 1, step):
        y = HEIGHT * (1 - level / top)
        text = f"{level // 1000}k" if step >= 1000 and level else str(level)
        axes += tag("line", x2="100%", y1=y, y2=y), tag("text", text, x=-6, y=y + 4, class_="level")
    marks = [(at + 0.5, labels[at]) for at in range(0, count, math.ceil(count / MOST_LABELS))]
    for number, (at, text) in enumerate(list(enumerate(edge_labels, 1)) or marks):
        style = "minor" if number % 2 else "major"
        axes.append(tag("text", text, x=f"{100 * at / count:.2f}%", y=HEIGHT + 17, class_=style))
    plot = tag(
        "svg",
        *_plot(series, top, observed),
        *(_tips(labels, series, observed) if count <= MOST_TIPS else ()),
        viewBox=f"0 0 {count} {HEIGHT}",
        preserveAspectRatio="none",
    )
    keys = dict(zip(COLOURS, series, strict=False))
    if (observed < WELL_OBSERVED).any():
        keys["gap"] = "not fully observed"
    legend = (tag("span", tag("i", class_=colour), name) for colour, name in keys.items())
    chart = tag("svg", *axes, plot, height=HEIGHT, role="img", aria_label=" and ".join(series))
    return tag("div", tag("p", *legend, class_="legend"), chart, class_="bars")
