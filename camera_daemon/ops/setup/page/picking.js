// What lies under the pointer. Places are in pixels here.

import { draft } from "./draft.js";
import * as shapes from "./shapes.js";
import { toPixels } from "./stage.js";

function* candidates(place, reach) {
  for (const kind of Object.keys(shapes.NOUNS)) {
    for (const [index, shape] of draft.layout[kind].entries()) {
      const corners = shapes.cornersOf(kind, shape).map(toPixels);
      const edges = shapes.edgesOf(kind, corners);
      const isSelected = shape === draft.shape;
      for (const [corner, own] of corners.entries()) {
        yield [isSelected ? 0 : 1, shapes.distance(place, own), { kind, index, corner }];
      }
      for (const [before, edge] of edges.entries()) {
        if (isSelected && corners.length < shapes.MOST_CORNERS) {
          const middle = { kind, index, corner: before + 1, isNew: true };
          yield [0, 1.5 * shapes.distance(place, shapes.between(...edge)), middle];
        }
        yield [2, shapes.distanceToEdge(place, edge), { kind, index }];
      }
      if (shapes.isArea(kind) && shapes.encloses(edges, place)) {
        yield [3, isSelected ? 0 : reach, { kind, index }];
      }
    }
  }
}

/** The selected shape's handles come first, then corners, then edges, then insides. */
export function pick(place, reach) {
  const near = [...candidates(place, reach)].filter(([, away]) => away <= reach);
  return near.sort((a, b) => a[0] - b[0] || a[1] - b[1])[0]?.[2] ?? null;
}
