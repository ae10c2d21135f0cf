"""The heat map and the flows, drawn in the camera's view but without its picture."""

from collections.abc import Iterator

import numpy as np

from camera_daemon.arrays import Array
from camera_daemon.geometry import corners
from camera_daemon.ops.movement import CELLS, Flow, Movement
from camera_daemon.ops.report.markup import Markup, tag
from camera_daemon.settings import Config

WIDTH = 480
HEAT = ("#fdf0c8", "#fddc8f", "#fbbc5e", "#f6943f", "#e8672f", "#c93d2b", "#9a1f33")
FLOW_COLOURS = ("#1f6fb5", "#d9730d", "#2a8a5b", "#8456b5", "#c23b62", "#5b6b7a")
KEEP_RIGHT = 11  # so that flows along one route do not hide each other


def _points(points: Array) -> str:
    return " ".join(f"{x:.0f},{y:.0f}" for x, y in points)


def _name(name: str, place: Array, size: Array) -> Markup:
    x, y = np.clip(place, (6, 15), size - 6).tolist()
    anchor = "start" if x < 0.2 * size[0] else "end" if x > 0.8 * size[0] else "middle"
    short = name if len(name) <= 24 else f"{name[:23]}…"
    return tag("text", short, x=x, y=y, text_anchor=anchor, class_="name")


def _shapes(config: Config, size: Array) -> Iterator[Markup]:
    named = [("polygon", zone.name, corners(zone) * size) for zone in config.zones]
    named += [("polyline", line.name, size * line.points) for line in config.lines]
    for kind, name, points in named:
        yield tag(kind, tag("title", name), points=_points(points), class_="shape")
    for kind, name, points in named if len(named) <= 12 else ():
        x = points[:, 0].mean() if kind == "polygon" else points[points[:, 1].argmin(), 0]
        yield _name(name, np.array([x, points[:, 1].min() - 6]), size)


def _view(size: Array, label: str, *children: Markup) -> Markup:
    box = f"0 0 {size[0]:.0f} {size[1]:.0f}"
    return tag("svg", *children, viewBox=box, class_="map", role="img", aria_label=label)


def heat_map(movement: Movement, config: Config, aspect: float) -> Markup:
    size = np.array([WIDTH, WIDTH / aspect])
    # The root keeps the aisles visible beside a place where people stand.
    warmth = np.sqrt(movement.seconds / max(movement.seconds.max(), 1e-9)) * len(HEAT)
    layers = []
    for level, colour in enumerate(HEAT):
        cells = "".join(f"M{x} {y}h1v1h-1z" for y, x in np.argwhere(warmth > max(level, 0.3)))
        layers.append(tag("path", d=cells, fill=colour))
    scaled = tag("g", *layers, transform=f"scale({size[0] / CELLS:g} {size[1] / CELLS:g})")
    blur = tag("filter", tag("feGaussianBlur", stdDeviation=0.5 * WIDTH / CELLS), id="soft")
    blurred = tag("g", scaled, filter="url(#soft)")
    view = _view(size, "heat map", blur, blurred, *_shapes(config, size))
    ramp = tag("i", class_="ramp", style=f"background:linear-gradient(90deg,{','.join(HEAT)})")
    return tag("div", view, tag("p", tag("span", "less time ", ramp, "more"), class_="legend"))


def _arrow(flow: Flow, rank: int, thickness: float, size: Array) -> tuple[Markup, Markup]:
    path, colour = (0.03 + 0.94 * flow.path) * size, FLOW_COLOURS[rank]
    ahead = np.gradient(path, axis=0)
    ahead /= np.linalg.norm(ahead, axis=1, keepdims=True) + 1e-9
    right = ahead[:, ::-1] * (-1, 1)
    path += (KEEP_RIGHT + 3 * rank) * right
    reach = 5 + 0.7 * thickness
    base = path[-1] - 1.6 * reach * ahead[-1]
    knots = np.vstack([path[:-1], base])
    middles = np.vstack([(knots[1:-2] + knots[2:-1]) / 2, base])
    bends = zip(knots[1:-1], middles, strict=True)
    curve = "".join(f"Q{_points(np.array(bend))}" for bend in bends)
    outline = f"M{_points(knots[:1])}{curve}"
    shaft = tag("path", d=outline, stroke=colour, stroke_width=thickness, class_="flow")
    head = np.array([path[-1], base + reach * right[-1], base - reach * right[-1]])
    return shaft, tag("polygon", points=_points(head), fill=colour, stroke="white")


def flow_map(movement: Movement, config: Config, aspect: float) -> Markup:
    size, arrows, keys = np.array([WIDTH, WIDTH / aspect]), [], list[str]()
    for rank, flow in enumerate(movement.flows):
        arrows.append(_arrow(flow, rank, 2 + 9 * flow.people / movement.flows[0].people, size))
        text = f"{flow.people:,} ({flow.people / movement.people:.0%})"
        keys.append(tag("span", tag("i", style=f"background:{FLOW_COLOURS[rank]}"), text))
    legend = tag("p", *keys or ["No route was taken often enough."], class_="legend")
    shafts, heads = ([arrow[part] for arrow in arrows] for part in (0, 1))
    return tag("div", _view(size, "main flows", *shafts, *heads, *_shapes(config, size)), legend)
