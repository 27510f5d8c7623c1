// Modal questions.

import { element } from "./dom.js";

/**
 * @typedef {object} Answer
 * @property {string} label
 * @property {boolean} [isDestructive]
 */

/**
 * Resolves to the answer that was chosen, or to null if the keeper backed out.
 * @template {Answer} Choice
 * @param {string} title
 * @param {(Node | string)[]} body
 * @param {Choice[]} answers With none, this only tells.
 * @returns {Promise<Choice | null>}
 */
export function ask(title, body, answers) {
  const buttons = answers.map(({ label, isDestructive }, index) => {
    const look = isDestructive ? "danger" : index === 0 ? "primary" : "";
    return element("button", { class: `button ${look}`, value: String(index) }, label);
  });
  const back = element(
    "button",
    { class: "button", type: "button" },
    buttons.length ? "Cancel" : "Close",
  );
  const form = element(
    "form",
    { method: "dialog" },
    element("h2", {}, title),
    ...body,
    element("footer", {}, back, ...buttons),
  );
  const dialog = element("dialog", { class: "question", "aria-label": title }, form);
  back.onclick = () => dialog.close();
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "" ? null : answers[Number(dialog.returnValue)]);
    };
  });
}

/** @type {(label: string, control: HTMLElement, ...after: Node[]) => HTMLElement} */
export const field = (label, control, ...after) =>
  element("label", { class: "field" }, element("span", {}, label), control, ...after);

/**
 * Runs something that the keeper asked for, and tells them if it fails.
 * @param {() => Promise<unknown>} action
 */
export async function attempt(action) {
  try {
    await action();
  } catch (error) {
    if (error instanceof DOMException && error.name === "AbortError") return;
    const reason = /** @type {Error} */ (error).message;
    await ask("That did not work", [element("p", {}, reason)], []);
  }
}
