// A row for each device that can fail: its name, what it has to show, and a menu of its faults.

/** @import { NodeStatus, Send } from "./protocol.js" */
import { element } from "./dom.js";

/** How long a choice stays in its menu, even if the fault is over at once. */
const CHOICE_SHOWN_MS = 1000;

/**
 * @param {Record<string, string[]>} faults By device. The first of each is no fault.
 * @param {Send} send
 */
export function createParts(faults, send) {
  const rows = Object.entries(faults).map(([device, names]) => createRow(device, names, send));
  return {
    root: element("div", { class: "parts" }, ...rows.map((row) => row.root)),
    /** @param {string} device */
    detailOf: (device) => rows.find((row) => row.device === device)?.detail ?? element("div"),
    /** @param {NodeStatus} status */
    show: ({ devices }) => rows.forEach((row) => row.show(devices[row.device].fault)),
  };
}

/**
 * @param {string} device
 * @param {string[]} names
 * @param {Send} send
 */
function createRow(device, names, send) {
  const options = names.map((value, i) => element("option", { value }, i ? value : "No fault"));
  const menu = element("select", { "aria-label": `Fault of ${device}` }, ...options);
  let chosenAtMs = -Infinity;
  menu.onchange = () => {
    send({ type: "fault", device, is: menu.value });
    chosenAtMs = performance.now();
    root.dataset.fault = "";
  };
  const detail = element("div", { class: "detail" });
  const root = element(
    "div",
    { class: "part", role: "group", "aria-label": device },
    element("h3", {}, device),
    detail,
    menu,
  );

  return {
    device,
    root,
    detail,
    /** @param {string | null} fault */
    show(fault) {
      // A status that was already on its way must not undo a choice.
      const isEarly = fault !== menu.value && performance.now() < chosenAtMs + CHOICE_SHOWN_MS;
      if (fault === null || fault === root.dataset.fault || isEarly) return;
      root.dataset.fault = menu.value = fault;
      root.classList.toggle("faulty", fault !== names[0]);
    },
  };
}
