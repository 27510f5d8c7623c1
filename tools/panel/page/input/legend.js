// Explains the keyboard to a newcomer who reads PRESS A, since the A key is player 2's Left.

import { element } from "../dom.js";
import { isTyping, KEY_SETS, keyLabel } from "./keyboard.js";

const [FIRST, SECOND] = KEY_SETS;

/**
 * Shows the legend, and makes it stand out when the A key seems to be meant for the A button.
 * @param {HTMLElement} root
 * @param {AbortSignal} signal
 */
export function showLegend(root, signal) {
  /** @param {string} code */
  const key = (code) => element("kbd", {}, keyLabel(code));
  root.replaceChildren(
    element("b", {}, "For the A button, press ", key(FIRST.a)),
    element("span", {}, "The ", key(SECOND.left), " key moves player 2 left"),
  );
  root.hidden = false;
  let hasSecondPlayer = false;

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    if (isTyping(event)) return;
    const isA = event.code === SECOND.left;
    hasSecondPlayer ||= !isA && Object.values(SECOND).includes(event.code);
    root.classList.toggle("urgent", isA && !hasSecondPlayer);
  }

  const calm = () => root.classList.remove("urgent");
  addEventListener("keydown", onKey, { signal });
  addEventListener("pointerdown", calm, { signal });
  signal.addEventListener("abort", () => (calm(), (root.hidden = true)));
}
