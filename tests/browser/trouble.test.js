// The banners for what a real coordinator finds wrong with its results or its disk.

/** @import { Cluster } from "./cluster.js" */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ENDLESS } from "./cluster.js";
import { claim, withEveryValue } from "./ledger.js";
import { job, month } from "./month.js";
import { checkLayouts, sees } from "./page.js";
import { watchMadeUp, watchNewCluster } from "./watch.js";

/** @type {(cluster: Cluster, ...flags: string[]) => Promise<void>} */
async function submitWrongResults(cluster, ...flags) {
  const path = join(cluster.home, "wrong.ledger");
  await cluster.run("count", "8", "--prefix-rows", "1", "--out", path);
  writeFileSync(path, withEveryValue(readFileSync(path, "utf8"), 2n));
  await cluster.run("submit", "--from", path, "--name", "eight", ...flags);
}

test("a count that differs from the published one has a marked card", async (t) => {
  const { cluster, page } = await watchNewCluster(t);
  await submitWrongResults(cluster, "--recheck", "0");
  await sees(page, ".verdict.bad", "eight: its count differs from the published Q(8), 92");
  await sees(page, ".job.bad", /count differs8.*published Q\(8\), 92/);
  assert.equal(await page.locator(".finished").count(), 0);
  await checkLayouts(page, "mismatch");
});

test("a job that a failing unit stopped has a marked card", async (t) => {
  const failure = "unit 0x3 failed on two computers";
  const jobs = [job({ state: "cancelled", failure, warnings: [failure] })];
  const page = await watchMadeUp(t, { ...month(), jobs });
  await sees(page, ".verdict.bad", `q28: ${failure}`);
  await sees(page, ".job.bad", /failed.*Unit 0x3/);
});

test("an outvoted worker is named, with a command that clears the warning", async (t) => {
  const { cluster, page } = await watchNewCluster(t);
  await submitWrongResults(cluster, "--recheck", "100%");
  cluster.worker("honest", "host");
  await sees(page, ".verdict.bad", /Worker \w+ \(local on .*\) was outvoted/);
  await sees(page, ".job:not(.bad) .count", /^92$/);
  assert.match(await page.locator("tr.worker").first().innerText(), /^local\s+outvoted/);
  await checkLayouts(page, "outvoted");
  await cluster.shell(await page.locator(".verdict code").innerText());
  await sees(page, "h1", "Finished");
});

test("an open disagreement is worth a look", async (t) => {
  const { cluster, page } = await watchNewCluster(t);
  cluster.worker("worker", "host");
  for (const computer of [1, 2]) {
    const path = join(cluster.home, `${computer}.ledger`);
    writeFileSync(path, claim(computer, 2 * computer));
    await cluster.run("submit", "--from", path, "--name", "thirty", "--recheck", "0");
  }
  await sees(page, ".verdict.notice", "thirty: values disagree on 1 unit");
  await sees(page, ".job", "1being settled");
  assert.equal(await page.locator(".count").count(), 0);
  await checkLayouts(page, "disagreement");
});

test("a full disk is one warning, which goes when there is room", async (t) => {
  const { cluster, coordinator, page } = await watchNewCluster(t);
  /** @type {(bytes: string) => void} */
  const limitFiles = (bytes) =>
    execFileSync("prlimit", [`--pid=${coordinator.pid}`, `--fsize=${bytes}:`]);
  await cluster.run("submit", ...ENDLESS);
  await cluster.run("submit", "12");
  limitFiles("8192");
  cluster.worker("worker", "host");
  await sees(page, ".verdict.bad", "Work is paused");
  assert.equal(await page.locator(".verdict p").count(), 1);
  await checkLayouts(page, "full-disk");
  limitFiles("unlimited");
  await sees(page, "h1", "All is well");
});
