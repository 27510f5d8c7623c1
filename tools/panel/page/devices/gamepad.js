// One player's stick and buttons. They move as the board's inputs do, whoever works them.

/** @import { Site, View } from "./index.js" */
/** @import { Pad } from "../input/seats.js" */
/** @import { Send } from "../protocol.js" */
import { element } from "../dom.js";
import { keyLabel } from "../input/keyboard.js";
import { whileDragged, whilePressed } from "../input/pointer.js";
import { FULL_SCALE } from "../protocol.js";

/**
 * The input behind each control, if the exhibit has that control.
 * @typedef {Record<keyof Pad, string | null> & { invert_x: boolean, invert_y: boolean }} Wiring
 */

const BUTTONS = /** @type {const} */ ([
  ["a", "A"],
  ["b", "B"],
  ["start", "Start"],
]);
const CONTROLS = /** @type {const} */ (["x", "y", "a", "b", "start"]);
/** The stick is hard over this far from its centre, as a share of its width. */
const THROW = 0.3;

/**
 * @param {Wiring} wiring
 * @param {Site} site
 * @returns {View}
 */
export function gamepad(wiring, { deck, seats, send, signal }) {
  const report = createMixer(wiring, send);
  const { number, keys } = seats.take(report);
  const title = `Player ${number}`;
  const root = element("div", { class: "player", role: "group", "aria-label": title });
  /** @param {keyof NonNullable<typeof keys>} role */
  const keyCap = (role) => (keys ? element("kbd", { class: role }, keyLabel(keys[role])) : "");

  const stick = element("div", { class: "stick", role: "img", "aria-label": "Stick" });
  if (wiring.x) stick.append(keyCap("left"), keyCap("right"));
  if (wiring.y) stick.append(keyCap("up"), keyCap("down"));
  stick.append(element("span", { class: "ball", "aria-hidden": "true" }, `P${number}`));
  whileDragged(stick, (pointer) => report("stick", pointer ? tilt(stick, pointer) : {}), signal);
  if (wiring.x || wiring.y) root.append(stick);

  const buttons = BUTTONS.flatMap(([role, label]) => {
    const input = wiring[role];
    if (!input) return [];
    const cap = element("button", { class: "push" }, label);
    whilePressed(cap, (down) => report(role, { [role]: Number(down) }), signal);
    root.append(element("div", { class: `mount ${role}` }, cap, keyCap(role)));
    return [{ cap, input }];
  });
  deck.append(root);

  return {
    levels(levels) {
      for (const { cap, input } of buttons) {
        cap.setAttribute("aria-pressed", String(levels[input] > 0));
      }
      for (const axis of /** @type {const} */ (["x", "y"])) {
        const input = wiring[axis];
        const position = input ? (levels[input] / FULL_SCALE) * 2 - 1 : 0;
        stick.style.setProperty(`--${axis}`, (position * sign(wiring, axis)).toFixed(2));
      }
    },
  };
}

/**
 * Adds up keyboard, controller and pointers, and tells the server of each change.
 * @param {Wiring} wiring
 * @param {Send} send
 * @returns {(source: string, pad: Partial<Pad>) => void}
 */
function createMixer(wiring, send) {
  /** @type {Map<string, Partial<Pad>>} */
  const sources = new Map();
  /** @type {Pad} */
  const sent = { x: 0, y: 0, a: 0, b: 0, start: 0 };

  return (source, pad) => {
    sources.set(source, pad);
    for (const control of CONTROLS) {
      const input = wiring[control];
      const value = clamp([...sources.values()].reduce((sum, p) => sum + (p[control] ?? 0), 0));
      if (!input || value === sent[control]) continue;
      sent[control] = value;
      const isAxis = control === "x" || control === "y";
      const level = isAxis ? Math.round(((1 + value * sign(wiring, control)) / 2) * FULL_SCALE) : 1;
      send(value === 0 ? { type: "release", input } : { type: "hold", input, level });
    }
  };
}

/**
 * @param {Wiring} wiring
 * @param {"x" | "y"} axis
 */
function sign(wiring, axis) {
  return wiring[`invert_${axis}`] ? -1 : 1;
}

/**
 * @param {HTMLElement} stick
 * @param {PointerEvent} pointer
 */
function tilt(stick, { clientX, clientY }) {
  const { x, y, width, height } = stick.getBoundingClientRect();
  return {
    x: clamp(((clientX - x) / width - 0.5) / THROW),
    y: clamp(((clientY - y) / height - 0.5) / THROW),
  };
}

/** @param {number} value */
function clamp(value) {
  return Math.min(Math.max(value, -1), 1);
}
