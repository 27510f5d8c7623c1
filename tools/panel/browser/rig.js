// Starts `tockade run` and Chromium, and reads the LEDs off the page.

/** @import { Browser, Locator, Page } from "playwright-core" */
/** @import { Update } from "../page/protocol.js" */
import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { after, afterEach } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { inspect, promisify } from "node:util";
import { chromium } from "playwright-core";

/** Only a test that is going to fail waits this long. */
export const PATIENCE_MS = 120_000;
export const DESKTOP = { width: 1280, height: 720 };
export const PHONE = { width: 360, height: 640 };
const BROWSERS = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];

/** For a test file's own files, and the flash that its runs keep. */
export const SCRATCH = mkdtempSync(path.join(tmpdir(), "tockade-"));
export const TOCKADE = process.env.TOCKADE ?? assert.fail("TOCKADE must name the command to test");
process.on("exit", () => rmSync(SCRATCH, { recursive: true, force: true }));

/** @type {(args: string[], cwd: string) => Promise<{ stdout: string, stderr: string }>} */
export const tockade = (args, cwd) => promisify(execFile)(TOCKADE, args, { cwd });

/**
 * Starts a run and a browser for one file of tests, with a tab in which any error fails a test.
 * @param {string[]} args For `tockade run`.
 * @param {{ cwd?: string, beforeLoad?: (page: Page) => Promise<unknown> }} options
 */
export async function openExhibit(args, { cwd, beforeLoad } = {}) {
  const [browser, first] = await Promise.all([launchBrowser(), startRun(args, "0", cwd)]);
  let current = first;
  const run = {
    url: first.url,
    stop: () => current.stop(),
    /** @param {string[]} next For another run, on the same port. */
    start: async (next) => void (current = await startRun(next, first.url.port, cwd)),
  };
  after(() => Promise.all([browser.close(), run.stop()]));

  const { page, errors } = await openTab(browser);
  afterEach(() => assert.deepEqual(errors.splice(0), []));
  await beforeLoad?.(page);
  await page.goto(run.url.href);
  return { browser, run, page };
}

/**
 * @param {string[]} args
 * @param {string} port
 * @param {string} [cwd]
 */
async function startRun(args, port, cwd) {
  const child = spawn(TOCKADE, ["run", ...args, "--no-open", "--port", port], {
    cwd,
    env: { ...process.env, XDG_STATE_HOME: SCRATCH, XDG_RUNTIME_DIR: SCRATCH },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const ended = once(child, "exit");
  process.on("exit", () => child.kill());
  for await (const line of createInterface(child.stdout)) {
    const [address] = /http:\S+/.exec(line) ?? assert.fail(line);
    return { url: new URL(address), stop: () => (child.kill(), ended) };
  }
  assert.fail(`tockade ended with ${await ended}`);
}

/** The first Chromium or Chrome on the PATH, or else Playwright's own. */
export function launchBrowser() {
  const folders = process.env.PATH?.split(path.delimiter) ?? [];
  const candidates = BROWSERS.flatMap((name) => folders.map((folder) => path.join(folder, name)));
  return chromium.launch({
    executablePath: candidates.find(existsSync),
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--autoplay-policy=document-user-activation-required",
    ],
  });
}

/**
 * A blank tab, and the errors that it has logged.
 * @param {Browser} browser
 */
export async function openTab(browser) {
  const page = await browser.newPage({ viewport: DESKTOP, hasTouch: true, timezoneId: "UTC" });
  page.setDefaultTimeout(PATIENCE_MS);
  /** @type {string[]} */
  const errors = [];
  page.on("pageerror", (error) => errors.push(String(error)));
  page.on("console", (message) => {
    const isRetryOrRefusal = /^WebSocket connection|status of 422/.test(message.text());
    if (message.type() === "error" && !isRetryOrRefusal) errors.push(message.text());
  });
  return { page, errors };
}

/**
 * Changes what a tab hears from the server, to show it another exhibit without booting one.
 * @param {Page} page
 * @param {(update: Update) => object} change
 */
export function rewrite(page, change) {
  return page.routeWebSocket("**/link", (socket) =>
    socket.connectToServer().onMessage((data) => {
      socket.send(typeof data === "string" ? JSON.stringify(change(JSON.parse(data))) : data);
    }),
  );
}

/**
 * The file that a button saves.
 * @param {Page} page
 * @param {string} name
 */
export async function download(page, name) {
  const button = page.getByRole("button", { name });
  const [file] = await Promise.all([page.waitForEvent("download"), button.click()]);
  return { name: file.suggestedFilename(), bytes: await readFile(await file.path()) };
}

/**
 * What the browser's own decoder makes of a GIF.
 * @param {Page} page
 * @param {Buffer} bytes
 */
export function measureGif(page, bytes) {
  return page.evaluate(async (base64) => {
    const data = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
    const decoder = new ImageDecoder({ data, type: "image/gif" });
    await Promise.all([decoder.tracks.ready, decoder.completed]);
    const count = decoder.tracks.selectedTrack?.frameCount ?? 0;
    const { image } = await decoder.decode({ frameIndex: count - 1 });
    const { displayWidth, timestamp, duration } = image;
    image.close();
    return { width: displayWidth, frames: count, seconds: (timestamp + (duration ?? 0)) / 1e6 };
  }, bytes.toString("base64"));
}

/** @param {Locator} target */
export async function boxOf(target) {
  return (await target.boundingBox()) ?? assert.fail(`${target} is not shown`);
}

/**
 * Wholly on a desktop's screen, and neither scrolled out of a list nor covered.
 * @param {Locator} target
 */
export async function assertInView(target) {
  const { x, y, width, height } = await boxOf(target);
  assert.ok(y >= 0 && x + width <= DESKTOP.width && y + height <= DESKTOP.height, `${target}`);
  const isOnTop = await target.evaluate(
    (it, [left, top]) => it.contains(document.elementFromPoint(left, top)),
    [x + width / 2, y + height / 2],
  );
  assert.ok(isOnTop, `${target} is covered`);
}

/**
 * Stands in for the first game controller, or with null unplugs it.
 * @param {Page} page
 * @param {{ axes: number[], buttons: { pressed: boolean }[] } | null} state
 */
export function plugIn(page, state) {
  return page.evaluate(
    (pad) => void Object.assign(navigator, { getGamepads: () => [null, pad] }),
    state,
  );
}

/**
 * @template T
 * @param {() => Promise<T>} look
 * @param {(seen: T) => boolean} wanted
 */
export async function until(look, wanted) {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    const seen = await look();
    if (wanted(seen)) return seen;
    assert.ok(Date.now() < deadline, `waited for ${wanted}, and last saw ${inspect(seen)}`);
    await sleep(20);
  }
}

/**
 * The colour drawn at the centre of each LED in one row of the first panel.
 * @param {Page} page
 * @param {number} row
 * @returns {Promise<number[][]>}
 */
export function ledRow(page, row) {
  return page.evaluate((y) => {
    const panel = /** @type {HTMLCanvasElement} */ (document.querySelector(".matrix canvas"));
    const pitch = panel.width / 64;
    const strip = panel.getContext("2d")?.getImageData(0, (y + 0.5) * pitch, panel.width, 1);
    return Array.from({ length: 64 }, (_, x) => {
      const offset = 4 * Math.floor((x + 0.5) * pitch);
      return [...(strip?.data.subarray(offset, offset + 3) ?? [])];
    });
  }, row);
}
