// Reading an open time picker: its columns of numbers, or the boxes that take the time.
import { rectOf } from "../core/geometry.js";
import { hold } from "../core/handles.js";
import { closest, parentOf, queryAll, textNodesIn } from "../core/tree.js";
import { wholeText } from "../core/words.js";
import { isTextInput } from "../dom/roles.js";
import { seenTextNodes } from "../dom/text.js";
import { isRendered, isSeen, whyDisabled } from "../dom/visibility.js";
import { popupsOf } from "./popups.js";

/** Also the numbers that a column cuts off, since many scroll only under the pointer. @param {Element} popup */
function columnsIn(popup) {
  const numbers = textNodesIn(popup)
    .filter((node) => /^\s*\d{1,2}\s*$/.test(node.data))
    .flatMap((node) => parentOf(node) ?? [])
    .filter(isRendered);
  const listOf = (/** @type {Element} */ number) => closest(number, (above) => textNodesIn(above).length > 1);
  const isColumn = (/** @type {Element[]} */ list) =>
    list.length > 1 &&
    list.some(isSeen) &&
    list.every((one, at) => !at || rectOf(one).top > rectOf(list[at - 1]).top + 8);
  return [...Map.groupBy(numbers, listOf).values()].filter(isColumn);
}

/** @param {Element} widget */
export function readClock(widget) {
  const popups = popupsOf(widget);
  const columns = popups.flatMap(columnsIn);
  const takesTime = (/** @type {Element} */ one) =>
    isTextInput(one) && !one.readOnly && isSeen(one) && /^(\d\d|\d\d?:\d\d(:\d\d)?)$/.test(one.value);
  const opener = popups.flatMap(seenTextNodes).find((node) => wholeText("select_time").test(node.data.trim()));
  const offered = (/** @type {Element[]} */ column) =>
    Object.fromEntries(column.filter((one) => !whyDisabled(one)).map((one) => [Number(one.textContent), hold(one)]));
  return {
    columns: columns.length > 1 ? columns.map(offered) : [],
    inputs: popups.flatMap((popup) => queryAll("input", popup).filter(takesTime).map(hold)),
    opener: opener?.parentElement ? hold(opener.parentElement) : null,
  };
}
