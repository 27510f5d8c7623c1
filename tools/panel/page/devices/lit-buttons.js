// The buttons that have a `lamp`, as a square wall. A block of letter keys presses them.

/** @import { Site, View } from "./index.js" */
import { element } from "../dom.js";
import { isTyping, keyLabel } from "../input/keyboard.js";
import { onLeave, whilePressed } from "../input/pointer.js";
import { createSwitches } from "../input/switches.js";

/** On the right of the keyboard, clear of both players' keys. */
const KEY_ROWS = [
  ["KeyU", "KeyI", "KeyO", "KeyP"],
  ["KeyJ", "KeyK", "KeyL", "Semicolon"],
  ["KeyM", "Comma", "Period", "Slash"],
];

/**
 * @param {{ buttons: { input: string, lamp: string }[] }} device
 * @param {Site} site
 * @returns {View}
 */
export function litButtons({ buttons }, { deck, label, send, shared, signal }) {
  const columns = buttons.length <= 4 ? buttons.length : Math.ceil(Math.sqrt(buttons.length));
  const report = createSwitches(
    Object.fromEntries(buttons.map((it) => [it.input, it.input])),
    send,
  );
  const root = element("div", { class: "lit-buttons", role: "group", "aria-label": "Lit buttons" });
  root.style.setProperty("--columns", String(columns));

  const caps = buttons.map(({ input, lamp }, place) => {
    // One key must not press a button on each of several nodes.
    const code = shared ? undefined : KEY_ROWS[Math.floor(place / columns)]?.[place % columns];
    const key = element("kbd", { "aria-hidden": "true" }, keyLabel(code ?? ""));
    const cap = element("button", { class: "push", title: input, "aria-label": label(input) }, key);
    whilePressed(cap, (down) => report(input, down ? [input] : []), signal);
    root.append(cap);
    return { cap, input, lamp, code };
  });
  deck.append(root);

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    const input = caps.find(({ code }) => code === event.code)?.input;
    const isDown = event.type === "keydown";
    if (!input || (isDown && isTyping(event))) return;
    event.preventDefault();
    report(event.code, isDown ? [input] : []);
  }
  addEventListener("keydown", onKey, { signal });
  addEventListener("keyup", onKey, { signal });
  onLeave(() => caps.forEach(({ code }) => code && report(code, [])), signal);

  return {
    levels(levels) {
      for (const { cap, input, lamp } of caps) {
        cap.setAttribute("aria-pressed", String(levels[input] > 0));
        cap.classList.toggle("lit", levels[lamp] > 0);
      }
    },
  };
}
