// An analog input that belongs to no gamepad: a slider, which stays where it is left.

/** @import { Site, View } from "./index.js" */
import { element, setText } from "../dom.js";
import { FULL_SCALE } from "../protocol.js";

/**
 * @param {{ name: string }} device
 * @param {Site} site
 * @returns {View}
 */
export function analog({ name }, { deck, label, send }) {
  const title = label(name);
  const slider = element("input", { type: "range", max: String(FULL_SCALE), "aria-label": title });
  const reading = element("span");
  slider.oninput = () => send({ type: "set", input: name, level: slider.valueAsNumber });
  deck.append(element("div", { class: "slider" }, title, slider, reading));
  return {
    levels(levels) {
      setText(reading, String(levels[name]));
      if (!slider.matches(":active")) slider.valueAsNumber = levels[name];
    },
  };
}
