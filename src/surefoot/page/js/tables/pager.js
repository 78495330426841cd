// The control that leads to a table's next page.

import { gapBetween, onSameLine, rectOf } from "../core/geometry.js";
import { hold } from "../core/handles.js";
import { keyOf } from "../core/matching.js";
import { FIELDS } from "../core/selectors.js";
import { closest, holds, innermost } from "../core/tree.js";
import { anyOf, wholeText } from "../core/words.js";
import { describe } from "../dom/describe.js";
import { labelsOf } from "../dom/labels.js";
import { modalOver } from "../dom/modals.js";
import { headingLevel, isClickable, isControl, isDialog } from "../dom/roles.js";
import { iconText, textOf } from "../dom/text.js";
import { isSeen } from "../dom/visibility.js";
import { grids } from "./grids.js";
import { tableBox } from "./loading.js";
import { drawnPartsOf } from "./markup.js";
import { isPagerDisabled, looksPressable, pageNumbersAmong, pageStatusAmong, rowCountAmong } from "./page-numbers.js";
import { drawnLines, gridAt } from "./rows.js";

/** @import { Box } from "../core/geometry.js" */
/** @import { PageNumbers } from "./page-numbers.js" */

const NEXT_PAGE = wholeText("next_page");
const NEXT_ALONE = wholeText("next");
const MORE_ROWS = new RegExp(`^(?:${anyOf("more_rows", "en")}\\p{L}*|${anyOf("more_rows", "zh")})$`, "u");
const MORE_ALONE = wholeText("more");
const OTHER_STEPS = wholeText("wizard_buttons");
const [ARROW, DOUBLE_ARROW] = [/^[>›→❯▶▸►⟩〉]$/, /^(»|>>)$/];
const FARTHEST_PAGER = 120;

/** The rows that hold data; a pager may sit in a row that runs across the table. @param {Element} table */
function dataRowsOf(table) {
  const isCards = !gridAt(table);
  const lines = drawnLines(table).lines.filter(({ cells }) => isCards || cells.length < 2 || new Set(cells).size > 1);
  return new Set(lines.map(({ row }) => row));
}

/** @param {Element} table @param {Element} element */
export function isAmongRows(table, element) {
  const rows = dataRowsOf(table);
  return closest(element, (above) => rows.has(above)) !== null;
}

/** What stands above or below a table and belongs to no other, nearest first. @param {Element} table */
function surroundingsOf(table) {
  const own = gridAt(table);
  const rivals = grids(null).filter(
    (other) =>
      other !== own &&
      other.headRows.length &&
      isSeen(other.head) &&
      !holds(other.body, table) &&
      (other.bodyRows.length || !holds(table, other.head)),
  );
  const copies = (own ? [...own.copies, ...own.frozenParts] : []).flatMap((copy) => [copy.head, copy.body]);
  const skipped = new Set([
    ...dataRowsOf(table),
    ...(own?.bodyRows.filter((row) => row.localName !== "tr") ?? []),
    ...copies,
  ]);
  for (const rival of rivals) skipped.add(rival.head).add(rival.body);
  const top = closest(table, isDialog) ?? document.documentElement;
  const box = tableBox(table);
  const isInLine = (/** @type {Element} */ one) => {
    const reach = rectOf(closest(one, (above) => holds(above, table)) ?? top);
    const { left, right } = rectOf(one);
    return right > box.left - 40 && left < (rivals.length ? box.right + 40 : reach.right);
  };
  const all = drawnPartsOf(top, (part) => skipped.has(part)).filter((one) => !holds(one, table) && isInLine(one));
  const ends = [
    ...all.filter((one) => headingLevel(one) && isSeen(one) && !one.closest("nav")),
    ...rivals.map(({ head }) => head),
  ];
  const floor = Math.min(
    ...ends
      .map(rectOf)
      .flatMap((end) => (end.top >= box.bottom && end.left < box.right && end.right > box.left ? end.top : [])),
  );
  const isOurs = (/** @type {Element} */ one) => {
    const { top: upper, bottom } = rectOf(one);
    const holder = closest(one, (above) => holds(above, table) || rivals.some(({ head }) => holds(above, head)));
    if (!holder || !holds(holder, table) || upper >= floor || bottom < box.top - FARTHEST_PAGER) return false;
    // Between two tables, a pager belongs to the upper one.
    return bottom > box.top || !rivals.some(({ head }) => holds(holder, head) && rectOf(head).top < upper);
  };
  const distance = (/** @type {Element} */ one) =>
    gapBetween(rectOf(one), { ...box, left: -1e6, right: 1e6 }) + (rectOf(one).bottom <= box.top ? FARTHEST_PAGER : 0);
  const ours = all.filter((one) => isOurs(one) && isSeen(one) && (!modalOver(one) || modalOver(table)));
  return { parts: ours.sort((a, b) => distance(a) - distance(b)), box };
}

/** @param {Element[]} controls @param {RegExp} words */
function controlsSaying(controls, words) {
  const wordsOf = (/** @type {Element} */ one) => [
    textOf(one),
    iconText(one),
    ...(isControl(one) ? labelsOf(one) : []),
  ];
  return innermost(controls.filter((one) => wordsOf(one).some((label) => words.test(keyOf(label)))));
}

