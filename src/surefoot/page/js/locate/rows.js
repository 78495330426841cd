// `row`: whether an element is in the row of that number, or in the last row, of its table or list.

import { memo } from "../core/cache.js";
import { onSameLine, rectOf } from "../core/geometry.js";
import { CONTROLS, FIELDS } from "../core/selectors.js";
import { closest, elementsOf, holds, lineage, parentOf, shapeOf } from "../core/tree.js";
import { isLayoutRow } from "../dom/containers.js";
import { fieldsIn } from "../dom/field-box.js";
import { paneOf } from "../dom/panes.js";
import { isRow } from "../dom/roles.js";
import { proseOf, textOf } from "../dom/text.js";
import { isSeen } from "../dom/visibility.js";
import { visualOf } from "../dom/visuals.js";
import { headersCalled } from "../tables/columns.js";
import { grids, headersOf } from "../tables/grids.js";
import { isFilledBy } from "../tables/loading.js";
import { inDrawnOrder, isTableRow, rowBox, startsWithPlainHeader } from "../tables/markup.js";
import { paneOfRows } from "../tables/row-panes.js";
import { cellsAcross, drawnLines } from "../tables/rows.js";
import { isVirtual } from "./virtual-lists.js";

/** @import { Grid, Line } from "../tables/markup.js" */

const LONGEST_WAY_TO_ROW = 8;

/** The rows of an element's list from the top, and which of them it is in. `skipped` rows come before these and are
 * not drawn; it is null if their number is unknown. @typedef {{rows: Element[], at: number, skipped: number | null,
 *   reachesEnd: boolean}} RowPlace */

const gridsByRow = memo(
  () =>
    new Map(
      grids(null).flatMap((grid) =>
        [grid, ...grid.copies, ...grid.frozenParts].flatMap(({ bodyRows }) => bodyRows.map((row) => [row, grid])),
      ),
    ),
);

/** The grid that an element is in, and the line of it. @param {Element} element */
export function lineOf(element) {
  for (const row of lineage(element).filter(isTableRow)) {
    const grid = gridsByRow(null).get(row);
    if (!grid || isLayoutRow(row)) continue;
    const { lines } = drawnLines(grid.body);
    const line = lines.find((one) => one.row === row) ?? lines.find((one) => onSameLine(rowBox(one.row), rowBox(row)));
    return line && { grid, line };
  }
  return undefined;
}

const recordsOf = memo((/** @type {Grid} */ grid) => {
  const isFilled = (/** @type {Line} */ { row }) => textOf(row) !== "" || row.querySelector(CONTROLS) !== null;
  const lines = drawnLines(grid.body).lines.filter(isFilled);
  if (!lines.length) return { rows: [], skipped: 0, reachesEnd: true };
  // Group headings, totals and "Add a line" run across columns, and hold no record.
  const width = (/** @type {Line} */ { cells }) => new Set(cells).size;
  const fullWidth = lines.reduce((most, one) => Math.max(most, width(one)), 0);
  const isRecord = (/** @type {Line} */ one) =>
    width(one) === fullWidth || (width(one) > 1 && one.row.querySelector(FIELDS) !== null);
  const rows = lines.filter(isRecord).map(({ row }) => row);
  const { before, after } = undrawnRowsAround(grid, lines);
  const firstIndex = Number(lines[0].row.getAttribute("aria-rowindex")) - grid.headRows.length;
  const skipped = before ? (firstIndex > 1 && rows.length === lines.length ? firstIndex - 1 : null) : 0;
  return { rows, skipped, reachesEnd: !after };
});

/** @param {Element} element @returns {RowPlace | undefined} */
function placeInGrid(element) {
  const found = lineOf(element);
  return found && { ...recordsOf(found.grid), at: recordsOf(found.grid).rows.indexOf(found.line.row) };
}

/** @param {Element} pane */
function isAtEnd(pane) {
  return pane.scrollTop + pane.clientHeight >= pane.scrollHeight - 2;
}

/** Whether a virtual grid keeps room for rows above and below those that it has drawn.
 * @param {Grid} grid @param {Line[]} lines */
