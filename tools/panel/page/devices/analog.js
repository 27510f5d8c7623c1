// An analog input or a tilt that belongs to no gamepad: a slider, which stays where it is left.

/** @import { Site, View } from "./index.js" */
import { element, setText } from "../dom.js";

/**
 * @param {{ name: string, min: number, max: number }} device
 * @param {Site} site
 * @returns {View}
 */
export function analog({ name, min, max }, { deck, label, send }) {
  const title = label(name);
  const slider = element("input", {
    type: "range",
    min: `${min}`,
    max: `${max}`,
    "aria-label": title,
  });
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
