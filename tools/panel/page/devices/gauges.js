// What a board drives: a servo's arm, a motor's duty, and an output that is on or off.

/** @import { Site, View } from "./index.js" */
import { element, setText } from "../dom.js";

/** A hobby servo turns half a circle between these pulse widths. */
const [LEFT_US, RIGHT_US] = [500, 2500];

/** @type {(device: { name: string }, site: Site) => View} */
export const servo = (device, site) =>
  gauge("arm", device, site, (us) => [(us - LEFT_US) / (RIGHT_US - LEFT_US), `${us} µs`]);

/** @type {(device: { name: string }, site: Site) => View} */
export const pwm = (device, site) =>
  gauge("duty", device, site, (percent) => [percent / 100, `${percent} %`]);

/** @type {(device: { name: string }, site: Site) => View} */
export const output = (device, site) =>
  gauge("bulb", device, site, (on) => [on, on ? "on" : "off"]);

/**
 * @param {string} look
 * @param {{ name: string }} device
 * @param {Site} site
 * @param {(level: number) => [share: number, text: string]} read
 * @returns {View}
 */
function gauge(look, { name }, { deck, label }, read) {
  const [face, reading] = [element("i", { class: look }), element("b")];
  const caption = element("span", {}, label(name), reading);
  const group = { class: "gauge", role: "group", "aria-label": label(name) };
  deck.append(element("div", group, face, caption));
  return {
    levels(levels) {
      const [share, text] = read(levels[name]);
      face.style.setProperty("--share", String(share));
      setText(reading, text);
    },
  };
}
