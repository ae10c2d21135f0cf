"""Counts as rows of a table, a CSV file or JSON."""

import csv
import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TextIO

import msgspec
import numpy as np

from camera_daemon.arrays import Array
from camera_daemon.ops.periods import Zone, local
from camera_daemon.ops.sheets import as_text_cell
from camera_daemon.ops.tally import SUMS, Kind, Series, Shape

FIGURES: dict[Kind, tuple[str, ...]] = {
    "line": ("in", "out"),
    "zone": ("entries", "exits", "mean_occupancy", "peak", "mean_dwell_s"),
    "room": ("peak",),
}
DECIMALS = {"observed": 3, "mean_occupancy": 2, "mean_dwell_s": 1}
WHOLLY_OBSERVED = 1 - 1e-6  # what rounding leaves of all of an interval
Counts = Mapping[Shape, Series]
Cells = list[float | None]


def _ratio(above: Array, below: Array) -> Array:
    return np.asarray(above / np.where(below > 0, below, np.nan))


def figures_of(kind: Kind, series: Series, edges: Sequence[int]) -> dict[str, Array]:
    """NaN where nothing was observed: that is not the same as nobody."""
    known = dict(zip(SUMS[kind], series.sums.T, strict=True)) | {"peak": series.peak}
    if kind == "zone":
        known["mean_occupancy"] = _ratio(known["person_s"], series.observed_s)
        known["mean_dwell_s"] = _ratio(known["dwell_s"], known["exits"])
    seen = (series.observed_s > 0) | series.sums.any(axis=1)
    figures = {name: np.where(seen, known[name], np.nan) for name in FIGURES[kind]}
    return figures | {"observed": np.minimum(series.observed_s / np.diff(edges), 1)}


def _plain(name: str, values: Array) -> Cells:
    decimals = DECIMALS.get(name)
    if name == "observed":  # 1 must mean all of it, and 0 none
        is_partial = (values > 0) & (values < WHOLLY_OBSERVED)
        values = np.where(is_partial, values.clip(0.001, 0.999), values)
    rounded = np.nan_to_num(values).round(decimals or 0).astype(float if decimals else int)
    cells: Cells = np.where(np.isnan(values), np.array(None), rounded).tolist()
    return cells


def plain_figures(kind: Kind, series: Series, edges: Sequence[int]) -> dict[str, Cells]:
    """Rounded, and None where there is no figure."""
    return {name: _plain(name, row) for name, row in figures_of(kind, series, edges).items()}


def _rows(counts: Counts, edges: Sequence[int], zone: Zone) -> Iterator[dict[str, Any]]:
    times = [local(edge, zone).isoformat() for edge in edges]
    columns = []
    for shape, series in counts.items():
        figures = plain_figures(shape.kind, series, edges)
        cells = zip(*figures.values(), strict=True)
        columns.append((shape, ("start", "end", "kind", "name", *figures), cells))
    for start, end in itertools.pairwise(times):
        for shape, keys, cells in columns:
            yield dict(zip(keys, (start, end, *shape, *next(cells)), strict=True))


def write_json(counts: Counts, edges: Sequence[int], zone: Zone, out: TextIO) -> None:
    out.write("[")
    for number, row in enumerate(_rows(counts, edges, zone)):
        out.write(f"{',' if number else ''}\n{msgspec.json.encode(row).decode()}")
    out.write("\n]\n")


def write_csv(counts: Counts, edges: Sequence[int], zone: Zone, out: TextIO) -> None:
    columns = ("start", "end", "kind", "name", *FIGURES["line"], *FIGURES["zone"], "observed")
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(columns)
    for row in _rows(counts, edges, zone):
        row["name"] = as_text_cell(row["name"])
        writer.writerow(map(row.get, columns))


def percent(share: float) -> str:
    """100% must mean all of it, and 0% none."""
    return f"{min(max(share, 0.01), 0.99) if 0 < share < WHOLLY_OBSERVED else share:.0%}"


def write_table(counts: Counts, edges: Sequence[int], zone: Zone, out: TextIO) -> None:
    """A table for each kind. Rich would take a minute to lay out a year."""
    from rich.cells import cell_len

    is_daily = all(local(edge, zone).strftime("%H%M") == "0000" for edge in edges[:-1])
    form = "%Y-%m-%d" if is_daily else "%Y-%m-%d %H:%M %Z"
    starts = ["start", *(local(edge, zone).strftime(form) for edge in edges[:-1])]
    time_width = max(map(len, starts))
    for number, (kind, group) in enumerate(itertools.groupby(counts, lambda shape: shape.kind)):
        shapes, headings = list(group), (*FIGURES[kind], "observed")
        names = [kind, *(shape.name for shape in shapes)]
        names = [name + " " * (max(map(cell_len, names)) - cell_len(name)) for name in names]
        cells = "".join(f"  {{:>{max(len(heading), 7)}}}" for heading in headings)
        line = f"{{:{time_width}}}  {{}}{cells}\n".format
        out.write("\n" * bool(number) + line(starts[0], names[0], *headings))
        texts = [_texts(figures_of(kind, counts[shape], edges)) for shape in shapes]
        for start in starts[1:]:
            for name, text in zip(names[1:], texts, strict=True):
                out.write(line(start, name, *next(text)))


def _texts(figures: dict[str, Array]) -> Iterator[tuple[str, ...]]:
    def column(name: str) -> Iterator[str]:
        form = percent if name == "observed" else f"{{:.{DECIMALS.get(name, 0)}f}}".format
        return (form(value) if value == value else "-" for value in figures[name].tolist())

    return zip(*map(column, figures), strict=True)
