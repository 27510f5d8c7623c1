// Runs a game's WebAssembly, and answers the calls that apps/platform/src/browser.rs declares.

/** @import { createControls } from "./controls.js" */
/** @import { Player } from "./sound.js" */

/** @typedef {ReturnType<typeof createControls>} Controls */

/**
 * @typedef {object} Exports
 * @property {WebAssembly.Memory} memory
 * @property {(seed: bigint) => number} tockade_start
 * @property {(preview: number) => void} tockade_step
 * @property {(preview: number) => void} tockade_draw
 */

const GAMMA = 2.2;
/** How each value of a channel looks on a panel, which has 255 even steps of light and so few dim ones. */
const AS_LIT = Uint8Array.from({ length: 256 }, (_, value) => {
  const steps = Math.round(255 * (value / 255) ** GAMMA);
  return Math.round(255 * (steps / 255) ** (1 / GAMMA));
});

/** A panic, with its message. */
export class Crash extends Error {}

/**
 * @param {WebAssembly.Module} module
 * @param {bigint} seed
 * @param {{ controls: Controls, player: Player, show: (rgb: Uint8Array) => void }} cabinet
 */
export async function startGame(module, seed, { controls, player, show }) {
  /** @type {(address: number, length: number) => Uint8Array} */
  const bytes = (address, length) => new Uint8Array(exports.memory.buffer, address, length);
  /** @type {(address: number, length: number) => string} */
  const text = (address, length) => new TextDecoder().decode(bytes(address, length));
  // A long line comes in pieces, which may split a character.
  const decoder = new TextDecoder();
  let printed = "";
  let isPanicking = false;

  /** @type {Record<string, (...values: number[]) => unknown>} */
  const page = {
    ...controls.calls,
    ...player.calls,
    find: (name, length) => controls.find(text(name, length)),
    show_strip: (colours, length) => controls.showStrip(bytes(colours, length)),
    show: (pixels, length) => show(toRgb(bytes(pixels, length))),
    print(address, length) {
      printed += decoder.decode(bytes(address, length), { stream: true });
      if (isPanicking || !printed.endsWith("\n")) return;
      console.log(printed.trimEnd());
      printed = "";
    },
    begin_panic() {
      [printed, isPanicking] = ["", true];
    },
  };
  const instance = await WebAssembly.instantiate(module, { page });
  const exports = /** @type {Exports} */ (instance.exports);

  /**
   * @template T
   * @param {() => T} call
   */
  function guard(call) {
    try {
      return call();
    } catch (error) {
      throw isPanicking ? new Crash(printed.trimEnd()) : error;
    }
  }

  const preview = guard(() => exports.tockade_start(seed));
  return {
    step: () => guard(() => exports.tockade_step(preview)),
    draw: () => guard(() => exports.tockade_draw(preview)),
  };
}

/** @param {Uint8Array} pixels In RGB565, the byte with red first. */
function toRgb(pixels) {
  const rgb = new Uint8Array((pixels.length / 2) * 3);
  for (let from = 0, to = 0; from < pixels.length; from += 2, to += 3) {
    const pixel = (pixels[from] << 8) | pixels[from + 1];
    const [red, green, blue] = [(pixel >> 8) & 0xf8, (pixel >> 3) & 0xfc, (pixel << 3) & 0xf8];
    rgb[to] = AS_LIT[red | (red >> 5)];
    rgb[to + 1] = AS_LIT[green | (green >> 6)];
    rgb[to + 2] = AS_LIT[blue | (blue >> 5)];
  }
  return rgb;
}
