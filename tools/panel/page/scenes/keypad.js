// Buttons for the keys that an app reads from the console.

/** @import { Send } from "../protocol.js" */
import { element } from "../dom.js";

/**
 * @param {HTMLElement} root
 * @param {string} title
 * @param {string[][]} keys What to type, and what that does.
 * @param {Send} send
 */
export function mountKeypad(root, title, keys, send) {
  const buttons = keys.map(([text, does]) => {
    const button = element("button", { "aria-label": does }, element("kbd", {}, text), does);
    button.onclick = () => send({ type: "app_keys", text });
    return button;
  });
  root.replaceChildren(element("h2", {}, title), ...buttons);
  root.setAttribute("aria-label", title);
  root.hidden = false;
}
