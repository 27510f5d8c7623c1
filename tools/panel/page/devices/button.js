// A push button that belongs to no gamepad.

/** @import { Site, View } from "./index.js" */
import { element } from "../dom.js";
import { whilePressed } from "../input/pointer.js";

const USER_PURPOSE = "Hold 3 s for the service menu";

/**
 * @param {{ name: string, on_board: boolean }} device
 * @param {Site} site
 * @returns {View}
 */
export function button({ name: input, on_board }, { deck, onBoard, label, send, signal }) {
  const cap = on_board
    ? element("button", { class: "push small", title: USER_PURPOSE }, input)
    : element("button", { class: "push wide" }, label(input));
  if (on_board) onBoard.append(cap, element("small", {}, USER_PURPOSE));
  else deck.append(cap);
  whilePressed(
    cap,
    (down) => send(down ? { type: "hold", input, level: 1 } : { type: "release", input }),
    signal,
  );
  return { levels: (levels) => cap.setAttribute("aria-pressed", String(levels[input] > 0)) };
}
