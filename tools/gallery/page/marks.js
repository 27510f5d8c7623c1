// A mark for each health and each stage of a job. No two that are seen together share a shape, so
// none relies on its colour.

/** @import { Health, Task } from "./protocol.js" */
import { element, shape } from "./dom.js";
import { HEALTH_WORDS } from "./words.js";

const RING = "M8 1.75a6.25 6.25 0 1 0 0 12.5a6.25 6.25 0 0 0 0-12.5";
const TICK = `${RING}M5.3 8.2l1.9 1.9l3.5-4`;
const CROSS = "M3.5 1.75h9l1.75 1.75v9l-1.75 1.75h-9L1.75 12.5v-9zM5.7 5.7l4.6 4.6m0-4.6l-4.6 4.6";

/** @type {Record<Health | Task["stage"], string>} */
const PATHS = {
  up: TICK,
  asleep: "M13.8 9.6A6.1 6.1 0 1 1 6.4 2.2a5.3 5.3 0 0 0 7.4 7.4z",
  attention: "M8 1.9l6.7 11.9H1.3zM8 6.4v3.1m0 2.1v.1",
  down: CROSS,
  unknown: `${RING}M6.2 6.4a1.8 1.8 0 1 1 2.6 1.6q-.8.4-.8 1.1m0 2.1v.1`,
  queued: "M3 8h.1M8 8h.1M13 8h.1",
  waiting: `${RING}M8 4.8V8l2.2 1.5`,
  working: "M2.5 8h11M9.5 4l4 4l-4 4",
  done: TICK,
  failed: CROSS,
  skipped: `${RING}M5.3 8h5.4`,
};

/** @param {keyof typeof PATHS} kind The words beside the mark must say the same. */
export function mark(kind) {
  const attributes = {
    class: "mark",
    "data-kind": kind,
    viewBox: "0 0 16 16",
    "aria-hidden": "true",
  };
  return shape("svg", attributes, shape("path", { d: PATHS[kind] }));
}

/** @param {Health} health */
export const badge = (health) =>
  element("span", { class: "health", "data-kind": health }, mark(health), HEALTH_WORDS[health]);
