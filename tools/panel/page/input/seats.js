// Gives each player a set of keys and a game controller.

import { byId } from "../dom.js";
import { watchControllers } from "./controllers.js";
import { KEY_SETS, watchKeyboard } from "./keyboard.js";
import { showLegend } from "./legend.js";

/**
 * What a player is doing on one source of input. Axes run from -1 (left, up) to 1; buttons are 0 or 1.
 * @typedef {Record<"x" | "y" | "a" | "b" | "start" | "select", number>} Pad
 * @typedef {ReturnType<typeof createSeats>} Seats
 */

/** @param {AbortSignal} signal Ends the listening. */
export function createSeats(signal) {
  /** @type {((source: string, pad: Partial<Pad>) => void)[]} */
  const players = [];
  watchKeyboard(players, signal);
  watchControllers(players, signal);
  let hasButtonA = false;
  let hasLegend = false;

  return {
    /**
     * @param {number} number From 1.
     * @param {(typeof players)[number]} onInput
     * @param {{ showsA?: boolean }} controls Whether one of the player's buttons is labelled A.
     */
    take(number, onInput, { showsA = false } = {}) {
      // A player can have both a gamepad and a cross of keys.
      const earlier = players.at(number - 1);
      players[number - 1] = (source, pad) => {
        earlier?.(source, pad);
        onInput(source, pad);
      };
      hasButtonA ||= showsA && number === 1;
      if (hasButtonA && players.length > 1 && !hasLegend) {
        hasLegend = true;
        showLegend(byId("legend"), signal);
      }
      return KEY_SETS.at(number - 1);
    },
  };
}
