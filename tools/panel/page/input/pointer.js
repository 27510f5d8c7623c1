// Holding a control with the mouse or a finger. Each control follows its own pointer.

/**
 * Calls `release` whenever the page stops hearing input, as it would miss the letting go.
 * @param {() => void} release
 * @param {AbortSignal} signal
 */
export function onLeave(release, signal) {
  addEventListener("blur", release, { signal });
  addEventListener("pagehide", release, { signal });
}

/**
 * @param {HTMLElement} control
 * @param {(pointer: PointerEvent | null) => void} report Gets null when the control is let go.
 * @param {AbortSignal} signal
 */
export function whileDragged(control, report, signal) {
  /** @type {number | null} */
  let holder = null;

  function release() {
    if (holder !== null) report(null);
    holder = null;
  }

  control.onpointerdown = (event) => {
    if (event.button !== 0) return;
    // A button on a pad's case must not tilt the pad.
    event.stopPropagation();
    holder = event.pointerId;
    control.setPointerCapture(holder);
    report(event);
  };
  control.onpointermove = (event) => {
    if (event.pointerId === holder) report(event);
  };
  control.onpointerup = control.onpointercancel = (event) => {
    if (event.pointerId === holder) release();
  };
  // A long press must not open a menu.
  control.oncontextmenu = (event) => event.preventDefault();
  onLeave(release, signal);
}

/**
 * @param {HTMLButtonElement} button
 * @param {(down: boolean) => void} report
 * @param {AbortSignal} signal
 */
export function whilePressed(button, report, signal) {
  whileDragged(button, (pointer) => pointer?.type === "pointermove" || report(!!pointer), signal);
  // A click that no pointer made is from the keyboard or a screen reader, and is a tap.
  button.onclick = (event) => {
    if (event.detail > 0) return;
    report(true);
    report(false);
  };
}
