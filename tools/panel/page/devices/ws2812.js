// A strip of colour LEDs.

/** @import { Site, View } from "./index.js" */
import { element } from "../dom.js";

/** These LEDs are so much brighter than a screen that a tenth of full power looks nearly full. */
const GLARE = 0.12;

/**
 * @param {{ name: string, leds: number }} device
 * @param {Site} site
 * @param {(led: HTMLElement, share: number) => void} [place] Lays it out, if not in a row.
 * @returns {View}
 */
export function ws2812({ name, leds }, { deck, label }, place) {
  const dots = Array.from({ length: leds }, () => element("i"));
  dots.forEach((dot, index) => place?.(dot, (index + 0.5) / leds));
  deck.append(element("div", { class: "strip", role: "img", "aria-label": label(name) }, ...dots));
  return {
    strip: (colours) => dots.forEach((dot, index) => (dot.style.color = seen(colours[index]))),
  };
}

/** @param {number[]} rgb */
function seen(rgb) {
  const peak = Math.max(...rgb);
  const gain = peak && (255 * (peak / 255) ** GLARE) / peak;
  return `rgb(${rgb.map((channel) => Math.round(channel * gain)).join(" ")})`;
}
