// A push button that belongs to no gamepad.

/** @import { Site, View } from "./index.js" */
import { element } from "../dom.js";
import { whilePressed } from "../input/pointer.js";

/**
 * @param {{ name: string, on_board: boolean }} device
 * @param {Site} site
 * @returns {View}
 */
export function button({ name: input, on_board }, { deck, onBoard, label, send, signal }) {
  const cap = on_board
    ? element("button", { class: "push small" }, input)
    : element("button", { class: "push wide" }, label(input));
  (on_board ? onBoard : deck).append(cap);
  whilePressed(
    cap,
    (down) => send(down ? { type: "hold", input, level: 1 } : { type: "release", input }),
    signal,
  );
  return { levels: (levels) => cap.setAttribute("aria-pressed", String(levels[input] > 0)) };
}
