// An SD card, which can be pulled out and put back.

/** @import { Site, View } from "./index.js" */
import { element, setText } from "../dom.js";

/** @typedef {{ inserted: boolean, blocks_read: number }} Card */

/**
 * @param {{ name: string }} device
 * @param {Site} site
 * @returns {View}
 */
export function sdCard({ name }, { detailOf, send }) {
  let isIn = true;
  const reads = element("span", { class: "track" });
  const button = element("button", { class: "plain" });
  button.onclick = () => send({ type: "fault", device: name, is: isIn ? "pulled" : "none" });
  detailOf(name).append(reads, button);

  return {
    status({ devices }) {
      const card = /** @type {Card} */ (devices[name].readings);
      isIn = card.inserted;
      setText(reads, isIn ? `${card.blocks_read.toLocaleString("en")} blocks read` : "Pulled out");
      setText(button, isIn ? "Pull the card" : "Put it back");
    },
  };
}
