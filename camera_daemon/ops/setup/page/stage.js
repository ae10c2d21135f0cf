// Draws over the picture, in pixels of the screen, so that handles keep their size.

import { byId, svg } from "./dom.js";
import { draft, spelling } from "./draft.js";
import { live } from "./live.js";
import { FLOOR, NOUNS, between, cornersOf, distance, edgesOf, isArea } from "./shapes.js";

const picture = byId("picture");
let size = [1, 1];
let sketch = null;
let grid = [];
let figures = new Map();

export const toPixels = ([x, y]) => [x * size[0], y * size[1]];
export const toFractions = ([x, y]) => [x / size[0], y / size[1]];
const listed = (places) => places.map(toPixels).join(" ");
const dot = ([cx, cy], r, name) => svg("circle", { cx, cy, r, class: name });
const stroked = (tag, shape) => ["shadow", "outline"].map((c) => svg(tag, { ...shape, class: c }));

function label(text, [x, y]) {
  const short = text.length > 48 ? `${text.slice(0, 47)}…` : text;
  const half = Math.min(4 * short.length, size[0] / 2);
  const within = (value, margin, most) => Math.min(Math.max(value, margin), most - margin);
  return svg("text", { x: within(x, half, size[0]), y: within(y, 12, size[1]) }, short);
}

/** `in` is the direction (dy, -dx). It stands beside the handle in the edge's middle. */
function inArrow(edges) {
  const [from, to] = edges.reduce((a, b) => (distance(...b) > distance(...a) ? b : a));
  const length = distance(from, to) || 1;
  const [dx, dy] = [(to[0] - from[0]) / length, (to[1] - from[1]) / length];
  const [x, y] = between(from, to);
  const at = (inward, along = 0) => [x + inward * dy + along * dx, y - inward * dx + along * dy];
  const d = `M${at(0)}L${at(30)}M${at(22, -6)}L${at(30)}L${at(22, 6)}`;
  return [...stroked("path", { d }), label("in", at(44))];
}

function caption({ kind, shape, index, count }, corners) {
  const mean = (axis) => corners.reduce((sum, corner) => sum + corner[axis], 0) / corners.length;
  const [x, y] = corners.reduce((a, b) => (b[1] < a[1] ? b : a));
  if (kind === FLOOR) return [label(`${index + 1}`, [x, y - 17])];
  if (!isArea(kind)) return [label(count ? `${shape.name}: ${count}` : shape.name, [x, y - 18])];
  const rows = count ? [shape.name, count.split(",")[0]] : [shape.name];
  return rows.map((row, at) => label(row, [mean(0), mean(1) + 16 * at - 8 * (rows.length - 1)]));
}

/** All that a shape's figure depends on. */
function lookOf(kind, shape, index, saved) {
  const isSelected = draft.shape === shape;
  const isCrowded = kind === "zones" && live.health?.zones[shape.name]?.crowded;
  const isSaved = saved.has(spelling(shape));
  const names = `${NOUNS[kind]} ${isSaved ? "" : "unsaved"} ${isCrowded ? "crowded" : ""}`;
  const [chosen, count] = [isSelected && draft.selected.corner, live.count(kind, shape.name)];
  return { kind, shape, index, names, isSelected, chosen, count, size };
}

function figure(look) {
  const { kind, isSelected } = look;
  const corners = cornersOf(kind, look.shape).map(toPixels);
  const edges = edgesOf(kind, corners);
  const parts = stroked(isArea(kind) ? "polygon" : "polyline", { points: corners.join(" ") });
  if (kind === "lines") parts.push(...inArrow(edges));
  if (isSelected) parts.push(...edges.map((edge) => dot(between(...edge), 4.5, "middle")));
  if (isSelected || kind === FLOOR) {
    const name = (own) => (own === look.chosen ? "corner chosen" : "corner");
    parts.push(...corners.map((corner, own) => dot(corner, isSelected ? 7 : 5, name(own))));
  }
  return svg("g", { class: look.names }, ...parts, ...caption(look, corners));
}

/** Touches only the figures that have changed, since there may be hundreds. */
export function drawShapes() {
  const outdated = figures;
  figures = new Map();
  let following = null;
  for (const kind of Object.keys(NOUNS).reverse()) {
    const saved = new Set(draft.base[kind].map(spelling));
    for (const [index, shape] of [...draft.layout[kind].entries()].reverse()) {
      const look = lookOf(kind, shape, index, saved);
      const key = JSON.stringify(look);
      following = outdated.get(key) ?? byId("drawing").insertBefore(figure(look), following);
      figures.set(key, following);
      outdated.delete(key);
    }
  }
  for (const element of outdated.values()) element.remove();
}

/** The shape that is being drawn, or null. */
export function drawSketch(own) {
  sketch = own;
  if (!sketch) return byId("sketch").replaceChildren();
  const points = listed(sketch.corners);
  const outline = stroked(sketch.isClosed ? "polygon" : "polyline", { points });
  const dots = sketch.corners.map((corner) => dot(toPixels(corner), 6, "corner"));
  const names = `${NOUNS[sketch.kind]} unsaved`;
  byId("sketch").replaceChildren(svg("g", { class: names }, ...outline, ...dots));
}

export function drawGrid(lines) {
  grid = lines;
  byId("grid").replaceChildren(...grid.map((ends) => svg("polyline", { points: listed(ends) })));
}

export function drawPeople() {
  const trails = [...live.trails.values()].map((trail) =>
    svg("polyline", { points: listed(trail.map((step) => step.foot)), class: "trail" }),
  );
  const boxes = live.tracks.map(({ box, seen }) => {
    const [[x, y], [right, bottom]] = [toPixels(box), toPixels(box.slice(2))];
    const name = seen ? "seen" : "predicted";
    return svg("rect", { x, y, width: right - x, height: bottom - y, rx: 3, class: name });
  });
  const speeds = live.tracks
    .filter((track) => "speed_m_s" in track)
    .map(({ box, foot, speed_m_s: speed }) => {
      const [x, y] = toPixels([foot[0], box[1]]);
      return label(`${speed.toFixed(1)} m/s`, [x, y - 11]);
    });
  byId("people").replaceChildren(...trails, ...boxes, ...speeds);
}

new ResizeObserver(([{ contentRect }]) => {
  size = [contentRect.width, contentRect.height];
  drawShapes();
  drawSketch(sketch);
  drawGrid(grid);
  drawPeople();
}).observe(picture);
