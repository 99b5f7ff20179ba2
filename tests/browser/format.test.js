import assert from "node:assert/strict";
import { test } from "node:test";
import { duration, percent, withMargin } from "../../coordinator/src/http/page/format.js";

test("only a complete job shows 100%, and only an untouched one 0%", () => {
  const shown = [0, 1e-9, 0.5, 0.999_999, 1].map(percent);
  assert.deepEqual(shown, ["0%", "<0.01%", "50.00%", "99.99%", "100%"]);
});

test("a time keeps its two largest units", () => {
  const shown = [0.2, 59.6, 3599.7, 90_000, 1e9].map(duration);
  assert.deepEqual(shown, ["0s", "1m", "1h", "1d 1h", "31.7 years"]);
});

test("an estimate has as many digits as its margin supports", () => {
  assert.deepEqual(withMargin(0, 0), { digits: "0 ± 0", power: 0 });
  assert.deepEqual(withMargin(14_200, 310), { digits: "14,200 ± 310", power: 0 });
  assert.deepEqual(withMargin(2.2318e16, 1.4e14), { digits: "(2.232 ± 0.014)", power: 16 });
  assert.deepEqual(withMargin(5e8, 2e9), { digits: "(0.5 ± 2.0)", power: 9 });
  assert.deepEqual(withMargin(1_234_567, 0), { digits: "(1.234567 ± 0.000000)", power: 6 });
});
