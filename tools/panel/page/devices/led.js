// One of the board's own LEDs.

/** @import { Site, View } from "./index.js" */
import { element } from "../dom.js";

/**
 * @param {{ name: string, colour: string }} device
 * @param {Site} site
 * @returns {View}
 */
export function led({ name, colour }, { onBoard }) {
  const lamp = element("span", { class: `led ${colour}`, role: "img", title: name });
  onBoard.append(lamp);
  return {
    levels(levels) {
      lamp.classList.toggle("lit", levels[name] > 0);
      lamp.setAttribute("aria-label", `${name} ${levels[name] ? "on" : "off"}`);
    },
  };
}
