// What takes the pointer though it has no role: suggestions, items of a list, rows and empty slots.

import { hearsPointer } from "../core/bridge.js";
import { memo } from "../core/cache.js";
import { centreOf, gapBetween, holdsPoint, inSameColumn, rectOf } from "../core/geometry.js";
import { CONTROLS } from "../core/selectors.js";
import { cursorOf, displayOf, hasFill, hasOutline, isOutOfFlow } from "../core/style.js";
import { elementsOf, focused, holds, parentOf } from "../core/tree.js";
import { hasClickHandler, isClickable, isTextInput, roleOf, startsPointer } from "../dom/roles.js";
import { linesOf, proseOf, textOf } from "../dom/text.js";
import { isSeen } from "../dom/visibility.js";

const SMALLEST_SLOT = 12;

/** @param {Element} element */
export function takesPointer(element) {
  return isClickable(element) || hearsPointer.has(element) || element.matches("[onmousedown], [ondrop]");
}

/** @param {Element} one @param {Element | null} other */
function isLike(one, other) {
  return other?.localName === one.localName && other.classList[0] === one.classList[0];
}

const typedField = memo(() => [focused()].find((field) => field && isTextInput(field)) ?? null);

/** A box that floats right under or over the field that is being typed in. @param {Element} element */
export function isSuggestionList(element) {
  const field = typedField(null);
  if (!field || !isOutOfFlow(element) || holds(element, field)) return false;
  const [own, box] = [rectOf(element), rectOf(field)];
  const isBeside = own.top >= box.bottom - 4 || own.bottom <= box.top + 4;
  return (
    isBeside &&
    gapBetween(own, box) < 20 &&
    inSameColumn(own, box) &&
    Math.abs(own.left - box.left) < 40 &&
    !/alert|tooltip|status|dialog/.test(roleOf(element)) &&
    !element.querySelector(CONTROLS) &&
    [element, ...elementsOf(element).slice(0, 1)].some((part) => hasFill(part) || hasOutline(part))
  );
}

/** The entries of a list of suggestions: its like children, however deeply they are wrapped.
 * @param {Element} list @returns {Element[]} */
export function suggestionsIn(list) {
  const parts = elementsOf(list).filter((part) => textOf(part) && !displayOf(part).startsWith("inline"));
  const isItem = parts.length > 1 && parts.every((part) => part.localName === parts[0].localName);
  if (isItem && !parts.some((part) => part.querySelector("li"))) return parts;
  return parts.flatMap((part) => (part.localName === "li" || linesOf(part).length < 2 ? part : suggestionsIn(part)));
}

/** One of several like lines whose list takes the pointer for them. @param {Element} element */
export function isDelegatedItem(element) {
  const list = parentOf(element);
  if (!list || !isDelegating(list)) return false;
  return isLike(element, element.nextElementSibling) || isLike(element, element.previousElementSibling);
}

const isDelegating = memo((/** @type {Element} */ list) => {
  if (!list.matches("ul, ol") || !takesPointer(list) || list.querySelector(CONTROLS)) return false;
  return !elementsOf(list).some((item) => item.querySelector("li"));
});

/** A block with the hand cursor. If it holds controls, it must be one of several, with words of its own.
 * @param {Element} element */
export function isCard(element) {
  if (!startsPointer(element) || !isClickable(element)) return false;
  if (!element.querySelector(CONTROLS)) return true;
  const isOneOfMany = isLike(element, element.nextElementSibling) || isLike(element, element.previousElementSibling);
  return isOneOfMany && !element.matches("label") && !element.querySelector("label, li") && proseOf(element).length > 0;
}

/** UI kits listen on every row whether or not that does anything, so a listener counts only in a row with no controls.
 * @param {Element} row */
export function isClickableRow(row) {
  if (roleOf(row) !== "row") return false;
  const hasHand = cursorOf(row) === "pointer" || elementsOf(row).every((cell) => cursorOf(cell) === "pointer");
  const isHeard = row.matches("[onclick], [ondblclick]") || (hasClickHandler(row) && !row.querySelector(CONTROLS));
  return (hasHand || isHeard) && !row.closest("thead") && !row.querySelector("[role=columnheader]");
}

/** An empty place that takes the pointer, as an hour of a calendar or a square of a board does.
 * @param {Element} element */
export function isSlot(element) {
  if (element.firstElementChild || !takesPointer(element) || textOf(element)) return false;
  const { width, height } = rectOf(element);
  return Math.min(width, height) >= SMALLEST_SLOT && height < innerHeight / 2 && isSeen(element);
}

const placedIn = memo((/** @type {Element} */ holder) =>
  elementsOf(holder).filter((part) => isOutOfFlow(part) && textOf(part)),
);

/** What is laid over a slot, such as an appointment. No hit test reaches a slot that is scrolled away.
 * @param {Element} slot */
export function occupantOf(slot) {
  const holder = slot instanceof HTMLElement && slot.offsetParent;
  const isOver = (/** @type {Element} */ part) =>
    !holds(part, slot) && holdsPoint(rectOf(part), centreOf(rectOf(slot)));
  return (holder && placedIn(holder).find(isOver)) || null;
}
