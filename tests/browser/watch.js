// Opens the page on a real coordinator. One browser serves all the tests of a file.

/** @import { TestContext } from "node:test" */
/** @import { Page } from "playwright-core" */
/** @import { Status } from "../../coordinator/src/http/page/types.js" */
import { after } from "node:test";
import { Cluster } from "./cluster.js";
import { launch, newPage, sees } from "./page.js";

const browser = await launch();
after(() => browser.close());

/**
 * @param {TestContext} t
 * @param {...string} flags
 */
export async function watchNewCluster(t, ...flags) {
  const cluster = new Cluster(t);
  const { coordinator, url } = await cluster.coordinator("127.0.0.1:0", ...flags);
  const page = await newPage(t, browser, url);
  await page.goto(url);
  await sees(page, "h1", "Waiting for a job");
  return { cluster, coordinator, url, page };
}

/**
 * The page gets `status` as it is at each request, so a test can change it.
 * @type {(t: TestContext, status: Status) => Promise<Page>}
 */
export async function watchMadeUp(t, status) {
  const { url } = await new Cluster(t).coordinator();
  const page = await newPage(t, browser, url);
  await page.route("**/status.json", (route) => route.fulfill({ json: status }));
  await page.goto(url);
  return page;
}
