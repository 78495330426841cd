// What a pager says about where it stands: a run of page numbers, or words such as "11–20 of 57".

import { inkOf, onSameLine, rectOf } from "../core/geometry.js";
import { styleOf } from "../core/style.js";
import { childrenOf, holds, innermost, lineage, parentOf } from "../core/tree.js";
import { anyOf } from "../core/words.js";
import { whyOff } from "../dom/aim.js";
import { modalOver } from "../dom/modals.js";
import { isClickable, isControl } from "../dom/roles.js";
import { linesOf, textOf } from "../dom/text.js";
import { pressableAround } from "../dom/text-search.js";

/** `element` is null for a number that is bare text among the links.
 * @typedef {{value: number, node: Text, element: Element | null, box: DOMRect}} PageNumber */
/** @typedef {{all: PageNumber[], current: number | undefined}} PageNumbers */

const FIGURE = "(\\d[\\d,]*)";
// Without the word "page", the figures must stand alone: "2 of 25 selected" is something else.
const PAGE_OF = new RegExp(
  `(?:page |第 ?|^(?=[\\d,]+ ?(?:of|/) ?[\\d,]+ ?(?:页|pages?)?$))${FIGURE} ?页? ?(?:of|/|[,，/]? ?共) ?${FIGURE}(?! ?[\\d条])`,
  "i",
);
const RANGE_OF = new RegExp(
  `${FIGURE} ?(?:[-–—~]|\\.\\.|to|到第?|至) ?${FIGURE} ?(?:(?:out )?of|/|条?(?:记录)?[,，/]? ?总?共) ?${FIGURE}`,
  "i",
);

const TOTAL = new RegExp(`^${anyOf("row_count")}$`.replaceAll("#", FIGURE), "i");

/** @param {Element} part @returns {PageNumber[]} */
function numbersOn(part) {
  if (part.closest("select, [role=combobox], [role=listbox]")) return [];
  return childrenOf(part).flatMap((node) => {
    const digits = node instanceof Text && /^[\s[(|]*(\d{1,6})[\s\])|]*$/.exec(node.data)?.[1];
    if (!digits) return [];
    return { value: Number(digits), node, element: /^\W*\d+\W*$/.test(textOf(part)) ? part : null, box: inkOf(node) };
  });
}

/** The one that is marked as current, is no link, or looks unlike all the others. @param {PageNumber[]} run */
function currentAmong(run) {
  const wrappers = (/** @type {PageNumber} */ { element }) =>
    element ? lineage(element, 3).filter((above) => textOf(above) === textOf(element)) : [];
  const isMarked = (/** @type {Element} */ part) =>
    /^(page|true)$/.test(part.getAttribute("aria-current") ?? "") ||
    /(^|[\s_-])(active|curr(ent)?|selected)($|[\s_-])/i.test(part.getAttribute("class") ?? "");
  const lookOf = (/** @type {PageNumber} */ one) =>
    wrappers(one)
      .map(styleOf)
      .map((style) => [style.fontWeight, style.color, style.backgroundColor])
      .join();
  const tries = [
    run.filter((one) => wrappers(one).some(isMarked)),
    run.filter(({ element }) => !element || !looksPressable(element) || isPagerDisabled(element)),
    run.filter((one) => run.every((other) => other === one || lookOf(other) !== lookOf(one))),
  ];
  return tries.find((found) => found.length === 1)?.[0].value;
}

/** The nearest run of page numbers. Years, page sizes and counts are no such run.
 * @param {Element[]} parts nearest first @returns {PageNumbers | null} */
export function pageNumbersAmong(parts) {
  const numbers = parts.flatMap(numbersOn);
  for (const start of numbers.filter(({ element }) => element && looksPressable(element))) {
    const level = numbers.filter(({ box }) => onSameLine(box, start.box));
    const within = (/** @type {Element} */ above) => level.filter(({ node }) => holds(above, parentOf(node)));
    const bar = lineage(start.node, 5).find((above) => within(above).length > 1);
    const inBar = bar ? within(bar).sort((a, b) => a.box.left - b.box.left) : [];
    // A total may stand before the numbers, and a page size after them.
    const from = Math.max(
      0,
      inBar.findLastIndex(({ value }, at) => value === 1 && inBar[at + 1]?.value > 1),
    );
    const to = inBar.findIndex(({ value }, at) => at > from && value <= inBar[at - 1].value);
    const all = inBar.slice(from, to < 0 ? undefined : to);
    const countsUp = all.some(({ value }, at) => value + 1 === all[at + 1]?.value);
    if (countsUp && all[0].value < 1900) return { all, current: currentAmong(all) };
  }
  return null;
}

/** The nearest words that say which page or rows show. @param {Element[]} parts nearest first */
export function pageStatusAmong(parts) {
  const wordsOf = (/** @type {Element} */ part) =>
    linesOf(part, { instead: (one) => (one instanceof HTMLInputElement ? ` ${one.value} ` : undefined) }).join(" ");
  const isShort = (/** @type {Element} */ part) => rectOf(part).height < 80 && /\d/.test(part.textContent ?? "");
  const short = parts.filter(isShort);
  for (const pattern of [RANGE_OF, PAGE_OF]) {
    for (const part of innermost(short.filter((one) => pattern.test(wordsOf(one))))) {
      const [text, ...figures] = pattern.exec(wordsOf(part)) ?? [""];
      const values = figures.map((figure) => Number(figure.replaceAll(",", "")));
      if (!values[0] || values.some((value, at) => value < values[at - 1])) continue;
      const [reached, total] = values.slice(-2);
      const page = pattern === PAGE_OF ? reached : undefined;
      const isEstimate = wordsOf(part).includes(`${text}+`);
      return {
        ...{ text: text.trim(), box: rectOf(part), page, position: reached, hasMore: reached < total },
        ...{ isFirst: values[0] === 1, total: isEstimate ? null : total },
        // "2 / 5" alone may be a score or a date.
        isSurelyPaging: !page || /page|页/i.test(wordsOf(part)),
      };
    }
  }
  return null;
}

/** The number in the nearest words such as "57 records". @param {Element[]} parts nearest first */
export function rowCountAmong(parts) {
  const isShort = (/** @type {Element} */ part) => rectOf(part).height < 80 && /\d/.test(part.textContent ?? "");
  const part = parts.find((one) => isShort(one) && TOTAL.test(textOf(one)));
  return part ? { count: Number(textOf(part).replace(/\D/g, "")), box: rectOf(part) } : null;
}

/** Pagers often mark their end by a class, or just drop the link. @param {Element} element */
export function isPagerDisabled(element) {
  const wrappers = lineage(element, 3).filter(
    (above) => textOf(above) === textOf(element) && above.childElementCount < 3,
  );
  const isMarked = wrappers.some((one) => /(^|[\s_-])disabled($|\s)/i.test(one.getAttribute("class") ?? ""));
  const ignoresPointer = styleOf(element).pointerEvents === "none" && isControl(element) && !modalOver(element);
  return isMarked || !!whyOff(element) || ignoresPointer;
}

/** @param {Element} element */
export function looksPressable(element) {
  const ownsClicks = (/** @type {Element} */ above) => isClickable(above) && textOf(above) === textOf(element);
  return pressableAround(element) !== null || lineage(element, 4).some(ownsClicks);
}
