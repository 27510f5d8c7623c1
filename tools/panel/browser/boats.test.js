// The radio boats in real Chromium. The tests share one tab and run in order.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  assertInView,
  boxOf,
  DESKTOP,
  openExhibit,
  openTab,
  PHONE,
  rewrite,
  until,
} from "./rig.js";

const { browser, run, page } = await openExhibit(["helm"]);

const play = page.getByRole("button", { name: "Take a boat against a bot" });
/** @param {string} name */
const helm = (name, tab = page) => tab.getByRole("group", { name, exact: true });
/** @param {string} name */
const boat = (name) => page.getByRole("img", { name, exact: true });
/** @param {string} name */
const referee = (name) => page.getByLabel("Referee").getByRole("button", { name }).click();
/** @type {(node: string, text: string) => Promise<unknown>} */
const printed = (node, text) =>
  until(
    () => page.getByLabel(`Node ${node}`).locator(".log").textContent(),
    (log) => Boolean(log?.includes(text)),
  );
/** @param {string} text */
const advised = (text) => page.locator(".dock").getByRole("status").getByText(text).waitFor();
/** @param {number} number */
const berth = (number) => page.getByRole("button", { name: `Touch the key to craft${number}` });
/** @param {string} team */
const touchKey = (team) =>
  helm("helm1")
    .getByRole("button", { name: `${team} key` })
    .click();
/** @type {(node: string, isOn: boolean) => Promise<void>} */
async function power(node, isOn) {
  await page.locator(".board h2").getByRole("button", { name: node }).click();
  const card = page.getByLabel(`Node ${node}`);
  await card.getByRole("switch", { name: "Power", checked: !isOn }).click();
}
/** @param {string} name */
const across = async (name) =>
  Number(/[\d.]+/.exec((await boat(name).getAttribute("transform")) ?? "")?.[0]);

test("one click pairs a boat, and seats a bot that pairs another", async () => {
  await until(
    () => page.getByLabel("Node main").getByRole("row", { name: "admiral" }).innerText(),
    (row) => row.includes("yielded"),
  );
  // The admiral now waits for the referee, so the bot cannot get in the next tests' way.
  await referee("Ping");
  await printed("main", "attached to admiral");
  await assertInView(play);
  await play.click();
  await printed("helm1", "READY 1");
  await printed("helm2", "READY 2");
  await helm("helm1").getByLabel("team-red on").waitFor();
  await play.waitFor({ state: "hidden" });
  await helm("helm2").getByRole("switch", { name: "Bot", checked: true }).click();
  await advised("both teams are ready");
  await referee("Start");
  await advised("You are red. Row up to the blue goal");
  await printed("helm1", "GO 1");
  await page.getByLabel("The blue goal, open").waitFor();
});

test("keys row the boat both ways, and the buttons reach its pump and lamp by radio", async () => {
  assert.equal(await across("craft1"), 16);
  await page.keyboard.down("ArrowDown");
  await until(
    () => across("craft1"),
    (x) => x < 15,
  );
  await page.keyboard.up("ArrowDown");
  await page.keyboard.down("ArrowUp");
  await until(
    () => across("craft1"),
    (x) => x > 17,
  );
  await page.keyboard.up("ArrowUp");

  await helm("helm1").getByRole("button", { name: "Pump" }).tap();
  await page.keyboard.down("Enter");
  await boat("craft1").and(page.locator(".pumping.shining")).waitFor();
  await page.keyboard.up("Enter");
});

test("a strike of one drum turns the boat", async () => {
  const heading = () => boat("craft1").locator("> g").getAttribute("transform");
  const before = await heading();
  await helm("helm1").getByRole("button", { name: "Left drum" }).tap();
  await until(heading, (now) => now !== before);
});

