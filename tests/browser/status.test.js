/** @import { Page } from "playwright-core" */
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ENDLESS, kill } from "./cluster.js";
import { withEveryValue } from "./ledger.js";
import { job, month } from "./month.js";
import { checkLayouts, sees, updates } from "./page.js";
import { watchMadeUp, watchNewCluster } from "./watch.js";

const MARKUP = "<b>x</b>";

/** @type {(page: Page) => Promise<void>} */
async function seesProgressMove(page) {
  const before = Number(await page.locator("progress").getAttribute("value"));
  while (Number(await page.locator("progress").getAttribute("value")) <= before) {
    await page.waitForResponse("**/status.json");
  }
}

/** @type {(url: string) => Promise<void>} */
async function checkMetrics(url) {
  const input = await (await fetch(`${url}metrics`)).text();
  assert.match(input, /^queens_jobs/m);
  const { status, stderr, error } = spawnSync("promtool", ["check", "metrics"], { input });
  assert.equal(status, 0, `${error ?? stderr}`);
}

test("a run is followed from its start, with names as they were typed", {
  timeout: 180_000,
}, async (t) => {
  const { cluster, url, page } = await watchNewCluster(t);
  await checkMetrics(url);
  await checkLayouts(page, "empty");
  await cluster.run("submit", ...ENDLESS, "--name", MARKUP);
  await sees(page, ".verdict.bad", "no worker is connected");

  const survivor = cluster.worker(MARKUP, "<img src=x>");
  const victim = cluster.worker("victim", "zebra");
  await sees(page, ".verdict.good", "2 workers with 2 threads");
  await seesProgressMove(page);
  await sees(page, ".estimate", /Estimate.*±.*not a result/);
  await page.locator(".plot polyline").waitFor({ state: "attached" });
  await checkMetrics(url);
  assert.equal(await page.locator("h3").textContent(), MARKUP);
  assert.deepEqual(await page.locator("tbody th").allTextContents(), [
    "<img src=x>",
    MARKUP,
    "zebra",
    "victim",
  ]);
  assert.equal(await page.locator("main b, main img").count(), 0);

  await kill(victim);
  await sees(page, ".verdict.notice", "1 worker lost in the last hour, on zebra (victim).");
  assert.match(await page.locator("tr.worker").first().innerText(), /^victim\s+lost/);
  await seesProgressMove(page);
  survivor.kill("SIGTERM");
  await sees(page, "tr.worker", "left");
  await checkLayouts(page, "deserted");
});

test("a final count has every digit, also above 2^53 and 2^64", async (t) => {
  const { cluster, page } = await watchNewCluster(t);
  cluster.worker("worker", "host");
  await cluster.run("submit", "12");
  await sees(page, ".count", /^14200$/);
  await sees(page, "h1", "Finished");

  const path = join(cluster.home, "three.ledger");
  await cluster.run("count", "8", "--prefix-rows", "1", "--units", "0..3", "--out", path);
  const value = 2n ** 63n + 12_345n;
  writeFileSync(path, withEveryValue(readFileSync(path, "utf8"), value));
  await cluster.run("submit", "--from", path, "--recheck", "0", "--name", "n".repeat(100));
  await sees(page, ".count", new RegExp(`^${3n * value}$`));
  await sees(page, "[data-job='2']", "only units 0..3");
  await checkLayouts(page, "finished");

  for (let width = 260; width >= 180; width -= 10) {
    await page.setViewportSize({ width, height: 740 });
    const lines = await page
      .locator("[data-job='2'] .count span")
      .evaluateAll((groups) => groups.map((it) => [...it.getClientRects()].map((box) => box.top)));
    assert.ok(new Set(lines.flat()).size > 1, `the count takes several lines at ${width}`);
    assert.ok(
      lines.every((tops) => tops.length === 1),
      `a group is broken at ${width}`,
    );
  }

  await page.locator("[data-job='2'] .count span").first().click();
  await updates(page);
  assert.equal(
    await page.evaluate(() => `${getSelection()}`),
    `${3n * value}`,
    "updates keep it selected",
  );
});

test("among 2,000 workers, trouble comes first and any one can be found", async (t) => {
  const status = month();
  Object.assign(status.workers[1500] ?? {}, { state: "lost", last_contact_seconds: 40_000 });
  const page = await watchMadeUp(t, status);
  await sees(page, ".verdict.good", "q28 is 61.23% done, with about 15d 4h to go.");
  await sees(
    page,
    ".verdict",
    "1,999 workers with 31,984 threads connected, 1 lost in the last day",
  );
  await sees(page, ".estimate", "(2.3457 ± 0.0012) × 1018");
  const hosts = page.locator("tr.host th");
  assert.deepEqual((await hosts.allTextContents()).slice(0, 3), ["node376", "node1", "node2"]);
  assert.equal(await hosts.count(), 12);
  await hosts.first().click();
  await sees(page, "tr.worker", /task-1500\s*lost/);
  await checkLayouts(page, "month");

  await page.getByRole("button", { name: "Busy cores" }).click();
  const dip = page.locator(".readout").nth(123);
  await dip.locator("rect").hover();
  assert.equal(await dip.evaluate((it) => getComputedStyle(it).opacity), "1");
  assert.match(`${await dip.textContent()}`, /^8,000 busy cores/);

  await page.getByText("Show all 500 hosts").click();
  assert.equal(await hosts.count(), 500);
  await page.locator("#filter").fill("TASK-1999");
  assert.deepEqual(await page.locator("tbody th").allTextContents(), ["node500", "task-1999"]);
});

test("disagreements and outvoted workers are plain to see, among many jobs", async (t) => {
  const status = month();
  Object.assign(status.workers[900] ?? {}, { state: "outvoted", last_contact_seconds: null });
  status.warnings = ["worker 384 was outvoted"];
  status.jobs = Array.from({ length: 300 }, (_, index) =>
    job({ id: index + 1, state: "cancelled" }),
  );
  status.jobs[0] = job({ disagreements_open: 2 });
  const page = await watchMadeUp(t, status);
  await sees(page, ".verdict.bad", /Worker 384 was outvoted.*values disagree on 2 units/);
  await sees(page, ".alarm", /^2$/);
  assert.equal(await page.locator(".job").count(), 4);
  assert.match(await page.locator("tr.host").first().innerText(), /^node226\s+1 outvoted/);
  await checkLayouts(page, "trouble");
});

test("the empty page's commands work for a coordinator with its own state directory", async (t) => {
  const { cluster, page } = await watchNewCluster(t, "--state", "the user's state");
  const [submit = "", worker = ""] = await page.locator(".empty code").allTextContents();
  assert.equal(await cluster.shell(submit), "1");
  await sees(page, ".verdict.bad", "no worker is connected");
  assert.equal(await page.locator(".verdict code").textContent(), worker);
  await cluster.shell(`${worker} --threads 1 --idle-exit 1s`);
  await sees(page, ".count", /^95815104$/);
});
