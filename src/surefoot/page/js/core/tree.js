// The composed tree, through shadow roots and slots.
import { memo } from "./cache.js";

/** @type {WeakMap<Element, ShadowRoot>} */
export const closedRoots = new WeakMap();

/** @param {Element} element */
export function shadowOf(element) {
  return element.shadowRoot ?? closedRoots.get(element);
}

/** @type {(node: Node) => Element | null} */
export const parentOf = memo((node) => {
  // A form field named "parentNode" would shadow the property.
  const parent = node instanceof HTMLFormElement ? Reflect.get(Node.prototype, "parentNode", node) : node.parentNode;
  if (parent instanceof ShadowRoot) return parent.host;
  if (!(parent instanceof Element)) return null;
  const slots = shadowOf(parent)?.querySelectorAll("slot");
  return (slots && [...slots].find((slot) => slot.assignedNodes().includes(node))) ?? parent;
});

/** @param {Element} element @returns {Node[]} */
export function childrenOf(element) {
  if (element instanceof HTMLSlotElement) {
    const assigned = element.assignedNodes();
    if (assigned.length) return assigned;
  }
  const children = [];
  for (let child = (shadowOf(element) ?? element).firstChild; child; child = child.nextSibling) children.push(child);
  return children;
}

export const elementsOf = memo((/** @type {Element} */ element) =>
  childrenOf(element).filter((child) => child instanceof Element),
);

/** The node, if it is an element, and its ancestors, innermost first.
 * @param {Node | null} node @param {number} [most] */
export function lineage(node, most = Number.POSITIVE_INFINITY) {
  const line = [];
  let element = node instanceof Element ? node : node && parentOf(node);
  for (; element && line.length < most; element = parentOf(element)) line.push(element);
  return line;
}

/** @param {Node | null} node @param {(element: Element) => unknown} test */
export function closest(node, test) {
  let element = node instanceof Element ? node : node && parentOf(node);
  while (element && !test(element)) element = parentOf(element);
  return element;
}

/** Like `closest`, but by a selector, which the browser answers at once where there is no shadow root.
 * @param {Element} element @param {string} selector */
export function closestMatching(element, selector) {
  return rootsIn(document).length ? closest(element, (above) => above.matches(selector)) : element.closest(selector);
}

/** Whether `inner` is `outer` or inside it. @param {Element} outer @param {Node | null} inner */
export function holds(outer, inner) {
  let element = inner instanceof Element ? inner : inner && parentOf(inner);
  while (element && element !== outer) element = parentOf(element);
  return !!element;
}

/** The shadow roots in a tree, nested ones too. @type {(top: Element | Document | ShadowRoot) => ShadowRoot[]} */
export const rootsIn = memo((top) => {
  const own = top instanceof Element && shadowOf(top);
  const roots = own ? [own, ...rootsIn(own)] : [];
  const walker = document.createTreeWalker(top, NodeFilter.SHOW_ELEMENT);
  while (walker.nextNode()) {
    const root = shadowOf(/** @type {Element} */ (walker.currentNode));
    if (root) roots.push(root, ...rootsIn(root));
  }
  return roots;
});

/** @param {string} selector @param {Element | Document} [top] @returns {Element[]} */
export function queryAll(selector, top = document) {
  if (!rootsIn(document).length) return [...top.querySelectorAll(selector)];
  const everywhere = allRoots().flatMap((root) => [...root.querySelectorAll(selector)]);
  return top instanceof Element ? everywhere.filter((element) => element !== top && holds(top, element)) : everywhere;
}

/** The text nodes under an element that are not blank, seen or not. @param {Element} top @param {Text[]} [into] */
export function textNodesIn(top, into = []) {
  for (const child of childrenOf(top)) {
    if (child instanceof Text) {
      if (child.data.trim()) into.push(child);
    } else if (child instanceof Element && !isCode(child)) textNodesIn(child, into);
  }
  return into;
}

const CODE_TAGS = new Set("script style noscript template head title desc defs symbol datalist".split(" "));

/** Elements whose text is never drawn as text. @param {Element} element */
export function isCode(element) {
  return CODE_TAGS.has(element.localName);
}

/** The elements that an attribute such as aria-labelledby names. @param {Element} element @param {string} attribute */
export function referenced(element, attribute) {
  const ids = element.getAttribute(attribute)?.trim();
  if (!ids) return [];
  const root = /** @type {Document} */ (element.getRootNode());
  return ids.split(/\s+/).flatMap((id) => root.getElementById?.(id) ?? []);
}

export function focused() {
  let element = document.activeElement;
  while (element && shadowOf(element)?.activeElement) element = shadowOf(element)?.activeElement ?? null;
  return element;
}

/** @param {Element} first @param {Element} second */
export function precedes(first, second) {
  const [a, b] = [lineage(first).reverse(), lineage(second).reverse()];
  const fork = a.findIndex((element, depth) => element !== b[depth]);
  if (fork < 1 || !b[fork]) return fork < 0;
  const siblings = elementsOf(a[fork - 1]);
  return siblings.indexOf(a[fork]) < siblings.indexOf(b[fork]);
}

/** Leaves out each element that holds another of them. @param {Element[]} elements */
export function innermost(elements) {
  const outer = new Set(elements.flatMap((element) => lineage(element).slice(1)));
  return [...new Set(elements)].filter((element) => !outer.has(element));
}

/** Leaves out each element that is inside another of them. @param {Element[]} elements */
export function outermost(elements) {
  const all = new Set(elements);
  return [...all].filter((element) => !closest(parentOf(element), (above) => all.has(above)));
}

/** @param {Element} one @param {Element} other */
export function areNearInTree(one, other) {
  return lineage(one, 7).some((above) => lineage(other, 9).includes(above)) && !holds(one, other) && !holds(other, one);
}

/** @param {Element} element */
export function shapeOf(element) {
  return `${element.localName}.${element.classList[0] ?? ""}`;
}

/** The document and all its shadow roots. */
export function allRoots() {
  return [document, ...rootsIn(document)];
}

export function everyAnimation() {
  return allRoots().flatMap((root) => root.getAnimations());
}
