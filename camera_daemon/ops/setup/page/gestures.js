// Drawing and dragging, by mouse, finger, pen and keys.

import { byId } from "./dom.js";
import { draft } from "./draft.js";
import { pick } from "./picking.js";
import * as shapes from "./shapes.js";
import { drawSketch, toFractions, toPixels } from "./stage.js";

const SNAP_PX = 7;
const NUDGES = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const HINTS = {
  move: "Choose a shape to change it. Drag the dot on an edge to add a corner.",
  lines: "Drag across the way, on the floor: people count where their feet cross.",
  zones: "Drag a rectangle on the floor, or tap each corner and then the first again.",
  masks: "People whose feet are in a mask are ignored. Drag a rectangle, or tap each corner.",
  [shapes.FLOOR]: "Tap marks on the floor that you have measured, and enter their metres.",
};

const stage = byId("stage");
let tool = "move";
let tapped = [];
let press = null;

function showTapped(corners = tapped, isClosed = false) {
  byId("finish").hidden = tapped.length < 3;
  drawSketch(corners.length ? { kind: tool, corners, isClosed } : null);
}

export function chooseTool(name) {
  [tool, stage.dataset.tool, tapped, press] = [name, name, [], null];
  for (const button of byId("tools").children) {
    button.setAttribute("aria-pressed", button.dataset.tool === name);
  }
  byId("hint").textContent = HINTS[name];
  showTapped();
}

function finish(corners) {
  draft.add(tool, corners);
  if (tool !== shapes.FLOOR) chooseTool("move");
}

function pixelsOf(event) {
  const { left, top } = byId("picture").getBoundingClientRect();
  return [event.clientX - left, event.clientY - top];
}

/** Snaps to the frame's edge, since only a line that ends there goes on beyond it. */
function placeOf(pixels, kind = tool) {
  const margins = toFractions(kind === shapes.FLOOR ? [0, 0] : [SNAP_PX, SNAP_PX]);
  const snap = (part, axis) => (part < margins[axis] ? 0 : part > 1 - margins[axis] ? 1 : part);
  return shapes.rounded(toFractions(pixels).map(snap));
}

function dragged(pixels) {
  const [[x, y], [toX, toY]] = [placeOf(press.at), placeOf(pixels)];
  return tool === "lines" ? [[x, y], [toX, toY]] : [[x, y], [toX, y], [toX, toY], [x, toY]];
}

function dragHeld(pixels) {
  const { kind, corner, isNew } = press.held;
  const by = [pixels[0] - press.at[0], pixels[1] - press.at[1]];
  let corners = [...press.corners];
  if (corner === undefined) {
    corners = shapes.shifted(corners, toFractions(by));
  } else {
    const [x, y] = isNew ? press.at : toPixels(corners[corner]); // a finger hides its target
    corners.splice(corner, isNew ? 0 : 1, placeOf([x + by[0], y + by[1]], kind));
    draft.selected.corner = corner;
  }
  draft.setCorners(corners, press);
}

function tap(pixels, reach) {
  const isAt = (corner) => corner && shapes.distance(toPixels(corner), pixels) <= reach;
  if (isAt(tapped[0]) || isAt(tapped.at(-1))) {
    if (tapped.length >= 3) finish(tapped);
    return;
  }
  tapped.push(placeOf(pixels));
  showTapped();
  if (tapped.length === (tool === "lines" ? 2 : shapes.MOST_CORNERS)) finish(tapped);
}

stage.addEventListener("pointerdown", (event) => {
  if (!event.isPrimary || event.button) return;
  stage.setPointerCapture(event.pointerId);
  press = { at: pixelsOf(event), reach: event.pointerType === "mouse" ? 11 : 22 };
  const held = pick(press.at, press.reach);
  if (tool === "move" || (tool === shapes.FLOOR && held?.kind === tool)) {
    draft.select(held && { ...held, corner: held.isNew ? undefined : held.corner });
    if (held) Object.assign(press, { held, corners: shapes.cornersOf(held.kind, draft.shape) });
  }
});

stage.addEventListener("pointermove", (event) => {
  if (!event.isPrimary) return;
  const pixels = pixelsOf(event);
  if (tapped.length) return showTapped([...tapped, placeOf(pixels)]);
  if (!press) return;
  press.isDrag ||= shapes.distance(press.at, pixels) > press.reach / 3;
  if (!press.isDrag) return;
  if (press.held && draft.shape) dragHeld(pixels);
  else if (tool === "lines" || shapes.isArea(tool)) showTapped(dragged(pixels), tool !== "lines");
});

stage.addEventListener("pointerup", (event) => {
  if (!event.isPrimary || !press) return;
  const pixels = pixelsOf(event);
  if (press.held || tool === "move") draft.select(draft.selected);
  else if (tool === shapes.FLOOR) finish([placeOf(pixels)]);
  else if (press.isDrag && shapes.distance(press.at, pixels) > press.reach) finish(dragged(pixels));
  else tap(pixels, press.reach);
  press = null;
  showTapped();
});

stage.addEventListener("pointercancel", () => {
  press = null;
  showTapped();
});

byId("finish").onclick = () => finish(tapped);
for (const button of byId("tools").children) button.onclick = () => chooseTool(button.dataset.tool);

function nudge(by) {
  const { kind, corner } = draft.selected;
  const corners = shapes.cornersOf(kind, draft.shape);
  if (corner === undefined) return draft.setCorners(shapes.shifted(corners, by), draft.selected);
  corners[corner] = shapes.shifted([corners[corner]], by)[0];
  draft.setCorners(corners, draft.selected);
}

document.addEventListener("keydown", (event) => {
  if (event.target.closest("input, dialog")) return;
  if (event.key === "Escape") chooseTool("move");
  else if (event.key === "Enter" && tapped.length >= 3) finish(tapped);
  else if (event.key === "z" && (event.ctrlKey || event.metaKey)) draft.undo();
  else if (draft.shape && event.key in NUDGES) nudge(toFractions(NUDGES[event.key]));
  else if (draft.shape && ["Delete", "Backspace"].includes(event.key)) {
    if (draft.canRemoveCorner) draft.removeCorner();
    else draft.remove(draft.selected);
  } else return;
  event.preventDefault();
});
