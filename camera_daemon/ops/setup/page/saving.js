// Has the drawing checked as it changes, and saves it.

import { request } from "./api.js";
import { byId, notify } from "./dom.js";
import { draft } from "./draft.js";
import { showFit } from "./panel.js";
import { FLOOR, NOUNS } from "./shapes.js";
import { drawGrid } from "./stage.js";

const CHECK_DELAY_MS = 300;
let timer = null;
let checked = null;
let isSaving = false;

const drawing = () => structuredClone({ base: draft.base, layout: draft.layout });

function send(name, body) {
  const blank = body.layout[FLOOR].findIndex((point) => point.metres.includes(null));
  if (blank >= 0) throw new Error(`floor point ${blank + 1} needs its x and y in metres`);
  for (const [kind, shapes] of Object.entries(body.layout)) {
    if (shapes.some((shape) => shape.name === "")) throw new Error(`a ${NOUNS[kind]} needs a name`);
  }
  return request(name, body);
}

async function check() {
  const body = drawing();
  const own = (checked = JSON.stringify(body));
  let [floor, problem] = [null, null];
  try {
    ({ floor } = await send("check", body));
  } catch (error) {
    problem = error.message;
  }
  if (own !== checked) return;
  drawGrid(floor?.grid ?? []);
  showFit(floor);
  if (problem) notify(`Not ready to save: ${problem}`, "warning check");
  else if (byId("notice").classList.contains("check")) notify("");
}

export function showSaveState() {
  const textContent = isSaving ? "Saving" : draft.isDirty ? "Save" : "Saved";
  Object.assign(byId("save"), { textContent, disabled: textContent !== "Save" });
  if (draft.isDirty && byId("notice").className === "ok") notify("");
  byId("discard").disabled = !draft.isDirty;
  byId("undo").disabled = !draft.canUndo;
  clearTimeout(timer);
  if (JSON.stringify(drawing()) !== checked) timer = setTimeout(check, CHECK_DELAY_MS);
}

function settle({ error, theirs }) {
  const dialog = byId("conflict");
  byId("conflict-text").textContent = error;
  dialog.returnValue = "";
  dialog.onclose = () => {
    if (!dialog.returnValue) return;
    Object.assign(draft.base, theirs);
    if (dialog.returnValue === "mine") save();
    else draft.replace(theirs);
  };
  dialog.showModal();
}

export async function save() {
  const body = drawing();
  isSaving = true;
  showSaveState();
  try {
    const answer = await send("save", body);
    const { daemon, overridden, message } = answer.saved;
    draft.follow(answer, body.layout);
    if (daemon === "reloaded" && !overridden.length) notify("Saved. The daemon uses it now.");
    else notify(message, "warning");
  } catch (error) {
    checked = JSON.stringify(body);
    if (error.answer?.theirs) settle(error.answer);
    else notify(`Not saved: ${error.message}`, "fault check");
  }
  isSaving = false;
  showSaveState();
}
