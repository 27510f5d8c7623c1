// Measures whether a page can be played and serviced at its present size.

/** @import { Page } from "playwright-core" */
import assert from "node:assert/strict";

export const PHONES = [
  { width: 640, height: 360 },
  { width: 844, height: 390 },
  { width: 360, height: 640 },
  { width: 390, height: 844 },
];
export const LAPTOPS = [
  { width: 1024, height: 768 },
  { width: 1280, height: 720 },
  { width: 1280, height: 800 },
];

const CONTROLS = "button, select, input, .stick, .balloon";
const DISPLAYS = ".cabinet :is(canvas, .pond, .booth)";
const LEAST_TARGET_PX = 44;
/** The longer side of the biggest display, as a share of the screen's shorter side. */
const LEAST_DISPLAY = 0.55;

/**
 * What is wrong with the layout at the page's present size, in words.
 * @param {Page} page
 * @param {boolean} hasTouch
 */
export async function faultsOf(page, hasTouch) {
  const screen = page.viewportSize() ?? assert.fail("the page has no size");
  const isPhone = PHONES.some(({ width }) => width === screen.width);
  // A display is resized in the frame after its box is.
  await page.evaluate(
    () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))),
  );
  const faults = [];
  if ((await page.evaluate(() => document.documentElement.scrollWidth)) > screen.width) {
    faults.push("the page scrolls sideways");
  }

  const displays = await measure(page, DISPLAYS);
  const played = await measure(page, `.cabinet :is(${CONTROLS})`);
  const serviced = await measure(page, `.service :is(${CONTROLS})`);
  for (const { name, isWhole } of [...displays, ...played]) {
    if (!isWhole) faults.push(`${name} is not wholly in view`);
  }
  for (const { name, isOnTop } of played) if (!isOnTop) faults.push(`${name} is covered`);
  for (const { name, fitsAcross } of serviced) if (!fitsAcross) faults.push(`${name} is clipped`);
  const touched = isPhone ? [...played, ...serviced] : hasTouch ? played : [];
  for (const { name, width, height } of touched) {
    if (Math.min(width, height) < LEAST_TARGET_PX) faults.push(`${name} is ${width}x${height}`);
  }

  const biggest = Math.max(...displays.flatMap(({ width, height }) => [width, height]));
  if (biggest < LEAST_DISPLAY * Math.min(screen.width, screen.height, 600)) {
    faults.push(`the display is only ${biggest} px`);
  }
  if (hasTouch && (await measure(page, "kbd")).length > 0) faults.push("key captions are shown");
  return faults;
}

/**
 * Where each visible match is, against the screen and every box that clips it.
 * @param {Page} page
 * @param {string} selector
 */
function measure(page, selector) {
  return page.locator(`${selector} >> visible=true`).evaluateAll((all) =>
    all.map((it) => {
      const { left, top, right, bottom, width, height } = it.getBoundingClientRect();
      const frames = [new DOMRect(0, 0, innerWidth, innerHeight)];
      for (let parent = it.parentElement; parent; parent = parent.parentElement) {
        const { overflow, display } = getComputedStyle(parent);
        if (overflow !== "visible" && display !== "contents")
          frames.push(parent.getBoundingClientRect());
      }
      const fitsAcross = frames.every((box) => left > box.left - 1 && right < box.right + 1);
      const fitsDown = frames.every((box) => top > box.top - 1 && bottom < box.bottom + 1);
      return {
        name: it.getAttribute("aria-label") || it.textContent || it.getAttribute("class"),
        width: Math.round(width),
        height: Math.round(height),
        fitsAcross,
        isWhole: fitsAcross && fitsDown,
        isOnTop: [left + 4, left + width / 2, right - 4].every((x) =>
          it.contains(document.elementFromPoint(x, top + height / 2)),
        ),
      };
    }),
  );
}
