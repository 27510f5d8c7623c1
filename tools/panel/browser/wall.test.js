// The reaction wall in real Chromium.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertInView, openExhibit, until } from "./rig.js";

const { page } = await openExhibit(["reaction-wall"]);
const wall = page.getByRole("group", { name: "Lit buttons" });
const KEYS = ["KeyU", "KeyI", "KeyO", "KeyJ", "KeyK", "KeyL", "KeyM", "Comma", "Period"];

/** The places of the buttons that are lit. */
const lit = () =>
  wall.evaluate((it) => [...it.children].flatMap((cap, i) => (cap.matches(".lit") ? [i] : [])));

test("a coin starts a play, in which the keys and the pointer hit the lit button", async () => {
  await assertInView(wall);
  assert.equal(await wall.getByRole("button").count(), 9);
  // An acceptor takes no coin as it starts. With a credit, half of the buttons blink together.
  await until(
    async () => (await page.getByTitle("Insert a coin").click(), lit()),
    (places) => places.length >= 4,
  );
  await page.keyboard.press("KeyK");
  await until(lit, (places) => places.length === 0);

  let last = -1;
  for (let hit = 0; hit < 6; hit++) {
    [last] = await until(lit, (places) => places.length === 1 && places[0] !== last);
    if (hit % 2) await page.keyboard.press(KEYS[last]);
    else await wall.getByRole("button").nth(last).click();
  }
  // The strip fills as hits are scored, and the sixth is 18 LEDs of the way to the goal.
  const led = page.getByRole("img", { name: "strip" }).locator("i").nth(17);
  await until(
    () => led.evaluate((it) => it.style.color),
    (colour) => colour !== "rgb(0, 0, 0)",
  );
});
