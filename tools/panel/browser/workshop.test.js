// Writing, installing and filming a game in real Chromium. The tests share one tab and run in order.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFile, rename, writeFile } from "node:fs/promises";
import path from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import {
  assertInView,
  download,
  ledRow,
  measureGif,
  openExhibit,
  SCRATCH,
  tockade,
  until,
} from "./rig.js";

/** The hero stands on the ground until a button is pressed. */
const [HERO_ROW, HERO_COLUMN] = [61, 15];

await tockade(["new", "flappy"], SCRATCH);
const folder = path.join(SCRATCH, "flappy");
const source = await readFile(path.join(folder, "src/main.rs"), "utf8");
await tockade(["build"], folder);
const { page } = await openExhibit(["--watch"], { cwd: folder });

const job = page.getByLabel("Build or install");
const faults = page.getByRole("log").locator(".fault");
const game = page.getByRole("row", { name: "flappy" });
/** @type {(colour: number[]) => boolean} */
const isRed = ([red, green, blue]) => red > 200 && green < 90 && blue < 90;
const hero = async () => (await ledRow(page, HERO_ROW))[HERO_COLUMN];

/**
 * Saves as many editors do, by renaming a new file.
 * @param {string} file
 * @param {string | Buffer} contents
 */
async function save(file, contents) {
  await writeFile(path.join(folder, `${file}.tmp`), contents);
  await rename(path.join(folder, `${file}.tmp`), path.join(folder, file));
}

/**
 * @param {string} name
 * @param {Buffer} contents
 */
async function drop(name, contents) {
  const dataTransfer = await page.evaluateHandle(
    ([fileName, base64]) => {
      const transfer = new DataTransfer();
      const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
      transfer.items.add(new File([bytes], fileName));
      return transfer;
    },
    [name, contents.toString("base64")],
  );
  await page.dispatchEvent("main", "dragover", { dataTransfer });
  await page.getByText("Drop a TAB to install it").dispatchEvent("drop", { dataTransfer });
}

test("in a game's folder that game plays, and a GIF of it moves at the board's pace", async () => {
  await game.getByText(/yielded|running/).waitFor();
  await page.getByRole("button", { name: "Record GIF" }).click();
  await page.keyboard.press("Space");
  await page.getByRole("button", { name: /Stop [1-9]/ }).waitFor();
  const { name, bytes } = await download(page, "Stop");
  assert.equal(name, "arcade.gif");
  const { width, frames, seconds } = await measureGif(page, bytes);
  assert.ok(width === 512 && frames > 10 && seconds >= 1, `${width}, ${frames}, ${seconds}`);
});

test("a saved PNG is swapped in", async () => {
  assert.equal(isRed(await hero()), false);
  const png = await page.evaluate(() => {
    const canvas = Object.assign(document.createElement("canvas"), { width: 16, height: 6 });
    Object.assign(canvas.getContext("2d") ?? {}, { fillStyle: "red" });
    canvas.getContext("2d")?.fillRect(0, 0, 16, 6);
    return canvas.toDataURL().split(",")[1];
  });
  await save("hero.png", Buffer.from(png, "base64"));
  await until(hero, isRed);
  await job.getByText(/Swapped flappy in \d/).waitFor();
});

test("the scenario repeats the play and the swap, though the sources have moved on", async () => {
  await page.getByRole("button", { name: "Crash flappy" }).click();
  const [fault] = /flappy faulted.*pc 0x\w+/.exec(await faults.innerText()) ?? assert.fail();
  const { name, bytes } = await download(page, "Scenario");
  await writeFile(path.join(SCRATCH, name), bytes);
  const { stdout } = await tockade(["play", name], SCRATCH);
  const [before, after] = JSON.parse(stdout).nodes.main.console.split("loader: done");
  assert.ok(!before.includes("faulted") && after.includes(fault), `${fault}\n${stdout}`);
});

test("a compiler's errors show as text, and the old game plays on", async () => {
  await save("src/main.rs", `${source}compile_error!("<b>oops</b>");\n`);
  await job.getByText(/error: <b>oops<\/b>[^]*src\/main.rs/).waitFor();
  await assertInView(job);
  assert.match(await game.innerText(), /yielded|running/);
});

test("a game that crashes is located, and then shown as set aside", async () => {
  const crash = "unsafe { core::ptr::read_volatile(4 as *const u32) };";
  const broken = source.replace("let gap =", `${crash} let gap =`);
  const line = broken.split("\n").findIndex((text) => text.includes(crash)) + 1;
  await save("src/main.rs", broken);
  await job.getByText("flappy keeps crashing.").waitFor();
  await game.getByText("set-aside").waitFor();
  await job.getByText("flappy kept crashing, so it is set aside.").waitFor();
  assert.match(await job.innerText(), RegExp(`src/main.rs:${line}\\)`));
  assert.match(await job.innerText(), RegExp(`in .*new at src/main.rs:${line}$`, "m"));
  assert.equal(await job.locator("pre").evaluate((it) => it.scrollWidth - it.clientWidth), 0);
  assert.doesNotMatch(await job.innerText(), /Swapped|oops/);
  assert.match(await faults.nth(1).innerText(), RegExp(`src/main.rs:${line}\\)`));
  await game.getByRole("button", { name: "Boot flappy" }).waitFor();
});

test("a dropped TAB is installed, and one that is cut or too big is refused", async () => {
  const tab = await readFile(path.join(folder, "target/flappy.tab"));
  await drop("<i>.tab", tab.subarray(0, 5000));
  await job.getByText("<i>.tab is not installed: it is cut short").waitFor();

  const choosing = page.waitForEvent("filechooser");
  await page.getByRole("button", { name: "Install…", exact: true }).press("Enter");
  const buffer = Buffer.alloc(5 << 20);
  await (await choosing).setFiles({ name: "big.tab", mimeType: "application/x-tar", buffer });
  await job.getByText("a TAB is at most 4 MiB").waitFor();

  await drop("flappy.tab", tab);
  await job.getByText("flappy is installed.").waitFor();
  await game.getByText(/yielded|running/).waitFor();
  assert.doesNotMatch(await job.innerText(), /crashing|4 MiB/);
  await job.getByRole("button", { name: "Dismiss" }).click();
  await job.waitFor({ state: "hidden" });
});

test("the last app is uninstalled, and a dropped TBF takes its place", async () => {
  await page.getByRole("button", { name: "Uninstall…" }).click();
  await page.getByRole("button", { name: "Uninstall flappy" }).click();
  await job.getByText("flappy is uninstalled.").waitFor();
  await page.getByText("No processes.").waitFor();

  const member = "cortex-m4.0x08050000.0x20008000.tbf";
  await promisify(execFile)("tar", ["-xf", "target/flappy.tab", member], { cwd: folder });
  await drop("flappy.TBF", await readFile(path.join(folder, member)));
  await job.getByText("flappy is installed.").waitFor();
  await game.getByText(/yielded|running/).waitFor();
});

test("a fault leaves its menu when it is over, and not before", async () => {
  const [mp3, panel] = ["mp3", "panel"].map((part) => page.getByLabel(`Fault of ${part}`));
  const untilSound = (/** @type {typeof mp3} */ menu) =>
    until(
      () => menu.inputValue(),
      (fault) => fault === "none",
    );
  await mp3.selectOption("no-card");
  await panel.selectOption("dma-stall");
  await untilSound(panel);
  assert.equal(await mp3.inputValue(), "no-card");
  await mp3.selectOption("browned-out");
  await untilSound(mp3);
  assert.equal(await page.locator(".faulty").count(), 0);
});
