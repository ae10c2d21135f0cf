// The lists of shapes and floor points, and their fields.

import { byId, html } from "./dom.js";
import { draft } from "./draft.js";
import { live } from "./live.js";
import { FLOOR, NOUNS, cornersOf } from "./shapes.js";

let updates = [];
let floorErrors = [];

/** An element whose text follows `text()`, so that no field loses its cursor to a rebuild. */
function following(className, text) {
  const element = html("span", { className });
  updates.push(() => element.textContent === text() || (element.textContent = text()));
  return element;
}

function marked(item, kind, index) {
  updates.push(() => item.classList.toggle("selected", draft.shape === draft.layout[kind][index]));
  return item;
}

function input(properties, store) {
  const element = html("input", properties);
  element.oninput = () => draft.edit(() => store(element), element);
  return element;
}

const button = (text, onclick) => html("button", { onclick }, text);
const numberIn = (element) => (element.value === "" ? null : element.valueAsNumber);

function nameField(kind, shape) {
  // Found beforehand, because a half-typed name may be that of another line.
  const doors = (kind === "lines" ? draft.layout.rooms : [])
    .map((room) => [room.lines, room.lines.indexOf(shape.name)])
    .filter(([, at]) => at >= 0);
  const field = input({ name: "name", value: shape.name, maxLength: 64, required: true }, (own) => {
    draft.shape.name = own.value.trim();
    for (const [lines, at] of doors) lines[at] = draft.shape.name;
  });
  return html("label", { className: "wide" }, "Name", field);
}

function zoneFields(zone) {
  const people = (text, name, min, placeholder) => {
    const properties = { name, type: "number", min, placeholder, value: zone[name] ?? "" };
    return html("label", {}, text, input(properties, (own) => (draft.shape[name] = numberIn(own))));
  };
  const queue = input({ name: "queue", type: "checkbox", checked: Boolean(zone.queue) }, (own) => {
    draft.shape.queue = own.checked;
  });
  return [
    people("Crowded from", "crowded_at", 1, "never"),
    people("Calm again at", "calm_at", 0, "automatic"),
    html("label", { className: "tick" }, queue, "A queue: report the waiting time"),
  ];
}

function editor(kind, shape) {
  const isInherited = draft.template[kind].some((own) => own.name === shape.name);
  const reverse = () => draft.setCorners(cornersOf(kind, draft.shape).reverse());
  return html(
    "div",
    { className: "editor" },
    isInherited ? html("p", { className: "quiet" }, "From the template.") : nameField(kind, shape),
    ...(kind === "zones" ? zoneFields(shape) : []),
    kind === "lines" && button("Swap in and out", reverse),
    draft.canRemoveCorner && button("Remove corner", () => draft.removeCorner()),
    !isInherited && button("Delete", () => draft.remove(draft.selected)),
  );
}

function shapeItem(kind, shape, index) {
  const name = () => draft.layout[kind][index].name;
  const count = () => (kind === "masks" ? "ignored" : live.count(kind, name()) || "not counting");
  const isOpen = () => draft.shape === draft.layout[kind][index];
  const onclick = () => draft.select(isOpen() ? null : { kind, index });
  const row = kind === "rooms" ? html("div", {}) : html("button", { onclick });
  row.className = "row";
  row.append(following("name", name), following("count", count));
  const fields = isOpen() && editor(kind, shape);
  const item = html("li", { className: NOUNS[kind] ?? "room" }, row, fields);
  return marked(item, kind, index);
}

function floorItem(point, index) {
  const metres = ["x", "y"].map((axis, at) => {
    const properties = { type: "number", step: "any", required: true, placeholder: `${axis} (m)` };
    const ariaLabel = `${axis} of point ${index + 1}, in metres`;
    return input({ ...properties, ariaLabel, value: point.metres[at] ?? "" }, (own) => {
      draft.layout[FLOOR][index].metres[at] = numberIn(own);
    });
  });
  const remove = button("×", () => draft.remove({ kind: FLOOR, index }));
  remove.ariaLabel = `Delete point ${index + 1}`;
  const error = () => (index in floorErrors ? `${floorErrors[index].toFixed(2)} m` : "");
  const number = html("span", { className: "name" }, `${index + 1}`);
  const item = html("li", { className: "floor" }, number, ...metres);
  item.append(following("count", error), remove);
  for (const field of metres) field.onfocus = () => draft.select({ kind: FLOOR, index }, false);
  return marked(item, FLOOR, index);
}

export function updatePanel() {
  for (const update of updates) update();
}

export function rebuildPanel() {
  updates = [];
  const items = ["lines", "zones", "masks", "rooms"].flatMap((kind) =>
    draft.layout[kind].map((shape, index) => shapeItem(kind, shape, index)),
  );
  const none = html("li", { className: "quiet" }, "None yet. Choose Line, and draw across the way.");
  byId("shapes").replaceChildren(...(items.length ? items : [none]));
  byId("floor-points").replaceChildren(...draft.layout[FLOOR].map(floorItem));
  updatePanel();
}

function fitInWords(floor) {
  if (!floor) return "For metres, mark four or more measured points. Six show the error.";
  const grid = `The grid's squares are ${floor.spacing_m} m.`;
  if (floor.errors_m.length) {
    const worst = Math.max(...floor.errors_m);
    return `The worst point is off by ${worst.toFixed(2)} m. ${grid}`;
  }
  const isFour = draft.layout[FLOOR].length === 4;
  return `${isFour ? "Four points always fit; six show the error." : "Set by a matrix."} ${grid}`;
}

export function showFit(floor) {
  floorErrors = floor?.errors_m ?? [];
  byId("fit").textContent = fitInWords(floor);
  updatePanel();
}
