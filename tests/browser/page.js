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
    // The browser asks for these two by itself, also of a coordinator that a test has ended.
    const { url } = message.location();
    if (!/(status\.json|icon\.svg)$/.test(url)) faults.push(`${url}: ${message.text()}`);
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
 * Waits until the page has shown a status that it asked for after this call.
 * @type {(page: Page) => Promise<void>}
 */
export async function updates(page) {
  await page.waitForRequest("**/status.json");
  await page.waitForRequest("**/status.json");
}

/** @type {(page: Page) => Promise<string>} */
export const selectedText = (page) => page.evaluate(() => `${getSelection()}`);

/**
 * Runs in the page, and gives each text whose contrast is below the 4.5:1 of WCAG 2.
 * @returns {string[]}
 */
function faintTexts() {
  const canvas = /** @type {OffscreenCanvasRenderingContext2D} */ (
    new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true })
  );
  /** @type {(colour: string, opacity: number) => number} */
  const luminanceAfter = (colour, opacity) => {
    Object.assign(canvas, { fillStyle: colour, globalAlpha: opacity }).fillRect(0, 0, 1, 1);
    const [red = 0, green = 0, blue = 0] = [...canvas.getImageData(0, 0, 1, 1).data].map((byte) =>
      byte <= 10 ? byte / 255 / 12.92 : ((byte / 255 + 0.055) / 1.055) ** 2.4,
    );
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
  };
  /** @type {(element: Element | null) => CSSStyleDeclaration[]} */
  const layers = (element) =>
    element ? [...layers(element.parentElement), getComputedStyle(element)] : [];
  return [...document.querySelectorAll("body *")].flatMap((element) => {
    const hasText = [...element.childNodes].some((it) => it instanceof Text && it.data.trim());
    if (!hasText || !element.checkVisibility({ opacityProperty: true })) return [];
    let [opacity, behind] = [1, 0];
    for (const layer of layers(element)) {
      opacity *= Number(layer.opacity);
      behind = luminanceAfter(layer.backgroundColor, opacity);
    }
    const { color, fill } = getComputedStyle(element);
    const text = luminanceAfter(element instanceof SVGElement ? fill : color, opacity);
    const ratio = (Math.max(text, behind) + 0.05) / (Math.min(text, behind) + 0.05);
    return ratio < 4.5 ? [`${element.textContent}: ${ratio.toFixed(2)}`] : [];
  });
}

/**
 * Checks that the page fits and can be read in a wide and a narrow window, and keeps a picture of each.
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
    assert.deepEqual(await page.evaluate(faintTexts), [], path);
  }
}
