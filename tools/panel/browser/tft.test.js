// CrazyBall on the TFT in real Chromium. The tests share one tab and run in order.

/** @import { Page } from "playwright-core" */
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { hear, tapAudio } from "./ear.js";
import {
  assertInView,
  DESKTOP,
  download,
  measureGif,
  openExhibit,
  openTab,
  PHONE,
  SCRATCH,
  TOCKADE,
  until,
} from "./rig.js";

const [RED, BLUE, BLACK] = [0xff0000, 0x0000ff, 0x000000];
/** Rows that pass through a menu's two choices, the number that was heard, and the word STOP. */
const [FIRST_ROW, SECOND_ROW, NUMBER_ROW, STOP_ROW] = [331, 401, 340, 381];
const [UPPER_ROW, LOWER_ROW] = [2, 797];

const { browser, run, page } = await openExhibit(["crazyball"], { beforeLoad: tapAudio });
const joypad = page.getByRole("group", { name: "Player 2" });

/**
 * The columns of one row of the TFT that have this colour.
 * @type {(y: number, colour: number, tab?: Page) => Promise<number[]>}
 */
const columns = (y, colour, tab = page) =>
  tab.getByLabel("TFT tft").evaluate(
    (/** @type {HTMLCanvasElement} */ tft, [row, wanted]) => {
      const rgba = tft.getContext("2d")?.getImageData(0, row, tft.width, 1).data ?? Uint8Array.of();
      const at = (/** @type {number} */ x) => new DataView(rgba.buffer).getUint32(4 * x) >>> 8;
      return [...Array(tft.width).keys()].filter((x) => at(x) === wanted);
    },
    [y, colour],
  );

/** @type {(y: number, colour: number, least?: number, tab?: Page) => Promise<unknown>} */
const untilShown = (y, colour, least = 60, tab = page) =>
  until(
    () => columns(y, colour, tab),
    (found) => found.length >= least,
  );

/**
 * A digest of every pixel of the TFT, or of a PNG.
 * @param {Page} tab
 * @param {Buffer} [png]
 */
const digest = (tab, png) =>
  tab.getByLabel("TFT tft").evaluate(
    async (/** @type {HTMLCanvasElement} */ tft, bytes) => {
      const source = bytes ? await createImageBitmap(new Blob([Uint8Array.from(bytes)])) : tft;
      const copy = new OffscreenCanvas(source.width, source.height).getContext("2d");
      copy?.drawImage(source, 0, 0);
      const { data } = copy?.getImageData(0, 0, source.width, source.height) ?? new ImageData(1, 1);
      return new Uint8Array(await crypto.subtle.digest("SHA-256", data)).join();
    },
    png && [...png],
  );

test("the screen and every control are in view, and fit a phone", async () => {
  const port = page.getByLabel("Byte to send");
  for (const part of [page.getByLabel("TFT tft"), joypad, page.getByLabel("Keys"), port]) {
    await assertInView(part);
  }
  await page.setViewportSize(PHONE);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), PHONE.width);
  await page.setViewportSize(DESKTOP);
});

test("keys, joypad and serial port work the menus, by keyboard and by pointer", async () => {
  await untilShown(FIRST_ROW, BLUE);
  await page.keyboard.press("ArrowDown");
  await untilShown(SECOND_ROW, BLUE);
  await joypad.getByRole("button", { name: "up" }).click();
  await untilShown(FIRST_ROW, BLUE);
  await page.getByRole("button", { name: "key0" }).click();
  await until(
    () => columns(NUMBER_ROW, BLUE),
    (found) => found.length === 0,
  );

  // The game ignores FA, whose digits would be the joypad's A and Left anywhere but in the field.
  await page.getByLabel("Byte to send").click();
  await page.keyboard.type("fa\n");
  await page.keyboard.press("Digit4");
  await untilShown(SECOND_ROW, BLUE, 300);
  await page.keyboard.press("ArrowUp");
  await untilShown(FIRST_ROW, BLUE, 300);
  await page.keyboard.press("KeyF");
  await untilShown(LOWER_ROW, BLACK);
});

test("both paddles move and leave no trail, the buzzer is heard, and a GIF has it all", async () => {
  await page.getByRole("button", { name: "Record GIF" }).click();
  await page.keyboard.press("Space"); // The gamepad's A is KEY0, which moves right.
  await page.keyboard.down("KeyD");
  await joypad.getByRole("button", { name: "right", pressed: true }).waitFor();
  await until(
    async () => [await columns(LOWER_ROW, BLACK), await columns(UPPER_ROW, BLACK)],
    ([lower, upper]) => lower[0] === 225 && upper[0] > 260 && lower.length + upper.length === 160,
  );
  await page.keyboard.up("KeyD");
  await page.getByLabel("buzzer").getByText(/\d Hz/).waitFor();
  await until(
    () => hear(page),
    ({ loudest, peak }) => loudest > 0.05 && peak === 0,
  );
  await page.keyboard.press("KeyR");
  await untilShown(STOP_ROW, RED, 300);

  const { width, frames } = await measureGif(page, (await download(page, "Stop")).bytes);
  assert.ok(width === 480 && frames > 20, `${width}, ${frames}`);
});

test("this tab, one that joins late and a replay all have the same picture", async () => {
  const { page: late } = await openTab(browser);
  await late.goto(run.url.href);
  await untilShown(STOP_ROW, RED, 300, late);
  const [shown] = await until(
    () => Promise.all([digest(page), digest(late)]),
    ([first, second]) => first === second,
  );
  await late.close();

  const scenario = String((await download(page, "Scenario")).bytes);
  assert.deepEqual(scenario.match(/(?<=inject = "serial", bytes = ")\w+/g), ["FA", "04"]);
  const [, end] = /until_ms = +(\d+)/.exec(scenario) ?? assert.fail(scenario);
  const filmed = scenario.replace("]\nuntil", `{ at_ms = ${end}, snapshot = "end.png" }]\nuntil`);
  await writeFile(path.join(SCRATCH, "run.toml"), filmed);
  await run.stop();
  await promisify(execFile)(TOCKADE, ["play", "run.toml"], { cwd: SCRATCH });
  assert.equal(await digest(page, await readFile(path.join(SCRATCH, "end.png"))), shown);
});
