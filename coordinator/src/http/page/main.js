// Asks for the status again and again, and shows the latest.

/** @import { Status } from "./types.js" */
import { byId, show } from "./dom.js";
import { duration, moment } from "./format.js";
import { jobsView } from "./jobs.js";
import { throughputView } from "./plot.js";
import { onSwitch } from "./switches.js";
import { judge, outOfContact, tabTitle, verdictView } from "./verdict.js";
import { workersView } from "./workers.js";

const PAUSE_MS = 1000;

/** A large cluster's status is long, so it is fetched less often. */
const PAUSE_PER_WORKER_MS = 2;

/** With no answer for this long, the coordinator counts as lost, whether it refuses or hangs. */
const PATIENCE_MS = 4000;
const REQUEST_LIMIT_MS = 30_000;

const filter = /** @type {HTMLInputElement} */ (byId("filter"));

/** @type {{ status: Status, at: number } | null} */
let heard = null;

/**
 * When the first request that is still unanswered was made.
 * @type {number | null}
 */
let waitingSince = null;

/** @returns {boolean} */
function isLost() {
  return waitingSince !== null && performance.now() - waitingSince > PATIENCE_MS;
}

function render() {
  const lost = isLost();
  const verdict = lost ? outOfContact(heard?.at ?? null) : heard && judge(heard.status);
  if (!verdict) return;
  document.title = tabTitle(verdict);
  show("verdict", verdictView(verdict));
  if (!heard) return;
  const { status, at } = heard;
  byId("details").hidden = false;
  byId("details").classList.toggle("stale", lost);
  show("uptime", !lost && `Up for ${duration(status.uptime_seconds)} · updated ${moment(at)}`);
  show("jobs", ...jobsView(status.jobs, at));
  show("throughput", ...throughputView(status.throughput, at));
  filter.hidden = status.workers.length === 0;
  show("workers", ...workersView(status.workers, filter.value));
}

/** @returns {Promise<Status | null>} */
async function fetchStatus() {
  try {
    const response = await fetch("status.json", { signal: AbortSignal.timeout(REQUEST_LIMIT_MS) });
    return response.ok ? await response.json() : null;
  } catch {
    return null;
  }
}

async function poll() {
  waitingSince ??= performance.now();
  const status = await fetchStatus();
  setTimeout(poll, PAUSE_MS + PAUSE_PER_WORKER_MS * (status?.workers?.length ?? 0));
  if (!status) return;
  heard = { status, at: Date.now() };
  waitingSince = null;
  render();
}

filter.addEventListener("input", render);
onSwitch(render);
setInterval(() => isLost() && render(), PAUSE_MS);
await poll();
