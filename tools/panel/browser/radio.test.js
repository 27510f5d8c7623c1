// Radio pads, the air, faults and sound in real Chromium. The tests share one tab and run in order.

/** @import { Page } from "playwright-core" */
/** @import { Source } from "./ear.js" */
import assert from "node:assert/strict";
import { readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import { test } from "node:test";
import { hear, tapAudio } from "./ear.js";
import {
  assertInView,
  boxOf,
  DESKTOP,
  ledRow,
  openExhibit,
  openTab,
  PHONE,
  plugIn,
  rewrite,
  SCRATCH,
  until,
} from "./rig.js";

/** The rows of Smacman's paddles, and of Bubble Trouble's timer and its hero's coat. */
const [BLUE_ROW, GREEN_ROW, TIMER_ROW, COAT_ROW] = [2, 61, 62, 54];
const SHAPES = "abcdef bc abdeg abcdg bcfg acdfg acdefg abc abcdefg abcdfg".split(" ");

// Without its music node, so that the MP3 module has a long track to play.
const exhibit = path.join(SCRATCH, "smacman.toml");
const stock = await readFile(new URL("../../../kernel-config/smacman.toml", import.meta.url));
await writeFile(exhibit, String(stock).replace(/^settings = .*|^\[nodes.music[^]*/gm, ""));

const recording = path.join(SCRATCH, "run.toml");
const { browser, run, page } = await openExhibit([exhibit, "--record", recording], {
  beforeLoad: tapAudio,
});

/** @param {string} name */
const node = (name) => page.getByLabel(`Node ${name}`);
/** @param {string} name */
const open = (name) => node(name).getByRole("button", { name, exact: true }).click();
/** @param {number} number */
const player = (number) => page.getByRole("group", { name: `Player ${number}` });
/** @param {number} number */
const pad = (number) => page.locator(".hand-held", { has: player(number) });
/** @param {number} number */
const tilt = (number) => pad(number).evaluate((it) => Number(it.style.getPropertyValue("--x")));
const playing = () => page.getByLabel("Playing").innerText();
const recorded = () => readFile(recording, "utf8");

/** @type {(name: string, what: string) => Promise<number>} */
async function count(name, what) {
  const shown = node(name).locator(`dt:text-is("${what}") + dd:visible`);
  return Number((await shown.innerText()).replaceAll(",", ""));
}

/** Where a paddle's left end is, or -1 while there is none. */
async function paddle(/** @type {number} */ row) {
  const lit = (await ledRow(page, row)).map(([r, g, b]) => r < 150 && Math.max(g, b) > 180);
  return lit.findIndex((_, x) => x + 12 < lit.length && lit.slice(x, x + 12).every(Boolean));
}

/** What a pad's segments spell, with a space for a dark digit. */
async function digits(/** @type {string} */ name) {
  const lit = await page
    .getByLabel(`${name}.digits`)
    .locator("span")
    .evaluateAll((all) =>
      all.map((digit) => [...digit.querySelectorAll(".lit")].map((it) => it.classList[0]).join("")),
    );
  return lit.map((shape) => (shape ? SHAPES.indexOf(shape) : " ")).join("");
}

/** @param {Page} tab */
const sounding = async (tab) => (await hear(tab)).sources.filter((it) => !it.stopped);

test("the music waits for a key, as browsers insist, and says so", async () => {
  const { sources, state } = await until(
    () => hear(page),
    ({ text }) => text.includes("03/001 music"),
  );
  assert.deepEqual([state, sources], ["suspended", []]);
  await page.getByText("Volume 20, press a key to hear").waitFor();
  await page.keyboard.press("KeyX");
  await until(
    () => hear(page),
    ({ peak }) => peak > 0.01,
  );
  assert.equal(await page.getByText("press a key to hear").count(), 0);
});

test("a tab that joins late plays the module's track, from its place and at its volume", async () => {
  const { page: late } = await openTab(browser);
  await tapAudio(late);
  const progress = () =>
    page.getByLabel("Position").evaluate((it) => Number(it.getAttribute("value")));
  await late.goto(run.url.href);
  await late.getByText("03/001 music").waitFor();
  const before = await until(progress, (share) => share > 0.05 && share < 0.5);
  await late.keyboard.press("KeyX");
  const [{ offset, duration, gain }] = await until(
    () => sounding(late),
    (all) => all.length === 1,
  );
  const since = await progress();
  await late.close();
  assert.ok(offset > 0.04 * duration, `it began at ${offset} s`);
  assert.ok(offset > before * duration - 0.5 && offset < since * duration + 2, `${offset} s`);
  assert.equal(gain.toFixed(3), ((20 / 30) ** 2).toFixed(3));

  const file = await (await fetch(new URL("sound/0/3/1", run.url))).arrayBuffer();
  assert.equal(duration.toFixed(2), ((file.byteLength - 44) / 2 / 44_100).toFixed(2));
});

test("Mute silences the page, and the track goes on", async () => {
  const peak = async () => (await hear(page)).peak;
  await page.getByRole("button", { name: "Mute", pressed: false }).click();
  await until(peak, (level) => level === 0);
  await page.getByText("Volume 20, muted").waitFor();
  await page.getByRole("button", { name: "Mute", pressed: true }).click();
  await until(peak, (level) => level > 0.01);
});

test("each paddle goes the way that its key points, though the players face each other", async () => {
  await until(
    () => digits("pad2"),
    (shown) => shown === "0000",
  );
  await page.keyboard.press("Space");
  await page.keyboard.press("KeyF");
  await page.keyboard.down("ArrowRight");
  await page.keyboard.down("KeyA");
  await until(
    () => Promise.all([paddle(BLUE_ROW), paddle(GREEN_ROW)]),
    ([blue, green]) => blue > 40 && green >= 0 && green < 8,
  );
  assert.deepEqual([await tilt(1), await tilt(2)], [1, -1]);
  await page.keyboard.up("ArrowRight");
  await page.keyboard.up("KeyA");
  for (const name of ["pad1", "pad2"]) {
    await until(recorded, (text) => text.includes(`node = "${name}", set = "tilt", to = 0 `));
    await until(recorded, (text) => text.includes(`node = "${name}", set = "tilt", to = -600 `));
  }
});

test("a drag tilts a pad and a press of its button does not, and a controller tilts it", async () => {
  const { x, y, width, height } = await boxOf(pad(2));
  await page.mouse.move(x + width / 2, y + height / 2);
  await page.mouse.down();
  await page.mouse.move(x + width, y + height / 2);
  await plugIn(page, { axes: [-0.75, 0], buttons: [] });
  await until(
    () => Promise.all([paddle(BLUE_ROW), paddle(GREEN_ROW)]),
    ([blue, green]) => blue >= 0 && blue < 30 && green > 20,
  );
  assert.deepEqual([await tilt(1), await tilt(2)], [-0.75, 1]);
  await page.mouse.up();
  await plugIn(page, null);
  await until(
    () => digits("pad1"),
    (shown) => /^\d{4}$/.test(shown) && shown !== "0000",
  );

  await player(2).getByRole("button").hover();
  await page.mouse.down();
  await player(2).getByRole("button", { pressed: true }).waitFor();
  assert.equal(await tilt(2), 0);
  await page.mouse.up();
});

test("an effect takes the music's place, and the music comes back", async () => {
  /** @param {Source} source */
  const kind = ({ duration }) => (duration < 2 ? "effect" : "music");
  const { sources } = await until(
    () => hear(page),
    (heard) => heard.sources.map(kind).join().includes("effect,music"),
  );
  assert.ok(sources.slice(0, -1).every(({ stopped }) => stopped));
});

test("the air's sliders spoil packets, and every radio counts them", async () => {
  assert.ok((await count("pad1", "received")) > 0);
  assert.equal(await count("main", "lost"), 0);
  for (const name of ["Loss", "Duplication"]) await page.getByRole("slider", { name }).fill("20");
  await page.getByRole("slider", { name: "Corruption" }).fill("5");
  const spoilt = () =>
    Promise.all([count("pad2", "lost"), count("main", "duplicated"), count("main", "corrupted")]);
  await until(spoilt, (counts) => counts.every((it) => it > 0));
  const air = "air = { loss = 0.2, duplication = 0.2, corruption = 0.05 }";
  await until(recorded, (text) => text.includes(air));
  for (const slider of await page.getByRole("slider").all()) await slider.fill("0");
});

// Smacman asks for no such track, so the tab is told that it has.
test("a track that is not on the card is named", async () => {
  assert.equal(await page.getByText("Not on the card").isVisible(), false);
  const { page: other } = await openTab(browser);
  await rewrite(other, (update) => {
    if (update.type === "sounds") Object.assign(update.nodes[0] ?? {}, { missing: ["10/003"] });
    return update;
  });
  await other.goto(run.url.href);
  await other.getByText("Not on the card: 10/003").waitFor();
  await other.close();
});

test("pulling the MP3 module's card stops the page's sound", async () => {
  await page.getByLabel("Fault of mp3").selectOption("no-card");
  await until(recorded, (text) => text.includes('fault = "mp3", is = "no-card"'));
  const { sources } = await until(
    () => hear(page),
    ({ text }) => text.includes("Silent"),
  );
  assert.ok(sources.every(({ stopped }) => stopped));
  await until(
    () => hear(page),
    ({ peak }) => peak === 0,
  );
  await page.getByLabel("Fault of mp3").selectOption("none");
});

test("with a pad's card open, the panel, the pads and the game's Crash are in view", async () => {
  await open("pad2");
  await node("pad2").getByRole("log").getByText("tock$").waitFor();
  const crash = page.getByRole("button", { name: "Crash smacman", exact: true });
  const switches = await page.getByRole("switch").all();
  assert.equal(switches.length, 3);
  for (const part of [page.getByLabel("LED panel"), pad(1), pad(2), crash, ...switches]) {
    await assertInView(part);
  }
  await crash.click();
  await open("main");
  await node("main").getByRole("log").getByText("smacman faulted").waitFor();
  await assertInView(crash);

  await page.setViewportSize(PHONE);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), PHONE.width);
  await page.setViewportSize(DESKTOP);
});

