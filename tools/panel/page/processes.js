// The live process table, with a button that crashes each process, or boots one that has ended.

/** @import { NodeStatus, Process, Send } from "./protocol.js" */
import { element, setText } from "./dom.js";
import { createUninstaller } from "./uninstall.js";

const COLUMNS = ["Process", "State", "System calls", "Faults", "Restarts"];
const ALIVE = ["running", "yielded", "stopped"];
/** The apps that run beside a game. */
const NOT_GAMES = ["launcher", "network"];
const SET_ASIDE = "It crashed too often, so the launcher does not offer it";

/**
 * Whether a process is the one that is on, even if it is just now between a fault and a restart.
 * @param {string} state
 */
export const hasStarted = (state) => [...ALIVE, "faulted"].includes(state);

/** @param {Send} send */
export function createProcessTable(send) {
  const headings = COLUMNS.map((title) => element("th", { scope: "col" }, title));
  const body = element("tbody");
  const empty = element("p", { class: "empty" });
  const uninstaller = createUninstaller(send);
  const table = element(
    "table",
    { "aria-label": "Processes" },
    element("thead", {}, element("tr", {}, ...headings, element("td", {}, uninstaller.root))),
    body,
  );
  /** @type {ReturnType<typeof createRow>[]} */
  let rows = [];
  const shortcut = createAction(send, true);

  return {
    root: element("div", { class: "processes" }, table, empty),
    /** The button of the game that is on, for where the table is not shown. */
    shortcut: shortcut.root,
    /** @param {NodeStatus} status */
    show({ powered, processes, apps }) {
      uninstaller.show(apps);
      // Rows are kept, so that a button is never replaced in the middle of a click.
      if (rows.length !== processes.length || rows.some((r, i) => r.name !== processes[i].name)) {
        rows = processes.map(({ name }) => createRow(name, send));
        body.replaceChildren(...rows.map((row) => row.root));
      }
      rows.forEach((row, index) => row.show(processes[index]));
      const started = processes.filter(({ state }) => hasStarted(state));
      const game =
        started.find(({ name }) => !NOT_GAMES.includes(name)) ?? started.at(-1) ?? processes.at(0);
      shortcut.root.hidden = !game;
      if (game) shortcut.show(game);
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
  const action = createAction(send, false);
  const heading = element("th", { scope: "row" }, name);
  const root = element("tr", {}, heading, ...cells, element("td", {}, action.root));
  let faultsSeen = Infinity;

  return {
    name,
    root,
    /** @param {Process} process */
    show(process) {
      if (process.faults > faultsSeen) root.animate({ background: ["#ff4d5e66", "#0000"] }, 900);
      faultsSeen = process.faults;
      state.dataset.state = process.state;
      state.title = process.state === "set-aside" ? SET_ASIDE : "";
      setText(state, process.state);
      setText(syscalls, process.syscalls.toLocaleString("en"));
      setText(faults, String(process.faults));
      setText(restarts, String(process.restarts));
      action.show(process);
    },
  };
}

/**
 * One button for Crash and Boot, so that it keeps the focus through a restart.
 * @param {Send} send
 * @param {boolean} isShortcut Whether it stands away from its row, and so names its process.
 */
function createAction(send, isShortcut) {
  const root = element("button", { class: isShortcut ? "action shortcut" : "action" });
  return {
    root,
    /** @param {Process} process */
    show({ name, state }) {
      const type = ALIVE.includes(state) ? "crash" : "boot";
      const verb = { crash: "Crash", boot: "Boot" }[type];
      root.dataset.does = type;
      root.onclick = () => send({ type, process: name });
      root.setAttribute("aria-label", `${verb} ${name}`);
      setText(root, isShortcut ? `${verb} ${name}` : verb);
    },
  };
}
