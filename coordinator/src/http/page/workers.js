// The workers, grouped by host, with trouble first.

/** @import { Child } from "./dom.js" */
/** @import { Worker, WorkerState } from "./types.js" */
import { html } from "./dom.js";
import { counted, duration, figure, whole } from "./format.js";
import { isOn, setter, shortened } from "./switches.js";

/** @type {WorkerState[]} */
const MOST_URGENT_FIRST = ["outvoted", "lost", "working", "idle", "discarded", "left"];
const COLUMNS = [
  "Host and worker",
  "State",
  "Kernel",
  "Threads",
  "Units/s",
  "Core-hours",
  "Last contact",
];
const HOSTS_SHOWN = 12;
const WORKERS_SHOWN = 16;

/** Up to so many workers, every host starts unfolded. */
const FEW = 12;

const NATURAL_ORDER = new Intl.Collator("en", { numeric: true });

/** @type {(worker: Worker) => boolean} */
export const isConnected = ({ state }) => state === "working" || state === "idle";

/** @type {(workers: Worker[], of: (worker: Worker) => number) => number} */
const sum = (workers, of) => workers.reduce((total, worker) => total + of(worker), 0);

/** @type {(workers: Worker[]) => number} */
export const threadsOf = (workers) => sum(workers, (worker) => worker.threads);

/**
 * Working and idle rank alike, so that rows do not jump as workers go from one to the other.
 * @type {(worker: Worker) => number}
 */
const urgency = (worker) => MOST_URGENT_FIRST.indexOf(isConnected(worker) ? "idle" : worker.state);

/**
 * @param {Worker[]} workers
 * @param {string} filter
 * @returns {Child[]}
 */
export function workersView(workers, filter) {
  if (workers.length === 0) {
    return [
      html("p.empty", {}, "No workers yet. Start one with ", html("code", {}, "queens worker")),
    ];
  }
  const words = filter.toLowerCase().split(" ").filter(Boolean);
  const matching = workers.filter(({ host, name, state, kernel, id }) => {
    const text = `${host} ${name} ${state} ${kernel}`.toLowerCase();
    return words.every((word) => text.includes(word) || word === id);
  });
  if (matching.length === 0) return [html("p.empty", {}, "No worker matches the filter.")];
  const hosts = byHost(matching);
  const { shown, more } = shortened("hosts", hosts, HOSTS_SHOWN, "hosts");
  const heading = html("tr", {}, ...COLUMNS.map((name) => html("th", { scope: "col" }, name)));
  const groups = shown.map(([host, members]) => hostRows(host, members, matching.length <= FEW));
  return [
    html(
      "p.census",
      {},
      ...census(matching),
      html("span.note", {}, `on ${counted(hosts.length, "host")}`),
    ),
    html("table", {}, html("thead", {}, heading), ...groups),
    more,
  ];
}

/**
 * A host takes its place from its most urgent worker.
 * @type {(workers: Worker[]) => [string, Worker[]][]}
 */
function byHost(workers) {
  const sorted = [...workers].sort(
    (a, b) =>
      urgency(a) - urgency(b) ||
      NATURAL_ORDER.compare(a.host, b.host) ||
      NATURAL_ORDER.compare(a.name, b.name),
  );
  /** @type {Map<string, Worker[]>} */
  const hosts = new Map(sorted.map((worker) => [worker.host, []]));
  for (const worker of sorted) hosts.get(worker.host)?.push(worker);
  return [...hosts];
}

/** @type {(workers: Worker[]) => Element[]} */
function census(workers) {
  return MOST_URGENT_FIRST.flatMap((state) => {
    const count = workers.filter((worker) => worker.state === state).length;
    return count > 0 ? [html(`span.state.${state}`, {}, `${whole(count)} ${state}`)] : [];
  });
}

/** @type {(host: string, workers: Worker[], unfolded: boolean) => Element} */
function hostRows(host, workers, unfolded) {
  const key = `host:${host}`;
  const open = isOn(key, unfolded);
  const connected = workers.filter(isConnected);
  const title = setter(key, !open, { "aria-expanded": `${open}` }, host);
  const summary = row("tr.host", title, census(workers), workers, connected);
  if (!open) return html("tbody", {}, summary);
  const { shown, more } = shortened(`all:${host}`, workers, WORKERS_SHOWN, "workers");
  const rest = more && html("tr", {}, html("td", { colspan: COLUMNS.length }, more));
  return html("tbody", {}, summary, ...shown.map(workerRow), rest);
}

/** @type {(worker: Worker) => Element} */
function workerRow(worker) {
  const { id, name, build, state } = worker;
  const title = html("span", { title: `${id}, build ${build}` }, name);
  return row("tr.worker", title, [html(`span.state.${state}`, {}, state)], [worker], [worker]);
}

/**
 * The figures of one worker, or of a host's together.
 * @param {string} tag
 * @param {Element} title
 * @param {Element[]} states
 * @param {Worker[]} workers
 * @param {Worker[]} active Those whose threads and speed count.
 * @returns {Element}
 */
function row(tag, title, states, workers, active) {
  const threads = threadsOf(active);
  const speed = sum(active, (worker) => worker.units_per_second ?? 0);
  const heard = Math.min(...workers.map((worker) => worker.last_contact_seconds ?? Infinity));
  /** @type {(unit: string, text: string | false) => Element} */
  const cell = (unit, text) =>
    text ? html("td", { "data-unit": unit }, text) : html("td.none", {}, "–");
  return html(
    tag,
    {},
    html("th", { scope: "row" }, title),
    html("td.states", {}, ...states),
    cell("", [...new Set(workers.map((worker) => worker.kernel))].join(", ")),
    cell(threads === 1 ? "thread" : "threads", threads > 0 && whole(threads)),
    cell("units/s", speed > 0 && figure(speed)),
    cell("core-hours", figure(sum(workers, (worker) => worker.core_hours))),
    cell("", heard < Infinity && `${duration(heard)} ago`),
  );
}
