// The file that `tockade build --web` writes, opened from disk in real Chromium.

/** @import { Page } from "playwright-core" */
import assert from "node:assert/strict";
import { appendFile, readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { hear, tapAudio } from "./ear.js";
import { playInBrowser, playOnImage } from "./replay.js";
import { boxOf, DESKTOP, launchBrowser, openTab, PHONE, SCRATCH, tockade, until } from "./rig.js";

const TITLE = "</title><b>&lt;ł";
/** Added to a new game, so that it tells its seed, and has a use for a stick and for player 2. */
const ADDITIONS = {
  "impl Game for Flight {": `const TITLE: &str = "${TITLE}";`,
  "fn new(random: Random) -> Self {": `tockade_sdk::log!("{random:?}");`,
  "fn update(&mut self, input: &Input) {": `
    self.y += input.pads[0].y / 256;
    self.gap.x += input.pads[1].dx();
    assert!(!input.pads[1].held(tockade_sdk::Button::Start), "<i>{} pigs</i> flew", 3);`,
};

/** @type {(from: number, steps: number, input: string, to?: number) => [number, string, number][]} */
const hold = (from, steps, input, to = 1) => [
  [from, input, to],
  [from + steps, input, to === 1 ? 0 : 2048],
];
/** The bird climbs, clears the first wall, and meets a second whose gap is drawn at random. */
const MOVES = [
  ...[5, 21, 37, 70, 103, 136].flatMap((step) => hold(step, 3, step === 70 ? "b1" : "a1")),
  ...hold(45, 4, "y1", 0),
  ...hold(55, 6, "x2", 4095),
];
const STEPS = 190;

await tockade(["new", "shared"], SCRATCH);
const folder = path.join(SCRATCH, "shared");
const [main, file] = ["src/main.rs", "target/shared.html"].map((name) => path.join(folder, name));
let source = await readFile(main, "utf8");
for (const [place, addition] of Object.entries(ADDITIONS)) {
  assert.ok(source.includes(place), place);
  source = source.replace(place, `${place}\n${addition}`);
}
await writeFile(main, source);
const { stderr } = await tockade(["build", "--web"], folder);
assert.doesNotMatch(stderr, /warning/);
const url = pathToFileURL(file).href;

const browser = await launchBrowser();
after(() => browser.close());

/**
 * Runs `look` in a new tab, which must log no error and ask for nothing but the file.
 * @template T
 * @param {(page: Page) => Promise<T>} look
 */
async function inTab(look) {
  const { page, errors } = await openTab(browser);
  page.on("request", (request) => request.isNavigationRequest() || errors.push(request.url()));
  const seen = await look(page);
  await page.close();
  assert.deepEqual(errors, []);
  return seen;
}

test("a scenario's inputs give every picture that the real image shows, bit for bit", async () => {
  const real = await playOnImage(folder, MOVES, STEPS);
  assert.ok(real.pictures.length > 150);
  const seed = seedOf(real.console);
  /** @type {(ownSeed: bigint, moves: typeof MOVES, steps: number) => Promise<number[]>} */
  const preview = (...play) => inTab((page) => playInBrowser(page, url, ...play));
  assert.deepEqual(await preview(seed, MOVES, STEPS), real.pictures);

  // The comparison notices another seed, though only once the second wall has come.
  const other = await preview(seed + 1n, MOVES, STEPS);
  assert.ok(other.findIndex((picture, index) => picture !== real.pictures[index]) > 100);
});

/**
 * Works back from the state of a new PCG generator, which is (increment + seed) * M + increment.
 * @param {string} printed
 */
function seedOf(printed) {
  const INVERSE_OF_M = 0xc097ef87329e28a5n;
  const [, state, increment] = /state: (\d+), inc: (\d+)/.exec(printed) ?? assert.fail(printed);
  return BigInt.asUintN(64, (BigInt(state) - BigInt(increment)) * INVERSE_OF_M - BigInt(increment));
}

test("it says that it is a preview, shows its title as text, and fits any screen", () =>
  inTab(async (page) => {
    await page.goto(url);
    assert.equal(await page.title(), `${TITLE} · Preview`);
    assert.equal(await page.getByRole("heading").textContent(), TITLE);
    const parts = [
      page.getByText("This is a preview"),
      page.getByRole("img", { name: "LED panel" }),
      page.getByRole("img", { name: "Stick" }).first(),
      page.getByRole("button", { name: "Start" }).first(),
    ];
    for (const screen of [DESKTOP, PHONE, { width: PHONE.height, height: PHONE.width }]) {
      await page.setViewportSize(screen);
      await until(
        () => Promise.all(parts.map(boxOf)),
        (boxes) =>
          boxes[1].width >= 192 &&
          boxes.every((it) => it.x + it.width <= screen.width && it.y + it.height <= screen.height),
      );
    }
  }));

test("on a phone, a touch flaps and the blip is heard at its pitch", () =>
  inTab(async (page) => {
    await page.setViewportSize(PHONE);
    await tapAudio(page);
    await page.goto(url);
    const flap = page.getByRole("button", { name: "A", exact: true });
    await until(
      () => flap.tap().then(() => hear(page)),
      ({ loudest }) => loudest > 0.05,
    );
    const [{ duration, cycles }] = (await hear(page)).sources;
    assert.equal(duration.toFixed(3), "0.100");
    assert.ok(Math.abs(cycles / duration - 880) <= 20, `${cycles} cycles`);
  }));

test("a panic shows its line and its message, and the game can be started again", () =>
  inTab(async (page) => {
    const start = () => page.waitForEvent("console", (it) => it.text().startsWith("Random("));
    await Promise.all([start(), page.goto(url)]);
    await page.getByRole("button", { name: "Start" }).last().tap();
    const line = 1 + source.split("\n").findIndex((it) => it.includes("pigs"));
    const message = new RegExp(`src/main.rs:${line}:\\d+:\\s+<i>3 pigs</i> flew`);
    await page.getByRole("alert").getByText(message).waitFor();
    await Promise.all([start(), page.getByRole("button", { name: "Start again" }).click()]);
    assert.ok(await page.getByRole("alert").isHidden());
  }));

test("the wall takes a coin, waits for its voice, and lights the button to hit", async () => {
  await tockade(["build", "--web", "reaction-wall"], SCRATCH);
  await inTab(async (page) => {
    await page.setViewportSize(PHONE);
    await tapAudio(page);
    await page.goto(pathToFileURL(path.join(SCRATCH, "target/reaction-wall.html")).href);
    await page.getByText("Not shown: gate.").waitFor();
    await page.getByRole("img", { name: "strip" }).waitFor();
    await page.getByTitle("Insert a coin").tap();
    await page.getByRole("button", { name: "button5" }).tap();

    // The rules, three beeps of the countdown, and then the signal to go.
    const { sources } = await until(
      () => hear(page),
      (heard) => heard.sources.length === 5,
    );
    assert.ok(sources[0].duration > 2 && sources[1].duration < 1);
    const lit = () => page.locator(".lit").getAttribute("title");
    const first = await lit();
    await page.locator(".lit").tap();
    await until(lit, (next) => next !== first);
  });
});

test("what is not a panel game is refused, and so is a file that has been edited", async () => {
  await assert.rejects(tockade(["build", "--web", "balloons"], SCRATCH), /not a panel game/);
  await assert.rejects(tockade(["build", "--web", "arcade"], SCRATCH), /`arcade` is not one/);
  await tockade(["build", "--web", "shared"], SCRATCH);
  await appendFile(file, "<p>For Ada</p>");
  await assert.rejects(tockade(["build", "--web"], folder), /will not be replaced/);
  assert.match(await readFile(file, "utf8"), /For Ada/);
});