test("a pad's fault and its power touch that pad alone", async () => {
  await open("pad1");
  await node("pad1").getByLabel("Fault of digits").selectOption("unplugged");
  await until(
    () => Promise.all([digits("pad1"), digits("pad2")]),
    ([first, second]) => first === "    " && second === "0000",
  );
  await node("pad2").getByRole("switch").click();
  await until(
    () => digits("pad2"),
    (shown) => shown === "    ",
  );
  assert.equal(await node("pad1").getByRole("switch").isChecked(), true);
  const fault = 'node = "pad1", fault = "digits", is = "unplugged"';
  await until(recorded, (text) => text.includes(fault));
  assert.equal(await page.getByLabel("Complaints").isVisible(), false);
});

test("the sound ends with the run, and Bubble Trouble's pad then plays by radio", async () => {
  await until(
    () => sounding(page),
    (all) => all.length === 1,
  );
  await run.stop();
  await page.getByRole("alert").waitFor();
  assert.deepEqual(await sounding(page), []);

  await run.start(["bubble-trouble"]);
  await page.getByRole("heading", { name: "Bubble Trouble" }).waitFor();
  await until(playing, (text) => text === "02/001 title");
  await until(
    () => count("main", "received"),
    (packets) => packets > 10,
  );
  await pad(1).getByRole("button", { name: "fire" }).click();
  await until(
    () => ledRow(page, TIMER_ROW),
    ([[, , blue]]) => blue > 180,
  );
  await page.keyboard.down("ArrowRight");
  await until(
    () => ledRow(page, COAT_ROW),
    (row) => row.findIndex(([r, g, b]) => g - r > 80 && g - b > 60) > 38,
  );
});
