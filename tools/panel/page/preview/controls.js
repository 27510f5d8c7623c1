// The arcade's two pads and the devices that a game declares. The game finds each by its name, and
// then asks for it by number.

/** @import { Site, View } from "../devices/index.js" */
/** @import { Levels, Send } from "../protocol.js" */
import { button } from "../devices/button.js";
import { coin } from "../devices/coin.js";
import { gamepad } from "../devices/gamepad.js";
import { litButtons } from "../devices/lit-buttons.js";
import { ws2812 } from "../devices/ws2812.js";
import { byId } from "../dom.js";
import { createSeats } from "../input/seats.js";

/**
 * As in src/preview/devices.rs.
 * @typedef {object} Devices
 * @property {Record<string, number | undefined>} drivers
 * @property {string[]} buttons
 * @property {{ input: string, lamp: string }[]} wall
 * @property {string | null} coin
 */

const MID_SCALE = 2048;
const AXES = ["x1", "y1", "x2", "y2"];
/** A game's few colours are repeated along a strip of at least this many LEDs. */
const FEWEST_LEDS = 30;

/**
 * Returns the calls that apps/platform/src/browser.rs makes of them.
 * @param {Devices} devices
 * @param {AbortSignal} signal
 */
export function createControls(devices, signal) {
  const switches = [...devices.buttons, ...devices.wall.map(({ input }) => input)];
  /** By number. A game may declare a switch that is also on a pad. */
  const names = [""];
  /** @type {(input: string) => number} */
  const restOf = (input) => (AXES.includes(input) ? MID_SCALE : 0);
  /** @type {Levels} */
  const levels = Object.fromEntries(AXES.map((axis) => [axis, MID_SCALE]));
  /** @type {Set<string>} */
  const padPresses = new Set();
  /** @type {{ input: string, atMs: number }[]} */
  const presses = [];
  let [inputCount, credits] = [0, 0];
  const nowMs = () => Math.floor(performance.now());

  /** @type {(name: string, level: number) => void} */
  function setLevel(name, level) {
    if (levels[name] === level) return;
    levels[name] = level;
    for (const view of views) view.levels?.(levels);
  }

  /** @type {Send} */
  function send(command) {
    if (command.type !== "hold" && command.type !== "release") return;
    const { input } = command;
    if (command.type === "hold") inputCount++;
    if (input === devices.coin) {
      // A slot's level is the number of coins that it has taken.
      credits += Number(command.type === "hold");
      setLevel(input, levels[input] + Number(command.type === "hold"));
    } else if (command.type === "hold") {
      padPresses.add(input);
      if (switches.includes(input)) presses.push({ input, atMs: nowMs() });
      setLevel(input, command.level);
    } else {
      setLevel(input, restOf(input));
    }
  }

  const [deck, seats] = [byId("deck"), createSeats(signal)];
  /** @type {Partial<Site>} */
  const parts = { deck, seats, send, signal, label: (name) => name };
  const site = /** @type {Site} */ (parts);
  /** @type {View[]} */
  const views = [
    ...[1, 2].map((player) => gamepad(wiringOf(player), site)),
    ...devices.buttons.map((name) => button({ name, on_board: false }, site)),
    ...(devices.wall.length > 0 ? [litButtons({ buttons: devices.wall }, site)] : []),
    ...(devices.coin ? [coin({ name: devices.coin, pulses_per_credit: 1 }, site)] : []),
  ];
  if (devices.coin) setLevel(devices.coin, 0);
  offerPads(switches.length > 0);
  /** @type {View | undefined} */
  let strip;

  return {
    /** @param {string} name */
    find: (name) => (names.includes(name) ? names.indexOf(name) : names.push(name) - 1),
    /** @param {Uint8Array} rgb */
    showStrip(rgb) {
      const leds = Math.max(rgb.length / 3, FEWEST_LEDS);
      strip ??= ws2812({ name: "strip", leds }, site);
      /** @type {(_: unknown, led: number) => number[]} */
      const colourOf = (_, led) => [0, 1, 2].map((part) => rgb[(3 * led + part) % rgb.length]);
      strip.strip?.(Array.from({ length: leds }, colourOf));
    },
    /** A new game must not be given the presses that were meant for the last one. */
    forgetPresses() {
      padPresses.clear();
      presses.length = 0;
    },
    /** @type {Record<string, (...values: number[]) => unknown>} */
    calls: {
      driver_of: (device) => devices.drivers[names[device]] ?? 0,
      level: (device) => (levels[names[device]] ?? 0) - restOf(names[device]),
      set_level: (device, level) => setLevel(names[device], level),
      take_pad_press: (device) => padPresses.delete(names[device]),
      oldest_press_ms: () => presses.at(0)?.atMs ?? 0,
      take_oldest_press: () => names.indexOf(presses.shift()?.input ?? ""),
      input_count: () => inputCount,
      now_ms: nowMs,
      credits: () => credits,
      spend: (price) => (credits -= price),
    },
  };
}

/** @param {number} player */
function wiringOf(player) {
  const [x, y, a, b, start] = ["x", "y", "a", "b", "start"].map((role) => role + player);
  const stick = { x, y, tilt: null, directions: {}, invert_x: false, invert_y: false };
  return { player, a, b, start, ...stick };
}

/**
 * A game with buttons of its own may have no use for the pads, and a phone seldom has two players.
 * Those pads are put away until they are asked for.
 * @param {boolean} hasOwnButtons
 */
function offerPads(hasOwnButtons) {
  const [{ classList }, toggle] = [document.body, byId("pads")];
  classList.toggle("own-buttons", hasOwnButtons);
  toggle.textContent = hasOwnButtons ? "Sticks" : "2 players";
  toggle.onclick = () => toggle.setAttribute("aria-pressed", String(classList.toggle("all-pads")));
}
