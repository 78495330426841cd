// The elements that a name or a part of one could mean, when the target gives no role or selector.

import { gapBetween, inkOf, onSameLine, rectOf } from "../core/geometry.js";
import { hasWords, keyOf, squashed } from "../core/matching.js";
import { FIELDS } from "../core/selectors.js";
import { hasOutline } from "../core/style.js";
import { childrenOf, closest, holds, lineage, parentOf, queryAll, shadowOf, shapeOf } from "../core/tree.js";
import { wholeText } from "../core/words.js";
import { columnHeaderOf } from "../dom/captions.js";
import { belongsWith, isLayoutRow } from "../dom/containers.js";
import { opensList } from "../dom/custom-controls.js";
import { fieldsIn } from "../dom/field-box.js";
import { boxBeforeUnit } from "../dom/field-hints.js";
import { labelsOf } from "../dom/labels.js";
import { labelElementsOf } from "../dom/names.js";
import { cellAround, isClickable, isControl, isRow, PRESS_ROLES, roleOf } from "../dom/roles.js";
import { lineAround, textOf } from "../dom/text.js";
import {
  elementsContainingText,
  elementsWithText,
  isFragment,
  pressableAround,
  titlesControl,
} from "../dom/text-search.js";
import { besideBadges, checkedState, piecesIn } from "../dom/values.js";
import { isSeen } from "../dom/visibility.js";
import { visualOf, widgetOf } from "../dom/visuals.js";
import { boxQualifiedBy, byAppearance } from "./by-appearance.js";
import { choicesIn, hasOnlyChoices, isRadioGroup } from "./choice-groups.js";
import { mayBeNextRecord, valuesAfterBareCaption } from "./colon-captions.js";
import { isTextPrompt } from "./editable-cells.js";
import { allControls, FIELD_VERBS, GROUPS, labelTest, TEXT_TIER, tierOf } from "./tiers.js";

/** @import { Target, Tiers, Verb } from "./tiers.js" */

const SELECTS_ROWS = wholeText("select_rows");
const SELECTORS = "[type=checkbox], [type=radio], [role=checkbox], [role=radio]";
const OTHER_FIELDS = `iframe, [aria-haspopup], [aria-pressed], ${GROUPS}`;
const OTHER_NAMED = "[aria-label], [aria-labelledby], [title], [alt], output, svg, legend";
const BARE_INPUTS =
  "input:not([type=submit], [type=button], [type=reset], [type=image], [aria-label], [aria-labelledby], [title], [placeholder])";

/** Rules most of a long page out before any name is computed. @param {Element} control @param {string} key */
function couldBeCalled(control, key) {
  const text = control.textContent ?? "";
  if (control.firstElementChild || !text.trim() || shadowOf(control)) return true;
  return (
    !isControl(control) ||
    control.matches(`${FIELDS}, [aria-label], [aria-labelledby], [title]`) ||
    squashed(text).includes(key)
  );
}

/** A record's title may be a link, or a button that is drawn as one. @param {Element} pressable */
function isTitleLink(pressable) {
  return pressable.matches("a") || (/^(button|link)$/.test(roleOf(pressable)) && cellAround(pressable) !== null);
}

/** Links, tabs and items that have the name but for a badge, as in "Reports [beta]". A badge on a button may say what
 * it acts on. @param {string} name */
function calledBesideBadge(name) {
  const key = keyOf(name);
  const isCalled = (/** @type {Element} */ control) =>
    control.firstElementChild &&
    squashed(control.textContent ?? "").startsWith(key) &&
    /^(link|tab|treeitem)$/.test(roleOf(control)) &&
    keyOf(besideBadges(piecesIn(control), control)?.text ?? "") === key;
  return queryAll("a[href], [role=link], [role=tab], [role=treeitem]").filter(isCalled);
}

/** Plain text, as the element that it is on. @param {Target} target @param {Verb} verb */
function textsFor(target, verb) {
  const test = labelTest(target);
  const found = target.name ? elementsWithText(target.name) : elementsContainingText(target.contains ?? "");
  return found.flatMap((text) => {
    if (!isSeen(text)) return closest(text, isControl) ? [] : text;
    if (target.name && target.contains && !test(textOf(text))) return [];
    if (verb === "read") return target.name ? text : lineAround(text);
    const pressable = pressableAround(text);
    if (verb === "check" && pressable && isTitleLink(pressable) && textOf(pressable) === textOf(text)) return text;
    if (pressable && labelsOf(pressable).some(test)) return isControl(pressable) ? [] : text;
    if (!target.name || pressable === text) return text;
    if (pressable && !pressable.matches(FIELDS)) return titlesControl(text, pressable) ? text : [];
    return isFragment(text) && !isClickable(text) && !text.matches("a") ? [] : text;
  });
}

