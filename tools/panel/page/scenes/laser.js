// The visitor's one laser. It is wherever the pointer is, or on the target whose number is held.

import { element } from "../dom.js";
import { isTyping } from "../input/keyboard.js";
import { onLeave } from "../input/pointer.js";

/**
 * @param {HTMLElement} room
 * @param {HTMLElement[]} targets Each is an ellipse.
 * @param {(target: number) => void} report From 1, or 0 for none.
 * @param {AbortSignal} signal
 * @returns {() => void} To be called when the targets have moved.
 */
export function createLaser(room, targets, report, signal) {
  const ray = element("div", { class: "ray", hidden: "" });
  room.append(ray);
  /** @type {PointerEvent | null} */
  let pointer = null;
  /** @type {number[]} Oldest first. */
  let held = [];
  let lit = 0;

  function aim() {
    const boxes = pointer || held.length ? targets.map((it) => it.getBoundingClientRect()) : [];
    const key = held.at(-1);
    const spot = key ? centreOf(boxes[key - 1]) : pointer;
    const target = spot ? boxes.findIndex((box) => isInside(spot, box)) + 1 : 0;
    if (target !== lit) report((lit = target));
    ray.hidden = !spot;
    if (!spot) return;
    const { x, width, bottom } = room.getBoundingClientRect();
    const [across, down] = [spot.x - x - width / 2, spot.y - bottom];
    ray.style.width = `${Math.hypot(across, down)}px`;
    ray.style.rotate = `${Math.atan2(down, across)}rad`;
  }

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    const number = Number(/^(?:Digit|Numpad)(\d)$/.exec(event.code)?.[1]);
    if (!targets[number - 1] || event.repeat) return;
    held = held.filter((other) => other !== number);
    if (event.type === "keydown" && !isTyping(event)) held.push(number);
    aim();
  }

  /** @param {PointerEvent | null} to */
  function point(to) {
    pointer = to;
    aim();
  }

  room.onpointerdown = room.onpointermove = point;
  room.onpointerleave = () => point(null);
  room.oncontextmenu = (event) => event.preventDefault();
  addEventListener("keydown", onKey, { signal });
  addEventListener("keyup", onKey, { signal });
  onLeave(() => {
    held = [];
    point(null);
  }, signal);
  return aim;
}

/** @param {DOMRect} box */
function centreOf({ x, y, width, height }) {
  return { x: x + width / 2, y: y + height / 2 };
}

/**
 * @param {{ x: number, y: number }} spot
 * @param {DOMRect} box
 */
function isInside(spot, box) {
  const { x, y } = centreOf(box);
  return Math.hypot((spot.x - x) / box.width, (spot.y - y) / box.height) <= 0.5;
}
