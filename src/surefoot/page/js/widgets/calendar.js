// Reading an open calendar: its sheets, their days or months, and the arrows that turn them.
import { inkOf, rectOf } from "../core/geometry.js";
import { hold } from "../core/handles.js";
import { styleOf } from "../core/style.js";
import { holds, lineage, outermost, parentOf, queryAll } from "../core/tree.js";
import { anyOf, wordList } from "../core/words.js";
import { isClickable, isControl } from "../dom/roles.js";
import { seenTextNodes, textOf } from "../dom/text.js";
import { valueIn } from "../dom/values.js";
import { isSeen, whyDisabled } from "../dom/visibility.js";
import { visualOf } from "../dom/visuals.js";
import { popupsOf } from "./popups.js";

/** @import { Box } from "../core/geometry.js" */

const MONTHS = wordList("months", "en").map((name) => name.slice(0, 3));
const CHINESE_MONTHS = wordList("month_numerals");
const ARROW_WORDS = new RegExp(`^${anyOf("calendar_arrows")}`, "i");
const YEAR = /(?<!\d)(19|20|21)\d\d(?!\d)/;

/** From 1 to 12, or 0. @param {string} text */
function monthNamed(text) {
  const named = MONTHS.findIndex((name) => new RegExp(`\\b${name}`, "i").test(text)) + 1;
  const chinese = CHINESE_MONTHS.indexOf(/([一二三四五六七八九十]+)\s*月/.exec(text)?.[1] ?? "") + 1;
  return named || chinese || Number(/(\d{1,2})\s*月/.exec(text)?.[1] ?? 0);
}

/** Sheets are numbered so that the next is one more. @param {string} title @param {boolean} ofMonths */
function sheetNumber(title, ofMonths) {
  const year = YEAR.exec(title)?.[0];
  if (!year || ofMonths) return Number(year ?? 0);
  const rest = title.replace(year, " ");
  const month = monthNamed(rest) || Number(/\d{1,2}/.exec(rest)?.[0]);
  return month >= 1 && month <= 12 ? Number(year) * 12 + month : 0;
}

/** Grids that count 1, 2, 3 … in the order of the markup. @param {Text[]} nodes @param {boolean} ofMonths */
function gridsIn(nodes, ofMonths) {
  /** @type {Element[][]} */
  const runs = [];
  for (const node of nodes) {
    const [run, cell] = [runs.at(-1), parentOf(node)];
    const number = ofMonths ? monthNamed(node.data) : Number(/^\s*(\d{1,2})\s*$/.exec(node.data)?.[1]);
    if (cell && run && number === run.length + 1) run.push(cell);
    else if (cell && number === 1) runs.push([cell]);
  }
  const isWhole = (/** @type {number} */ length) => (ofMonths ? length === 12 : length >= 28 && length <= 31);
  return runs.filter((run) => isWhole(run.length) && Math.abs(rectOf(run[0]).left - rectOf(run[1]).left) > 8);
}

/** @param {Box[]} boxes @returns {Box} */
function boxOfAll(boxes) {
  const least = (/** @type {"left" | "top"} */ side) => Math.min(...boxes.map((box) => box[side]));
  const most = (/** @type {"right" | "bottom"} */ side) => Math.max(...boxes.map((box) => box[side]));
  return { left: least("left"), top: least("top"), right: most("right"), bottom: most("bottom") };
}

/** The year and month over a grid, in words or in drop-downs. @param {Box} grid @param {Text[]} nodes
 * @param {Element[]} fields */
function titleOver(grid, nodes, fields) {
  const parts = [
    ...nodes.map((node) => ({ text: node.data, box: inkOf(node) })),
    ...fields.map((field) => ({ text: valueIn(field) ?? "", box: rectOf(visualOf(field)) })),
  ].filter(
    ({ box }) =>
      box.bottom <= grid.top + 2 &&
      box.bottom > grid.top - 120 &&
      box.left > grid.left - 40 &&
      box.right < grid.right + 40,
  );
  // The nearest year, since a whole date may stand further up.
  const [year] = parts.filter(({ text }) => YEAR.test(text)).sort((a, b) => b.box.top - a.box.top);
  const line = parts.filter(
    ({ text, box }) =>
      year && box.top < year.box.bottom && box.bottom > year.box.top && (/\d/.test(text) || monthNamed(text)),
  );
  return { text: line.map(({ text }) => text).join(" "), box: boxOfAll(line.map(({ box }) => box)) };
}

/** Left to right. @param {Element[]} parts @param {Box} grid @param {Box} title */
function arrowsBeside(parts, grid, title) {
  const isArrow = (/** @type {Element} */ part) => {
    const box = rectOf(part);
    const [x, isLevel] = [(box.left + box.right) / 2, box.top < title.bottom && box.bottom > title.top];
    if (!isLevel || box.width > 64 || x < grid.left - 28 || x > grid.right + 28) return false;
    if ((x > title.left && x < title.right) || !(isControl(part) || isClickable(part))) return false;
    const isWorded = /[\p{L}\d]/u.test(textOf(part)) && !ARROW_WORDS.test(textOf(part));
    return !isWorded && !part.matches("input, select") && isSeen(part);
  };
  return outermost(parts.filter(isArrow)).sort((a, b) => rectOf(a).left - rectOf(b).left);
}

/** @param {Element} cell */
function isOffered(cell) {
  return !whyDisabled(cell) && !lineage(cell, 2).every((one) => styleOf(one).pointerEvents === "none");
}

/** Each sheet is a month of days, or with `ofMonths` a year of months. @param {Element} widget
 * @param {boolean} ofMonths */
export function readCalendar(widget, ofMonths) {
  const popups = popupsOf(widget);
  const nodes = popups.flatMap(seenTextNodes);
  const parts = popups.flatMap((popup) => queryAll("*", popup));
  const fields = parts.filter((part) => part.matches("select, input") && isSeen(part));
  const loose = parts.filter((part) => !fields.some((field) => holds(visualOf(field), part)));
  const grids = gridsIn(nodes, ofMonths);
  return grids.flatMap((cells) => {
    const grid = boxOfAll(cells.map(rectOf));
    const title = titleOver(grid, nodes, fields);
    const number = sheetNumber(title.text, ofMonths);
    if (!number) return [];
    const arrows = arrowsBeside(loose, grid, title.box);
    let back = arrows.filter((arrow) => rectOf(arrow).left < title.box.left).reverse();
    let forward = arrows.filter((arrow) => !back.includes(arrow));
    // Both may stand at one side of the title, perhaps with "today" between them.
    const areTogether = !(back.length && forward.length) && arrows.length > (grids.length > 1 ? 2 : 1);
    if (areTogether) [back, forward] = [arrows.slice(0, 1), arrows.slice(-1)];
    const held = (/** @type {Element[]} */ some) => some.filter(isOffered).map(hold);
    return {
      number,
      cells: cells.map((cell) => (isOffered(cell) ? hold(cell) : null)),
      back: held(back),
      forward: held(forward),
    };
  });
}