/** What stands after a caption, on its line or right below. @param {Element} caption */
function elementAfter(caption) {
  for (const branch of lineage(caption, 4)) {
    const parent = parentOf(branch);
    if (!parent || textOf(branch) !== textOf(caption)) return null;
    const siblings = childrenOf(parent);
    const next = siblings
      .slice(siblings.indexOf(branch) + 1)
      .find((node) =>
        node instanceof Element ? isSeen(node) || node.matches("dd, td") : node instanceof Text && node.data.trim(),
      );
    if (next instanceof Text) return null;
    if (next instanceof Element) {
      const [ink, box] = [inkOf(caption), rectOf(next)];
      return onSameLine(ink, box) || gapBetween(ink, box) < 48 ? next : null;
    }
  }
  return null;
}

/** The choices may have a block of their own, or follow the caption in its block.
 * @param {Element} caption @param {Element} after */
function choiceGroupAfter(caption, after) {
  if (choicesIn(after).length) return after;
  const around = parentOf(after);
  return around && hasOnlyChoices(around, caption) ? around : null;
}

/** The first of a row of like buttons shows an option, and not what is chosen. @param {Element} box */
function isOneOfButtons(box) {
  const next = box.nextElementSibling;
  const isLike = next?.localName === box.localName && hasOutline(next) && hasWords(textOf(next));
  return isLike && !opensList(box) && !box.matches("[aria-haspopup], [aria-expanded], :has(input, select)");
}

/** A header or a tab, which touches its like and has no caret: a click sorts or switches. @param {Element} box */
function isInStrip(box) {
  const touches = (/** @type {Element | null} */ other) =>
    other?.localName === box.localName &&
    hasOutline(other) &&
    onSameLine(rectOf(other), rectOf(box)) &&
    gapBetween(rectOf(other), rectOf(box)) < 3;
  if (box.matches("[aria-haspopup], [aria-expanded], :has(input, select)")) return false;
  return (
    roleOf(box) === "columnheader" ||
    ([box.previousElementSibling, box.nextElementSibling].some(touches) && !opensList(box))
  );
}

/** A header, a tab or an item does not name the next one. @param {Element} caption @param {Element} box */
function isPeerOf(caption, box) {
  const isLike = (/** @type {Element} */ own) =>
    own.localName === box.localName && roleOf(own) === roleOf(box) && !holds(own, box);
  const isDrawnAlike = (/** @type {Element} */ own) =>
    /^(columnheader|tab|menuitem|treeitem)$/.test(roleOf(own)) || (hasOutline(own) && isClickable(own));
  return lineage(caption, 4).some((own) => isLike(own) && isDrawnAlike(own));
}

/** A value, a drop-down or a switch with no role of its own is known by the caption before it.
 * @param {Element} caption @param {Verb} verb */
export function captioned(caption, verb) {
  const after = isSeen(caption) ? elementAfter(caption) : null;
  if (verb === "read") {
    const fieldset = caption.closest("legend")?.parentElement;
    if (fieldset && isRadioGroup(fieldset)) return fieldset;
    const term = closest(
      caption,
      (above) => textOf(above) === textOf(caption) && (above.matches("dt, label") || roleOf(above) === "rowheader"),
    );
    const isFirstOfTwo = closest(
      caption,
      (above) => textOf(above) === textOf(caption) && above.matches("td:first-child:nth-last-child(2)"),
    );
    if (!after && /[:：]$/.test(textOf(caption)) && isFragment(caption)) return lineAround(caption);
    const isCaption =
      isFirstOfTwo || (term && !(term instanceof HTMLLabelElement && term.control)) || /[:：]$/.test(textOf(caption));
    return isCaption && after && (!fieldsIn(after).length || isRadioGroup(after)) ? after : null;
  }
  // A label names its own control, and a unit the box before it.
  const { control } = caption.closest("label") ?? {};
  if (control && isSeen(control)) return verb === "select" && control.matches("button[type=button]") ? control : null;
  const group = verb === "select" && after && choiceGroupAfter(caption, after);
  if (group) return group;
  const beside = (verb === "select" && boxBeforeUnit(caption)) || after;
  const parts = beside ? [beside, ...queryAll("*", beside).slice(0, 30)].filter(isSeen) : [];
  if (verb === "select") {
    const opens = (/** @type {Element} */ part) =>
      isClickable(part) || part.matches("[tabindex], [aria-haspopup], [aria-expanded]");
    const box = parts.find((part) => hasOutline(part) && rectOf(part).height < 120);
    return box &&
      !box.matches("a[href], [type=submit]") &&
      !isOneOfButtons(box) &&
      !isPeerOf(caption, box) &&
      parts.some((part) => opens(part) && (holds(part, box) || holds(box, part)))
      ? widgetOf(box)
      : null;
  }
  const before = caption.previousElementSibling;
  return (
    [...parts, ...(before && !labelElementsOf(before).some(textOf) ? [before] : [])].find(
      (part) => !part.querySelector(FIELDS) && isSeen(part) && checkedState(part) !== null,
    ) ?? null
  );
}