test("a bot that is given the helm again rows its boat", async () => {
  assert.equal(await across("craft2"), 47);
  await helm("helm2").getByRole("switch", { checked: false }).click();
  await until(
    () => across("craft2"),
    (x) => x < 46,
  );
  await helm("helm2").getByRole("switch", { checked: true }).click();
});

test("the referee's buttons stand a craft down, and end the match", async () => {
  await page.getByLabel("Stand down", { exact: true }).selectOption("craft1");
  await printed("helm1", "WAIT 10");
  await advised("stood your boat down");
  await referee("End");
  await printed("main", "match over");
  await advised("The match is over");
  await page.getByLabel("The blue goal, shut").waitFor();
  await referee("Hard reset");
  await play.waitFor();
});

test("a hard reset takes back a key that has touched only the helm", async () => {
  await touchKey("red");
  await advised("Now touch the red key to a free boat");
  // A key that is still on the probe would be read again after the reset.
  await helm("helm1").getByRole("button", { name: "red key", pressed: false }).waitFor();
  await referee("Hard reset");
  await advised("Touch the red or the blue key on helm1");
  assert.equal(await berth(1).isDisabled(), true);
});

test("the last key touched by hand pairs a helm with any craft", async () => {
  await touchKey("red");
  await touchKey("blue");
  await berth(2).click();
  await printed("helm1", "READY 2");
  await helm("helm1").getByLabel("team-blue on").waitFor();
  assert.equal(await page.getByLabel("Complaints").isVisible(), false);
  await page.setViewportSize(PHONE);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), PHONE.width);
  await page.setViewportSize(DESKTOP);
});

test("the dock leads a player back after a power cut to the boat or the helm", async () => {
  await advised("You are blue, and red has no boat");
  await power("craft2", false);
  await advised("Switch craft2 on");
  await power("craft2", true);
  await advised("Touch the blue key to boat 2 again");
  await berth(2).click();
  await advised("You are blue");

  await power("helm1", false);
  await advised("Switch helm1 on");
  await power("helm1", true);
  await advised("Touch the blue key on helm1 to get boat 2 back");
  await touchKey("blue");
  await advised("You are blue");
});

test("twelve players' nodes fit on the screen, and any helm can be given a seat", async () => {
  const crowd = await openTab(browser);
  await rewrite(crowd.page, (update) => {
    if (update.type !== "exhibit") return update;
    const copies = ["helm", "craft"].flatMap((role) => {
      const first = update.nodes.find(({ name }) => name === `${role}1`);
      return Array.from({ length: 10 }, (_, index) => ({ ...first, name: `${role}${index + 3}` }));
    });
    return { ...update, nodes: [...update.nodes, ...copies] };
  });
  await crowd.page.goto(run.url.href);
  await helm("helm2", crowd.page).getByRole("combobox").selectOption("helm12");
  const parts = await crowd.page.locator(".board h2 button, .dock button, .helm:visible").all();
  assert.equal(parts.length, 25 + 12 + 2);
  await Promise.all([...parts, helm("helm12", crowd.page)].map(assertInView));
  assert.deepEqual(crowd.errors, []);
  await crowd.page.close();
});

test("with no scene, motors, outputs and probes have plain views", async () => {
  const plain = await openTab(browser);
  await rewrite(plain.page, (update) => ({ ...update, scene: null }));
  await plain.page.goto(run.url.href);
  /** @param {string} name */
  const part = (name) => plain.page.getByRole("group", { name, exact: true });
  await part("craft2.team-blue").getByText("on", { exact: true }).waitFor();
  await part("craft2.pump").getByText("0 %", { exact: true }).waitFor();
  await assertInView(plain.page.getByLabel("LED panel"));
  assert.ok((await boxOf(plain.page.locator(".stage"))).height > 200);
  for (const node of ["helm2", "craft1"]) {
    await part(`${node}.key`).getByRole("button", { name: "red key" }).click();
  }
  await printed("helm2", "READY 1");
  assert.deepEqual(plain.errors, []);
});
