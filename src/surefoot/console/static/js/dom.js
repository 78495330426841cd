// Making elements. A string only ever becomes a text node or an attribute's value, never markup.

/** @typedef {Node | string | number | false | null | undefined | readonly unknown[]} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>} Attributes */

/** @param {readonly unknown[]} children */
function nodes(children) {
  return children
    .flat(Number.POSITIVE_INFINITY)
    .filter((child) => child !== false && child !== null && child !== undefined && child !== "")
    .map((child) => (child instanceof Node ? child : String(child)));
}

/**
 * @template {HTMLElement | SVGElement} E
 * @param {E} element
 * @param {Attributes} attributes `onclick` adds a listener, and `--name` sets a custom property.
 * @param {Child[]} children
 */
function furnish(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === false || value === null || value === undefined) continue;
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, String(value));
    else element.setAttribute(name, value === true ? "" : String(value));
  }
  element.append(...nodes(children));
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {Attributes | string} attributes A string gives the classes.
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  const given = typeof attributes === "string" ? { class: attributes || null } : attributes;
  return furnish(document.createElement(tag), given, children);
}

/**
 * @template {keyof SVGElementTagNameMap} T
 * @param {T} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return furnish(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * @param {Element} parent
 * @param {Child[]} children
 */
export function fill(parent, ...children) {
  parent.replaceChildren(...nodes(children));
}

/** @type {WeakMap<Element, {key: string, state: string}>} */
const drawn = new WeakMap();
const FOCUSABLE = "a[href], button, input, select, textarea, summary, [tabindex]";

/**
 * Draws only the items that changed, so that a live update disturbs no selection, scroll or half-typed answer.
 * @template T
 * @param {Element} parent
 * @param {readonly T[]} items
 * @param {(item: T, index: number) => string | number} keyOf
 * @param {(item: T) => Element} draw
 */
export function patch(parent, items, keyOf, draw) {
  const before = new Map([...parent.children].map((child) => [drawn.get(child)?.key, child]));
  const wanted = items.map((item, index) => {
    const [key, state] = [String(keyOf(item, index)), JSON.stringify(item)];
    const old = before.get(key);
    if (old && drawn.get(old)?.state === state) return old;
    const fresh = draw(item);
    drawn.set(fresh, { key, state });
    if (old) succeed(old, fresh);
    return fresh;
  });
  const kept = new Set(wanted);
  for (const child of [...parent.children]) if (!kept.has(child)) child.remove();
  let next = parent.firstElementChild;
  for (const child of wanted) {
    if (child === next) next = child.nextElementSibling;
    else parent.insertBefore(child, next);
  }
}

/**
 * Like `patch`, for a single thing.
 * @template T
 * @param {Element} parent
 * @param {T} item
 * @param {(item: T) => Child} draw
 */
export function redraw(parent, item, draw) {
  patch(
    parent,
    [item],
    () => "",
    () => h("div", "contents", draw(item)),
  );
}

/**
 * @param {Element} old
 * @param {Element} fresh Takes its place, its open folds and its focus.
 */
function succeed(old, fresh) {
  const folds = fresh.querySelectorAll("details");
  for (const [index, fold] of old.querySelectorAll("details").entries()) {
    if (folds[index]) folds[index].open = fold.open;
  }
  const focused = [...old.querySelectorAll(FOCUSABLE)].findIndex((each) => each.matches(":focus"));
  old.replaceWith(fresh);
  const heir = fresh.querySelectorAll(FOCUSABLE)[focused];
  if (heir instanceof HTMLElement || heir instanceof SVGElement) heir.focus({ preventScroll: true });
}
