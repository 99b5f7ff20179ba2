// The jobs: a card for each, the running ones first.

/** @import { Child } from "./dom.js" */
/** @import { Job } from "./types.js" */
import { html } from "./dom.js";
import { counted, DAY, duration, figure, moment, percent, whole, withMargin } from "./format.js";
import { shortened } from "./switches.js";

const RUNNING_SHOWN = 5;
const ENDED_SHOWN = 3;

/** Further off than this, a date would claim too much. */
const LONGEST_DATED = 180 * DAY;

/** @type {(job: Job) => string} */
export const jobTitle = (job) => job.name ?? `Job ${job.id}`;

/**
 * @param {Job[]} jobs
 * @param {number} heardAt
 * @returns {Child[]}
 */
export function jobsView(jobs, heardAt) {
  if (jobs.length === 0) {
    const command = html("code", {}, "queens submit 17");
    return [html("p.card.empty", {}, "No jobs yet. Start one with ", command)];
  }
  const active = jobs.filter((job) => job.state === "running");
  const past = jobs.filter((job) => job.state !== "running").reverse();
  const running = shortened("running", active, RUNNING_SHOWN, "running jobs");
  const ended = shortened("ended", past, ENDED_SHOWN, "ended jobs");
  return [
    ...running.shown.map((job) => card(job, ...runningParts(job, heardAt))),
    running.more,
    ...ended.shown.map((job) => card(job, endedPart(job))),
    ended.more,
  ];
}

/** @type {(job: Job, ...body: Child[]) => Element} */
function card(job, ...body) {
  const heading = html(
    "div.heading",
    {},
    html("h3", {}, jobTitle(job)),
    html("span.note", { title: job.plan }, description(job)),
    html(`span.state.${job.state}`, {}, job.state),
  );
  return html("article.card.job", { "data-job": job.id }, heading, ...body);
}

/**
 * Says when a job is less than a whole empty board, so that nobody takes its count for Q(N).
 * @type {(job: Job) => string}
 */
function description({ id, name, n, method, plan }) {
  const units = plan.match(/ units=(\S+)/)?.[1];
  const parts = [
    name !== null && `job ${id}`,
    `${n} × ${n}${plan.includes(" open=") ? " with squares ruled out" : ""}`,
    method,
    units && `only units ${units}`,
  ];
  return parts.filter(Boolean).join(" · ");
}

/** @type {(job: Job, heardAt: number) => Element[]} */
function runningParts(job, heardAt) {
  const { progress, units_per_second: rate, disagreements_open: disputed } = job;
  return [
    html(
      "div.progress",
      {},
      html("strong", {}, percent(progress)),
      html("progress", { value: progress, "aria-label": "Progress" }),
    ),
    html(
      "dl",
      {},
      timeLeft(job, heardAt),
      fact("Units done", whole(job.units_done), `${figure(rate)} a second`),
      fact("Core-hours", figure(job.core_hours), "so far"),
      fact("Units rechecked", whole(job.units_rechecked), recheckNote(job)),
      fact(
        "Disagreements",
        disputed > 0 ? html("span.alarm", {}, whole(disputed)) : "0",
        disputed > 0 ? "being settled" : "none open",
      ),
    ),
    estimate(job),
  ];
}

/** @type {(label: string, value: Child, note: string) => Element} */
function fact(label, value, note) {
  return html("div", {}, html("dt", {}, label), html("dd", {}, value), html("dd.note", {}, note));
}

/** @type {(job: Job, heardAt: number) => Element} */
function timeLeft({ eta_seconds: eta, progress }, heardAt) {
  if (progress === 1) return fact("Time left", "–", "last checks");
  if (eta === null) return fact("Time left", "–", "not known");
  const note = eta < LONGEST_DATED ? `until ${moment(heardAt + eta * 1000)}` : "at this rate";
  return fact("Time left", duration(eta), note);
}

/** @type {(job: Job) => string} */
function recheckNote({ recheck_percent: share, rechecks_pending: pending }) {
  if (share === 0) return "rechecks are off";
  return `${figure(share)}% sample${pending > 0 ? `, ${whole(pending)} waiting` : ""}`;
}

/** @type {(job: Job) => Element} */
function estimate({ estimated_count: likely, estimated_count_margin: margin }) {
  const label = html("span.tag", {}, "Estimate");
  if (likely === null || margin === null) {
    return html("p.estimate", {}, label, html("span.note", {}, "needs more units"));
  }
  const { digits, power } = withMargin(Number(likely), Number(margin));
  const scale = power > 0 ? [" × 10", html("sup", {}, `${power}`)] : [];
  return html(
    "p.estimate",
    {},
    label,
    html("span.value", {}, digits, ...scale),
    html("span.note", {}, "95% interval from the units so far, not a result"),
  );
}

/** @type {(job: Job) => Element} */
function endedPart({ count, progress, core_hours: hours, units_rechecked: rechecked }) {
  const result =
    count === undefined
      ? html("span", {}, `Stopped at ${percent(progress)}, with its results kept`)
      : exactCount(count);
  const cost = `${figure(hours)} core-hours · ${counted(rechecked, "unit")} rechecked`;
  return html("p.result", {}, result, html("span.note", {}, cost));
}

/**
 * The count stays a string, and only the style sheet parts its groups, so it copies as digits.
 * @type {(count: string) => Element}
 */
function exactCount(count) {
  const groups = count.split(/(?=(?:\d{3})+$)/);
  return html("strong.count", {}, ...groups.map((group) => html("span", {}, group)));
}
