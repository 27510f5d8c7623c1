// The live process table, with a Crash button for each process.

/** @import { NodeStatus, Process, Send } from "./protocol.js" */
import { element, setText } from "./dom.js";

const COLUMNS = ["Process", "State", "System calls", "Faults", "Restarts"];
const ALIVE = ["running", "yielded", "stopped"];

/** @param {Send} send */
export function createProcessTable(send) {
  const headings = COLUMNS.map((title) => element("th", { scope: "col" }, title));
  const body = element("tbody");
  const empty = element("p", { class: "empty" });
  const table = element(
    "table",
    { "aria-label": "Processes" },
    element("thead", {}, element("tr", {}, ...headings, element("td"))),
    body,
  );
  /** @type {ReturnType<typeof createRow>[]} */
  let rows = [];

  return {
    root: element("div", { class: "processes" }, table, empty),
    /** @param {NodeStatus} status */
    show({ powered, processes }) {
      // Rows are kept, so that a button is never replaced in the middle of a click.
      if (rows.length !== processes.length || rows.some((r, i) => r.name !== processes[i].name)) {
        rows = processes.map(({ name }) => createRow(name, send));
        body.replaceChildren(...rows.map((row) => row.root));
      }
      rows.forEach((row, index) => row.show(processes[index]));
      empty.hidden = rows.length > 0;
      setText(empty, powered ? "No processes." : "The power is off.");
    },
  };
}

/**
 * @param {string} name
 * @param {Send} send
 */
function createRow(name, send) {
  const cells = ["state", "syscalls", "faults", "restarts"].map((c) => element("td", { class: c }));
  const [state, syscalls, faults, restarts] = cells;
  const crash = element("button", { class: "crash", "aria-label": `Crash ${name}` }, "Crash");
  crash.onclick = () => send({ type: "crash", process: name });
  const heading = element("th", { scope: "row" }, name);
  const root = element("tr", {}, heading, ...cells, element("td", {}, crash));
  let faultsSeen = Infinity;

  return {
    name,
    root,
    /** @param {Process} process */
    show(process) {
      if (process.faults > faultsSeen) root.animate({ background: ["#ff4d5e66", "#0000"] }, 900);
      faultsSeen = process.faults;
      state.dataset.state = process.state;
      setText(state, process.state);
      setText(syscalls, process.syscalls.toLocaleString("en"));
      setText(faults, String(process.faults));
      setText(restarts, String(process.restarts));
      // Not `disabled`, which would take the focus away for the moment of a restart.
      crash.setAttribute("aria-disabled", String(!ALIVE.includes(process.state)));
    },
  };
}
