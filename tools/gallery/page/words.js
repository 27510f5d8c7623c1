// Names, numbers and times, as the keeper reads them.

/** @import { Board, Health } from "./protocol.js" */

/** @type {Record<Health, string>} */
export const HEALTH_WORDS = {
  down: "Down",
  attention: "Needs attention",
  unknown: "Unknown",
  up: "Up",
  asleep: "Asleep",
};

/** @type {Map<string, string>} */
const STATE_WORDS = new Map([
  ["asleep", "Dark and silent"],
  ["in_service", "The service menu is open"],
  ["loading", "Loading a game"],
]);

export const number = new Intl.NumberFormat().format;
export const shortDay = new Intl.DateTimeFormat([], { day: "numeric", month: "short" }).format;
export const longDay = new Intl.DateTimeFormat([], {
  weekday: "short",
  day: "numeric",
  month: "short",
}).format;
const dayAndYear = new Intl.DateTimeFormat([], { dateStyle: "medium" }).format;
const clock = new Intl.DateTimeFormat([], { timeStyle: "short" }).format;

/** @type {(count: number, one: string, many?: string) => string} */
export const counted = (count, one, many = `${one}s`) =>
  `${number(count)} ${count === 1 ? one : many}`;

/** @param {string} text */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {Board} board */
export const titleOf = (board) => board.exhibit || `Board ${board.id}`;

/** @param {string} id Copies of one exhibit differ only in their ids. */
export const shortId = (id) => id.slice(0, 8);

/** @param {Board} board */
export const subtitleOf = (board) => [board.node, shortId(board.id)].filter(Boolean).join(" · ");

/** @param {Board} board What is wrong or, if nothing is, what the board is doing. */
export function situationOf({ reasons, state, app, visitor_playing, games }) {
  const why = reasons.map(({ text }) => text).join("; ");
  // A device or a game keeps its name's own spelling.
  const startsWithName = /^\S+:/.test(why) || games.includes(why.split(" ")[0]);
  if (why) return startsWithName ? why : capitalised(why);
  if (visitor_playing) return `A visitor is playing ${app ?? ""}`;
  return STATE_WORDS.get(state) ?? "Waiting for a visitor";
}

/** @type {(board: Board, today: string) => number} */
export const playsOn = ({ latest_day }, today) =>
  latest_day?.date === today ? latest_day.plays : 0;

/** @param {Date} date Its local day, as in `2027-05-01`. */
export function isoDay(date) {
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

/** @param {number} time It has a day only if that is not today. */
export function moment(time) {
  const [then, now] = [new Date(time * 1000), new Date()];
  if (isoDay(then) === isoDay(now)) return clock(then);
  const isRecent = now.getTime() - then.getTime() < 300 * 86_400_000;
  return isRecent ? `${shortDay(then)}, ${clock(then)}` : dayAndYear(then);
}

/** @param {number} seconds */
export function duration(seconds) {
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  if (hours >= 48) return counted(Math.floor(hours / 24), "day");
  return hours > 0 ? `${hours} h ${minutes} min` : `${minutes} min`;
}
