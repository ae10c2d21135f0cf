// Asks what the daemon sees, several times a second.

import { request } from "./api.js";

const PERIOD_MS = 100;
const RETRY_MS = 1000;
const TRAIL_MS = 6000;

const withoutPrototype = (table) => Object.assign(Object.create(null), table);

/** Sends "frame" for each answer, "health" when that is new, and "revision" after a reload. */
class Live extends EventTarget {
  health = null;
  tracks = [];
  trails = new Map();
  findings = [];
  aspect = null;
  problem = null;

  /** In words; empty if the daemon does not know that name. */
  count(kind, name) {
    const own = this.health?.[kind]?.[name];
    if (own === undefined) return "";
    if (kind === "lines") return `${own.in} in, ${own.out} out`;
    if (kind === "rooms") return `${own} inside`;
    const wait = own.wait_s ? `, wait ${Math.round(own.wait_s)} s` : "";
    return `${own.occupancy} inside${wait}${own.crowded ? ", crowded" : ""}`;
  }

  async run() {
    for (;;) {
      if (!document.hidden) await this.#ask();
      await new Promise((wake) => setTimeout(wake, this.problem ? RETRY_MS : PERIOD_MS));
    }
  }

  async #ask() {
    const before = this.health;
    try {
      Object.assign(this, await request("live"), { problem: null });
      for (const kind of ["lines", "zones", "rooms"]) {
        this.health[kind] = withoutPrototype(this.health[kind]); // a line may be named "toString"
      }
    } catch (error) {
      Object.assign(this, { problem: error.message, health: null, tracks: [], findings: [] });
    }
    this.#extendTrails(performance.now());
    this.dispatchEvent(new Event("frame"));
    if (!before || before.seq !== this.health?.seq) this.dispatchEvent(new Event("health"));
    if (this.health && before?.config_revision !== this.health.config_revision) {
      this.dispatchEvent(new Event("revision"));
    }
  }

  #extendTrails(time) {
    for (const { id, foot } of this.tracks) {
      this.trails.set(id, [...(this.trails.get(id) ?? []), { foot, time }]);
    }
    for (const [id, trail] of this.trails) {
      const recent = trail.filter((step) => time - step.time < TRAIL_MS);
      if (recent.length) this.trails.set(id, recent);
      else this.trails.delete(id);
    }
  }
}

export const live = new Live();
