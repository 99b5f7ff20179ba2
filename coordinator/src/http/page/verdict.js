// The answer to "is all well?", at the top of the page and in its tab.

/** @import { Job, Status, Step, Worker } from "./types.js" */
import { html } from "./dom.js";
import { capitalised, counted, DAY, duration, figure, HOUR, moment, percent } from "./format.js";
import { jobTitle } from "./jobs.js";
import { shortened } from "./switches.js";
import { isConnected, threadsOf } from "./workers.js";

/** @typedef {{ level: keyof typeof SIGNS, headline: string, lines: string[] }} Verdict */

const SIGNS = { good: "✓", quiet: "–", notice: "!", bad: "✕" };
const LINES_SHOWN = 5;
const HOSTS_NAMED = 3;

/** Nodes are preempted all the time, so an older loss is no longer news. */
const RECENT = HOUR;

/** Work has slowed when the last hour's is below this share of the day before. */
const SLOW = 0.5;

/**
 * @param {Status} status
 * @returns {Verdict}
 */
export function judge(status) {
  const problems = [...status.warnings, ...status.jobs.flatMap((job) => troubles(job, status))];
  const notices = [
    ...status.jobs.flatMap(disputes),
    ...recentLosses(status.workers),
    ...slowdown(status),
  ];
  const lines = [...problems.map(capitalised), ...notices];
  if (problems.length > 0) return { level: "bad", headline: "Needs attention", lines };
  if (notices.length > 0) {
    return { level: "notice", headline: "Worth a look", lines: [...lines, summary(status)] };
  }
  return { ...calm(status.jobs), lines: [summary(status)] };
}

/**
 * @param {number | null} lastHeard
 * @returns {Verdict}
 */
export function outOfContact(lastHeard) {
  const lines = ["It may be stopped, frozen or out of reach. This page keeps trying."];
  if (lastHeard !== null) {
    const age = duration((Date.now() - lastHeard) / 1000);
    lines.push(`What you see below is from ${moment(lastHeard)}, ${age} ago.`);
  }
  return { level: "bad", headline: "No contact with the coordinator", lines };
}

/** @type {(job: Job, status: Status) => string[]} */
function troubles(job, status) {
  const own = job.warnings.filter((warning) => !status.warnings.includes(warning));
  return own.map((warning) => `Job ${job.id}: ${warning}`);
}

/** @type {(job: Job) => string[]} */
function disputes({ id, state, disagreements_open: open }) {
  if (open === 0 || state !== "running") return [];
  return [`Job ${id}: values disagree on ${counted(open, "unit")}, which will be computed again.`];
}

/** @type {(workers: Worker[], seconds: number) => Worker[]} */
function lostWithin(workers, seconds) {
  return workers.filter((it) => it.state === "lost" && (it.last_contact_seconds ?? 0) < seconds);
}

/** @type {(workers: Worker[]) => string[]} */
function recentLosses(workers) {
  const lost = lostWithin(workers, RECENT);
  if (lost.length === 0) return [];
  const hosts = [...new Set(lost.map((worker) => worker.host))];
  const rest = hosts.length - HOSTS_NAMED;
  const named = hosts.slice(0, HOSTS_NAMED).join(", ");
  const where = rest > 0 ? `${named} and ${counted(rest, "other host")}` : named;
  return [`${counted(lost.length, "worker")} lost in the last hour, on ${where}.`];
}

/**
 * Workers that leave in good order, or that hang, raise no warning: only the throughput tells.
 * @type {(status: Status) => string[]}
 */
function slowdown({ jobs, throughput }) {
  // After some weeks a step is longer than an hour, and the latest one stands for it.
  const end = throughput.at(-1)?.seconds_ago ?? 0;
  const recent = throughput.filter((step) => step.seconds_ago < end + RECENT);
  const before = throughput.slice(0, -recent.length).filter((step) => step.seconds_ago < end + DAY);
  if (!isRunning(jobs) || before.length < Math.max(recent.length, 1)) return [];
  const [now, usual] = [busyCores(recent), busyCores(before)];
  if (now === 0) return ["No result has arrived for an hour or more."];
  return now < SLOW * usual
    ? [`Work has slowed from ${figure(usual)} busy cores to ${figure(now)}.`]
    : [];
}

/** @type {(steps: Step[]) => number} */
const busyCores = (steps) => steps.reduce((sum, step) => sum + step.busy_cores, 0) / steps.length;

/** @type {(jobs: Job[]) => boolean} */
const isRunning = (jobs) => jobs.some((job) => job.state === "running");

/** @type {(jobs: Job[]) => Omit<Verdict, "lines">} */
function calm(jobs) {
  if (isRunning(jobs)) return { level: "good", headline: "All is well" };
  if (jobs.length === 0) return { level: "quiet", headline: "Waiting for a job" };
  if (jobs.at(-1)?.state === "finished") return { level: "good", headline: "Finished" };
  return { level: "quiet", headline: "No job is running" };
}

/** @type {(status: Status) => string} */
const summary = ({ jobs, workers }) => `${jobsSummary(jobs)} ${workersSummary(workers)}`.trim();

/** @type {(jobs: Job[]) => string} */
function jobsSummary(jobs) {
  const running = jobs.filter((job) => job.state === "running");
  if (running.length > 1) return `${running.length} jobs are running.`;
  const job = running[0] ?? jobs.at(-1);
  if (!job) return "";
  if (job.state !== "running") return `${jobTitle(job)} is ${job.state}.`;
  const left = job.eta_seconds ? `, with about ${duration(job.eta_seconds)} to go` : "";
  return `${jobTitle(job)} is ${percent(job.progress)} done${left}.`;
}

/** @type {(workers: Worker[]) => string} */
function workersSummary(workers) {
  const connected = workers.filter(isConnected);
  if (connected.length === 0) return "No worker is connected.";
  const threads = counted(threadsOf(connected), "thread");
  const lost = lostWithin(workers, DAY).length;
  const losses = lost > 0 ? `, ${lost} lost in the last day` : "";
  return `${counted(connected.length, "worker")} with ${threads} connected${losses}.`;
}

/** @type {(verdict: Verdict) => Element} */
export function verdictView({ level, headline, lines }) {
  const { shown, more } = shortened("warnings", lines, LINES_SHOWN, "lines");
  return html(
    `div.verdict.${level}`,
    {},
    html("span.sign", { "aria-hidden": "true" }, SIGNS[level]),
    html(
      "div",
      {},
      html("h1", { "aria-live": "polite" }, headline),
      ...shown.map((line) => html("p", {}, line)),
      more,
    ),
  );
}

/** @type {(verdict: Verdict) => string} */
export const tabTitle = ({ level, headline }) => `${SIGNS[level]} ${headline} · queens`;
