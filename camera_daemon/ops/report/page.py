"""Lays out the report."""

import math
from collections.abc import Iterator
from importlib import resources

from camera_daemon.messages import DWELL_EDGES_S
from camera_daemon.ops.count_rows import FIGURES, figures_of, percent
from camera_daemon.ops.manual_count import Comparison
from camera_daemon.ops.periods import Period, Zone, local
from camera_daemon.ops.report.bars import WELL_OBSERVED, bar_chart
from camera_daemon.ops.report.facts import Facts, Grouped
from camera_daemon.ops.report.maps import flow_map, heat_map
from camera_daemon.ops.report.markup import Markup, card, grid, note, section, table, tag
from camera_daemon.ops.tally import Kind, Shape
from camera_daemon.settings import Config

HEAD = Markup(
    '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
    '<meta http-equiv="Content-Security-Policy"'
    " content=\"default-src 'none'; style-src 'unsafe-inline'\">"
)
FOOTNOTE = "Observed is the share of the time in which the sensor could see. No gap is filled in."
CHARTED: dict[Kind, tuple[str, ...]] = {
    "line": ("in", "out"),
    "zone": ("entries",),
    "room": ("peak",),
}


def _span(period: Period, zone: Zone) -> str:
    start, end = (local(edge, zone) for edge in period)
    if f"{start:%H%M}{end:%H%M}" == "00000000":
        days = dict.fromkeys(f"{at.day} {at:%b %Y}" for at in (start, local(period.end - 1, zone)))
        return " to ".join(days)
    end_day = "" if start.date() == end.date() else f"{end.day} {end:%b %Y}, "
    return f"{start.day} {start:%b %Y, %H:%M} to {end_day}{end:%H:%M}"


def _duration(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 60 else f"{round(seconds / 60, 1):g} min"


def _cell(figure: str, value: float) -> str:
    if math.isnan(value):
        return "\N{EN DASH}"
    if figure == "observed":
        return tag("span", percent(value), class_="short" if value < WELL_OBSERVED else "full")
    if figure == "mean_dwell_s":
        return _duration(value)
    return f"{value:,.2f}" if figure == "mean_occupancy" else f"{value:,.0f}"


def _chart(shape: Shape, grouped: Grouped, by: str) -> Markup:
    figures = figures_of(shape.kind, grouped.counts[shape], grouped.edges)
    series = {name: figures[name] for name in CHARTED[shape.kind]}
    return card(f"{shape.name}, by {by}", bar_chart(grouped.labels, series, figures["observed"]))


def _dwell(shape: Shape, whole: Grouped) -> Markup:
    edges = [_duration(edge).replace(" min", "m").replace(" ", "") for edge in DWELL_EDGES_S]
    labels = [f"{low} to {high}" for low, high in zip(["0", *edges], edges, strict=False)]
    labels.append(f"over {edges[-1]}")
    visits = {"visits": whole.counts[shape].sums[0, -len(labels) :]}
    return card(f"{shape.name}, dwell time", bar_chart(labels, visits, edge_labels=edges))


def _counts(kind: Kind, facts: Facts) -> Iterator[Markup]:
    whole, rows, cards = facts.whole, [], []
    for shape in (shape for shape in whole.counts if shape.kind == kind):
        figures = figures_of(kind, whole.counts[shape], whole.edges)
        rows.append([shape.name, *(_cell(name, value) for name, [value] in figures.items())])
        cards.append(_chart(shape, facts.over_time, "day" if facts.by_hour_of_day else "hour"))
        if facts.by_hour_of_day:
            cards.append(_chart(shape, facts.by_hour_of_day, "hour of the day"))
        if kind == "zone":
            cards.append(_dwell(shape, whole))
    headings = [name.removesuffix("_s").replace("_", " ") for name in FIGURES[kind]]
    if rows:
        yield section(f"{kind.title()}s", table([kind, *headings, "observed"], rows), grid(*cards))


def _movement(facts: Facts, config: Config, aspect: float) -> Markup:
    if not (movement := facts.movement):
        return section("Movement", note("The journal holds too few paths from this period."))
    heat = card("Where people spent their time", heat_map(movement, config, aspect))
    flows = card("Main flows, in people", flow_map(movement, config, aspect))
    source = f"From {movement.people:,} paths, {_span(movement.period, facts.zone)}"
    return section("Movement", note(f"{source}, as the camera sees them."), grid(heat, flows))


def verdict(comparison: Comparison) -> str:
    sensor, manual = comparison.sensor, comparison.manual
    text = f"The sensor counted {sensor:,}, and the manual count is {manual:,}."
    if comparison.error is not None:
        text += f" Row by row, the errors add up to {comparison.error:.1%} of the manual count."
    if gaps := sum(row.observed < WELL_OBSERVED for row in comparison.rows):
        text += f" The sensor did not fully observe {gaps} of the {len(comparison.rows)} rows."
    return text


def _manual(comparison: Comparison, zone: Zone) -> Markup:
    headings = ("line", "period", "direction", "manual", "sensor", "difference", "observed")
    rows = (
        (
            *(row.line, _span(row.period, zone), row.direction),
            *(f"{row.manual:,}", f"{row.sensor:,}"),
            f"{row.sensor - row.manual:+,}" if row.sensor != row.manual else "0",
            _cell("observed", row.observed),
        )
        for row in comparison.rows
    )
    summary = tag("p", verdict(comparison))
    return section("Against the manual count", summary, table(headings, rows, texts=3))


def page(facts: Facts, config: Config, aspect: float) -> str:
    title = f"People counts: {config.sensor}" if config.sensor else "People counts"
    zone_name = config.timezone or local(facts.period.start, None).tzname()
    main = tag(
        "main",
        tag("h1", title),
        note(f"{_span(facts.period, facts.zone)} ({zone_name})"),
        *([_manual(facts.comparison, facts.zone)] if facts.comparison else []),
        *_counts("line", facts),
        _movement(facts, config, aspect),
        *_counts("zone", facts),
        *_counts("room", facts),
        note(FOOTNOTE),
    )
    style = Markup(resources.files(__package__).joinpath("style.css").read_text("utf-8"))
    head = tag("head", HEAD, tag("title", title), tag("style", style))
    return f"<!doctype html>\n{tag('html', head, tag('body', main), lang='en')}\n"
