// The drawing, beside the file's version of it. Until it is saved, the browser keeps a copy.

import { FLOOR, NOUNS, cornersOf, fewestCorners, withCorners } from "./shapes.js";

const STORED_VERSION = 1;
const MOST_UNDOS = 200;

function canonical(_key, value) {
  if (value === null || value === false || value?.length === 0) return undefined;
  return value?.constructor === Object ? Object.fromEntries(Object.entries(value).sort()) : value;
}

export const spelling = (value) => JSON.stringify(value, canonical);
const same = (a, b) => spelling(a) === spelling(b);

/** Sends "change" for any change, and "rebuild" first when the panel's fields no longer fit. */
class Draft extends EventTarget {
  base = { lines: [], zones: [], masks: [], rooms: [], [FLOOR]: [] };
  layout = structuredClone(this.base);
  template = structuredClone(this.base);
  /** `kind`, `index` and perhaps `corner`. */
  selected = null;
  #file = null;
  #undos = [];
  #gesture = null;
  #kept = false;

  get isDirty() {
    return !same(this.base, this.layout);
  }

  get canUndo() {
    return this.#undos.length > 0;
  }

  get shape() {
    return this.selected && this.layout[this.selected.kind][this.selected.index];
  }

  /** Returns whether unsaved work was found. */
  open(answer) {
    const stored = JSON.parse(localStorage.getItem(answer.file));
    if (stored?.version === STORED_VERSION) ({ base: this.base, layout: this.layout } = stored);
    this.#kept = stored !== null;
    this.follow(answer);
    return this.isDirty;
  }

  /** Takes over the file's shapes, of each kind that has no unsaved work. */
  follow({ file, layout, template }, sent = null) {
    [this.#file, this.template] = [file, template];
    let replaced = false;
    for (const [kind, theirs] of Object.entries(layout)) {
      if (same(this.layout[kind], (sent ?? this.base)[kind]) && !same(this.layout[kind], theirs)) {
        [this.layout[kind], replaced] = [structuredClone(theirs), true];
      }
      if (sent || same(this.layout[kind], theirs)) this.base[kind] = theirs;
    }
    if (replaced) [this.selected, this.#undos] = [null, []]; // an undo would take theirs back
    this.#announce(replaced);
  }

  /** Edits in a row with the same `gesture` are one step to undo, and leave the fields alone. */
  edit(change, gesture = null) {
    if (!gesture || gesture !== this.#gesture) {
      this.#undos = [...this.#undos.slice(-MOST_UNDOS), structuredClone(this.layout)];
    }
    this.#gesture = gesture;
    change(this.layout);
    this.#announce(!gesture);
  }

  replace(layout) {
    this.selected = null;
    this.edit((own) => Object.assign(own, structuredClone(layout)));
  }

  undo() {
    if (!this.canUndo) return;
    [this.layout, this.selected, this.#gesture] = [this.#undos.pop(), null, null];
    this.#announce(true);
  }

  select(selected, rebuild = true) {
    this.selected = selected;
    this.#announce(rebuild);
  }

  add(kind, corners) {
    const names = this.layout[kind].map((shape) => shape.name);
    let number = 1;
    while (names.includes(`${NOUNS[kind]} ${number}`)) number += 1;
    const blank = kind === FLOOR ? { metres: [null, null] } : { name: `${NOUNS[kind]} ${number}` };
    this.selected = { kind, index: names.length };
    this.edit((layout) => layout[kind].push(withCorners(kind, blank, corners)));
  }

  setCorners(corners, gesture) {
    const { kind, index } = this.selected;
    this.edit((layout) => (layout[kind][index] = withCorners(kind, this.shape, corners)), gesture);
  }

  get canRemoveCorner() {
    const { kind, corner } = this.selected;
    return corner !== undefined && cornersOf(kind, this.shape).length > fewestCorners(kind);
  }

  removeCorner() {
    const { kind, index, corner } = this.selected;
    this.selected = { kind, index };
    this.setCorners(cornersOf(kind, this.shape).filter((_, own) => own !== corner));
  }

  remove({ kind, index }) {
    this.selected = null;
    this.edit((layout) => {
      const [{ name }] = layout[kind].splice(index, 1);
      if (kind !== "lines") return;
      for (const room of layout.rooms) room.lines = room.lines.filter((line) => line !== name);
      layout.rooms = layout.rooms.filter((room) => room.lines.length);
    });
  }

  #announce(rebuild) {
    if (rebuild) this.dispatchEvent(new Event("rebuild"));
    this.dispatchEvent(new Event("change"));
    const stored = { version: STORED_VERSION, base: this.base, layout: this.layout };
    if (this.isDirty) localStorage.setItem(this.#file, JSON.stringify(stored));
    else if (this.#kept) localStorage.removeItem(this.#file); // else it is another tab's
    this.#kept = this.isDirty;
  }
}

export const draft = new Draft();
