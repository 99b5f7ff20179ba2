// Opens pages in headless Chromium, and fails a test on anything that the page should never do.

/** @import { TestContext } from "node:test" */
/** @import { Browser, Page } from "playwright-core" */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { TARGET } from "./cluster.js";

const PATIENCE_MS = 90_000;
const WIDE = { width: 1100, height: 800 };
const NARROW = { width: 360, height: 740 };

/** @returns {Promise<Browser>} */
export function launch() {
  const onPath = () =>
    execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  const executablePath = process.env.CHROMIUM ?? onPath();
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** @type {(test: TestContext, browser: Browser, url: string) => Promise<Page>} */
export async function newPage(test, browser, url) {
  const page = await browser.newPage({ viewport: WIDE });
  page.setDefaultTimeout(PATIENCE_MS);
  /** @type {string[]} */
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("request", (request) => request.url().startsWith(url) || faults.push(request.url()));
  page.on("console", (message) => {
    if (!message.location().url.endsWith("status.json")) faults.push(message.text());
  });
  test.after(() => page.close());
  test.after(() => assert.deepEqual(faults, []));
  return page;
}

/** @type {(page: Page, selector: string, text: string | RegExp) => Promise<void>} */
export function sees(page, selector, text) {
  return page.locator(selector, { hasText: text }).first().waitFor();
}

/**
 * Checks that the page fits a wide and a narrow window, and keeps a picture of each.
 * @type {(page: Page, name: string) => Promise<void>}
 */
export async function checkLayouts(page, name) {
  for (const [size, colorScheme] of /** @type {const} */ ([
    [NARROW, "dark"],
    [WIDE, "light"],
  ])) {
    await page.setViewportSize(size);
    await page.emulateMedia({ colorScheme });
    const path = join(TARGET, "screenshots", `${name}-${colorScheme}.png`);
    await page.screenshot({ path, fullPage: true });
    const { width, background } = await page.evaluate(() => ({
      width: document.documentElement.scrollWidth,
      background: getComputedStyle(document.body).backgroundColor,
    }));
    assert.ok(width <= size.width, `${path} is ${width} wide`);
    assert.equal(Number(background.match(/\d+/)?.[0]) < 128, colorScheme === "dark", background);
  }
}
