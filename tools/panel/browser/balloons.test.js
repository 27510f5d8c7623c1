// The laser balloons in real Chromium. The tests share one tab and run in order.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertInView, boxOf, openExhibit, openTab, rewrite, until } from "./rig.js";

const { browser, run, page } = await openExhibit(["balloons"]);

/** @param {number} number */
const balloon = (number) => page.getByRole("img", { name: `Balloon ${number}` });
/** @param {string} name */
const key = (name) => page.getByLabel("Test mode").getByRole("button", { name }).click();
/** @param {string | RegExp} text */
const printed = (text) => page.getByRole("log").getByText(text).first().waitFor();
/** @param {number[]} numbers */
const untilLit = (...numbers) =>
  until(
    () => page.locator(".balloon.lit").allInnerTexts(),
    (lit) => String(lit) === String(numbers),
  );
const strip = () => page.getByRole("img", { name: "strip" }).locator("i");
const stripColour = async () =>
  (
    await strip()
      .last()
      .evaluate((it) => it.style.color)
  )
    .split(/\D+/)
    .slice(1, 4)
    .map(Number);
const matrix = () =>
  page.getByLabel("LED matrix").evaluate((it) => /** @type {HTMLCanvasElement} */ (it).toDataURL());

test("a newcomer is told what to do, and every control is in view", async () => {
  await printed("balloons: Waiting");
  const controls = [
    page.getByText("Wave through the beam"),
    ...(await page.getByRole("slider").all()),
  ];
  for (const part of [...controls, ...(await page.getByRole("button").all())])
    await assertInView(part);
});

test("the slider reaches the matrix and the strip through the firmware", async () => {
  await page.getByRole("slider", { name: "Difficulty" }).fill("0");
  await until(stripColour, ([red, green]) => red === 0 && green > 100);
  const easiest = await matrix();
  await page.getByRole("slider", { name: "Difficulty" }).fill("4095");
  await until(stripColour, ([red, green]) => red > 100 && green === 0);
  await until(matrix, (picture) => picture !== easiest);
  assert.equal(await strip().count(), 122);
});

test("the pointer, a finger and the keys are one laser, which lights one sensor at most", async () => {
  await balloon(2).hover();
  await untilLit(2);
  await page.keyboard.down("Digit1");
  await page.keyboard.down("Digit3");
  await untilLit(3);
  await page.keyboard.up("Digit3");
  await untilLit(1);
  await page.keyboard.up("Digit1");
  await untilLit(2);
  await page.mouse.move(0, 0);
  await untilLit();

  const { x, y, width, height } = await boxOf(balloon(3));
  const screen = await page.context().newCDPSession(page);
  const touchPoints = [{ x: x + width / 2, y: y + height / 2 }];
  await screen.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints });
  await untilLit(3);
  await screen.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  await untilLit();
});

test("a lost game in which the laser moved sounds its tune, and drops a prize", async () => {
  await page.keyboard.down("Digit1");
  await untilLit(1);
  await page.getByRole("button", { name: "Wave here" }).hover();
  await printed("Playing at difficulty 100");
  // The laser goes back once the first balloon has sunk, which it does by the board's clock.
  const top = (await boxOf(balloon(1))).y;
  await page.keyboard.down("Digit2");
  await until(
    () => boxOf(balloon(1)),
    ({ y }) => y > top + 10,
  );
  await page.keyboard.up("Digit2");
  await printed("Lost with");
  await page.keyboard.up("Digit1");
  await page.getByText("Last tone 330 Hz").waitFor();
  await page.getByLabel("Prizes: 1").waitFor();
});

test("with no second player, the A key does what Space does", async () => {
  await key("Enter");
  await printed("Testing");
  await page.mouse.move(0, 0);
  await page.keyboard.down("KeyA");
  await page.getByRole("button", { name: "Wave here", pressed: true }).waitFor();
  await page.keyboard.up("KeyA");
  await page.getByRole("button", { name: "Wave here", pressed: false }).waitFor();
});

test("in test mode one balloon sinks on the page as its pulses lengthen", async () => {
  await key("Sink 2");
  await until(
    () => Promise.all([1, 2, 3].map(async (number) => (await boxOf(balloon(number))).y)),
    ([first, second, third]) => Math.abs(first - third) < 1 && second > first + 40,
  );
  assert.equal(
    await page.getByRole("group", { name: "balloon1" }).locator("b").innerText(),
    "600 µs",
  );
  assert.notEqual(
    await page.getByRole("group", { name: "balloon2" }).locator("b").innerText(),
    "600 µs",
  );
});

test("the room's light reaches the sensors, and the console is left at its prompt", async () => {
  await page.getByRole("slider", { name: "Room light" }).fill("200");
  await page.getByText("200 %").waitFor();
  await key("Sensors");
  await printed(/light3 1600,/);
  assert.equal(await page.getByLabel("Complaints").isVisible(), false);
});

test("with no scene, each device has a plain view", async () => {
  const plain = await openTab(browser);
  await rewrite(plain.page, (update) => ({ ...update, scene: null }));
  await plain.page.goto(run.url.href);
  await plain.page.getByRole("group", { name: "prize" }).getByText("2000 µs").waitFor();
  assert.equal(await plain.page.getByRole("slider").count(), 4);
  await plain.page.getByRole("button", { name: "beam" }).hover();
  await page.getByRole("button", { name: "Wave here", pressed: true }).waitFor();
  for (const name of ["LED matrix", "strip"])
    await assertInView(plain.page.getByLabel(name).first());
  assert.deepEqual(plain.errors, []);
});
