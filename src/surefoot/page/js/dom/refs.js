// Refs: short names that the view gives to elements. One is good only while it still means the same thing.
import { memo } from "../core/cache.js";
import { COUNT } from "../core/matching.js";
import { closestMatching, parentOf } from "../core/tree.js";
import { shownName } from "./describe.js";
import { badgeOf } from "./labels.js";
import { isControl, roleOf } from "./roles.js";

/** @type {Map<number, WeakRef<Element>>} */
const elementByRef = new Map();
/** @type {WeakMap<Element, {ref: number, meaning: string}>} */
const refByElement = new WeakMap();
const releaseRef = new FinalizationRegistry((/** @type {number} */ ref) => elementByRef.delete(ref));
/** Python keeps the count, so that no number comes twice in a session, whatever the page or frame. */
export const refCounter = { last: 0 };

const recordText = memo((/** @type {Element} */ record) => (record.textContent ?? "").slice(0, 500));

/** Frameworks reuse a row's nodes for other data, so the row's text is part of what a ref means.
 * @param {Element} element */
function meaningOf(element) {
  const record = closestMatching(parentOf(element) ?? element, "tr, li, article, [role=row], [role=listitem]");
  const around =
    record ?? (isControl(element) && !element.matches("input, select, textarea, a") ? cardAround(element) : null);
  // A count beside a name, as of unread mail, changes while the control stays the same one.
  const [name, text] = [shownName(element), element.textContent ?? ""];
  const isCounted = /\d/.test(name) && !record?.matches("tr, [role=row]") && !hasNamesake(record ?? element);
  const plain = isCounted ? withoutBadge(element, name) : name;
  const rest = around ? recordText(around) : "";
  const context = plain === name && /\d/.test(text) ? rest : rest.replace(text, "");
  return `${roleOf(element)} ${plain} ${element.getAttribute("href")} ${context}`;
}

/** Whether only a number tells it from its neighbour, so that the number is no badge. @param {Element} element */
function hasNamesake(element) {
  const words = (/** @type {Element | null} */ one) => one?.textContent?.replace(/[\d\s]/g, "");
  return [element.previousElementSibling, element.nextElementSibling].some((one) => words(one) === words(element));
}

/** @param {Element} element @param {string} name */
function withoutBadge(element, name) {
  const count = badgeOf(element)?.textContent?.trim();
  return count && name.endsWith(count) ? name.slice(0, -count.length).trim() : name.replace(COUNT, "");
}

/** One of several like blocks. @param {Element} element */
function cardAround(element) {
  const isLike = (/** @type {Element} */ one, /** @type {Element | null} */ other) =>
    other?.localName === one.localName &&
    other.className === one.className &&
    other.childElementCount === one.childElementCount;
  let above = element.parentElement;
  for (let depth = 0; above && above !== document.body && depth < 4; depth++, above = above.parentElement) {
    if (isLike(above, above.nextElementSibling) || isLike(above, above.previousElementSibling)) return above;
  }
  return null;
}

/** @param {Element} element */
export function refFor(element) {
  const meaning = meaningOf(element);
  let known = refByElement.get(element);
  if (known?.meaning !== meaning) {
    if (known) elementByRef.delete(known.ref);
    known = { ref: ++refCounter.last, meaning };
    refByElement.set(element, known);
    elementByRef.set(known.ref, new WeakRef(element));
    releaseRef.register(element, known.ref);
  }
  return `@${known.ref}`;
}

/** @param {string} ref */
export function elementOfRef(ref) {
  const element = elementByRef.get(Number(ref.slice(1)))?.deref();
  return element?.isConnected && refByElement.get(element)?.meaning === meaningOf(element) ? element : null;
}
