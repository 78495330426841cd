// Finding plain text on the page, seen or not, and the element that it belongs to.

import { memo } from "../core/cache.js";
import { gapBetween, inkOf, onSameLine } from "../core/geometry.js";
import { folded, hasWords, keyOf, phrase, squashed } from "../core/matching.js";
import { cursorOf, displayOf, hasFill, isOutOfFlow, styleOf } from "../core/style.js";
import { childrenOf, holds, innermost, lineage, parentOf, textNodesIn } from "../core/tree.js";
import { spellingsOf, wholeName } from "./labels.js";
import {
  cellAround,
  controlAround,
  hasClickHandler,
  headingLevel,
  isClickable,
  isControl,
  roleOf,
  startsPointer,
} from "./roles.js";
import {
  iconText,
  isIconFont,
  isLigature,
  lineAround,
  linesOf,
  seenTextNodes,
  separatorOf,
  sourceText,
  textOf,
} from "./text.js";
import { isSeen } from "./visibility.js";

const LONGEST_TEXT = 3000;
const NODES_AHEAD = 4;

const pageTextNodes = memo(() =>
  textNodesIn(document.documentElement).filter((node) => !node.parentElement?.closest("select, textarea")),
);

/** @param {string} text */
function lowered(text) {
  return /^[\t-~]*$/.test(text) ? text.toLowerCase() : folded(text);
}

const sourceLengthOf = memo((/** @type {Element} */ element) => element.textContent?.length ?? 0);

/** @param {string} text */
function firstLetterOf(text) {
  return /[\p{L}\p{N}]/u.exec(text)?.[0] ?? "";
}

/** Whether the text after a node may go on with `rest`. Unseen words may stand between, and a field or a style sheet
 * may supply it. @param {number} index among the page's text nodes @param {string} rest */
function mayGoOnWith(index, rest) {
  const [nodes, letter] = [pageTextNodes(null), firstLetterOf(rest)];
  return (
    !letter ||
    nodes.slice(index + 1, index + 1 + NODES_AHEAD).some(({ data }) => firstLetterOf(lowered(data)) === letter) ||
    lineAround(parentOf(nodes[index]) ?? document.body).querySelector("select, input, :empty") !== null
  );
}

/** @param {number} index among the page's text nodes @param {string} key @param {boolean} standsAlone */
function mayStartIn(index, key, standsAlone) {
  const { data } = pageTextNodes(null)[index];
  const piece = lowered(data).includes(key[0]) ? squashed(data) : "";
  for (let at = piece.indexOf(key[0]); at >= 0; at = piece.indexOf(key[0], at + 1)) {
    if (standsAlone && /\p{L}/u.test(`${piece[at - 1] ?? ""}${piece[at + key.length] ?? ""}`)) continue;
    const start = piece.slice(at, at + key.length);
    if (key.startsWith(start) && mayGoOnWith(index, key.slice(start.length))) return true;
  }
  return false;
}

/** For each text node that could start `wanted`, the smallest element around it that passes `test`.
 * @param {string} wanted @param {(element: Element) => boolean} test
 * @param {boolean} [standsAlone] no letter of the same text node may adjoin it */
function smallestAround(wanted, test, standsAlone = false) {
  const key = keyOf(wanted);
  /** @type {Map<Element, boolean>} */
  const passes = new Map();
  for (const node of pageTextNodes(null).filter((_, index) => mayStartIn(index, key, standsAlone))) {
    for (const element of lineage(node, 6)) {
      if (element !== parentOf(node) && sourceLengthOf(element) > LONGEST_TEXT) break;
      if (!passes.has(element)) passes.set(element, test(element));
      if (passes.get(element)) break;
      if (textOf(element).length > key.length * 2 + 20 && !displayOf(element).startsWith("inline")) break;
      // Words do not run on from one record of a list to the next, and reading all of them is slow.
      if (element.matches("tr, li, [role=row]") && (parentOf(element)?.childElementCount ?? 0) > 10) break;
    }
  }
  return innermost([...passes.keys()].filter((element) => passes.get(element)));
}

/** The text that stands directly in an element, beside a submenu, a button or the like. @param {Element} element */
function ownLine(element) {
  // A flex box makes a block of each span, also of one that only carries its words on.
  const carriesOn = (/** @type {Element} */ part) =>
    /\p{L}/u.test(textOf(part)) &&
    !hasFill(part) &&
    !isIconFont(part) &&
    [part.previousSibling, part.nextSibling].some(
      (own) =>
        own instanceof Text &&
        hasWords(own.data) &&
        onSameLine(inkOf(own), inkOf(part)) &&
        gapBetween(inkOf(own), inkOf(part)) <= 8,
    );
  const isApart = (/** @type {Element} */ part) =>
    part !== element &&
    (part.matches("button, input, select, a") || !(displayOf(part).startsWith("inline") || carriesOn(part)));
  const lines = linesOf(element, { instead: (part) => (isApart(part) ? "\n" : undefined) });
  return lines.length === 1 && !element.querySelector(":scope > a") ? lines[0] : "";
}

