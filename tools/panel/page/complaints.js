// The models' complaints. Those that are over are folded away.

import { element, setText } from "./dom.js";

/** @param {HTMLElement} root */
export function mountComplaints(root) {
  const [current, past, count] = [element("div"), element("div"), element("summary")];
  const folded = element("details", {}, count, past);
  root.replaceChildren(current, folded);

  /**
   * @param {string[]} currentTexts
   * @param {string[]} pastTexts
   */
  return (currentTexts, pastTexts) => {
    root.hidden = currentTexts.length + pastTexts.length === 0;
    root.classList.toggle("over", currentTexts.length === 0);
    folded.hidden = pastTexts.length === 0;
    setText(count, `${pastTexts.length} earlier complaint${pastTexts.length === 1 ? "" : "s"}`);
    fill(current, currentTexts);
    fill(past, pastTexts);
  };
}

/**
 * @param {HTMLElement} list
 * @param {string[]} texts
 */
function fill(list, texts) {
  if (list.textContent === texts.join("")) return;
  list.replaceChildren(...texts.map((text) => element("p", {}, text)));
}
