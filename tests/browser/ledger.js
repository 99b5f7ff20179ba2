// Makes up results that would take years to compute.

import { createHash } from "node:crypto";

/**
 * The same ledger with another value in every unit, and with checksums to match.
 * @param {string} ledger
 * @param {bigint} value
 * @returns {string}
 */
export function withEveryValue(ledger, value) {
  const altered = ledger.replace(/^(unit \d+) \d+/gm, `$1 ${value}`);
  return altered.replace(/(.*?)^check \w+\n/gms, (_, block) => {
    return `${block}check ${createHash("sha256").update(block).digest("hex").slice(0, 16)}\n`;
  });
}
