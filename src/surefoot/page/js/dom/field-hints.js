// Words between two fields that are not the caption of the second: a unit, a hint, or a caption that comes after.

import { memo } from "../core/cache.js";
import { gapBetween, inkOf, onSameLine, rectOf } from "../core/geometry.js";
import { collapse, hasWords } from "../core/matching.js";
import { FIELDS } from "../core/selectors.js";
import { displayOf, hasFill, hasOutline, isOutOfFlow, styleOf } from "../core/style.js";
import {
  childrenOf,
  closest,
  elementsOf,
  holds,
  lineage,
  parentOf,
  precedes,
  queryAll,
  referenced,
} from "../core/tree.js";
import { anyOf } from "../core/words.js";
import { CAPTION_REACH } from "./aligned-captions.js";
import { drawnDropDowns, drawnRole, drawnSliders, opensList } from "./custom-controls.js";
import { fieldsIn } from "./field-box.js";
import { labelElementsOf } from "./names.js";
import { headingLevel, roleOf, TOGGLE_ROLES } from "./roles.js";
import { proseOf, seenTextNodes } from "./text.js";
import { isRendered, isSeen } from "./visibility.js";
import { visualOf } from "./visuals.js";

/** `text` is blank if it cannot be a caption, and `reach` is how far off a caption may stand.
 * @typedef {{node: Node, text: string, reach: number, field?: Element}} Neighbour */

const UNIT_WORDS = anyOf("units");
const UNIT = new RegExp(`^[(（]?(?:${UNIT_WORDS})[)）]?$`);
const ANY_UNIT = new RegExp(UNIT, "i");
const BOXES = "input, select, textarea, button";
const LEADS_ON = new RegExp(`[:：][\\s*]*$|^${anyOf("field_joiners")}$`, "i");
const LEADING_UNIT = new RegExp(`^(?:${UNIT_WORDS}|%)\\s+(?=[\\p{Lu}\\p{Lo}])`, "u");

/** One run of text may end a field and begin the next, as in "kg Height". @param {string} text */
export function afterUnit(text) {
  return text.replace(LEADING_UNIT, "");
}

/** What shares a line with a node in the markup, with whatever only wraps it. @param {Node} node */
function runAround(node) {
  const words = node.textContent?.trim();
  const wraps = (/** @type {Element} */ above) => above.textContent?.trim() === words && !above.querySelector(BOXES);
  const whole = lineage(parentOf(node), 3).findLast(wraps) ?? node;
  const boxOf = (/** @type {Node} */ one) => (one instanceof Element ? rectOf(one) : inkOf(one));
  const run = childrenOf(parentOf(whole) ?? document.documentElement).filter(
    (one) => (isBox(one) || wordsOfChild(one)) && onSameLine(boxOf(one), boxOf(whole)),
  );
  return { run, at: run.indexOf(whole) };
}

/** @param {Node | undefined} node @returns {node is Element} */
function isBox(node) {
  return node instanceof Element && isRendered(node) && (showsField(node) || !!opensList(node));
}

/** The box that words are the unit of. In "Days [ ] Hours [ ]" they are captions: the last box must have one too.
 * @param {Node} node */
export function boxBeforeUnit(node) {
  const isUnit = (/** @type {Node | undefined} */ one) => !!one && ANY_UNIT.test(one.textContent?.trim() ?? "");
  if (!isUnit(node)) return null;
  const { run, at } = runAround(node);
  const box = run[at - 1];
  return isBox(box) && isUnit(run[run.findLastIndex(isBox) + 1]) ? box : null;
}

/** @param {Element} visual */
export function unitAfter(visual) {
  for (const branch of lineage(visual, 3)) {
    const siblings = childrenOf(parentOf(branch) ?? branch);
    const next = siblings.slice(siblings.indexOf(branch) + 1).find((one) => isBox(one) || wordsOfChild(one));
    if (next) return boxBeforeUnit(next) === branch && shownFieldsOf(branch).length < 2 ? wordsOfChild(next) : "";
  }
  return "";
}

/** @param {Node} node */
function holderOfWords(node) {
  const first = node instanceof Element ? seenTextNodes(node).find(({ data }) => hasWords(data)) : node;
  return parentOf(first ?? node) ?? document.documentElement;
}

/** @param {Node} node */
function typeOfWords(node) {
  const { fontSize, fontWeight, color } = styleOf(holderOfWords(node));
  return { size: Number.parseFloat(fontSize), look: `${fontSize} ${fontWeight} ${color}` };
}

/** @param {Node} node @param {Node} other */
function isSmallerThan(node, other) {
  return typeOfWords(node).size < typeOfWords(other).size - 0.5;
}

/** @param {Node} node @param {Element} field */
function describesField(node, field) {
  return referenced(field, "aria-describedby").some((hint) => holds(hint, node));
}

/** Whether words are a unit or a hint that stands between a caption and its field.
 * @param {Neighbour} words @param {Neighbour} caption @param {Element} field */
export function isHintFor({ node, text }, caption, field) {
  if (closest(caption.node, headingLevel)) return false;
  if (UNIT.test(text) || describesField(node, field)) return true;
  const isLabel = caption.node instanceof HTMLLabelElement || /[:：]$/.test(caption.text);
  return (isLabel || holderOfWords(node).matches("small")) && isSmallerThan(node, caption.node);
}

/** @param {Node} node */
function lightnessOfWords(node) {
  const [red, green, blue, alpha = 1] = styleOf(holderOfWords(node))
    .color.match(/[\d.]+/g)
    ?.map(Number) ?? [0, 0, 0];
  return 255 - alpha * (255 - (red + green + blue) / 3);
}

