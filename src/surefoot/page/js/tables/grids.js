// The tables of a page as a person sees them: a kit may draw one as a header, a body, a footer and fixed columns.
import { memo } from "../core/cache.js";
import { hasArea, overlap, rectOf } from "../core/geometry.js";
import { squashed } from "../core/matching.js";
import { TABLES } from "../core/selectors.js";
import { styleOf } from "../core/style.js";
import { areNearInTree, closest, holds, lineage, parentOf, queryAll } from "../core/tree.js";
import { textOf } from "../dom/text.js";
import { isRendered } from "../dom/visibility.js";
import { drawnBodyUnder, rowTablesAfter } from "./box-grids.js";
import { headerText } from "./cells.js";
import { columnsOf } from "./columns.js";
import { isFrozenPartOf, sideBySide, widestFirst } from "./frozen-columns.js";
import { cellsOf, isHeaderCell, isTableCell, partsOutsideCells, rowsOf, startsWithPlainHeader } from "./markup.js";
import { windowOn } from "./row-panes.js";

/** @import { Grid } from "./markup.js" */

const WIDEST_SEAM = 24;

/** @param {Element} row */
function isHeadRow(row) {
  if (parentOf(row)?.localName === "thead") return true;
  const cells = cellsOf(row);
  const namesColumn = (/** @type {Element} */ cell) => isHeaderCell(cell) && cell.getAttribute("scope") !== "row";
  return cells.some(namesColumn) && cells.every((cell) => namesColumn(cell) || !cell.textContent?.trim());
}

/** The rows at the top that name the columns. @param {Element[]} rows */
function headRowsAmong(rows) {
  const declared = rows.slice(0, 50).filter((row) => parentOf(row)?.localName === "thead");
  if (declared.length) return declared;
  if (rows[0]?.localName !== "tr") {
    const named = rows.filter(isHeadRow);
    const groups = new Set(named.map(parentOf));
    // A row of filters shares the header's group.
    const hasOwnGroup = rows.some((row) => !groups.has(parentOf(row)));
    const withFilters = rows.filter((row) => groups.has(parentOf(row)));
    return hasOwnGroup && withFilters.length <= named.length * 2 && withFilters.every(isHeadOrFilter)
      ? withFilters
      : named;
  }
  // A title or a pager may run across the table above its header.
  const start = Math.max(
    0,
    rows.slice(0, 4).findIndex((row) => cellsOf(row).length > 1),
  );
  if (!isHeadRow(rows[start])) return start || !isHeadRow(rows[0]) ? [] : rows.slice(0, 1);
  let end = start + 1;
  const goesOn = (/** @type {Element} */ row) => isHeadRow(row) && cellsOf(row).filter(isHeaderCell).length > 1;
  while (end < rows.length && goesOn(rows[end])) end++;
  return rows.slice(0, end);
}

/** @param {Element} row */
function isHeadOrFilter(row) {
  return isHeadRow(row) || row.querySelector("input:not([type=checkbox]), select") !== null;
}

/** @param {Element} table @returns {Grid} */
function gridOfElement(table) {
  const rows = rowsOf(table);
  const headRows = rows.length ? headRowsAmong(rows) : [];
  const isFoot = (/** @type {Element} */ row) => parentOf(row)?.localName === "tfoot";
  const rest = rows.filter((row) => !headRows.includes(row));
  const bodyRows = rest.filter((row) => !isFoot(row));
  return { head: table, body: table, headRows, bodyRows, footRows: rest.filter(isFoot), copies: [], frozenParts: [] };
}

/** @param {Element} upper @param {Element} lower */
function isRightUnder(upper, lower) {
  const [above, below] = [windowOn(upper, lower), windowOn(lower, upper)];
  const isInLine = Math.min(Math.abs(above.left - below.left), Math.abs(above.right - below.right)) < WIDEST_SEAM;
  const touches = isInLine && Math.abs(below.top - above.bottom) < WIDEST_SEAM;
  return touches && areNearInTree(upper, lower) && !hasWordsBetween(upper, lower);
}

/** @param {Element} upper @param {Element} lower */
function hasWordsBetween(upper, lower) {
  const branch = lineage(upper).findLast((above) => !holds(above, lower));
  let node = branch?.nextSibling;
  for (; node && !(node instanceof Element && holds(node, lower)); node = node.nextSibling) {
    const words =
      node instanceof Element ? !node.querySelector(TABLES) && textOf(node) : node instanceof Text && node.data.trim();
    if (words) return true;
  }
  return false;
}

/** @param {Grid} header @param {Grid} other */
function isBodyOf(header, other) {
  if (!isRendered(header.head))
    return !isRendered(other.body) && !other.headRows.length && areNearInTree(header.head, other.body);
  if (!isRendered(other.body)) return false;
  // The body may keep a header of its own, blank or tucked away under the one that is shown.
  const wordsOf = (/** @type {Grid} */ grid) => grid.headRows.map((row) => squashed(row.textContent ?? "")).join("");
  const fits = wordsOf(other) === wordsOf(header) || other.headRows.every((row) => !cellsOf(row).some(headerText));
  const isOverlaid = liesOver(header.head, other.head) && areNearInTree(header.head, other.head);
  return fits && ((isOverlaid && other.bodyRows.length > 0) || isRightUnder(header.head, other.body));
}

