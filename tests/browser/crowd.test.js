// The page on a coordinator that the load benchmark's workers keep as busy as they can.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { kill } from "./cluster.js";
import { checkLayouts, sees } from "./page.js";
import { watchNewCluster } from "./watch.js";

/** @returns {string} */
function buildBenchmark() {
  const build = "build --quiet --locked --workspace --bench cluster --message-format json";
  const messages = execFileSync("cargo", build.split(" "), {
    encoding: "utf8",
    maxBuffer: 1 << 26,
  });
  const built = messages
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  return built.find((it) => it.executable && it.target.name === "cluster").executable;
}

const benchmark = buildBenchmark();

test("2,000 real connections are shown, searched and missed", async (t) => {
  const { cluster, page } = await watchNewCluster(t, "--state", "state", "--worker-timeout", "1h");
  const crowd = cluster.start(benchmark, "--crowd", join(cluster.home, "state/worker.access"));
  await sees(page, ".verdict", "2,000 workers with 2,000 threads connected");
  await cluster.run("submit", "30", "--method", "split", "--access", "state");
  await sees(page, ".verdict.good", "to go");
  assert.equal(await page.locator("tr.host").count(), 12);
  await page.locator("#filter").fill("node-1");
  assert.deepEqual(await page.locator("tr.host th").allTextContents(), ["node-1"]);
  await page.locator("#filter").fill("");
  await checkLayouts(page, "crowd");
  await kill(crowd);
  await sees(page, ".verdict.bad", /no worker is connected.*At least 200 workers lost/);
});
