import { memo } from "../core/cache.js";
import { rectOf } from "../core/geometry.js";
import { positionOf } from "../core/style.js";
import { closest, parentOf } from "../core/tree.js";
import { wholeName } from "../dom/labels.js";
import { clipperAround } from "../dom/visibility.js";
import { headerText } from "./cells.js";
import { cellsOf, drawnPartsOf, isHeaderCell, layOut, rowBox } from "./markup.js";

/** @import { Grid, Line } from "./markup.js" */

/** `cell` is the lowest header cell over it. @typedef {{header: string, cell?: Element}} Column */

const EDGE_SLACK = 4;

/** The header cells over each column, from the top down. @param {Grid} grid @returns {Element[][]} */
function headerStacks({ headRows }) {
  const all = layOut(headRows).map((line) => Array.from(line.cells));
  const width = Math.max(0, ...all.map((cells) => cells.length));
  // A row that runs across the whole table is its title, or a group's heading.
  const named = all.filter((cells) => new Set(cells).size > 1);
  const lines = named.length ? named : all.slice(-1);
  const isDeclared = headRows.every((row) => row.localName === "tr" || cellsOf(row)[0]?.hasAttribute("aria-colindex"));
  if (!isDeclared) return stacksByPlace(lines.flat().flatMap((cell) => (cell ? withInnerHeaders(cell) : [])));
  return Array.from({ length: width }, (_, column) => [...new Set(lines.flatMap((cells) => cells[column] ?? []))]);
}

/** A group's header may hold those of its columns. @param {Element} cell */
function withInnerHeaders(cell) {
  return [cell, ...drawnPartsOf(cell).filter(isHeaderCell)];
}

/** @param {Element[]} cells */
function stacksByPlace(cells) {
  const isOver = (/** @type {Element} */ upper, /** @type {Element} */ lower) => {
    const [a, b] = [rectOf(upper), rectOf(lower)];
    const isStacked = parentOf(upper) !== parentOf(lower) && a.top < b.top - EDGE_SLACK;
    return isStacked && a.left < b.left + EDGE_SLACK && a.right > b.right - EDGE_SLACK;
  };
  const distinct = [...new Set(cells)];
  // A header that declares its span stands in the list once for each column.
  const lowest = cells.filter((cell) => !distinct.some((other) => isOver(cell, other)));
  const hasGroups = lowest.length < cells.length;
  if (hasGroups) lowest.sort((a, b) => rectOf(a).left - rectOf(b).left);
  return lowest.map((cell) => [...distinct.filter((other) => isOver(other, cell)), cell]);
}

/** The headers of several rows are joined by " / ". @type {(grid: Grid) => Column[]} */
export const columnsOf = memo((grid) => {
  const columns = headerStacks(grid).map((stack) => ({
    header: [...new Set(stack.map(headerText).filter(Boolean))].join(" / "),
    cell: stack.at(-1),
  }));
  for (const copy of grid.copies) {
    const theirs = columnsOf(copy);
    for (const [at, column] of columns.entries())
      column.header ||= theirs[placeInCopy(grid, copy, columns, at)]?.header ?? "";
  }
  return columns;
});

/** Which column of a copy stands for one of the grid's: that with the same header in its markup, or else by its side.
 * @param {Grid} grid @param {Grid} copy @param {Column[]} columns @param {number} at */
function placeInCopy(grid, copy, columns, at) {
  const theirs = columnsOf(copy);
  const words = columns[at]?.cell?.textContent?.trim();
  const alike = theirs.filter(({ cell }) => words && cell?.textContent?.trim() === words);
  if (alike.length === 1) return theirs.indexOf(alike[0]);
  return words && !alike.length && theirs.length ? -1 : at - shiftOfCopy(grid, copy, columns.length - theirs.length);
}

