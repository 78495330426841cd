// `near`: the candidate that is clearly the closest to some words.
import { gapBetween, inkOf, onSameLine, rectOf } from "../core/geometry.js";
import { closest, holds, parentOf } from "../core/tree.js";
import { modalOver } from "../dom/modals.js";
import { elementsContainingText, elementsWithText } from "../dom/text-search.js";
import { isSeen } from "../dom/visibility.js";
import { visualOf } from "../dom/visuals.js";

const FARTHEST = 200;

/** @param {Element} anchor @param {Element} element */
function distanceFrom(anchor, element) {
  const isRecord = (/** @type {Element} */ above) => above.matches("tr, li, [role=row]");
  const [ours, theirs] = [closest(anchor, isRecord), closest(element, isRecord)];
  if (ours && theirs && ours !== theirs && parentOf(ours) === parentOf(theirs)) return Number.POSITIVE_INFINITY;
  const [ink, box] = [inkOf(anchor), rectOf(visualOf(element))];
  const gap = gapBetween(ink, box);
  // The eye follows a line much further than it jumps between lines.
  return onSameLine(ink, box) ? gap / 8 : gap + 24;
}

/** More than one comes back when none wins clearly. @param {Element[]} elements @param {string} words */
export function nearest(elements, words) {
  const usable = (/** @type {Element[]} */ found) => found.filter((one) => isSeen(visualOf(one)) && !modalOver(one));
  const whole = usable(elementsWithText(words));
  const candidates = usable(elements);
  const winners = (whole.length ? whole : usable(elementsContainingText(words))).flatMap((anchor) => {
    const ranked = candidates
      .filter((element) => !holds(element, anchor))
      .map((element) => ({ element, distance: distanceFrom(anchor, element) }))
      .filter(({ distance }) => distance <= FARTHEST);
    const best = Math.min(...ranked.map(({ distance }) => distance));
    return ranked.filter(({ distance }) => distance <= best * 1.5 + 1.5).map(({ element }) => element);
  });
  return [...new Set(winners)];
}
