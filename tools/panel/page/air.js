// The sliders that spoil the air for every radio.

/** @import { Air, Send } from "./protocol.js" */
import { element, setText } from "./dom.js";

const HAZARDS = /** @type {const} */ ([
  ["loss", "Loss"],
  ["duplication", "Duplication"],
  ["corruption", "Corruption"],
]);

/**
 * @param {HTMLElement} root
 * @param {Send} send
 * @returns {(air: Air) => void}
 */
export function mountAir(root, send) {
  const sliders = HAZARDS.map(([hazard, title]) => {
    const slider = element("input", { type: "range", value: "0", "aria-label": title });
    const reading = element("b");
    slider.oninput = () => send({ type: "air", hazard, percent: slider.valueAsNumber });
    root.append(element("label", {}, title, reading, slider));
    return { hazard, slider, reading };
  });

  return (air) => {
    for (const { hazard, slider, reading } of sliders) {
      const percent = Math.round(air[hazard] * 100);
      // Only at a change, or a status that was already on its way would undo a move.
      if (reading.textContent === `${percent} %`) continue;
      setText(reading, `${percent} %`);
      reading.classList.toggle("raised", percent > 0);
      if (!slider.matches(":active")) slider.valueAsNumber = percent;
    }
  };
}
