import { request } from "./api.js";
import { byId, html, notify } from "./dom.js";
import { draft } from "./draft.js";
import { chooseTool } from "./gestures.js";
import { live } from "./live.js";
import { rebuildPanel, showFit, updatePanel } from "./panel.js";
import { save, showSaveState } from "./saving.js";
import { drawPeople, drawShapes } from "./stage.js";

const BACKGROUND_PERIOD_MS = 10_000;
const AWAKE_PERIOD_MS = 1000;
let backgroundDue = 0;
let awakeDue = 0;

function finding({ check, verdict, found, fix }) {
  const advice = fix && html("p", { className: "quiet" }, fix);
  return html("li", { className: verdict }, html("b", {}, check), found, advice);
}

function showHealth() {
  const { health, problem } = live;
  const lost = { check: "sensor", verdict: "fault", found: problem };
  const findings = problem ? [lost] : live.findings;
  const first = (verdict) => findings.find((own) => own.verdict === verdict);
  const worst = first("fault") ?? first("warning");
  byId("condition").textContent = worst ? `${worst.check}: ${worst.found}` : "camera ok";
  byId("condition").className = worst?.verdict ?? "ok";
  byId("findings").replaceChildren(...findings.map(finding));
  if (health) byId("sensor").textContent = health.sensor;
  if (live.aspect) byId("picture").style.setProperty("--aspect", live.aspect);
  if (health && live.aspect && performance.now() >= backgroundDue) refreshBackground();
  updatePanel();
  drawShapes();
}

/** Swapped in once it has loaded, so that the last picture stays while the camera is down. */
function refreshBackground() {
  backgroundDue = performance.now() + BACKGROUND_PERIOD_MS;
  const image = html("img", { id: "background", alt: "", src: `background?${Date.now()}` });
  image.onload = () => byId("background").replaceWith(image);
  image.onerror = () => (backgroundDue = 0);
}

/** Touching and typing count as use; the polling does not. */
function stayAwake() {
  if (performance.now() < awakeDue) return;
  awakeDue = performance.now() + AWAKE_PERIOD_MS;
  request("awake", {}).catch(() => {}); // the polling reports a lost contact
}

const withLayout = (use) =>
  request("layout").then(use, (error) => notify(error.message, "fault"));

draft.addEventListener("rebuild", rebuildPanel);
for (const show of [updatePanel, drawShapes, showSaveState]) draft.addEventListener("change", show);
live.addEventListener("frame", drawPeople);
live.addEventListener("health", showHealth);
byId("save").onclick = save;
byId("undo").onclick = () => draft.undo();
byId("discard").onclick = () => {
  notify("");
  draft.replace(draft.base);
  withLayout((answer) => draft.follow(answer));
};
for (const kind of ["pointerdown", "keydown", "wheel"]) addEventListener(kind, stayAwake);
addEventListener("beforeunload", (event) => draft.isDirty && event.preventDefault());

await withLayout((answer) => {
  if (draft.open(answer)) notify("Your unsaved drawing is back.", "warning");
  rebuildPanel();
  showFit(null);
  chooseTool("move");
});
live.addEventListener("revision", () => withLayout((answer) => draft.follow(answer)));
live.run();