/** A copy holds the first columns or the last. @param {Grid} grid @param {Grid} copy @param {number} missing */
function shiftOfCopy(grid, copy, missing) {
  const clipper = clipperAround(grid.head);
  const left = Math.max(rectOf(grid.head).left, typeof clipper === "string" ? 0 : clipper.box.left);
  return rectOf(copy.head).left > left + 8 ? missing : 0;
}

/** How far down its own pane a row is, which holds even while a copy lags behind in scrolling. @param {Element} row */
export function depthOf(row) {
  const pane = closest(parentOf(row), (above) => above.scrollTop > 0 && above !== document.scrollingElement);
  return Math.round(rowBox(row).top + (pane?.scrollTop ?? 0));
}

const linesByDepth = memo((/** @type {Grid} */ copy) => {
  return new Map(layOut([...copy.bodyRows, ...copy.footRows]).map((line) => [depthOf(line.row), line]));
});

/** The cells that copies draw over one of the grid's. @param {Grid} grid @param {Line} line @param {number} column */
export function copiesOfCell(grid, line, column) {
  const depth = depthOf(line.row);
  return grid.copies.flatMap((copy) => {
    const twin = [0, 1, -1, 2, -2].map((off) => linesByDepth(copy).get(depth + off)).find(Boolean);
    if (!twin) return [];
    if (copy.headRows.length) return underHeaders(copy, twin)[placeInCopy(grid, copy, columnsOf(grid), column)] ?? [];
    return twin.cells[column - shiftOfCopy(grid, copy, line.cells.length - twin.cells.length)] ?? [];
  });
}

/** The columns that a cell fills from edge to edge. @param {Element} cell @param {Column[]} columns */
function columnsFilledBy(cell, columns) {
  const { left, right } = rectOf(cell);
  const boxes = columns.map((column) => column.cell && rectOf(column.cell));
  const level = boxes.flatMap((box, at) => (box?.width && Math.abs(box.left - left) < EDGE_SLACK ? at : []));
  // The columns that scroll pass under a frozen one.
  const isFrozen = (/** @type {Element | undefined} */ part) => !!part && positionOf(part) === "sticky";
  const starts = level.length > 1 ? level.filter((at) => isFrozen(columns[at].cell) === isFrozen(cell)) : level;
  if (starts.length !== 1) return null;
  let last = starts[0];
  for (let at = last + 1, edge = boxes[last]?.right ?? right; at < boxes.length; at++) {
    const box = boxes[at];
    if (!box?.width) continue;
    if (box.left < edge - EDGE_SLACK || box.right >= right + EDGE_SLACK) break;
    [last, edge] = [at, box.right];
  }
  return [starts[0], last];
}

/** A line's cells by column. Where the markup does not tie a cell to its header, its place on the screen does.
 * @param {Grid} grid @param {Line} line */
export function underHeaders(grid, { row, cells }) {
  const own = [...new Set(cells)].flatMap((cell) => cell ?? []);
  const isTied = row.localName === "tr" ? grid.head === grid.body : own[0]?.hasAttribute("aria-colindex");
  if (isTied) return cells;
  /** @type {Line["cells"]} */
  const placed = [];
  for (const cell of own) {
    if (!rectOf(cell).width) continue;
    const filled = columnsFilledBy(cell, columnsOf(grid));
    if (!filled && !cell.textContent?.trim() && !cell.firstElementChild) continue;
    if (!filled || placed[filled[0]]) return cells;
    for (let column = filled[0]; column <= filled[1]; column++) placed[column] = cell;
  }
  return placed;
}

/** A header of several rows answers to its whole name, or else to its lowest part.
 * @param {string[]} headers @param {string} wanted */
export function headersCalled(headers, wanted) {
  const test = wholeName(wanted);
  const tries = [
    headers.filter((header) => header === wanted),
    headers.filter(test),
    headers.filter((header) => test(header.split(" / ").at(-1) ?? "")),
  ];
  return tries.find((found) => found.length) ?? [];
}
