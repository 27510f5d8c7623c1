// The keyboard, shared by two players. Keys are places (`event.code`), whatever the layout.

/** @import { Pad } from "./seats.js" */
import { onLeave } from "./pointer.js";

export const KEY_SETS = [
  {
    left: "ArrowLeft",
    right: "ArrowRight",
    up: "ArrowUp",
    down: "ArrowDown",
    a: "Space",
    b: "KeyB",
    start: "Enter",
    select: "KeyV",
  },
  {
    left: "KeyA",
    right: "KeyD",
    up: "KeyW",
    down: "KeyS",
    a: "KeyF",
    b: "KeyG",
    start: "KeyR",
    select: "KeyE",
  },
];

/** With no second player to move, the A key is the A button that the games ask for. */
const SPARE_A = "KeyA";

/** @type {Record<string, string | undefined>} */
const ARROWS = { ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓" };
/** @type {Record<string, string | undefined>} */
const MARKS = { Comma: ",", Period: ".", Semicolon: ";", Slash: "/" };

/** @param {string} code */
export function keyLabel(code) {
  return ARROWS[code] ?? MARKS[code] ?? code.replace("Key", "");
}

/** @param {EventTarget | null} target */
function takesText(target) {
  const isField = target instanceof HTMLInputElement && target.type === "text";
  return isField || target instanceof HTMLTextAreaElement;
}

/**
 * Whether a key is the console's or a field's, or one of the browser's shortcuts.
 * @param {KeyboardEvent} event
 */
export function isTyping({ target, ctrlKey, altKey, metaKey }) {
  return ctrlKey || altKey || metaKey || takesText(target);
}

/**
 * @param {((source: string, pad: Pad) => void)[]} players
 * @param {AbortSignal} signal
 */
export function watchKeyboard(players, signal) {
  /** @type {string[]} Oldest first. */
  let down = [];
  /** @type {EventTarget | null} What was last clicked, unless Tab has been pressed since. */
  let clicked = null;

  /** @param {string} code */
  const meaningOf = (code) => (code === SPARE_A && players.length === 1 ? KEY_SETS[0].a : code);

  /** @param {string[]} codes */
  function report(codes) {
    down = codes;
    /** @type {(code: string) => number} */
    const button = (code) => Number(down.map(meaningOf).includes(code));
    /** @type {(less: string, more: string) => number} Of two opposite keys, the later wins. */
    const axis = (less, more) => Math.sign(down.indexOf(more) - down.indexOf(less));
    KEY_SETS.forEach(({ left, right, up, down: back, a, b, start, select }, seat) => {
      const buttons = { a: button(a), b: button(b), start: button(start), select: button(select) };
      players[seat]?.("keyboard", { x: axis(left, right), y: axis(up, back), ...buttons });
    });
  }

  /** @param {KeyboardEvent} event */
  function isForGame(event) {
    const { code, target } = event;
    if (isTyping(event)) return false;
    if (target instanceof HTMLInputElement && code in ARROWS) return false;
    // A menu keeps the focus after a click, and the arrows must not go on to choose from it.
    if (target instanceof HTMLSelectElement && target !== clicked) return false;
    // Enter works a button that was reached with Tab. Space never does: it is for firing.
    if (target instanceof HTMLButtonElement && code === "Enter") return false;
    return KEY_SETS.slice(0, players.length).flatMap(Object.values).includes(meaningOf(code));
  }

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    if (event.code === "Tab") clicked = null;
    const forGame = isForGame(event);
    if (forGame) {
      event.preventDefault();
      // A tablet can have a keyboard too, and then gets the keys' captions.
      document.body.classList.add("has-keyboard");
    }
    // macOS reports no release of a key while Command is down.
    if (event.metaKey) report([]);
    else if (event.type === "keyup") report(down.filter((code) => code !== event.code));
    else if (forGame && !down.includes(event.code)) report([...down, event.code]);
  }

  /** @param {MouseEvent} event */
  function dropFocus({ detail, target }) {
    const isControl = target instanceof HTMLButtonElement || target instanceof HTMLInputElement;
    if (isControl && detail > 0 && !takesText(target)) target.blur();
  }

  addEventListener("keydown", onKey, { signal });
  addEventListener("keyup", onKey, { signal });
  addEventListener("pointerdown", ({ target }) => (clicked = target), { signal });
  addEventListener("click", dropFocus, { signal });
  onLeave(() => report([]), signal);
}