/** An arrow that is only a picture says what it is in its class. @param {Element} control */
function isDrawnArrow(control) {
  if (/[\p{L}\d]/u.test(textOf(control))) return false;
  const names = [control, ...drawnPartsOf(control)].map((part) => part.getAttribute("class") ?? "").join(" ");
  return (
    /(^|[\s_-])(next|(chevron|angle|arrow|caret)-right)($|[\s_-])/.test(names) && !/jump|double|last|more/.test(names)
  );
}

/** The next control in a bar that has page numbers or says which page shows.
 * @param {Element[]} controls @param {PageNumbers | null} numbers @param {number} page */
function nextInBar(controls, numbers, page) {
  const last = numbers?.all.at(-1);
  const isAfterNumbers = (/** @type {Element} */ one) =>
    !!last && rectOf(one).left >= last.box.right - 1 && rectOf(one).left - last.box.right < 48;
  const choices = [
    controlsSaying(controls, NEXT_PAGE),
    controlsSaying(controls, NEXT_ALONE),
    controls.filter((one) => one.matches("[rel~=next]")),
    numbers?.all.flatMap(({ value, element }) => (value === page + 1 && element) || []) ?? [],
    controlsSaying(controls, ARROW),
    controls.filter(isDrawnArrow).sort((a, b) => rectOf(a).left - rectOf(b).left),
    // These lead to the next run of numbers, if there is one; in other pagers they would skip pages.
    last?.value === page ? controls.filter((one) => isAfterNumbers(one) && /^(…|\.\.\.|»|>>|)$/.test(textOf(one))) : [],
    numbers ? [] : controlsSaying(controls, DOUBLE_ARROW).slice(0, 1),
  ];
  return choices.find((choice) => choice.length)?.[0];
}

/** With no numbers to go by, "Next" may be a wizard's, and "View more" may lead elsewhere.
 * @param {Element[]} controls @param {Box} box */
function nextByItself(controls, box) {
  const near = controls.filter((one) => gapBetween(rectOf(one), { ...box, right: 1e6 }) < FARTHEST_PAGER);
  const under = near.filter((one) => rectOf(one).top > box.top);
  const hasBeside = (/** @type {Element} */ one, /** @type {RegExp} */ words) =>
    controlsSaying(near, words).some((other) => onSameLine(rectOf(one), rectOf(other)));
  const submits = (/** @type {Element} */ one) =>
    one.closest("form[method=post i] :is(button:not([type=button]), [type=submit])");
  const isStep = (/** @type {Element} */ one) => hasBeside(one, OTHER_STEPS) || submits(one);
  return [
    ...controlsSaying(controls, NEXT_PAGE),
    ...near.filter((one) => one.matches("[rel~=next]")),
    ...controlsSaying(under, MORE_ROWS),
    ...controlsSaying(under, NEXT_ALONE).filter((one) => !isStep(one)),
    ...controlsSaying(under, MORE_ALONE).filter(
      (one) => !one.closest("a[href]:not([href^='#'], [href^='javascript:'])"),
    ),
    ...controlsSaying(under, ARROW),
    ...under.filter(isDrawnArrow),
  ][0];
}

/** `page` is the current page's number and `position` anything that grows with it; both are null if it is not shown.
 * @param {Element} table @param {number} pagesRead */
export function findPager(table, pagesRead) {
  const { parts, box } = surroundingsOf(table);
  const controls = parts.filter(
    (one) =>
      !one.matches(FIELDS) &&
      (isControl(one) || isClickable(one) || one.matches("a, li")) &&
      rectOf(one).height < 100 &&
      textOf(one).length < 40,
  );
  const [numbers, said] = [pageNumbersAmong(parts), pageStatusAmong(parts)];
  // "2 / 5" above five rows says which of them is selected.
  const countsRows =
    said && !said.isSurelyPaging && said.box.bottom <= box.top && said.total === dataRowsOf(table).size;
  const status = countsRows ? null : said;
  const page = numbers?.current ?? status?.page ?? null;
  const bar = numbers?.all[0].box ?? status?.box;
  const inBar = controls.filter((one) => bar && onSameLine(rectOf(one), bar));
  const found = nextInBar(inBar, numbers, page ?? pagesRead) ?? (numbers ? undefined : nextByItself(controls, box));
  // Some pagers lead from the last page to the first.
  const isAtEnd = status && !status.hasMore && page === numbers?.all.at(-1)?.value;
  const isUsable = found && !isAtEnd && !isPagerDisabled(found) && looksPressable(found);
  const counted = rowCountAmong(parts);
  const isPager = !!(found || numbers || status?.isSurelyPaging);
  const total = counted && (gapBetween(counted.box, box) < FARTHEST_PAGER || isPager) ? counted.count : null;
  return {
    exists: !!(found || bar),
    total: status && !status.page ? status.total : total,
    totalPages: status?.page ? status.total : null,
    isPastStart: isPager && (page === null ? status?.isFirst === false : page > 1),
    next: isUsable ? { id: hold(found), what: describe(found) } : null,
    page,
    position: page ?? status?.position ?? null,
    saysEnd: !!status && !status.hasMore,
    promise: isPager && status?.hasMore ? status.text : "",
  };
}
