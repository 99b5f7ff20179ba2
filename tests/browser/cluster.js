// A real coordinator and its workers, in a scratch directory, for the length of one test.

/** @import { ChildProcess } from "node:child_process" */
/** @import { TestContext } from "node:test" */
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { promisify } from "node:util";

export const TARGET = resolve(
  import.meta.dirname,
  "../..",
  process.env.CARGO_TARGET_DIR ?? "target",
);
const QUEENS = join(TARGET, "debug/queens");

/** Millions of small units: it moves at once, and no test lasts until its end. */
export const ENDLESS = ["22", "--prefix-rows", "7"];

export class Cluster {
  home = mkdtempSync(join(tmpdir(), "queens-browser-"));
  #options = { cwd: this.home, env: { HOME: this.home } };

  /** @type {ChildProcess[]} */
  #children = [];

  /** @param {TestContext} test */
  constructor(test) {
    test.after(async () => {
      await Promise.all(this.#children.map(kill));
      rmSync(this.home, { recursive: true });
    });
  }

  /**
   * @param {string} address
   * @param {...string} flags
   * @returns {Promise<{ coordinator: ChildProcess, url: string }>}
   */
  coordinator(address = "127.0.0.1:0", ...flags) {
    const coordinator = this.start(
      QUEENS,
      "coordinator",
      "--listen",
      "127.0.0.1:0",
      "--http",
      address,
      ...flags,
    );
    return new Promise((resolve, reject) => {
      let log = "";
      coordinator.on("close", () => reject(new Error(`the coordinator ended:\n${log}`)));
      coordinator.stderr?.on("data", (text) => {
        log += text;
        const url = log.match(/http:\S+/)?.[0];
        if (url && log.includes("Listening on")) resolve({ coordinator, url });
      });
    });
  }

  /** @type {(name: string, host: string) => ChildProcess} */
  worker(name, host) {
    return this.start(QUEENS, "worker", "--threads", "1", "--name", name, "--host", host);
  }

  /**
   * Runs a command that must succeed, and gives its output.
   * @param {...string} args
   * @returns {Promise<string>}
   */
  async run(...args) {
    return (await promisify(execFile)(QUEENS, args, this.#options)).stdout.trim();
  }

  /**
   * The same for a line as a user would paste it.
   * @type {(line: string) => Promise<string>}
   */
  async shell(line) {
    const env = { ...this.#options.env, PATH: dirname(QUEENS) };
    const options = { ...this.#options, env };
    return (await promisify(execFile)("/bin/sh", ["-c", line], options)).stdout.trim();
  }

  /** @type {(program: string, ...args: string[]) => ChildProcess} */
  start(program, ...args) {
    const child = spawn(program, args, { ...this.#options, stdio: ["ignore", "ignore", "pipe"] });
    child.stderr?.resume();
    this.#children.push(child);
    return child;
  }
}

/** @type {(child: ChildProcess) => Promise<void>} */
export async function kill(child) {
  if (child.kill("SIGKILL")) await once(child, "exit");
}
