// Starts `tockade run` and Chromium, and reads the LEDs off the page.

/** @import { Page } from "playwright-core" */
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import path from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";

/** Only a test that is going to fail waits this long. */
export const PATIENCE_MS = 120_000;
const BROWSERS = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];

/**
 * @param {string} exhibit
 * @param {string} port
 */
export async function startRun(exhibit, port) {
  const tockade = process.env.TOCKADE ?? assert.fail("TOCKADE must name the command to test");
  const child = spawn(tockade, ["run", exhibit, "--no-open", "--port", port], {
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
    args: ["--disable-gpu", "--disable-quic"],
  });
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
    assert.ok(Date.now() < deadline, `waited for ${wanted}, and last saw ${seen}`);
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
