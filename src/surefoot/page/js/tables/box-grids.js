// Rows that are plain boxes, with no role: they are known by lining up under a header.
import { memo } from "../core/cache.js";
import { onSameLine, rectOf } from "../core/geometry.js";
import { elementsOf, holds, lineage, parentOf, shapeOf } from "../core/tree.js";
import { isGone, isRendered } from "../dom/visibility.js";
import { cellsOf, drawnPartsOf, inDrawnOrder, startsWithPlainHeader } from "./markup.js";

/** @import { Grid } from "./markup.js" */

/** Enough for a group's heading. */
const ROOM_BETWEEN_ROWS = 80;

/** @param {Element} row @param {Element[]} headers */
function linesUpWith(row, headers) {
  const cells = elementsOf(row).filter((cell) => rectOf(cell).width > 0);
  const startsLevel = (/** @type {Element} */ a, /** @type {Element} */ b) =>
    Math.abs(rectOf(a).left - rectOf(b).left) < 4;
  const places = new Set(cells.map((cell) => headers.find((header) => startsLevel(header, cell))));
  return (
    places.size > 1 &&
    places.size === cells.length &&
    places.size >= headers.length / 2 &&
    !places.has(undefined) &&
    cells.every((cell) => onSameLine(rectOf(cell), rectOf(cells[0])))
  );
}

/** @param {Element} row */
function rowsBeside(row) {
  return inDrawnOrder(elementsOf(parentOf(row) ?? row).filter((one) => !isGone(one) && rectOf(one).height > 1));
}

/** The boxes under a table that is only a header. @param {Grid} header @returns {Partial<Grid>} */
export function drawnBodyUnder({ head, headRows }) {
  if (!isRendered(head)) return {};
  const headers = headRows.flatMap(cellsOf);
  const seam = rectOf(headRows[headRows.length - 1]).bottom;
  for (const branch of lineage(head, 4)) {
    const body = branch.nextElementSibling;
    if (!body || Math.abs(rectOf(body).top - seam) > 24) continue;
    const row = drawnPartsOf(body).find((part) => linesUpWith(part, headers));
    if (row) return { body, bodyRows: rowsBeside(row) };
  }
  return {};
}

/** An old grid draws each row as a table of its own, in a like wrapper and with the same columns.
 * @param {Grid} first @param {Grid[]} later @returns {Grid[]} those that carry on from the first */
export function rowTablesAfter(first, later) {
  const layoutOf = (/** @type {Grid} */ { body, headRows, bodyRows }) =>
    !headRows.length &&
    bodyRows.length > 0 &&
    bodyRows.length <= 2 &&
    [...lineage(body, 2).map(shapeOf), ...cellsOf(bodyRows[0]).map((cell) => Math.round(rectOf(cell).left))].join();
  const layout = layoutOf(first);
  const run = [first];
  for (const next of layout ? later : []) {
    const last = run[run.length - 1].body;
    if (holds(last, next.body) || !isRendered(next.body)) continue;
    if (layoutOf(next) !== layout || rectOf(next.body).top - rectOf(last).bottom > ROOM_BETWEEN_ROWS) break;
    run.push(next);
  }
  // With nothing to tell them apart, a second table may be the footer.
  const areMarked = lineage(first.body, 2).some((one) => one.classList.length);
  return run.length > 2 || areMarked ? run.slice(1) : [];
}

/** A list whose items line up in columns, under a row of headers in it or right above it.
 * @type {(list: Element) => Grid | null} */
export const gridOfBoxes = memo((list) => {
  const first = elementsOf(list).find((child) => !isGone(child) && child.childElementCount > 1);
  const rows = first ? rowsBeside(first) : [];
  const sample = rows.slice(0, 4);
  if (!first || !sample.every((row) => linesUpWith(row, cellsOf(first)))) return null;
  const grid = { head: list, body: list, footRows: [], copies: [], frozenParts: [] };
  const before = lineage(list, 3).find((branch) => branch.previousElementSibling)?.previousElementSibling;
  const parts = before && rectOf(before).height < 100 ? [before, ...drawnPartsOf(before)] : [];
  const header = parts.find((part) => linesUpWith(part, cellsOf(first)));
  if (header) return { ...grid, head: header, headRows: [header], bodyRows: rows };
  return startsWithPlainHeader(rows) ? { ...grid, headRows: rows.slice(0, 1), bodyRows: rows.slice(1) } : null;
});