function undrawnRowsAround(grid, lines) {
  const [first, last] = [lines[0], lines[lines.length - 1]].map(({ row }) => rowBox(row));
  const pane = paneOfRows(grid.body, lines[0].row);
  if (!pane) return { before: false, after: false };
  const isOwn = pane !== document.scrollingElement && isFilledBy(pane, grid.body);
  const top = isOwn ? rectOf(pane).top - pane.scrollTop : rectOf(grid.body).top;
  const bottom = isOwn ? top + pane.scrollHeight : rectOf(grid.body).bottom;
  const heightOf = (/** @type {Element[]} */ parts) =>
    parts.filter((part) => holds(isOwn ? pane : grid.body, part)).reduce((sum, part) => sum + rowBox(part).height, 0);
  // A header that is laid over the body leaves the body's own in place.
  const ownHead = grid.body.querySelectorAll(":scope > caption, :scope > thead > tr");
  const head = heightOf([...new Set([...grid.headRows, ...ownHead])]);
  return {
    before: pane.scrollTop > 0 && first.top - top - head > first.height * 0.9,
    after: !isAtEnd(pane) && bottom - last.bottom - heightOf(grid.footRows) > last.height * 0.9,
  };
}

/** Rows with no table around them are like boxes, one under another.
 * @param {Element} element @param {Set<Element>} holders all that holds a match @returns {RowPlace} */
function placeAmongBoxes(element, holders) {
  const fieldCount = (/** @type {Element} */ box) => fieldsIn(box).length;
  const captions = (/** @type {Element} */ box) => proseOf(box).join().replace(/\d/g, "");
  const isLike = (/** @type {Element} */ box, /** @type {Element} */ own) => {
    if (box.localName !== own.localName || !isSeen(box) || onSameLine(rectOf(box), rectOf(own))) return false;
    if (holders.has(box)) return true;
    const sharesClass =
      shapeOf(box) === shapeOf(own) || [...box.classList].some((name) => own.classList.contains(name));
    if (!element.matches(FIELDS)) return sharesClass && textOf(own) !== textOf(element);
    // The other fields of a form have captions of their own.
    return sharesClass && fieldCount(box) === fieldCount(own) && [captions(own), ""].includes(captions(box));
  };
  for (const own of lineage(visualOf(element), LONGEST_WAY_TO_ROW)) {
    const parent = parentOf(own);
    const rows = inDrawnOrder(parent ? elementsOf(parent).filter((box) => box === own || isLike(box, own)) : []);
    if (rows.length < 2) continue;
    if (!holders.has(rows[0]) && startsWithPlainHeader(rows)) rows.shift();
    const pane = paneOf(own);
    const at = rows.indexOf(own);
    if (!pane || !isVirtual(pane)) return { rows, at, skipped: 0, reachesEnd: true };
    return { rows, at, skipped: pane.scrollTop ? null : 0, reachesEnd: isAtEnd(pane) };
  }
  return { rows: [element], at: 0, skipped: 0, reachesEnd: true };
}

/** @param {Element[]} matches @param {number | "last"} row */
export function inRow(matches, row) {
  const isInGrid = new Map(matches.map((element) => [element, !!lineOf(element)]));
  // A filter above a table has no row, though it may have a column's name.
  const pool = [...isInGrid.values()].includes(true)
    ? matches.filter((element) => isInGrid.get(element))
    : matches.filter((element) => isSeen(visualOf(element)) && !closest(element, isRow));
  const holders = new Set(pool.flatMap((element) => lineage(element)));
  return pool.filter((element) => {
    const { rows, at, skipped, reachesEnd } = placeInGrid(element) ?? placeAmongBoxes(element, holders);
    if (at < 0) return false;
    return row === "last" ? reachesEnd && at === rows.length - 1 : skipped !== null && skipped + at + 1 === row;
  });
}

/** The cells of the columns with this header. @param {string} header */
export function cellsUnder(header) {
  return grids(null).flatMap((grid) => {
    const headers = headersOf(grid);
    const columns = headersCalled(headers, header).map((one) => headers.indexOf(one));
    const lines = columns.length ? drawnLines(grid.body).lines : [];
    return lines.flatMap((line) => columns.flatMap((column) => cellsAcross(grid, line)[column] ?? []));
  });
}
