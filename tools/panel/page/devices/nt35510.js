// A TFT. Only what has changed is drawn, since a whole picture is too much without a GPU.

/** @import { Site, View } from "./index.js" */
import { element } from "../dom.js";
import { createFigures } from "../figures.js";

/**
 * @typedef {object} Screen
 * @property {number} frames_shown_per_second
 * @property {number} pixels_written_per_second
 * @property {number} flickers
 */

/** @type {[title: string, unit: string, format: (screen: Screen) => string][]} */
const FIGURES = [
  ["Frames", "/s", (screen) => screen.frames_shown_per_second.toFixed(0)],
  ["Pixels written", "/s", (it) => Math.round(it.pixels_written_per_second).toLocaleString("en")],
  ["Flickers", "", (screen) => String(screen.flickers)],
];

/**
 * @param {{ name: string, width: number, height: number }} device
 * @param {Site} site
 * @returns {View}
 */
export function nt35510({ name, width, height }, { stage, readouts, label }) {
  const canvas = element("canvas", { role: "img", "aria-label": `TFT ${label(name)}` });
  [canvas.width, canvas.height] = [width, height];
  const glass = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { alpha: false }));
  const image = glass.createImageData(width, height);
  const rgba = image.data.fill(255);
  const figures = createFigures("Screen", FIGURES);
  stage.append(element("div", { class: "tft" }, canvas));
  readouts.append(figures.root);

  return {
    picture({ rgb, changed }) {
      for (const { x, y, across, down } of changed) {
        for (let row = y; row < y + down; row++) {
          for (let at = row * width + x, end = at + across; at < end; at++) {
            rgba[4 * at] = rgb[3 * at];
            rgba[4 * at + 1] = rgb[3 * at + 1];
            rgba[4 * at + 2] = rgb[3 * at + 2];
          }
        }
        glass.putImageData(image, 0, 0, x, y, across, down);
      }
    },
    status: ({ powered, devices }) =>
      figures.show(powered ? /** @type {Screen} */ (devices[name].readings) : null),
  };
}
