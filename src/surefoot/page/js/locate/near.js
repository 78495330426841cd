// `near`: the candidate that is clearly the closest to some words.

import { gapBetween, inkOf, onSameLine, rectOf } from "../core/geometry.js";
import { hasWords } from "../core/matching.js";
import { closest, holds, parentOf } from "../core/tree.js";
import { isItem } from "../dom/containers.js";
import { coverOver } from "../dom/covered-text.js";
import { labelsOf, spellingsOf, wholeName } from "../dom/labels.js";
import { modalOver } from "../dom/modals.js";
import { isControl } from "../dom/roles.js";
import { textOf } from "../dom/text.js";
import { elementsContainingText, elementsWithText } from "../dom/text-search.js";
import { chosenIn, isDropDown } from "../dom/values.js";
import { isSeen } from "../dom/visibility.js";
import { visualOf } from "../dom/visuals.js";
import { popupAround } from "./menus.js";
import { allControls } from "./tiers.js";

const FARTHEST = 200;

/** Whether they are in different rows that hold more than their own words, as the items of a menu do not.
 * @param {Element} anchor @param {Element} element */
function areInOtherRecords(anchor, element) {
  const isRecord = (/** @type {Element} */ above) => above.matches("tr, li, [role=row]");
  const [ours, theirs] = [closest(anchor, isRecord), closest(element, isRecord)];
  if (!ours || !theirs || ours === theirs || parentOf(ours) !== parentOf(theirs)) return false;
  const fills = (/** @type {Element} */ part, /** @type {Element} */ row) =>
    hasWords(textOf(part)) && spellingsOf(row).some(wholeName(textOf(part)));
  return !fills(anchor, ours) || !fills(element, theirs);
}

/** @param {Element} anchor @param {Element} element */
function distanceFrom(anchor, element) {
  if (areInOtherRecords(anchor, element)) return Number.POSITIVE_INFINITY;
  const words = isControl(anchor) ? rectOf(visualOf(anchor)) : inkOf(anchor);
  const box = rectOf(visualOf(element));
  const gap = gapBetween(words, box);
  // The eye follows a line much further than it jumps between lines.
  return onSameLine(words, box) ? gap / 8 : gap + 24;
}

/** What lies under the panel that the words are on is not near them. @param {Element} anchor @param {Element} element */
function isUnderPanelOf(anchor, element) {
  const cover = coverOver(visualOf(element));
  return !!cover && holds(cover, anchor);
}

/** @param {Element[]} elements */
function inFront(elements) {
  return elements.filter((one) => isSeen(visualOf(one)) && !modalOver(one));
}

/** Where the words stand: as a whole text, as the name of a control, as a part of a text, or else as the choice that a
 * drop-down shows. @param {string} words */
function anchorsFor(words) {
  const readable = (/** @type {Element[]} */ found) => inFront(found).filter((one) => !coverOver(visualOf(one)));
  const texts = readable(elementsWithText(words));
  if (texts.length) return texts;
  const controls = readable(allControls().filter((control) => labelsOf(control).some(wholeName(words))));
  if (controls.length) return controls;
  const passages = readable(elementsContainingText(words));
  const shows = (/** @type {Element} */ field) => isDropDown(field) && chosenIn(field).some(wholeName(words));
  return passages.length ? passages : readable(allControls().filter(shows));
}

/** In an indented list, an item is nearer to the next of its own level than to the one that they are both under.
 * @param {Element[]} pair @param {Element} anchor */
function withoutParent(pair, anchor) {
  if (![anchor, ...pair].every((one) => closest(one, isItem) && textOf(one))) return pair;
  const words = inkOf(anchor);
  const peer = pair.find((one) => Math.abs(inkOf(one).left - words.left) < 2);
  const hasParent = pair.some((one) => inkOf(one).left < words.left - 6 && inkOf(one).bottom <= words.top);
  return peer && hasParent ? [peer] : pair;
}

/** More than one comes back when none wins clearly. @param {Element[]} elements @param {string} words */
export function nearest(elements, words) {
  const candidates = inFront(elements);
  const winners = anchorsFor(words).flatMap((anchor) => {
    const inReach = candidates
      .filter((element) => !holds(element, anchor))
      .map((element) => ({ element, distance: distanceFrom(anchor, element) }))
      .filter(({ element, distance }) => distance <= FARTHEST && !isUnderPanelOf(anchor, element));
    const popup = popupAround(anchor);
    const inPopup = popup ? inReach.filter(({ element }) => holds(popup, element)) : [];
    const ranked = inPopup.length ? inPopup : inReach;
    const best = Math.min(...ranked.map(({ distance }) => distance));
    const tied = ranked.filter(({ distance }) => distance <= best * 1.5 + 1.5).map(({ element }) => element);
    return tied.length === 2 ? withoutParent(tied, anchor) : tied;
  });
  return [...new Set(winners)];
}
