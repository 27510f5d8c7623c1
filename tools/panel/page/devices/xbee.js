// A radio's packets: all the counts on an open card, and the chief ones on a closed card.

/** @import { Site, View } from "./index.js" */
import { element, setText } from "../dom.js";

/** @typedef {Record<"sent" | "received" | "lost" | "duplicated" | "corrupted" | "failed", number>} Link */

/** @type {(keyof Link)[]} */
const COUNTS = ["sent", "received", "lost", "duplicated", "corrupted", "failed"];
const [CHIEF, TROUBLES] = [COUNTS.slice(0, 3), COUNTS.slice(2)];

/**
 * @param {{ name: string }} device
 * @param {Site} site
 * @returns {View}
 */
export function xbee({ name }, { detailOf, summary }) {
  const tallies = [createTally(detailOf(name), COUNTS), createTally(summary, CHIEF)];
  return {
    status({ devices }) {
      const link = /** @type {Link} */ (devices[name].readings);
      tallies.forEach((show) => show(link));
    },
  };
}

/**
 * @param {HTMLElement} parent
 * @param {(keyof Link)[]} counts
 * @returns {(link: Link) => void}
 */
function createTally(parent, counts) {
  const values = counts.map(() => element("dd"));
  const pairs = counts.map((count, i) => element("div", {}, element("dt", {}, count), values[i]));
  parent.append(element("dl", { class: "tally", "aria-label": "Packets" }, ...pairs));
  return (link) =>
    counts.forEach((count, i) => {
      setText(values[i], link[count].toLocaleString("en"));
      values[i].classList.toggle("raised", link[count] > 0 && TROUBLES.includes(count));
    });
}
