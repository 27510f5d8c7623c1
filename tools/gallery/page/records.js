// The sections of a board's sheet. One with nothing to show is empty.

/** @import { App, BackupFile, Details } from "./protocol.js" */
import { element } from "./dom.js";
import { backupButton } from "./jobs.js";
import { badge } from "./marks.js";
import { capitalised, counted, duration, moment, number } from "./words.js";

/** @typedef {Node | string | number} Cell */

const WEAR_UNITS = new Map([
  ["button", "presses"],
  ["servo", "moves"],
  ["coin", "credits"],
]);

/** @type {(title: string, count: number, content: Node) => Node[]} */
const section = (title, count, content) => (count > 0 ? [element("h3", {}, title), content] : []);

/** @type {(headings: string[], rows: Cell[][]) => HTMLElement} Numbers are set to the right. */
function table(headings, rows) {
  /** @type {(column: number) => Record<string, string>} */
  const look = (column) => (typeof rows[0]?.[column] === "number" ? { class: "figure" } : {});
  /** @type {(cell: Cell, column: number) => HTMLElement} */
  const toCell = (cell, column) =>
    element("td", look(column), typeof cell === "number" ? number(cell) : cell);
  const head = headings.map((text, column) => element("th", look(column), text));
  const body = rows.map((cells) => element("tr", {}, ...cells.map(toCell)));
  return element(
    "table",
    {},
    element("thead", {}, element("tr", {}, ...head)),
    element("tbody", {}, ...body),
  );
}

/** @type {(time: number, ...what: (Node | string)[]) => HTMLElement} */
const entry = (time, ...what) =>
  element("li", {}, element("small", {}, moment(time)), element("div", {}, ...what));

/** @type {(title: string, entries: HTMLElement[]) => Node[]} */
const log = (title, entries) =>
  section(title, entries.length, element("ul", { class: "log" }, ...entries));

/** @param {Details} board */
export function crashesOf({ crashes }) {
  const entries = crashes.map(({ app, cause, times, time, heard, pc, source }) => {
    const place = source ?? (pc === null ? "" : `0x${pc.toString(16).padStart(8, "0")}`);
    const what = `: ${cause}${times > 1 ? `, ${number(times)} times` : ""}`;
    return entry(
      time ?? heard,
      element("b", {}, app ?? "The kernel"),
      what,
      element("code", {}, place),
    );
  });
  return log("Crashes", entries);
}

/** @param {App} app */
function standingOf({ installed, set_aside, hidden }) {
  if (!installed) return "Removed";
  return set_aside ? "Set aside" : hidden ? "Hidden" : "On offer";
}

/** @param {Details} board */
export function gamesOf({ apps }) {
  const games = apps.filter((app) => app.game).sort((a, b) => b.plays - a.plays);
  const rows = games.map((it) => [it.name, standingOf(it), it.plays, it.abandoned, it.crashes]);
  return section(
    "Games",
    rows.length,
    table(["Game", "State", "Plays", "Left early", "Crashes"], rows),
  );
}

/** @param {Details} board */
export function scoresOf({ scores }) {
  const tables = scores
    .filter(({ rows }) => rows.length > 0)
    .map(({ game, rows }) =>
      table(
        [game, "Score"],
        rows.map((row) => [row.initials, row.score]),
      ),
    );
  return section("High scores", tables.length, element("div", { class: "scores" }, ...tables));
}

/** @param {Details} board */
export function wearOf({ wear }) {
  const rows = wear
    .toSorted((a, b) => b.count - a.count)
    .map(({ name, kind, count, installed }) => [
      installed ? name : `${name} (removed)`,
      WEAR_UNITS.get(kind) ?? kind,
      count,
    ]);
  return section("Wear", rows.length, table(["Part", "Counted in", "Count"], rows));
}

/** @param {BackupFile[]} files */
export function backupsOf(files) {
  const entries = files.map(({ name, bytes, time }) =>
    entry(time, backupButton(name, `Download (${number(Math.ceil(bytes / 1024))} KiB)`)),
  );
  return log("Backups", entries);
}

/** @param {Details} board */
export function factsOf(board) {
  const starts = Object.entries(board.boots).filter(([, count]) => count > 0);
  const facts = {
    Id: board.id,
    Firmware: board.firmware,
    Address: board.address,
    Commands: board.obeys
      ? "Obeys this gallery"
      : "Obeys none: its exhibit's file lacks this gallery's key",
    Volume: `${board.volume_percent}%`,
    Brightness: `${board.brightness_percent}%`,
    Plays: counted(board.plays, "play"),
    "Running for": duration(board.uptime_s),
    "Powered in all": duration(board.powered_s),
    Starts: starts
      .map(([cause, count]) => `${number(count)} ${cause.replace("_", " ")}`)
      .join(", "),
    "Last heard": board.last_seen === null ? "" : moment(board.last_seen),
  };
  const pairs = Object.entries(facts).filter(([, value]) => value !== "");
  const items = pairs.flatMap(([name, value]) => [
    element("dt", {}, name),
    element("dd", {}, value),
  ]);
  return section("Board", items.length, element("dl", {}, ...items));
}

/** @param {Details} board */
export function historyOf({ history }) {
  const entries = history.map(({ at, health, text }) => {
    if (health === null) return entry(at, capitalised(text));
    return entry(at, badge(health), " ", text);
  });
  return log("History", entries);
}
