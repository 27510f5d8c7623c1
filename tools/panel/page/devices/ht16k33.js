// Four seven-segment digits and a colon, lit segment by segment as the chip has them.

/** @import { Site, View } from "./index.js" */
import { element } from "../dom.js";

/** @typedef {{ segments: number[], colon: boolean, brightness: number, blink_period_ms: number }} Digits */

/** In the order of their bits. */
const SEGMENTS = ["a", "b", "c", "d", "e", "f", "g", "point"];
const BRIGHTEST = 15;

/**
 * @param {{ name: string }} device
 * @param {Site} site
 * @returns {View}
 */
export function ht16k33({ name }, { deck, label }) {
  const places = Array.from({ length: 4 }, () => SEGMENTS.map((it) => element("i", { class: it })));
  const [first, second, third, fourth] = places.map((it) => element("span", {}, ...it));
  const colon = element("i", { class: "colon" });
  const face = element("div", {}, first, second, colon, third, fourth);
  const root = element("div", { class: "digits", role: "img", "aria-label": label(name) }, face);
  deck.append(root);

  return {
    status({ devices }) {
      const digits = /** @type {Digits} */ (devices[name].readings);
      places.forEach((segments, place) =>
        segments.forEach((it, bit) =>
          it.classList.toggle("lit", (digits.segments[place] & (1 << bit)) > 0),
        ),
      );
      colon.classList.toggle("lit", digits.colon);
      root.style.setProperty("--brightness", (digits.brightness / BRIGHTEST).toFixed(2));
      root.style.setProperty("--blink", `${digits.blink_period_ms}ms`);
    },
  };
}
