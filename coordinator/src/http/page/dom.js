// Builds elements, and brings the page in line with them. A string only ever becomes text.

/** @typedef {Element | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number>} Attributes */

/**
 * @param {string} namespace
 * @returns {(tag: string, attributes?: Attributes, ...children: Child[]) => Element}
 */
function builder(namespace) {
  return (tag, attributes = {}, ...children) => {
    const [name = tag, ...classes] = tag.split(".");
    const element = document.createElementNS(namespace, name);
    if (classes.length > 0) element.classList.add(...classes);
    for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, `${value}`);
    element.append(...present(children));
    return element;
  };
}

/** `html("p.note", {}, "text")` makes a paragraph of the class `note`. */
export const html = builder("http://www.w3.org/1999/xhtml");
export const svg = builder("http://www.w3.org/2000/svg");

/**
 * @param {Child[]} children
 * @returns {Node[]}
 */
function present(children) {
  return children.flatMap((child) => {
    if (!child) return [];
    return typeof child === "string" ? document.createTextNode(child) : child;
  });
}

/**
 * @param {string} id
 * @returns {HTMLElement}
 */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no #${id}`);
  return element;
}

/**
 * Changes only what differs, so that an update keeps the reader's focus and selection.
 * @param {string} id
 * @param {...Child} children
 */
export function show(id, ...children) {
  patchChildren(byId(id), present(children));
}

/**
 * @param {Element} parent
 * @param {Node[]} wanted
 */
function patchChildren(parent, wanted) {
  const shown = [...parent.childNodes];
  for (const extra of shown.slice(wanted.length)) extra.remove();
  for (const [index, next] of wanted.entries()) {
    const old = shown[index];
    if (!old) parent.append(next);
    else if (!old.isEqualNode(next)) patch(old, next);
  }
}

/**
 * @param {ChildNode} old
 * @param {Node} next
 */
function patch(old, next) {
  if (!(old instanceof Element && next instanceof Element && old.tagName === next.tagName)) {
    old.replaceWith(next);
    return;
  }
  for (const name of old.getAttributeNames()) {
    if (!next.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of next.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  patchChildren(old, [...next.childNodes]);
}
