// Smacman's music node in real Chromium. The tests share one tab and run in order.

import assert from "node:assert/strict";
import { test } from "node:test";
import { hear, tapAudio } from "./ear.js";
import { assertInView, download, openExhibit, openTab, PHONE, rewrite, until } from "./rig.js";

const { browser, run, page } = await openExhibit(["smacman"], { beforeLoad: tapAudio });
const node = page.getByLabel("Node music");
const underruns = node.locator('dt:text-is("underruns") + dd:visible');
const decoding = node.getByLabel("Decoding").locator("visible=true");

/** Waits for the decoder to be heard while the MP3 module, with its effects, cannot be. */
const untilHeard = () =>
  until(
    () => hear(page),
    ({ peak, sources }) => peak > 0.005 && sources.every(({ stopped }) => stopped),
  );

test("the page plays what reaches the decoder, and its closed card shows no underrun", async () => {
  await page.getByLabel("Fault of mp3").selectOption("no-card");
  await page.keyboard.press("KeyX");
  await decoding.getByText(/WAV [\d.]+ kHz/).waitFor();
  await untilHeard();
  assert.equal(await underruns.innerText(), "0");
  for (const part of [underruns, ...(await page.getByRole("switch").all())]) {
    await assertInView(part);
  }
});

// No fault of the card starves the decoder, so the tab is told that one has.
test("underruns stand out on the closed card", async () => {
  const { page: other } = await openTab(browser);
  await rewrite(other, (update) => {
    if (update.type !== "status") return update;
    Object.assign(update.nodes.at(-1)?.devices.decoder.readings ?? {}, { underruns: 1234 });
    return update;
  });
  await other.goto(run.url.href);
  await other.getByLabel("Node music").locator(".raised:visible").getByText("1,234").waitFor();
  await other.close();
});

test("pulling the card stops the music, and putting it back restores it", async () => {
  await node.getByRole("button", { name: "music", exact: true }).click();
  await node.getByRole("button", { name: "Pull the card" }).click();
  await decoding.getByText("Silent").waitFor();
  await until(
    () => hear(page),
    ({ peak }) => peak === 0,
  );
  await node.getByRole("button", { name: "Put it back" }).click();
  await untilHeard();

  const scenario = String((await download(page, "Scenario")).bytes);
  assert.deepEqual(scenario.match(/(?<=fault = "card", is = ")[\w-]+/g), ["pulled", "none"]);
  assert.equal(await page.getByLabel("Complaints").isVisible(), false);
  await page.setViewportSize(PHONE);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), PHONE.width);
});
