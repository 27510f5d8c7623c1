// Prints what the gallery's page costs with the 1,000 boards of `tools/cli/tests/soak/gallery.rs`.
// Times are of the CPU on the page's main thread, so other work on the computer hardly moves them.

import { setTimeout as sleep } from "node:timers/promises";
import { launchBrowser, openTab } from "./rig.js";

const { GALLERY = "" } = process.env;
const browser = await launchBrowser();
const { page } = await openTab(browser);
await page.goto(`${GALLERY}icon.svg`);
const tools = await page.context().newCDPSession(page);
await tools.send("Performance.enable", { timeDomain: "threadTicks" });

/** @param {string} name */
async function metric(name) {
  const { metrics } = await tools.send("Performance.getMetrics");
  return metrics.find((it) => it.name === name)?.value ?? NaN;
}

/** @type {(what: string, action: () => Promise<unknown>) => Promise<void>} */
async function measure(what, action) {
  const [before, began] = [await metric("ThreadTime"), performance.now()];
  await action();
  await page.evaluate(() => new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn))));
  const [cpuMs, seconds] = [
    1000 * ((await metric("ThreadTime")) - before),
    (performance.now() - began) / 1000,
  ];
  console.log(`the page, ${what}: ${cpuMs.toFixed(0)} ms of CPU in ${seconds.toFixed(1)} s`);
}

// Playwright's own locators would cost more than the page does.
/** @type {(selector: string, text: string) => Promise<unknown>} */
const untilText = (selector, text) =>
  page.waitForFunction(
    ([it, part]) => document.querySelector(it)?.textContent?.includes(part),
    [selector, text],
    { polling: 200 },
  );
/** @param {string} selector */
const click = (selector) =>
  page.evaluate((it) => /** @type {HTMLElement} */ (document.querySelector(it)).click(), selector);

await measure("opening", () => page.goto(GALLERY).then(() => untilText("#headline", "1,000")));
await measure("at rest", () => sleep(10_000));
await page.keyboard.press("/");
await measure("a key that hides every row", () => page.keyboard.press("z"));
await measure("a key that brings them back", () => page.keyboard.press("Backspace"));
await measure("selecting all", () => click("#all"));
await measure("putting all to sleep", async () => {
  await click("#orders .buttons button");
  await untilText(".job [role=status]", "1,000 of 1,000 done");
  await untilText(".tile[data-kind=asleep]", "1,000");
});
console.log(
  `the page's JavaScript heap: ${((await metric("JSHeapUsedSize")) / 1e6).toFixed(1)} MB`,
);
await browser.close();
