// An NES joypad. Its level has a bit for each button, and each button is an input of its own.

/** @import { Site, View } from "./index.js" */
import { element } from "../dom.js";
import { keyLabel } from "../input/keyboard.js";
import { whilePressed } from "../input/pointer.js";
import { createSwitches, switchesOf } from "../input/switches.js";

const CROSS = ["up", "left", "right", "down"];
const BUTTONS = ["select", "start", "b", "a"];

/**
 * @param {{ name: string, player: number, bits: string[] }} device
 * @param {Site} site
 * @returns {View}
 */
export function nesPad({ name, player, bits }, { deck, seats, send, signal }) {
  const report = createSwitches(Object.fromEntries(bits.map((it) => [it, `${name}.${it}`])), send);
  /** @type {Record<string, string> | undefined} */
  const codes = seats.take(player, (source, pad) => report(source, switchesOf(pad)), {
    showsA: true,
  });

  const caps = bits.map((role) => {
    const key = element("kbd", {}, keyLabel(codes?.[role] ?? ""));
    const cap = element("button", { class: role, "aria-label": role }, key);
    whilePressed(cap, (down) => report(role, down ? [role] : []), signal);
    return cap;
  });
  /** @param {string} role */
  const capOf = (role) => caps[bits.indexOf(role)];
  /** @param {string} role */
  const labelled = (role) => element("div", {}, element("small", {}, role), capOf(role));
  deck.append(
    element(
      "div",
      { class: "joypad", role: "group", "aria-label": `Player ${player}` },
      element("div", { class: "cross" }, ...CROSS.map(capOf)),
      element("div", { class: "row" }, ...BUTTONS.map(labelled)),
    ),
  );

  return {
    levels(levels) {
      caps.forEach((cap, bit) =>
        cap.setAttribute("aria-pressed", String((levels[name] & (1 << bit)) > 0)),
      );
    },
  };
}
