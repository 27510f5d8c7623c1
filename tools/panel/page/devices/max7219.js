// A row of 8x8 LED modules.

/** @import { Site, View } from "./index.js" */
import { createMatrix } from "../matrix.js";

/** Even turned down, these red LEDs outshine a screen's red, and so look a little white. */
const GLARE = [2, 0.5, 0.35];

/**
 * @param {{ name: string, width: number, height: number }} device
 * @param {Site} site
 * @returns {View}
 */
export function max7219({ name, width, height }, { stage, label, signal }) {
  const matrix = createMatrix(`LED matrix ${label(name)}`, width, height, signal);
  stage.append(matrix.root);
  return {
    picture({ rgb }) {
      matrix.show(rgb.map((_, at) => Math.min(rgb[at - (at % 3)] * GLARE[at % 3], 255)));
    },
  };
}
