// A list of cards with none in it.
import { collapse } from "../core/matching.js";
import { TABLES } from "../core/selectors.js";
import { closest, elementsOf, lineage, parentOf, queryAll, textNodesIn } from "../core/tree.js";
import { nameOf } from "../dom/names.js";
import { headingLevel, isControl, roleOf } from "../dom/roles.js";
import { linesOf, linesWithout, textOf } from "../dom/text.js";
import { isGone, isSeen } from "../dom/visibility.js";
import { NO_DATA } from "./cells.js";

/** It has no size, so it cannot be seen, but nothing hides it. @param {Element} element */
export function isBareList(element) {
  return /^(list|feed)$/.test(roleOf(element)) && !element.firstElementChild && !isGone(element) && !textOf(element);
}

/** @param {Element} element */
export function isEmptyList(element) {
  if (element.childElementCount > 1) return false;
  return isBareList(element) || (linesOf(element).length === 1 && NO_DATA.test(textOf(element)));
}

/** The lines that follow it in its section, and anything drawn there that could hold records. @param {Element} part */
function contentAfter(part) {
  const isHeading = (/** @type {Element} */ one) => headingLevel(one) || one.querySelector("h1, h2, h3, h4, h5, h6");
  /** @type {string[]} */
  const content = [];
  for (const branch of lineage(part, 5)) {
    const siblings = elementsOf(parentOf(branch) ?? branch);
    for (const next of siblings.slice(siblings.indexOf(branch) + 1).filter(isSeen)) {
      if (headingLevel(next)) return content;
      if ([next, ...queryAll("*", next)].some((one) => one.matches("canvas, iframe"))) content.push("", "");
      content.push(...linesWithout(next, isControl));
    }
    if (siblings.slice(0, siblings.indexOf(branch)).some(isHeading)) break;
  }
  return content;
}

/** Words that say that there are no records, and lists with no items. Neither counts if more than a note follows it,
 * since that may be the records in a form that is not recognised. */
export function emptyLists() {
  const notices = textNodesIn(document.documentElement)
    .filter(({ data }) => data.length < 200 && NO_DATA.test(collapse(data)))
    .flatMap((node) => parentOf(node) ?? [])
    .filter((notice) => isSeen(notice) && isEmptyList(notice) && contentAfter(notice).length < 2);
  const isTitled = (/** @type {Element} */ list) =>
    nameOf(list) || (list.previousElementSibling && headingLevel(list.previousElementSibling));
  const bare = queryAll("ul, ol, [role=list], [role=feed]").filter(
    (list) => isBareList(list) && isTitled(list) && !contentAfter(list).length,
  );
  return [...notices, ...bare].filter(
    (one) => !closest(one, (above) => isControl(above) || above.matches(`${TABLES}, nav, [aria-busy=true]`)),
  );
}
