// Lines, zones, masks and floor points as lists of places, in fractions of the frame.

export const FLOOR = "floor.points";
export const NOUNS = { masks: "mask", zones: "zone", lines: "line", [FLOOR]: "floor" };
export const MOST_CORNERS = 64;

export const isArea = (kind) => kind === "zones" || kind === "masks";
export const fewestCorners = (kind) => (isArea(kind) ? 3 : 2);
export const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
export const between = (a, b, share = 0.5) => a.map((own, axis) => own + share * (b[axis] - own));
export const rounded = (place) => place.map((part) => Math.round(part * 1e4) / 1e4);

export function cornersOf(kind, shape) {
  if (kind === FLOOR) return [shape.image];
  if (kind === "lines") return [shape.start, ...(shape.via ?? []), shape.end];
  const repeatsFirst = distance(shape.points[0], shape.points.at(-1)) === 0;
  return shape.points.slice(0, repeatsFirst && shape.points.length > 3 ? -1 : undefined);
}

export function withCorners(kind, shape, corners) {
  if (kind === FLOOR) return { image: corners[0], metres: shape.metres };
  if (isArea(kind)) return { ...shape, points: corners };
  return { ...shape, start: corners[0], end: corners.at(-1), via: corners.slice(1, -1) };
}

export function edgesOf(kind, corners) {
  const edges = corners.map((corner, index) => [corner, corners[(index + 1) % corners.length]]);
  return isArea(kind) ? edges : edges.slice(0, -1);
}

export function distanceToEdge(place, [from, to]) {
  const along = (place[0] - from[0]) * (to[0] - from[0]) + (place[1] - from[1]) * (to[1] - from[1]);
  const share = Math.min(Math.max(along / distance(from, to) ** 2 || 0, 0), 1);
  return distance(place, between(from, to, share));
}

export function encloses(edges, [x, y]) {
  const crossed = edges.filter(
    ([a, b]) => a[1] > y !== b[1] > y && x < between(a, b, (y - a[1]) / (b[1] - a[1]))[0],
  );
  return crossed.length % 2 === 1;
}

/** Moved by `by`, as far as the frame allows. */
export function shifted(corners, by) {
  const allowed = by.map((wish, axis) => {
    const parts = corners.map((corner) => corner[axis]);
    return Math.min(Math.max(wish, -Math.min(...parts)), 1 - Math.max(...parts));
  });
  return corners.map(([x, y]) => rounded([x + allowed[0], y + allowed[1]]));
}
