// A beam of light, which a pointer breaks by passing through it.

/** @import { Site, View } from "./index.js" */
import { element } from "../dom.js";
import { onLeave } from "../input/pointer.js";

/**
 * @param {{ name: string }} device
 * @param {Site} site
 * @param {(Node | string)[]} caption
 * @returns {View}
 */
export function beam({ name: input }, { deck, label, send, signal }, caption = [label(input)]) {
  const gap = element("button", { class: "beam" }, ...caption);
  /** @param {boolean} isBroken */
  const report = (isBroken) =>
    send(isBroken ? { type: "hold", input, level: 0 } : { type: "release", input });
  gap.onpointerenter = () => report(true);
  gap.onpointerleave = () => report(false);
  // A pointer that rests in the beam has no other way to wave again.
  gap.onclick = () => [false, true, false].forEach(report);
  onLeave(() => report(false), signal);
  deck.append(gap);
  return { levels: (levels) => gap.setAttribute("aria-pressed", String(levels[input] === 0)) };
}
