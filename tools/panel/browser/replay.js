// Gives the same moves to a game on the real image and to its preview, and lists the pictures of
// each. A picture is the CRC-32 of its RGB bytes, as in a trace, and repeats are left out.

/** @import { Page } from "playwright-core" */
import { readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import { crc32 } from "node:zlib";
import { SCRATCH, tockade } from "./rig.js";

/** @typedef {[step: number, input: string, level: number]} Move On the arcade's controls. */

const STEP_MS = 20;
/** From a game's first picture to the middle of the wait for its first reading of the controls. */
const MID_STEP_MS = 4;
/** @type {Record<string, Record<number, string>>} The key that puts each input at each level. */
const KEYS = {
  x1: { 0: "ArrowLeft", 4095: "ArrowRight" },
  y1: { 0: "ArrowUp", 4095: "ArrowDown" },
  a1: { 1: "Space" },
  b1: { 1: "KeyB" },
  x2: { 0: "KeyA", 4095: "KeyD" },
};

/**
 * Plays twice, since the first run shows when the steps fall.
 * @param {string} game Its folder.
 * @param {Move[]} moves
 * @param {number} steps
 */
export async function playOnImage(game, moves, steps) {
  const [first] = (await playScenario(game, [], 300)).pictures;
  /** @param {number} step */
  const timeOf = (step) => first.ms + MID_STEP_MS + step * STEP_MS;
  const sets = moves.map(([step, set, to]) => `{at_ms=${timeOf(step)}, set='${set}', to=${to}}`);
  const played = await playScenario(game, sets, timeOf(steps) + STEP_MS / 4);
  return { ...played, pictures: played.pictures.map(({ picture }) => picture) };
}

/**
 * @param {string} game
 * @param {string[]} steps
 * @param {number} untilMs
 * @returns {Promise<{ console: string, pictures: { ms: number, picture: number }[] }>}
 */
async function playScenario(game, steps, untilMs) {
  const header = `exhibit = 'arcade'\napps = [${JSON.stringify(game)}]\nuntil_ms = ${untilMs}`;
  await writeFile(path.join(SCRATCH, "play.toml"), `${header}\nsteps = [${steps}]`);
  const { stdout } = await tockade(["play", "play.toml", "--trace", "trace.jsonl"], SCRATCH);
  const trace = (await readFile(path.join(SCRATCH, "trace.jsonl"), "utf8")).trim().split("\n");
  const dark = crc32(new Uint8Array(64 * 64 * 3));
  const lines = trace.map((line) => JSON.parse(line)).filter((line) => "picture" in line);
  const pictures = lines.map(({ ms, picture }) => ({ ms, picture: parseInt(picture, 16) }));
  return {
    console: JSON.parse(stdout).nodes.main.console,
    pictures: pictures.filter(({ picture }) => picture !== dark),
  };
}

/**
 * Presses real keys, with the browser's clock and its random numbers in the test's hands.
 * @param {Page} page A blank tab.
 * @param {string} url
 * @param {bigint} seed
 * @param {Move[]} moves
 * @param {number} steps
 */
export async function playInBrowser(page, url, seed, moves, steps) {
  /** @type {number[]} */
  const pictures = [];
  await page.exposeFunction("onPicture", (/** @type {string} */ rgb) => {
    const picture = crc32(Buffer.from(rgb, "latin1"));
    if (picture !== pictures.at(-1) && /[^\0]/.test(rgb)) pictures.push(picture);
  });
  await page.addInitScript(tapPage, String(seed));
  await page.setViewportSize({ width: 320, height: 520 });
  await page.clock.install({ time: 0 });
  await page.clock.pauseAt(60_000);
  await Promise.all([
    page.waitForEvent("console", (it) => it.text() === "running"),
    page.goto(url),
  ]);

  let now = 0;
  for (const [step, input, level] of moves.toSorted(([one], [other]) => one - other)) {
    await page.clock.runFor((step - now) * STEP_MS);
    now = step;
    for (const [keyLevel, key] of Object.entries(KEYS[input])) {
      await (Number(keyLevel) === level ? page.keyboard.down(key) : page.keyboard.up(key));
    }
  }
  // The last step is drawn at the next animation frame.
  await page.clock.runFor((steps + 1 - now) * STEP_MS - 1);
  return pictures;
}

/**
 * Runs in the page. It takes each picture on its way to the LEDs, before their glow is added.
 * @param {string} seed
 */
function tapPage(seed) {
  /** What the page shows for an LED that is off. A lit one is brighter. */
  const UNLIT = 13;
  Object.assign(crypto, { getRandomValues: () => BigUint64Array.of(BigInt(seed)) });
  const { instantiate } = WebAssembly;
  /** @type {(...args: unknown[]) => Promise<unknown>} */
  const announce = (...args) =>
    Reflect.apply(instantiate, null, args).finally(() => console.log("running"));
  Object.assign(WebAssembly, { instantiate: announce });

  const { prototype } = OffscreenCanvasRenderingContext2D;
  const { putImageData } = prototype;
  prototype.putImageData = function (/** @type {ImageData} */ image) {
    const rgb = image.data.filter((_, index) => index % 4 < 3).map((it) => (it > UNLIT ? it : 0));
    Reflect.get(window, "onPicture")(String.fromCharCode(...rgb));
    Reflect.apply(putImageData, this, [image, 0, 0]);
  };
}
