// A node's serial console. Each key goes down the wire at once; what shows is the board's echo.

/** @import { Send } from "./protocol.js" */
import { element, setText } from "./dom.js";
import { Terminal } from "./terminal.js";

const SCROLLBACK_LINES = 1000;
const MAX_PASTE_BYTES = 512;
const HINT = "Click and type help";
/** A panic's message, or a line of a backtrace. */
const CRASH_DETAIL = /^panicked[ :]|^ {2}(in .* at |\.\.\. )/;
const DETACH = "\x1d";

/** @type {Record<string, string | undefined>} */
const KEYS = { Enter: "\r", Backspace: "\b", ArrowUp: "\x1b[A", ArrowDown: "\x1b[B" };
/** @type {Record<string, string | undefined>} */
const CONTROL_KEYS = { "]": DETACH, c: "\x03", u: "\x15" };

/** @param {Send} send */
export function createConsole(send) {
  const log = createLog();
  const hint = element("span", { class: "hint" }, HINT);
  const detach = element("button", { title: "Take the console back after attach" }, "Ctrl-]");
  const input = element("textarea", {
    "aria-label": "Console input",
    autocapitalize: "off",
    autocomplete: "off",
    autocorrect: "off",
    spellcheck: "false",
  });

  function flush() {
    const text = input.value.replaceAll("\n", "\r");
    input.value = "";
    if (new Blob([text]).size > MAX_PASTE_BYTES) {
      setText(hint, `Not sent: paste at most ${MAX_PASTE_BYTES} bytes at once`);
    } else if (text) {
      send({ type: "keys", text });
      log.scrollToEnd();
    }
  }

  input.onkeydown = (event) => {
    if (event.isComposing) return;
    if (event.key === "Escape") input.blur();
    // AltGr arrives as Ctrl and Alt, and is how many keyboards type "]".
    const text = (event.ctrlKey && !event.altKey ? CONTROL_KEYS : KEYS)[event.key];
    if (text === undefined) return;
    event.preventDefault();
    input.value += text;
    flush();
  };
  input.oninput = (event) => /** @type {InputEvent} */ (event).isComposing || flush();
  input.addEventListener("compositionend", flush);
  input.onfocus = () => setText(hint, "Esc gives the keys back to the game");
  input.onblur = () => setText(hint, HINT);
  detach.onclick = () => send({ type: "keys", text: DETACH });
  log.root.onclick = () => getSelection()?.type === "Range" || input.focus({ preventScroll: true });

  const header = element("header", {}, element("h3", {}, "Console"), hint, detach);
  return { root: element("div", { class: "console" }, header, log.root, input), print: log.print };
}

function createLog() {
  const terminal = new Terminal();
  const history = element("div");
  const current = element("div");
  const root = element(
    "div",
    { class: "log", role: "log", "aria-label": "Console", tabindex: "0" },
    element("div", {}, history, current),
  );
  /** @type {string[]} */
  let unpainted = [];
  let scheduled = false;

  function paint() {
    scheduled = false;
    for (const text of unpainted.splice(0)) {
      const kind = / faulted: /.test(text) ? "fault" : CRASH_DETAIL.test(text) && "backtrace";
      history.append(element("div", kind ? { class: kind } : {}, text));
    }
    for (let over = history.childElementCount - SCROLLBACK_LINES; over > 0; over--) {
      history.firstChild?.remove();
    }
    const { line, cursor } = terminal;
    current.replaceChildren(
      line.slice(0, cursor).join("").padEnd(cursor),
      element("span", { class: "cursor" }, line[cursor] ?? " "),
      line.slice(cursor + 1).join(""),
    );
  }

  return {
    root,
    // The log is laid out from the bottom, so it follows new text unless scrolled away.
    scrollToEnd: () => root.scrollTo(0, 0),
    /** @param {string} text */
    print(text) {
      unpainted = unpainted.concat(terminal.write(text)).slice(-SCROLLBACK_LINES);
      if (!scheduled) requestAnimationFrame(paint);
      scheduled = true;
    },
  };
}