/** Whether a caption is followed by a value of its own, or by the empty room for one, as where a field has become
 * plain text. Unless that is drawn as a box, it takes a second sign that the field after it is another matter.
 * @param {Element} caption @param {Element[]} between what has no words @param {Element} field */
export function hasOwnValue(caption, between, field) {
  const visual = visualOf(field);
  const [words, ...rest] = seenTextNodes(caption).filter(({ data }) => hasWords(data));
  if (!words || onSameLine(inkOf(words), rectOf(visual))) return false;
  const isRoom = (/** @type {Element} */ part) =>
    part.matches("div, p, span, dd, td, pre") &&
    !part.childElementCount &&
    !part.textContent?.trim() &&
    rectOf(part).height >= 14 &&
    rectOf(part).width >= 60 &&
    !isOutOfFlow(part) &&
    precedes(holderOfWords(words), part) &&
    rectOf(part).bottom <= rectOf(visual).top;
  const rooms = [caption, ...between].flatMap((one) => [one, ...queryAll("*", one)]).filter(isRoom);
  const isValue = (/** @type {Text} */ node) =>
    holderOfWords(node) !== holderOfWords(words) &&
    !onSameLine(inkOf(node), inkOf(words)) &&
    !describesField(node, field) &&
    !isSmallerThan(node, words) &&
    lightnessOfWords(node) < lightnessOfWords(words) + 40;
  const values = [...rooms, ...rest.filter(isValue).map(holderOfWords)];
  if (!values.length) return false;
  const isFenced = lineage(parentOf(visual), 7).some((above) => !holds(above, caption) && hasOutline(above));
  return (
    isFenced || field.matches("[placeholder], [aria-label]") || values.some((one) => one !== caption && hasFill(one))
  );
}

/** @param {Element} holder */
export function shownFieldsOf(holder) {
  return (holder.matches(FIELDS) ? [holder] : fieldsIn(holder)).filter((field) => isSeen(visualOf(field)));
}

/** Whether words are the tail of the field before them.
 * @param {Node} node @param {string} text @param {Element} earlier @param {Node | undefined} itsCaption
 * @param {Element} visual of the field after them */
export function trailsField(node, text, earlier, itsCaption, visual) {
  const [ink, before] = [inkOf(node), rectOf(visualOf(earlier))];
  if (describesField(node, earlier) || boxBeforeUnit(node)) return true;
  if (LEADS_ON.test(text) || gapBetween(ink, before) > CAPTION_REACH) return false;
  const isOnItsLine = onSameLine(ink, before);
  if (isOnItsLine && UNIT.test(text)) return true;
  if (isOnItsLine && !onSameLine(ink, rectOf(visual))) return !isWrappedAfter(node, visual);
  const caption = labelElementsOf(earlier).find(isSeen) ?? itsCaption;
  const isNearer = gapBetween(ink, before) < gapBetween(ink, rectOf(visual));
  return !!caption && isNearer && !closest(caption, headingLevel) && isSmallerThan(node, caption);
}

/** A line may end between a caption and its field only because it is full.
 * @param {Node} node @param {Element} visual */
function isWrappedAfter(node, visual) {
  const isInline = (/** @type {Element} */ part) => displayOf(part).startsWith("inline");
  const next = /** @type {Element | Text} */ (node).nextElementSibling;
  return !!next && holds(next, visual) && isInline(next) && (!(node instanceof Element) || isInline(node));
}

/** @param {Node} node */
function wordsOfChild(node) {
  if (node instanceof Element) return isRendered(node) ? proseOf(node).join(" ") : "";
  return node instanceof Text && hasWords(node.data) ? collapse(node.data) : "";
}

/** The first field, if each of the fields among these children is followed by like words and the first has none such
 * before it. The words may then be captions that come after their fields. @type {(parent: Element) => Element | null} */
export const firstOfFollowedFields = memo((parent) => {
  if (parent.childElementCount > 200) return null;
  const isField = (/** @type {Node} */ node) => node instanceof Element && isRendered(node) && showsField(node);
  const holders = elementsOf(parent).filter(isField);
  if (holders.length < 2) return null;
  const run = childrenOf(parent).filter((node) => isField(node) || wordsOfChild(node));
  const tails = holders.map((holder) => run[run.indexOf(holder) + 1]);
  if (tails.some((tail) => !tail || isField(tail))) return null;
  const [first] = shownFieldsOf(holders[0]);
  const { look } = typeOfWords(tails[0]);
  const isCaption = (/** @type {Node} */ tail, /** @type {number} */ at) =>
    typeOfWords(tail).look === look &&
    !LEADS_ON.test(wordsOfChild(tail)) &&
    !UNIT.test(wordsOfChild(tail)) &&
    gapBetween(inkOf(tail), rectOf(holders[at])) <= CAPTION_REACH;
  if (!first || TOGGLE_ROLES.has(roleOf(first)) || !tails.every(isCaption)) return null;
  const lead = run[run.indexOf(holders[0]) - 1];
  if (!lead || typeOfWords(lead).look !== look) return first;
  const [head, tail, own, next] = [inkOf(lead), inkOf(tails[0]), rectOf(holders[0]), rectOf(holders[1])];
  if (onSameLine(head, own)) return null;
  if (onSameLine(tail, own)) return first;
  return gapBetween(tail, own) + 4 < Math.min(gapBetween(tail, next), gapBetween(head, own)) ? first : null;
});

export const showsField = memo((/** @type {Element} */ element) => {
  const drawn = [...drawnDropDowns(null), ...drawnSliders(null)];
  if (drawnRole(element) || drawn.some((box) => holds(element, box))) return true;
  const isShown = (/** @type {Element} */ field) => isSeen(visualOf(field));
  if (element.matches(FIELDS) && isShown(element)) return true;
  return queryAll(FIELDS, element).some((field) => isRendered(field) && isShown(field));
});