/** Whether it shows other words, and only its tooltip or placeholder has these.
 * @param {Element} candidate @param {(label: string) => boolean} test */
function isOnlyHinted(candidate, test) {
  const shown = candidate.matches(FIELDS) ? labelElementsOf(candidate).map(textOf) : [textOf(candidate)];
  const hints = ["title", "placeholder"].map((name) => candidate.getAttribute(name) ?? "");
  return (
    shown.some(hasWords) &&
    labelsOf(candidate)
      .filter(test)
      .every((label) => hints.includes(label)) &&
    !shown.some(test)
  );
}

/** Controls and other elements that have a name of their own.
 * @param {Target} target @param {Verb} verb @param {(element: Element) => boolean} inScope @returns {[Element, number | null][]} */
function namedElements(target, verb, inScope) {
  const test = labelTest(target);
  const key = keyOf(target.name ?? target.contains ?? "");
  const wantsField = FIELD_VERBS.has(verb);
  const isOwn = (/** @type {Element} */ other) =>
    !closest(other, (above) => isControl(above) || (wantsField && widgetOf(above) !== above));
  const candidates = [...allControls(), ...queryAll(wantsField ? OTHER_FIELDS : OTHER_NAMED).filter(isOwn)];
  const isCalled = (/** @type {Element} */ candidate) =>
    couldBeCalled(candidate, key) &&
    !(wantsField && tierOf(candidate, verb) === null) &&
    inScope(visualOf(candidate)) &&
    labelsOf(candidate).some(test);
  // Captions are slow to find, and for a click a field that has only a caption loses to a button anyway.
  const isBare = (/** @type {Element} */ candidate) =>
    verb === "click" && candidate.matches(BARE_INPUTS) && !labelElementsOf(candidate).length;
  const found = candidates.filter((candidate) => !isBare(candidate) && isCalled(candidate));
  if (!found.some((candidate) => PRESS_ROLES.has(roleOf(candidate)) && isSeen(candidate)))
    found.push(...candidates.filter((candidate) => isBare(candidate) && isCalled(candidate)));
  const isOnlyUnder = (/** @type {Element} */ candidate) =>
    !wantsField && verb !== "read" && candidate.matches(FIELDS) && test(columnHeaderOf(candidate));
  return found.map((candidate) => {
    const tier = isOnlyUnder(candidate) ? TEXT_TIER + 1 : tierOf(candidate, verb);
    return [candidate, tier !== null && isOnlyHinted(candidate, test) ? tier + 0.5 : tier];
  });
}

/** The row of a text. In plain boxes, it is the nearest with a checkbox that has no label, if the text comes first in it
 * or the like follows or precedes it. @param {Element} text */
function rowAround(text) {
  const marked = closest(text, (above) => above.matches("tr, li, [role=row]") && !isLayoutRow(above));
  if (marked) return marked;
  const block = lineage(text, 8).find((above) => above.querySelector(SELECTORS));
  if (!block || queryAll(SELECTORS, block).some((box) => labelElementsOf(box).some(textOf))) return null;
  const isLike = (/** @type {Element | null} */ other) =>
    other && shapeOf(other) === shapeOf(block) && other.querySelector(SELECTORS);
  const isRepeated = [block.previousElementSibling, block.nextElementSibling].some(isLike);
  return isRepeated || textOf(block).startsWith(textOf(text)) ? block : null;
}

/** The checkbox or radio button that picks the row of a text: it comes first, and has no words or header of its own.
 * @param {Element} text */
