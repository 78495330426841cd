// Reading an open calendar: the months that it shows, their days, and the arrows that turn it.
import { holds, outermost, parentOf, queryAll, rectOf } from "./dom.js";
import { inkOf } from "./geometry.js";
import { hold } from "./handles.js";
import { popupsOf } from "./popups.js";
import { isClickable, isControl } from "./roles.js";
import { seenTextNodes, textOf } from "./text.js";
import { valueIn } from "./values.js";
import { isSeen, whyDisabled } from "./visibility.js";

const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const CHINESE_MONTHS = ["一", "二", "三", "四", "五", "六", "七", "八", "九", "十", "十一", "十二"];

/** @param {string} title */
function monthIn(title) {
  const year = /(?<!\d)(19|20|21)\d\d(?!\d)/.exec(title)?.[0];
  if (!year) return null;
  const rest = title.replace(year, " ").toLowerCase();
  const named = MONTHS.findIndex((name) => new RegExp(`\\b${name}`).test(rest)) + 1;
  const chinese = CHINESE_MONTHS.indexOf(/([一二三四五六七八九十]+)\s*月/.exec(rest)?.[1] ?? "") + 1;
  const month = named || chinese || Number(/\d{1,2}/.exec(rest)?.[0]);
  return month >= 1 && month <= 12 ? { year: Number(year), month } : null;
}

/** Runs of 1, 2, 3 … in the order of the markup. A month has at least 28. @param {Element[]} numbers */
function runsOfDays(numbers) {
  /** @type {Element[][]} */
  const runs = [];
  for (const number of numbers) {
    const run = runs.at(-1);
    const day = Number(textOf(number));
    if (run && day === run.length + 1) run.push(number);
    else if (day === 1) runs.push([number]);
  }
  const fitsMonth = (/** @type {Element[]} */ run) =>
    run.length >= 28 && run.length <= 31 && rectOf(run[0]).left !== rectOf(run[1]).left;
  return runs.filter(fitsMonth);
}

/** @param {Element} widget */
export function readCalendar(widget) {
  const popups = popupsOf(widget);
  const nodes = popups.flatMap(seenTextNodes);
  const numbers = nodes.filter((node) => /^\d{1,2}$/.test(node.data.trim())).flatMap((node) => parentOf(node) ?? []);
  const fields = popups.flatMap((popup) => queryAll("select, input", popup)).filter(isSeen);
  const months = runsOfDays(numbers).flatMap((days) => {
    const boxes = days.map(rectOf);
    const [left, right] = [
      Math.min(...boxes.map((box) => box.left)) - 20,
      Math.max(...boxes.map((box) => box.right)) + 20,
    ];
    const isAbove = (/** @type {DOMRect} */ box) =>
      box.bottom <= boxes[0].top + 2 && box.bottom > boxes[0].top - 110 && box.left >= left && box.right <= right;
    const words = nodes.filter((node) => isAbove(inkOf(node)));
    const titles = [words.map((node) => node.data), fields.filter((field) => isAbove(rectOf(field))).map(valueIn)];
    const shown = monthIn(titles[0].join(" ")) ?? monthIn(titles.flat().join(" "));
    const title = words.find((node) => /\d{4}/.test(node.data)) ?? fields.find((field) => isAbove(rectOf(field)));
    return shown && title ? { ...shown, days, title: title instanceof Element ? rectOf(title) : inkOf(title) } : [];
  });
  if (!months.length) return { months: [], back: [], forward: [] };
  const [first, last] = [months[0].title, months[months.length - 1].title];
  const isArrow = (/** @type {Element} */ part) => {
    const box = rectOf(part);
    const isLevel = box.top < first.bottom + 6 && box.bottom > first.top - 6 && box.width <= 64;
    const isWorded = /[\p{L}\d]/u.test(textOf(part)) && !/^(prev(ious)?|next|上.?月|下.?月)/i.test(textOf(part));
    return (
      isLevel &&
      !isWorded &&
      (isControl(part) || isClickable(part)) &&
      !part.matches("input, select") &&
      isSeen(part) &&
      !fields.some((field) => holds(parentOf(field) ?? field, part) && rectOf(parentOf(field) ?? field).width < 120)
    );
  };
  const arrows = outermost(popups.flatMap((popup) => queryAll("*", popup)).filter(isArrow)).sort(
    (a, b) => rectOf(a).left - rectOf(b).left,
  );
  let back = arrows.filter((arrow) => rectOf(arrow).right <= first.left).reverse();
  let forward = arrows.filter((arrow) => rectOf(arrow).left >= last.right);
  // Both arrows may stand at one side of the title.
  if (!back.length) [back, forward] = [forward.slice(-2, -1), forward.slice(-1)];
  else if (!forward.length) [back, forward] = [back.slice(1, 2), back.slice(0, 1)];
  return {
    months: months.map(({ year, month, days }) => ({
      year,
      month,
      days: days.map((day) => (whyDisabled(day) ? null : hold(day))),
    })),
    // The month's arrow comes first, then the year's.
    back: back.map(hold),
    forward: forward.map(hold),
  };
}

/** The columns of an open time picker: for each, the handles of its numbers. @param {Element} widget */
export function readClock(widget) {
  const numbers = popupsOf(widget)
    .flatMap(seenTextNodes)
    .filter((node) => /^\d{1,2}$/.test(node.data.trim()))
    .flatMap((node) => parentOf(node) ?? []);
  const columns = Map.groupBy(numbers, (number) => Math.round((rectOf(number).left + rectOf(number).right) / 40));
  return [...columns.values()]
    .filter(
      (column) =>
        column.length > 3 &&
        new Set(column.map(textOf)).size === column.length &&
        /^0?[01]$/.test(textOf(column[0])) &&
        column.length > 7,
    )
    .map((column) => Object.fromEntries(column.map((number) => [Number(textOf(number)), hold(number)])));
}