/** Elements whose whole text is `wanted`. @param {string} wanted */
export function elementsWithText(wanted) {
  const isWhole = wholeName(wanted);
  const test = (/** @type {Element} */ element) =>
    isSeen(element)
      ? [...spellingsOf(element), ownLine(element), isLigature(element) ? iconText(element) : ""].some(
          (text) => text && isWhole(text),
        )
      : isWhole(sourceText(element));
  return smallestAround(wanted, test, true);
}

/** The smallest elements that have `wanted` in their text. @param {string} wanted */
export function elementsContainingText(wanted) {
  const isIn = phrase(wanted);
  const says = (/** @type {Element} */ element) =>
    isIn(isSeen(element) ? linesOf(element).join("\n") : sourceText(element));
  // The rest of the line can negate the words or lengthen the code.
  return smallestAround(wanted, says).filter((element) => !isFragment(element) || says(lineAround(element)));
}

/** Whether the nodes on one side of a part, nearest first, carry its words on.
 * @param {Element} part @param {Node[]} side @param {Element} parent */
function goesOn(part, side, parent) {
  const next = side.find((node) => node instanceof Element || (node instanceof Text && node.data.trim()));
  if (!(next instanceof Element)) return hasWords(next?.textContent ?? "");
  const isWords = (/** @type {Element} */ one) =>
    !separatorOf(one) && !isControl(one) && !isClickable(one) && !one.matches("a");
  if (
    !isWords(part) ||
    !isWords(next) ||
    !hasWords(textOf(next)) ||
    (/^\d+\+?$/.test(textOf(next)) && /\D$/.test(textOf(part)))
  )
    return false;
  // Spans with a space between them may be separate actions, unless they are one clickable's label.
  return next === side[0] || isClickable(parent) || [part, next].some((one) => one.matches("b, strong, em, mark"));
}

/** Whether it is a few words picked out of a longer sentence. @param {Element} element */
export function isFragment(element) {
  for (const part of lineage(element)) {
    const parent = parentOf(part);
    if (!parent || displayOf(part) !== "inline" || textOf(part) !== textOf(element)) return false;
    const siblings = childrenOf(parent);
    const at = siblings.indexOf(part);
    if ([siblings.slice(0, at).reverse(), siblings.slice(at + 1)].some((side) => goesOn(part, side, parent)))
      return true;
  }
  return false;
}

/** Whether a text is the title of the card-like control that holds it, and not just one of its words.
 * @param {Element} text @param {Element} control */
export function titlesControl(text, control) {
  // A row that takes clicks goes by any of its cells.
  const cell = cellAround(text);
  if (cell && cell !== control && holds(control, cell) && linesOf(cell).includes(textOf(text))) return true;
  const box = text.getBoundingClientRect();
  const others = seenTextNodes(control)
    .filter((node) => hasWords(node.data) && !lineage(node).includes(text))
    .flatMap((node) => parentOf(node) ?? [])
    .filter((other) => !isIconFont(other));
  if (
    others.some(
      (other) => lineage(text).includes(other) && displayOf(text) === "inline" && !control.querySelector("br"),
    )
  )
    return false;
  const look = (/** @type {Element} */ one) =>
    ["font-size", "font-weight", "color"].map((name) => styleOf(one).getPropertyValue(name)).join();
  const standsOut = lineage(text).some(headingLevel) || others.every((other) => look(other) !== look(text));
  const isApart = (/** @type {Element} */ other) => {
    const { top, bottom, left, right } = other.getBoundingClientRect();
    return (
      top >= box.bottom - 2 ||
      bottom <= box.top + 2 ||
      left - box.right > 24 ||
      box.left - right > 24 ||
      (!isControl(control) && gapBetween(inkOf(text), inkOf(other)) > 12) ||
      lineage(text).includes(other)
    );
  };
  return (
    others.every(isApart) &&
    (standsOut ||
      (!isControl(control) && others.length > 1) ||
      (textOf(control).length > textOf(text).length + 8 && !/^(button|menuitem)$/.test(roleOf(control))))
  );
}

/** The control, or the element with a hand cursor, that a text is on. @param {Element} text */
export function pressableAround(text) {
  const line = lineage(text);
  // A submenu inside its parent's item is no part of that item's name.
  const edge = line.findIndex((above) => above.localName === "li" || (isOutOfFlow(above) && linesOf(above).length > 1));
  const own =
    edge < 0 || !line.slice(edge + 1).some((above) => above.matches("li, [role^=menuitem]"))
      ? line
      : line.slice(0, edge + 1);
  const control = controlAround(text);
  const pointer = cursorOf(text) === "pointer" ? (own.find(startsPointer) ?? own.at(-1)) : undefined;
  if (!control || !own.includes(control)) return pointer ? listenerUnder(pointer, own) : null;
  return pointer && lineage(pointer).includes(control) && textOf(pointer) !== textOf(control) ? pointer : control;
}

/** A bar may set the hand cursor once for buttons that each take their own clicks.
 * @param {Element} pointer @param {Element[]} line */
function listenerUnder(pointer, line) {
  return (!hasClickHandler(pointer) && line.slice(0, line.indexOf(pointer)).findLast(hasClickHandler)) || pointer;
}
