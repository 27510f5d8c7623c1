// Gives each player a set of keys and a game controller.

import { watchControllers } from "./controllers.js";
import { KEY_SETS, watchKeyboard } from "./keyboard.js";

/**
 * What a player is doing on one source of input. Axes run from -1 (left, up) to 1; buttons are 0 or 1.
 * @typedef {{ x: number, y: number, a: number, b: number, start: number }} Pad
 * @typedef {ReturnType<typeof createSeats>} Seats
 */

/** @param {AbortSignal} signal Ends the listening. */
export function createSeats(signal) {
  /** @type {((source: string, pad: Partial<Pad>) => void)[]} */
  const players = [];
  watchKeyboard(players, signal);
  watchControllers(players, signal);

  return {
    /**
     * @param {number} number From 1.
     * @param {(typeof players)[number]} onInput
     */
    take(number, onInput) {
      players[number - 1] = onInput;
      return KEY_SETS.at(number - 1);
    },
  };
}
