// Every built-in exhibit's page in real Chromium, on phones and laptops, by touch and by mouse.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { faultsOf, LAPTOPS, PHONES } from "./geometry.js";
import { openExhibit, PATIENCE_MS } from "./rig.js";

const files = readdirSync(new URL("../../../kernel-config", import.meta.url));
const exhibits = files.map((file) => path.basename(file, ".toml"));
const { browser, run, page: unused } = await openExhibit([exhibits[0]]);
await unused.close();

for (const exhibit of exhibits) {
  test(`${exhibit} fits every screen`, async () => {
    if (exhibit !== exhibits[0]) {
      await run.stop();
      await run.start([exhibit]);
    }
    const faults = [];
    for (const hasTouch of [true, false]) {
      const page = await browser.newPage({ hasTouch });
      await page.goto(run.url.href);
      await page.locator(".processes .action").first().waitFor({ timeout: PATIENCE_MS });
      for (const screen of [...PHONES, ...LAPTOPS]) {
        await page.setViewportSize(screen);
        const where = `${screen.width}x${screen.height} by ${hasTouch ? "touch" : "mouse"}`;
        faults.push(...(await faultsOf(page, hasTouch)).map((fault) => `${where}: ${fault}`));
      }
      await page.close();
    }
    assert.deepEqual(faults, []);
  });
}