/** @param {Element} one @param {Element} other */
function liesOver(one, other) {
  return hasArea(overlap(windowOn(one, other), windowOn(other, one)));
}

/** Gives a table that is only a header the body and the footer that are drawn under it.
 * @param {Grid} header @param {Grid[]} later those nearby @param {Grid[]} all
 * @returns {Grid[]} the parts that it took */
function takeBody(header, later, all) {
  const body = later.find((other) => isBodyOf(header, other));
  if (!body) {
    Object.assign(header, drawnBodyUnder(header));
    return [];
  }
  const more = rowTablesAfter(body, all.slice(all.indexOf(body) + 1));
  if (more.length) {
    const around = closest(body.body, (above) => holds(above, more[more.length - 1].body));
    Object.assign(header, { body: around, bodyRows: [body, ...more].flatMap(({ bodyRows }) => bodyRows) });
    return [body, ...more];
  }
  Object.assign(header, { body: body.body, bodyRows: body.bodyRows, footRows: body.footRows });
  const rowsIn = (/** @type {Grid} */ part) => [...part.headRows, ...part.bodyRows, ...part.footRows];
  const isFooter = (/** @type {Grid} */ other) =>
    other !== body &&
    !other.head.querySelector("thead") &&
    rowsIn(other).length < 4 &&
    Math.abs(rectOf(other.body).width - rectOf(body.body).width) < WIDEST_SEAM &&
    isRightUnder(body.body, other.body);
  const footer = later.find(isFooter);
  if (footer) header.footRows = rowsIn(footer);
  return footer ? [body, footer] : [body];
}

/** Whether `other` lies on top of the grid and starts level with its header or its body.
 * @param {Grid} grid @param {Grid} other */
function isCopyOf(grid, other) {
  if (!isRendered(grid.body) || !isRendered(other.body) || !areNearInTree(grid.body, other.body)) return false;
  if (styleOf(grid.body).visibility !== styleOf(other.body).visibility) return false;
  const theirs = windowOn(other.head, grid.head);
  return [grid.head, grid.body].some((part) => {
    const ours = windowOn(part, other.head);
    const common = overlap(ours, theirs);
    return Math.abs(ours.top - theirs.top) < 4 && common.right - common.left > 8;
  });
}

/** A native table that only lays out part of a grid is not a table of its own. @param {Element} table */
function isPartOfGrid(table) {
  const around = closest(parentOf(table), (above) => above.matches(TABLES) || isTableCell(above));
  return around !== null && !isTableCell(around) && !wrapsTables(around);
}

/** A kit may give the role of a grid to the box around all the tables that it draws. */
const wrapsTables = memo((/** @type {Element} */ grid) => {
  const isNative = (/** @type {Element} */ part) => part.localName === "table";
  return !isNative(grid) && partsOutsideCells(grid, isNative).length > 1;
});

/** @type {(_: null) => Grid[]} */
export const grids = memo(() => {
  const all = queryAll(TABLES)
    .filter((table) => !isPartOfGrid(table) && !wrapsTables(table))
    .map(gridOfElement);
  /** @type {Set<Grid>} */
  const taken = new Set();
  const after = (/** @type {number} */ at) => all.slice(at + 1, at + 12).filter((grid) => !taken.has(grid));
  all.forEach((grid, at) => {
    if (taken.has(grid)) return;
    // A header that is laid over its body may come after it.
    const under = all
      .slice(Math.max(0, at - 4), at)
      .filter((other) => !taken.has(other) && other.head === other.body && liesOver(grid.head, other.body));
    if (grid.headRows.length && !grid.bodyRows.length)
      for (const part of takeBody(grid, [...under, ...after(at)], all)) taken.add(part);
    else if (!grid.headRows.length && startsWithPlainHeader(grid.bodyRows)) grid.headRows = grid.bodyRows.splice(0, 1);
  });
  all.forEach((grid, at) => {
    if (taken.has(grid) || !grid.headRows.length) return;
    grid.copies = after(at).filter((other) => isCopyOf(grid, other));
    for (const copy of grid.copies) taken.add(copy);
  });
  for (const grid of widestFirst(all)) {
    if (taken.has(grid) || !grid.headRows.length) continue;
    const at = all.indexOf(grid);
    const near = all.slice(Math.max(0, at - 6), at + 7).filter((other) => other !== grid && !taken.has(other));
    grid.frozenParts = near.filter((other) => !other.frozenParts.length && isFrozenPartOf(grid, other));
    for (const frozenPart of grid.frozenParts) taken.add(frozenPart);
  }
  return all.filter(
    (grid) => !taken.has(grid) && (grid.headRows.length || grid.bodyRows.length || isEmptied(grid.body)),
  );
});

/** @param {Element} table */
function isEmptied(table) {
  return table.matches("[aria-label], [aria-labelledby], :has(> caption)");
}

/** @param {Element} element */
export function gridOf(element) {
  return grids(null).find((grid) => grid.body === element || grid.head === element) ?? null;
}

/** @param {Grid} grid */
export function headersOf(grid) {
  return sideBySide(grid)
    .flatMap(columnsOf)
    .map((column) => column.header);
}
