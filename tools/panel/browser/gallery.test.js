// The gallery's page, on the server and the boards that `tools/cli/tests/run/gallery.rs` starts.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { after, afterEach, test } from "node:test";
import { isDeepStrictEqual } from "node:util";
import { PHONE, assertInView, launchBrowser, openTab, until } from "./rig.js";

const { GALLERY = "", PASSWORD = "" } = process.env;
const browser = await launchBrowser();
const { page, errors } = await openTab(browser);
after(() => browser.close());
afterEach(() => {
  const isExpected = (/** @type {string} */ error) => /status of 401|ERR_FAILED/.test(error);
  assert.deepEqual(
    errors.splice(0).filter((error) => !isExpected(error)),
    [],
  );
});
await page.goto(GALLERY);

/** @type {(selector: string, texts: string[]) => Promise<unknown>} */
const untilTexts = (selector, texts) =>
  until(
    () => page.locator(selector).allTextContents(),
    (seen) => isDeepStrictEqual(seen, texts),
  );
const button = (/** @type {string} */ name) => page.getByRole("button", { name, exact: true });

test("the troubled come first, and a board's name stays text", async () => {
  await untilTexts(".row:visible bdi", ["Radio Boats", "<img src=x>", "Arcade", "Arcade"]);
  await page.getByText("1 of 4 exhibits needs a look").waitFor();
  await page.locator("#plays .readout", { hasText: "100 plays" }).waitFor();
});

test("a board's sheet has its crash, with the source line, and its backups behind the password", async () => {
  await page.getByRole("button", { name: /^Radio Boats/ }).click();
  await page.getByText("src/main.rs:9").waitFor();
  await page.getByRole("button", { name: /^Download/ }).click();
  await page.getByRole("textbox", { name: "Password" }).fill("three blind mice");
  await button("Go on").click();
  await page.getByText("That is not the password.").waitFor();
  await page.getByRole("textbox", { name: "Password" }).fill(PASSWORD);
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.keyboard.press("Enter"),
  ]);
  assert.equal(await readFile(await download.path(), "utf8"), "a backup");
  await button("Close").click();
});

test("a search and a selection narrow the list and the chart", async () => {
  await page.keyboard.press("/");
  await page.keyboard.type("ARCADE");
  await untilTexts(".row:visible bdi", ["Arcade", "Arcade"]);
  await page.getByLabel("Select all that are shown").check();
  await page.locator("#plays .readout", { hasText: "30 plays" }).waitFor();
});

test("on a phone, an action gives each verdict", async () => {
  await page.setViewportSize(PHONE);
  await assertInView(button("Install…"));
  await button("Volume…").click();
  await page.getByRole("slider").press("ArrowLeft");
  await button("Set").click();
  await page.getByText("2 of 2 done").waitFor();
  await untilTexts(".tasks p", ["Set ", "Set "]);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), PHONE.width);
});

test("a row that moves keeps its tick and the focus", async () => {
  await page.getByLabel("Search").clear();
  const tick = page.getByRole("checkbox", { name: /^Select Radio Boats/ });
  await tick.press("Space");
  const { boards } = await (await fetch(`${GALLERY}api/boards`)).json();
  const Authorization = `Basic ${Buffer.from(`:${PASSWORD}`).toString("base64")}`;
  const headers = { Authorization, Origin: new URL(GALLERY).origin };
  await fetch(`${GALLERY}api/boards/${boards[3].id}/dismiss`, { method: "POST", headers });
  await untilTexts(".row:visible bdi", ["<img src=x>", "Arcade", "Arcade", "Radio Boats"]);
  assert.ok(await tick.evaluate((it) => it.matches(":checked:focus")));
});

test("the page says when it has lost the server, and recovers", async () => {
  await page.route("**/api/**", (route) => route.abort());
  await page.getByRole("alert").getByText("has not answered").waitFor();
  assert.ok(await button("Wake").isDisabled());
  await page.unrouteAll();
  await page.getByText("Live", { exact: true }).waitFor();
  await page.getByText("3 selected").waitFor();
});
