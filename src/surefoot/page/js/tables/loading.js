// Signs that a table's rows are still to come.
import { pendingTasks } from "../core/bridge.js";
import { overlap, rectOf } from "../core/geometry.js";
import { closest, holds, lineage, parentOf } from "../core/tree.js";
import { textOf } from "../dom/text.js";
import { clipperAround, isSeen } from "../dom/visibility.js";
import { SAYS_LOADING } from "./cells.js";
import { drawnPartsOf, isTableRow } from "./markup.js";
import { drawnLines, gridAt } from "./rows.js";
/** @import { Box } from "../core/geometry.js" */

/** The box of a table's header and body, as far as their own panes show them. @param {Element} table */
export function tableBox(table) {
  const head = gridAt(table)?.head ?? table;
  /** @type {Box} */
  let box = rectOf(table);
  const clipper = clipperAround(table);
  if (typeof clipper !== "string" && (head !== table || isFilledBy(clipper.element, table)))
    box = overlap(box, clipper.box);
  return { left: box.left, right: box.right, bottom: box.bottom, top: head === table ? box.top : rectOf(head).top };
}

/** Whether a pane has no words but the table's. @param {Element} pane @param {Element} table */
export function isFilledBy(pane, table) {
  const others = holds(table, pane) ? [] : drawnPartsOf(pane, (part) => part === table);
  return !others.some((part) => !holds(part, table) && !part.firstElementChild && textOf(part));
}

/** A spinner or the word for it, laid over the middle of the table. @param {Element} table */
function hasLoadingLayer(table) {
  const box = tableBox(table);
  const { lines } = drawnLines(table);
  const rows = new Set(lines.map((line) => line.row));
  const isOverRows = (/** @type {Element} */ part) => {
    const { left, right, top, bottom, width } = rectOf(part);
    const isCentred = Math.abs(left + right - box.left - box.right) < (box.right - box.left) / 3;
    const floor = lines.length
      ? Math.min(box.bottom, rectOf(lines[lines.length - 1].row).bottom) - 2
      : box.bottom + 150;
    return isCentred && width > 0 && bottom > box.top && top < floor && top >= box.top && isSeen(part);
  };
  const wrapper = lineage(table, 7).findLast((above) => above !== document.documentElement) ?? table;
  const spinners = document.getAnimations().flatMap(({ effect, playState }) => {
    const isEndless = playState === "running" && effect?.getComputedTiming().endTime === Number.POSITIVE_INFINITY;
    const target = isEndless && effect instanceof KeyframeEffect ? effect.target : null;
    return target && rectOf(target).width < 100 && holds(wrapper, target) ? target : [];
  });
  const isInRow = (/** @type {Element} */ part) => rows.has(part) || isTableRow(part);
  const words = drawnPartsOf(wrapper, isInRow).filter(
    (part) => !part.firstElementChild && SAYS_LOADING.test(part.textContent?.trim() ?? ""),
  );
  return [...spinners.filter((part) => !closest(part, isInRow)), ...words].some(isOverRows);
}

/** @param {Element} table */
export function isMarkedLoading(table) {
  const isBusy = (/** @type {Element | null} */ part) => part?.getAttribute("aria-busy") === "true";
  const group = drawnLines(table).lines[0]?.row;
  return lineage(group ? parentOf(group) : table, 12).some(isBusy) || hasLoadingLayer(table);
}

/** Whether a request is open, or a timer is due, that does not just repeat itself.
 * @param {number} since @param {number} most milliseconds */
export function hasWorkAhead(since, most) {
  return pendingTasks().some(
    ({ kind, loop, root, started, delay }) =>
      !loop &&
      root >= since &&
      (kind === "request" || (kind !== "sent" && delay > 0 && started + delay < Date.now() + most)),
  );
}

/** Whether a request that an action set off is still unanswered. @param {number} since */
export function hasOpenRequest(since) {
  return pendingTasks().some(
    ({ kind, loop, root }) => kind === "request" && !loop && root >= since && performance.timeOrigin < since,
  );
}
