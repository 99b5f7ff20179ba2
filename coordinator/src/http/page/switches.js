// What the reader has opened or chosen, which outlives every update.

/** @import { Child } from "./dom.js" */
import { heldIds, html } from "./dom.js";
import { whole } from "./format.js";

/** @type {Map<string, boolean>} */
const chosen = new Map();

/**
 * @param {string} key
 * @param {boolean} byDefault
 * @returns {boolean}
 */
export function isOn(key, byDefault = false) {
  return chosen.get(key) ?? byDefault;
}

/**
 * A button that sets a switch.
 * @param {string} key
 * @param {boolean} to
 * @param {import("./dom.js").Attributes} attributes
 * @param {...Child} label
 * @returns {Element}
 */
export function setter(key, to, attributes, ...label) {
  return html("button", { "data-key": key, "data-to": `${to}`, ...attributes }, ...label);
}

/** @param {() => void} changed */
export function onSwitch(changed) {
  document.addEventListener("click", ({ target }) => {
    const { key, to } = (target instanceof Element && target.closest("button")?.dataset) || {};
    if (key === undefined) return;
    chosen.set(key, to === "true");
    changed();
  });
}

/**
 * The start of a long list, and a button for the rest. An item that has the reader's focus or
 * selection stays, however far down it falls.
 * @template T
 * @param {string} key
 * @param {T[]} items
 * @param {number} limit
 * @param {string} plural
 * @param {(item: T) => string} [idOf] The `data-id` of an item's element.
 * @returns {{ shown: T[], more: Element | null }}
 */
export function shortened(key, items, limit, plural, idOf = () => "") {
  if (items.length <= limit) return { shown: items, more: null };
  const [all, held] = [isOn(key), heldIds()];
  const label = all ? "Show fewer" : `Show all ${whole(items.length)} ${plural}`;
  const more = setter(key, !all, { class: "more", "data-id": key }, label);
  return { shown: items.filter((it, index) => all || index < limit || held.has(idOf(it))), more };
}
