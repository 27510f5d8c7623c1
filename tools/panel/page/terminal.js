// What a serial terminal makes of a stream of text: lines, a cursor and a few control codes.

/** A line that never ends is broken here. */
export const MAX_COLUMNS = 1000;
const MAX_SEQUENCE = 16;
const TAB_STOP = 8;

export class Terminal {
  /** @type {string[]} The unfinished line, one character a cell. */
  line = [];
  cursor = 0;
  /** @type {string | null} What has followed ESC, in a sequence that is not yet complete. */
  #sequence = null;

  /**
   * @param {string} text Any piece of the stream; a sequence may be split between pieces.
   * @returns {string[]} The lines that it finished.
   */
  write(text) {
    const finished = [];
    for (const character of text) {
      if (character === "\n" || (this.cursor >= MAX_COLUMNS && character >= " ")) {
        finished.push(this.line.join(""));
        this.line = [];
        this.cursor = 0;
      }
      if (character < " ") this.#control(character);
      else if (this.#sequence !== null) this.#escape(this.#sequence, character);
      else if (character !== "\x7f") this.#put(character);
    }
    return finished;
  }

  /** @param {string} character */
  #put(character) {
    while (this.line.length < this.cursor) this.line.push(" ");
    this.line[this.cursor++] = character;
  }

  /** @param {number} column */
  #moveTo(column) {
    this.cursor = Math.min(Math.max(column, 0), MAX_COLUMNS);
  }

  /** @param {string} code */
  #control(code) {
    this.#sequence = code === "\x1b" ? "" : null;
    if (code === "\r") this.#moveTo(0);
    if (code === "\b") this.#moveTo(this.cursor - 1);
    if (code === "\t") this.#moveTo(this.cursor + TAB_STOP - (this.cursor % TAB_STOP));
  }

  /**
   * @param {string} before
   * @param {string} character
   */
  #escape(before, character) {
    const continues = before === "" ? character === "[" : character < "@";
    this.#sequence = continues && before.length < MAX_SEQUENCE ? before + character : null;
    if (continues || before === "") return;

    const argument = Number.parseInt(before.slice(1)) || 0;
    if (character === "C") this.#moveTo(this.cursor + (argument || 1));
    if (character === "D") this.#moveTo(this.cursor - (argument || 1));
    if (character === "K" && argument === 0) this.line.splice(this.cursor);
    if (character === "K" && argument === 1) this.line.fill(" ", 0, this.cursor + 1);
    if (character === "K" && argument === 2) this.line = [];
  }
}
