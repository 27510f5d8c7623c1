// The way out for a page's sound, and its mute button. Browsers allow sound only after a key or a click.

/** @typedef {"on" | "muted" | "blocked"} Hearing */

/** @type {Record<Hearing, string>} */
const TITLES = { on: "Mute", muted: "Unmute", blocked: "Click or press a key for sound" };

/** @param {HTMLElement} button */
export function createOutput(button) {
  const context = new AudioContext();
  const output = new GainNode(context);
  output.connect(context.destination);
  let muted = sessionStorage.getItem("muted") === "true";
  let held = false;

  /** @returns {Hearing} */
  const hearing = () => (muted ? "muted" : context.state === "running" ? "on" : "blocked");

  function show() {
    output.gain.value = muted || held ? 0 : 1;
    button.dataset.hearing = hearing();
    button.title = TITLES[hearing()];
    button.setAttribute("aria-pressed", String(muted));
  }

  function wake() {
    if (context.state !== "running") void context.resume();
  }

  context.onstatechange = show;
  button.onclick = () => {
    muted = hearing() === "on";
    sessionStorage.setItem("muted", String(muted));
    wake();
    show();
  };
  for (const gesture of ["keydown", "pointerup"]) {
    // On the button, waking first would turn a click for sound into a click to mute.
    addEventListener(gesture, ({ target }) => target === button || wake());
  }
  // A game controller's buttons count as a gesture too, but raise no event.
  addEventListener("gamepadconnected", wake);
  show();

  /** @param {boolean} isHeld Silences it, or a note would last as long as a breakpoint does. */
  function hold(isHeld) {
    if (isHeld === held) return;
    held = isHeld;
    show();
  }

  return { context, output, hearing, hold };
}
