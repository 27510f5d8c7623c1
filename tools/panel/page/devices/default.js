// The view of a device that has no script of its own, made from what its model describes.

/** @import { Site, View } from "./index.js" */
/** @import { Device } from "../protocol.js" */
import { element, setText } from "../dom.js";
import { createMatrix } from "../matrix.js";
import { analog } from "./analog.js";
import { button } from "./button.js";
import { ws2812 } from "./ws2812.js";

/** @type {Record<string, string>} The units that the key of a reading can end with. */
const UNITS = { db: "dB", hz: "Hz", ma: "mA", ms: "ms", percent: "%", us: "µs" };
/** Long enough to see a click by. */
const GLOW_MS = 200;

/**
 * @param {Device} device
 * @param {Site} site
 * @returns {View[]}
 */
export function defaultViews(device, site) {
  const { name, min, max, width, height, leds, readings, plays_tones } = device;
  const views = [];
  if (width && height) views.push(display(name, width, height, site));
  if (leds) views.push(ws2812({ name, leds }, site));
  if (min === 0 && max === 1) views.push(button({ name, on_board: false }, site));
  else if (min !== undefined && max !== undefined) views.push(analog({ name, min, max }, site));
  if (readings?.length || plays_tones) views.push(...tile(device, site));
  return views;
}

/** @type {(name: string, width: number, height: number, site: Site) => View} */
function display(name, width, height, { stage, label, signal }) {
  const matrix = createMatrix(label(name), width, height, signal);
  stage.append(matrix.root);
  return { picture: ({ rgb }) => matrix.show(rgb) };
}

/** @type {(device: Device, site: Site) => View[]} */
function tile({ name, readings = [], plays_tones }, site) {
  const title = site.label(name);
  const lines = readings.map(() => element("b"));
  const group = { class: "gauge", role: "group", "aria-label": title };
  const root = element("div", group, element("span", {}, title, ...lines));
  site.deck.append(root);
  /** @type {View} */
  const text = {
    status({ devices }) {
      readings.forEach((key, i) => setText(lines[i], describe(key, devices[name].readings[key])));
    },
  };
  return plays_tones ? [text, tones(name, root, site)] : [text];
}

/**
 * Gives "Last tone 440 Hz" for the key `last_tone_hz`.
 * @type {(key: string, value: unknown) => string}
 */
function describe(key, value) {
  const words = (key[0].toUpperCase() + key.slice(1)).split("_");
  const unit = words.length > 1 ? UNITS[words[words.length - 1]] : undefined;
  const title = (unit ? words.slice(0, -1) : words).join(" ");
  if (value === null) return `${title} –`;
  if (typeof value === "boolean") return `${title}: ${value ? "yes" : "no"}`;
  const shown = typeof value === "object" ? JSON.stringify(value) : String(value);
  return [title, shown, unit].filter(Boolean).join(" ");
}

/** @type {(name: string, root: HTMLElement, site: Site) => View} */
function tones(name, root, { speaker, signal }) {
  const [player, face] = [speaker().tones(signal), element("i", { class: "sounder" })];
  root.prepend(face);
  return {
    tone(tone) {
      if (tone.device !== name) return;
      player.play(tone);
      if (tone.hz > 0) face.animate({ boxShadow: ["0 0 8px 4px var(--amber)", "none"] }, GLOW_MS);
    },
    levels(levels) {
      // A tab that fell behind may have missed the end of a tone.
      if (levels[name] === 0) player.hush();
    },
  };
}
