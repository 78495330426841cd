// Which record an element belongs to: the texts that tell its row or card from the others.
import { hasWords, withoutCount } from "../core/matching.js";
import { CONTROLS, FIELDS } from "../core/selectors.js";
import { closestMatching, elementsOf, lineage, parentOf, queryAll } from "../core/tree.js";
import { wholeText } from "../core/words.js";
import { shownName } from "../dom/describe.js";
import { isClickable, roleOf, TOGGLE_ROLES } from "../dom/roles.js";
import { linesOf, proseOf, textOf } from "../dom/text.js";
import { isSeen } from "../dom/visibility.js";
import { headersOf } from "../tables/grids.js";
import { cellsAcross, drawnLines } from "../tables/rows.js";
import { lineOf } from "./rows.js";

const NAVIGATION =
  "nav, [role=navigation], [role=menu], [role=menubar], [role=tablist], [role=listbox], [role=toolbar]";
const KEY_HEADER = wholeText("key_headers");
const STATE_HEADER = wholeText("state_headers");
const TOTAL = wholeText("total");
const NUMBER_OR_DATE = /^[^\p{L}]*$|^[\d\s:年月日元.,]+$/u;
const CODE = /[a-z#]-?\d|\d{3}/i;
const HEADINGS = "h1, h2, h3, h4, h5, h6, [role=heading]";
const MOST_COMPARED = 200;

/** @typedef {{record_keys: string[][], is_only_one: boolean}} RecordKeys */
/** @type {RecordKeys} */
const NO_RECORD = { record_keys: [], is_only_one: false };

const isShort = (/** @type {string} */ text) => hasWords(text) && text.length <= 120;
const hasCode = (/** @type {string} */ text) => CODE.test(withoutCount(text));
const takesClicks = (/** @type {Element} */ element) => element.matches(CONTROLS) || isClickable(element);
const isToggle = (/** @type {Element} */ element) => TOGGLE_ROLES.has(roleOf(element));

/** @param {Element} element @param {string[][]} keys @param {Element[]} others the other records @returns {RecordKeys} */
function withChoice(element, keys, others) {
  const name = shownName(element);
  const isCommand = !element.matches(FIELDS) && !keys.some(([, key]) => name.includes(key));
  const offersIt = (/** @type {Element} */ other) =>
    textOf(other).includes(name) || queryAll(CONTROLS, other).some((one) => shownName(one) === name);
  return { record_keys: keys, is_only_one: isCommand && others.length > 0 && !others.some(offersIt) };
}

/** @param {Element} element @param {NonNullable<ReturnType<typeof lineOf>>} place */
function keysInGrid(element, { grid, line }) {
  const headers = grid.headRows.some(isSeen) ? headersOf(grid) : [];
  const others = drawnLines(grid.body)
    .lines.filter((one) => one.row !== line.row)
    .slice(0, MOST_COMPARED);
  const rows = [line, ...others].map((one) => cellsAcross(grid, one).map((cell) => (cell ? textOf(cell) : "")));
  const hasHeaders = headers.filter(Boolean).length > 1;
  // With no headers it may as well be a form or a menu.
  const isList = others.length && (isToggle(element) || (takesClicks(element) && !element.matches(FIELDS)));
  if (!hasHeaders && !(isList && (proseOf(line.row).length > Number(isToggle(element)) || /\d/.test(textOf(line.row)))))
    return NO_RECORD;
  const first = rows[0].findIndex(Boolean);
  if (TOTAL.test(rows[0][first] ?? "")) return NO_RECORD;
  const ranked = rows[0].flatMap((key, column) => {
    const [header, texts] = [headers[column] ?? "", rows.map((row) => row[column])];
    const isNumbered = KEY_HEADER.test(header) || header === "#" || (column === first && /\d{3}/.test(key));
    const isKey = isShort(key) && (isNumbered || !NUMBER_OR_DATE.test(key)) && !STATE_HEADER.test(header);
    const isButton = cellsAcross(grid, line)[column]?.querySelector("button, [role=button]") || (hasHeaders && !header);
    if (!isKey || (isButton && column !== first) || texts.lastIndexOf(key) > 0) return [];
    // A running number belongs to the place, and a column with repeats may repeat this one tomorrow.
    const isRunning = /^\d{1,3}$/.test(key) && texts.includes("1");
    const rank = isRunning ? 3 : new Set(texts).size < texts.length ? 2 : isNumbered ? 0 : 1;
    return [{ rank, cell: [header, key] }];
  });
  ranked.sort((a, b) => a.rank - b.rank);
  const keys = ranked.filter(({ rank }, at) => at === 0 || rank !== 2).map(({ cell }) => cell);
  return withChoice(
    element,
    keys,
    others.map(({ row }) => row),
  );
}

/** The list item or card around an element, and the others of its kind. @param {Element} element */
function cardOf(element) {
  const name = shownName(element);
  const hasIt = (/** @type {Element} */ one) => queryAll(CONTROLS, one).some((control) => shownName(control) === name);
  const hasTitle = (/** @type {Element} */ one) => one.className !== "" && one.querySelector(HEADINGS) !== null;
  const item = closestMatching(element, "li, [role=listitem]");
  for (const card of item ? [item] : lineage(parentOf(element), 4)) {
    const others = elementsOf(parentOf(card) ?? card)
      .filter((one) => one !== card && one.localName === card.localName)
      .slice(0, MOST_COMPARED);
    // Blocks of a layout are alike too, so it takes the same control or a title in each.
    const isLike = (/** @type {Element} */ one) =>
      hasIt(one) || card.matches("article") || (one.className === card.className && hasTitle(one) && hasTitle(card));
    if (item || others.some(isLike)) return { card, others };
  }
  return null;
}

/** @param {Element} element */
function keysOfCard(element) {
  const name = shownName(element) || textOf(element);
  // A checkbox that has words of its own is an option.
  if (!takesClicks(element) || (element.matches(FIELDS) && !(isToggle(element) && !name))) return NO_RECORD;
  const { card, others = [] } = cardOf(element) ?? {};
  if (card && queryAll(FIELDS, card).every(isToggle)) {
    const theirs = new Set(others.flatMap((one) => linesOf(one)));
    // Links with no code in them may be a menu.
    const lines = [...queryAll(HEADINGS, card).map(textOf), ...proseOf(card), ...linesOf(card).filter(hasCode)];
    const key = lines.find((text) => isShort(text) && !theirs.has(text) && !NUMBER_OR_DATE.test(text));
    if (key && !(name && key.includes(name))) return withChoice(element, [["", key]], others);
  }
  const isCode = roleOf(element) === "link" && isShort(name) && hasCode(name);
  return isCode ? { record_keys: [["", name]], is_only_one: false } : NO_RECORD;
}

/** @param {Element} element @returns {RecordKeys} */
export function recordKeysOf(element) {
  if (closestMatching(element, NAVIGATION)) return NO_RECORD;
  const place = lineOf(element);
  return place ? keysInGrid(element, place) : keysOfCard(element);
}
