// The console's terminal, with no browser.

import assert from "node:assert/strict";
import { test } from "node:test";
import { MAX_COLUMNS, Terminal } from "../page/terminal.js";

/** @param {Iterable<string>} pieces */
function shown(pieces) {
  const terminal = new Terminal();
  return [...[...pieces].flatMap((piece) => terminal.write(piece)), terminal.line.join("")];
}

/** @type {[string, string, string[]][]} */
const CASES = [
  ["either line end finishes a line", "a\r\nb\nc", ["a", "b", "c"]],
  ["a carriage return overwrites", "hello\rJ", ["Jello"]],
  ["backspace, space, backspace rubs out", "lisx\b \bt", ["list"]],
  ["backspace stops at the margin", "\b\ba", ["a"]],
  ["the line is erased from the cursor", "tock$ li\r\x1b[Kok", ["ok"]],
  ["the line is erased up to the cursor", "abcd\x1b[3D\x1b[1K", ["  cd"]],
  ["the whole line is erased", "abc\x1b[2Kd", ["   d"]],
  ["tabs stop every eight columns", "a\tb", ["a       b"]],
  ["colours and bells leave no trace", "\x1b[1;31mred\x07\x1b[0m", ["red"]],
  ["a broken sequence does not swallow the next line", "\x1b[1\nnext", ["", "next"]],
];

for (const [name, stream, lines] of CASES) {
  test(`${name}, however the stream is cut`, () => {
    assert.deepEqual(shown([stream]), lines);
    assert.deepEqual(shown(stream), lines);
  });
}

test("no stream makes a line grow without bound", () => {
  const alphabet = ["x", "€", "\t", "\b", "\x1b", "[", "99999", "C", "K", "x".repeat(400)];
  let seed = 1;
  const pick = () => alphabet[(seed = (seed * 48271) % 0x7fffffff) % alphabet.length];
  const lengths = shown(Array.from({ length: 20_000 }, pick)).map((line) => line.length);
  assert.equal(Math.max(...lengths), MAX_COLUMNS);
});
