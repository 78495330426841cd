// `within`: where its words stand on the page, and so what it covers.

import { phrase } from "../core/matching.js";
import { closest, holds, queryAll } from "../core/tree.js";
import { anyOf } from "../core/words.js";
import { belongsWith, isContainer } from "../dom/containers.js";
import { wholeName } from "../dom/labels.js";
import { modalOver } from "../dom/modals.js";
import { nameOf } from "../dom/names.js";
import { headingLevel, isRow, isTextInput } from "../dom/roles.js";
import { textOf, unshortened } from "../dom/text.js";
import { elementsContainingText, elementsWithText, isFragment } from "../dom/text-search.js";
import { isPassword } from "../dom/values.js";
import { isSeen } from "../dom/visibility.js";
import { visualOf } from "../dom/visuals.js";
/** @import { Words } from "../dom/containers.js" */

/** A lower rank is better evidence; only the best rank on the whole page, frames included, counts.
 * @typedef {{rank: number, anchors: Element[], has: (element: Element) => boolean}} Scope */

export const NO_RANK = 99;
const SEARCH_ECHO = new RegExp(`${anyOf("search_results")}|["“「]`, "i");

/** @param {Element[]} containers @param {Element[]} anchors @param {number} rank @param {Words} [words]
 * @returns {Scope} */
export function scopeAround(containers, anchors, rank, words = {}) {
  const seen = [...containers, ...anchors].filter((element) => isSeen(visualOf(element)));
  const inFront = seen.filter((element) => !modalOver(element));
  const kept = inFront.length ? inFront : seen;
  // A row that has the words is meant, not the section around it whose heading repeats them.
  const inRows = kept.filter((anchor) => anchors.includes(anchor) && closest(anchor, isRow));
  const isAroundRow = (/** @type {Element} */ anchor) =>
    !inRows.includes(anchor) && anchors.includes(anchor) && inRows.some((inner) => belongsWith(anchor, inner, {}));
  const chosen = kept.filter((anchor) => !isAroundRow(anchor));
  return {
    rank: chosen.length ? rank + (inFront.length ? 0 : 2) : NO_RANK,
    anchors: chosen,
    has: (element) =>
      chosen.some((anchor) =>
        containers.includes(anchor) ? holds(anchor, element) : belongsWith(anchor, element, words),
      ),
  };
}

/** Words that a page repeats from a search. @param {Element} passage */
function isEcho(passage) {
  return isFragment(passage) || SEARCH_ECHO.test(textOf(passage));
}

/** For "A17", a test for text that has "A18" and not "A17". @param {string} words */
function rivalTest(words) {
  if (!/^[a-z]+[-_]?\d[\w-]*$/i.test(words)) return undefined;
  const [pattern, says] = [new RegExp(`\\b${words.replace(/\d+/g, "\\d+")}\\b`, "i"), phrase(words)];
  return (/** @type {string} */ text) => pattern.test(text) && !says(text);
}

/** @param {string} words @param {boolean} partOnly */
export function scopeOfWords(words, partOnly) {
  const named = queryAll("[aria-label], [aria-labelledby], [title], fieldset, table").filter(isContainer);
  const typed = queryAll("tr input, [role=row] input")
    .filter(isTextInput)
    .filter((input) => !isPassword(input));
  /** @param {(text: string) => boolean} test @param {Element[]} passages @param {number} rank */
  const build = (test, passages, rank) => {
    const pictures = queryAll("img[alt]").filter((picture) => rank === 0 && test(picture.getAttribute("alt") ?? ""));
    const shortened = queryAll("[title]").filter(
      (one) => rank === 0 && test(one.getAttribute("title") ?? "") && unshortened(one, textOf(one)) !== textOf(one),
    );
    const anchors = [
      ...passages,
      ...pictures,
      ...shortened,
      ...typed.filter((input) => input.value && test(input.value)),
    ];
    return scopeAround(
      named.filter((one) => nameOf(one) && test(nameOf(one))),
      anchors,
      rank,
      {
        isLooseCode: rank === 1 && (/\d/.test(words) || passages.some(isEcho)),
        says: phrase(words),
        isRival: rivalTest(words),
      },
    );
  };
  const whole = partOnly
    ? null
    : build(
        wholeName(words),
        elementsWithText(words).filter((one) => !isFragment(one)),
        0,
      );
  // A link in the navigation leads to the section; it is not the section's title.
  const isWayThere = (/** @type {Element} */ anchor) => anchor.closest("nav a, [role=navigation] a") !== null;
  if (whole?.rank === 0 && !whole.anchors.every(isWayThere)) return whole;
  const part = build(phrase(words), elementsContainingText(words), 1);
  if (whole?.rank === 0) return part.anchors.some((anchor) => closest(anchor, headingLevel)) ? part : whole;
  return whole && whole.rank < part.rank ? whole : part;
}
