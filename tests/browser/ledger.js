// Makes up results: wrong ones, and ones that would take years to compute.

import { createHash } from "node:crypto";

/** @type {(text: string) => string} */
const digest = (text) => createHash("sha256").update(text).digest("hex").slice(0, 16);

/** @type {(block: string) => string} */
const checked = (block) => `${block}check ${digest(block)}\n`;

/**
 * The same ledger with another value in every unit, and with checksums to match.
 * @param {string} ledger
 * @param {bigint} value
 * @returns {string}
 */
export function withEveryValue(ledger, value) {
  const altered = ledger.replace(/^(unit \d+) \d+/gm, `$1 ${value}`);
  return altered.replace(/(.*?)^check \w+\n/gms, (_, block) => checked(block));
}

/**
 * What the computer numbered `computer` claims for a job of one unit, which takes years.
 * @param {number} computer
 * @param {number} value
 * @returns {string}
 */
export function claim(computer, value) {
  const [plan, id] = [
    "version=1 n=30 method=prefix rows=0 units=0..1",
    `${computer}`.padStart(16, "0"),
  ];
  const who = { id, name: `task-${computer}`, host: "node", build: "0.1.0", kernel: "avx2" };
  return (
    checked(`queens-ledger 1\nplan ${plan}\nfingerprint ${digest(plan)}\n`) +
    checked(`computer ${JSON.stringify(who)}\nbatch 0..1 main ${id} 1\nunit 0 ${value} a30\n`)
  );
}