function selectorOfRow(text) {
  const row = isSeen(text) && rowAround(text);
  if (!row || closest(text, (above) => roleOf(above) === "columnheader")) return null;
  // A pinned column is a row of its own in the markup.
  const boxes = queryAll(SELECTORS).filter((box) => {
    const visual = visualOf(box);
    return (
      onSameLine(rectOf(visual), rectOf(row)) &&
      rectOf(visual).right <= inkOf(text).left + 2 &&
      roleOf(box) !== "switch" &&
      !hasWords(textOf(cellAround(visual) === cellAround(text) ? visual : (cellAround(visual) ?? visual))) &&
      [columnHeaderOf(visual)].every((header) => !hasWords(header) || SELECTS_ROWS.test(header)) &&
      belongsWith(text, visual, {})
    );
  });
  return new Set(boxes.map(widgetOf)).size === 1 ? widgetOf(boxes[0]) : null;
}

/** What a piece of plain text stands for.
 * @param {Element} text @param {Verb} verb @returns {[Element, number | null] | null} */
function meaningOfText(text, verb) {
  if (closest(text, (above) => above instanceof HTMLLabelElement && above.control)) {
    return FIELD_VERBS.has(verb) ? null : [text, TEXT_TIER + 1];
  }
  const around = lineage(text, 5).filter(
    (above) => FIELD_VERBS.has(verb) && keyOf(textOf(above)) === keyOf(textOf(text)),
  );
  const pressable = isSeen(text) && verb !== "read" ? pressableAround(text) : null;
  if (verb === "check") {
    const toggle = around.find((above) => checkedState(above) !== null);
    const selector = toggle ? null : selectorOfRow(text);
    return toggle ? [toggle, 2] : selector && [selector, 3];
  }
  if (verb === "select") {
    // A drawn box may be called by the prompt or the value that it shows.
    const box = pressable && (pressable.matches(FIELDS) || !isControl(pressable)) && around.find(hasOutline);
    return box && !isInStrip(box) ? [widgetOf(box), 3] : null;
  }
  if (!pressable || pressable.matches(FIELDS)) return [text, tierOf(text, verb)];
  // A button of that name comes before a cell of a row that takes clicks.
  return [text, verb === "upload" || (isRow(pressable) && textOf(pressable) !== textOf(text)) ? 1 : 0];
}

/** A caption's value beats the caption. If the value may be empty, a name is refused and `contains` gives the line.
 * @param {Element} text @param {[Element, number | null] | null} meaning @param {Target} target
 * @returns {[Element, number | null][]} */
function readings(text, meaning, target) {
  const own = meaning ? [meaning] : [];
  const value = captioned(text, "read");
  if (!value) return own;
  if (!isSeen(value)) return target.name ? [[value, 1]] : own;
  if (!mayBeNextRecord(text, value)) return [...own, [value, 1]];
  return target.name ? [...own, [value, meaning?.[1] ?? 2]] : own;
}

/** @param {Target} target @param {Verb} verb @param {(element: Element) => boolean} inScope @returns {Tiers} */
export function byWords(target, verb, inScope) {
  const found = namedElements(target, verb, inScope);
  if (verb === "fill") for (const match of found) match[0] = boxQualifiedBy(match[0]) ?? match[0];
  if (!found.length && (verb === "fill" || verb === "select")) {
    const shown = byAppearance(labelTest(target), verb, inScope);
    if (shown.size) return shown;
  }
  if (verb === "fill" && target.name && !found.some(([field]) => isSeen(visualOf(field))))
    for (const prompt of elementsWithText(target.name).filter(isTextPrompt).filter(inScope)) found.push([prompt, 3]);
  for (const text of verb === "fill" ? [] : textsFor(target, verb).filter(inScope)) {
    const meaning = meaningOfText(text, verb);
    if (verb === "read") {
      found.push(...readings(text, meaning, target));
      continue;
    }
    const beside = FIELD_VERBS.has(verb) ? captioned(text, verb) : null;
    if (meaning) found.push(meaning);
    if (beside) found.push([beside, text.closest("label")?.control === beside ? 1.5 : 2]);
  }
  if (verb === "click" && target.name && !target.contains && !found.some(([element]) => isSeen(visualOf(element))))
    for (const control of calledBesideBadge(target.name).filter(inScope)) found.push([control, 0.5]);
  if (verb === "read" && target.name && !target.contains && !found.some(([element]) => isSeen(visualOf(element))))
    for (const value of valuesAfterBareCaption(target.name).filter(inScope)) found.push([value, 1]);
  /** @type {Tiers} */
  const tiers = new Map();
  for (const [element, tier] of found)
    if (tier !== null) tiers.set(element, Math.min(tier, tiers.get(element) ?? tier));
  return tiers;
}
