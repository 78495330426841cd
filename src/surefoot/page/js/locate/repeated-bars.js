// A bar of controls that a page draws twice, above and below one table. Either copy does the same.

import { rectOf } from "../core/geometry.js";
import { collapse } from "../core/matching.js";
import { CONTROLS } from "../core/selectors.js";
import { closest, focused, holds, lineage, queryAll } from "../core/tree.js";
import { isItem } from "../dom/containers.js";
import { headingLevel } from "../dom/roles.js";
import { isSeen } from "../dom/visibility.js";
import { visualOf } from "../dom/visuals.js";
import { grids } from "../tables/grids.js";

const DEEPEST_IN_BAR = 5;

/** The smallest block around a control that has another. @param {Element} control */
function barOf(control) {
  const visual = visualOf(control);
  const isOther = (/** @type {Element} */ one) => !holds(visual, one) && !holds(one, visual) && isSeen(one);
  return lineage(visual, DEEPEST_IN_BAR).find((above) => queryAll(CONTROLS, above).some(isOther));
}

/** What it offers, whatever is chosen or typed in it. @param {Element} bar */
function offerOf(bar) {
  const words = (/** @type {Element} */ one) =>
    one.matches("input")
      ? one.matches("[type=submit], [type=button]")
        ? one.getAttribute("value")
        : ""
      : one.textContent;
  return queryAll(CONTROLS, bar)
    .map((one) => collapse(words(one) ?? "") || one.getAttribute("aria-label"))
    .filter(Boolean)
    .join("\n");
}

/** Of two matches, the one that merely repeats the other: the lower, unless the focus is in its bar.
 * @param {Element[]} pair from the top of the page */
export function repeatAmong([upper, lower]) {
  const [top, bottom] = [barOf(upper), barOf(lower)];
  if (!top || !bottom || rectOf(top).bottom > rectOf(bottom).top || offerOf(top) !== offerOf(bottom)) return null;
  const lesser = holds(bottom, focused()) ? upper : lower;
  const head = top.closest("thead");
  if (head && head.parentElement === bottom.closest("tfoot")?.parentElement) return lesser;
  const common = closest(top, (above) => holds(above, bottom));
  const isOwn = (/** @type {Element} */ bar) => !closest(bar, (above) => isItem(above) && !holds(above, common));
  if (!common || !isOwn(top) || !isOwn(bottom)) return null;
  const isBetween = (/** @type {Element} */ one) =>
    rectOf(one).top >= rectOf(top).bottom - 2 && rectOf(one).bottom <= rectOf(bottom).top + 2;
  // With a second table or a new heading, each bar may have a table of its own.
  const tables = grids(null).filter(({ head, headRows }) => headRows.length && holds(common, head) && isSeen(head));
  if (tables.length !== 1 || !isBetween(tables[0].head)) return null;
  const isTitle = (/** @type {Element} */ one) => headingLevel(one) && !holds(tables[0].body, one) && isSeen(one);
  if (queryAll("h1, h2, h3, h4, [role=heading]", common).filter(isTitle).some(isBetween)) return null;
  return lesser;
}
