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
 * Changes only what differs, so that an update keeps the reader's focus and selection. An element
 * that stands for a job, a host or a worker has a `data-id`, and never turns into another's.
 * @param {string} id
 * @param {...Child} children
 */
export function show(id, ...children) {
  patchChildren(byId(id), present(children));
}

/**
 * Where the reader's focus and selection are.
 * @returns {Node[]}
 */
function heldNodes() {
  const selection = getSelection();
  const ends = selection?.type === "Range" ? [selection.anchorNode, selection.focusNode] : [];
  return [document.activeElement, ...ends].filter((node) => node !== null);
}

/**
 * The `data-id` of each thing that has the focus or the selection in it.
 * @returns {Set<string>}
 */
export function heldIds() {
  const ids = new Set();
  for (const held of heldNodes()) {
    for (let /** @type {Node | null} */ node = held; node; node = node.parentNode) {
      if (node instanceof HTMLElement && node.dataset.id) ids.add(node.dataset.id);
    }
  }
  return ids;
}

/**
 * Names each node by its kind and id, and by its place among those that have the same.
 * @template {Node} T
 * @param {T[]} nodes
 * @returns {Map<string, T>}
 */
function keyed(nodes) {
  /** @type {Map<string, number>} */
  const seen = new Map();
  return new Map(
    nodes.map((node) => {
      const kind = `${node.nodeName} ${node instanceof Element && node.getAttribute("data-id")}`;
      seen.set(kind, (seen.get(kind) ?? 0) + 1);
      return [`${seen.get(kind)} ${kind}`, node];
    }),
  );
}

/**
 * @param {Element} parent
 * @param {Node[]} wanted
 */
function patchChildren(parent, wanted) {
  const [shown, next] = [keyed([...parent.childNodes]), keyed(wanted)];
  for (const [key, old] of shown) if (!next.has(key)) old.remove();
  const nodes = [...next].map(([key, node]) => {
    const old = shown.get(key);
    if (old && !old.isEqualNode(node)) patch(old, node);
    return old ?? node;
  });
  arrange(parent, nodes);
}

/**
 * Puts these children in order. A node that is moved loses the focus and the selection, so the
 * others move around one that has either.
 * @param {Element} parent
 * @param {Node[]} nodes
 */
function arrange(parent, nodes) {
  let place = parent.firstChild;
  for (const node of nodes) {
    if (node !== place && heldNodes().some((held) => node.contains(held))) {
      while (place && place !== node) {
        const passed = place;
        place = place.nextSibling;
        passed.remove();
      }
    }
    if (node === place) place = place.nextSibling;
    else parent.insertBefore(node, place);
  }
}

/**
 * @param {ChildNode} old
 * @param {Node} next
 */
function patch(old, next) {
  if (!(old instanceof Element && next instanceof Element)) {
    old.nodeValue = next.nodeValue;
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
