// `within`: where its words stand on the page, and so what it covers.
import { closest, holds, queryAll } from "./dom.js";
import { faceOf, isTextInput } from "./faces.js";
import { wholeName } from "./labels.js";
import { modalOver } from "./layers.js";
import { nameOf } from "./names.js";
import { isFragment, partPassages, wholePassages } from "./passages.js";
import { belongsWith, isContainer, isRow } from "./records.js";
import { isPassword } from "./values.js";
import { isSeen } from "./visibility.js";
import { phrase } from "./words.js";

/** A lower rank is better evidence; only the best rank on the whole page, frames included, counts.
 * @typedef {{rank: number, anchors: Element[], has: (element: Element) => boolean}} Scope */

export const NO_RANK = 99;

/** @param {Element[]} containers @param {Element[]} anchors @param {number} rank @param {boolean} [isLooseCode]
 * @returns {Scope} */
export function scopeAround(containers, anchors, rank, isLooseCode = false) {
  const seen = [...containers, ...anchors].filter((element) => isSeen(faceOf(element)));
  const inFront = seen.filter((element) => !modalOver(element));
  const kept = inFront.length ? inFront : seen;
  // A row that has the words is meant, not the section around it whose heading repeats them.
  const inRows = kept.filter((anchor) => anchors.includes(anchor) && closest(anchor, isRow));
  const isAroundRow = (/** @type {Element} */ anchor) =>
    !inRows.includes(anchor) && anchors.includes(anchor) && inRows.some((inner) => belongsWith(anchor, inner, false));
  const chosen = kept.filter((anchor) => !isAroundRow(anchor));
  return {
    rank: chosen.length ? rank + (inFront.length ? 0 : 2) : NO_RANK,
    anchors: chosen,
    has: (element) =>
      chosen.some((anchor) =>
        containers.includes(anchor) ? holds(anchor, element) : belongsWith(anchor, element, isLooseCode),
      ),
  };
}

/** @param {string} words @param {boolean} partOnly */
export function scopeOfWords(words, partOnly) {
  const named = queryAll("[aria-label], [aria-labelledby], [title], fieldset, table").filter(isContainer);
  const typed = queryAll("tr input, [role=row] input")
    .filter(isTextInput)
    .filter((input) => !isPassword(input));
  /** @param {(text: string) => boolean} test @param {Element[]} passages @param {number} rank */
  const build = (test, passages, rank) => {
    const anchors = [...passages, ...typed.filter((input) => input.value && test(input.value))];
    return scopeAround(
      named.filter((one) => nameOf(one) && test(nameOf(one))),
      anchors,
      rank,
      rank > 0 && /\d/.test(words),
    );
  };
  const whole = partOnly
    ? null
    : build(
        wholeName(words),
        wholePassages(words).filter((one) => !isFragment(one)),
        0,
      );
  if (whole?.rank === 0) return whole;
  const part = build(phrase(words), partPassages(words), 1);
  return whole && whole.rank < part.rank ? whole : part;
}
