// Reading the rows that a table or a list of cards has drawn right now.

import { memo } from "../core/cache.js";
import { positionOf } from "../core/style.js";
import { closest, holds, parentOf } from "../core/tree.js";
import { paneOf } from "../dom/panes.js";
import { gridOfBoxes } from "./box-grids.js";
import { cardsIn, readCards } from "./cards.js";
import { cellText, linkIn, NO_DATA, SAYS_LOADING } from "./cells.js";
import { columnsOf, copiesOfCell, underHeaders } from "./columns.js";
import { isEmptyList } from "./empty-lists.js";
import { sideBySide } from "./frozen-columns.js";
import { gridOf } from "./grids.js";
import { isHeaderCell, layOut, rowBox } from "./markup.js";
/** @import { Grid, Line, ReadRow, RowKind, Sheet } from "./markup.js" */

/** @param {Element} table */
export function gridAt(table) {
  return gridOf(table) ?? gridOfBoxes(table);
}

/** Whether a row stays put while the others scroll.
 * @param {Element} row @param {Element} table @param {Element} pane */
function isPinnedRow(row, table, pane) {
  const holder = closest(row, (above) => above === pane || above === table || positionOf(above) === "sticky");
  return (holder !== pane && holder !== table) || !holds(pane, row);
}

/** The lines that scroll, and those that a grid pins above and below them.
 * @type {(table: Element) => {lines: Line[], above: Line[], below: Line[]}} */
export const drawnLines = memo((table) => {
  const grid = gridAt(table);
  if (!grid)
    return {
      lines: (isEmptyList(table) ? [] : cardsIn(table)).map((row) => ({ row, cells: [] })),
      above: [],
      below: [],
    };
  const rows = grid.bodyRows;
  const groups = [...Map.groupBy(rows, parentOf).values()].sort((a, b) => b.length - a.length);
  const pane = groups.length > 1 && rows[0].localName !== "tr" ? paneOf(groups[0][0]) : null;
  const isPinned = (/** @type {Element} */ row) => pane !== null && isPinnedRow(row, table, pane);
  const pinned = new Set(pane && !isPinned(groups[0][0]) ? groups.filter(([row]) => isPinned(row)).flat() : []);
  const middle = pane ? pane.getBoundingClientRect().top + pane.clientHeight / 2 : 0;
  const above = [...pinned].filter((row) => rowBox(row).top < middle);
  const below = [...pinned].filter((row) => !above.includes(row));
  const lines = layOut(rows.filter((row) => !pinned.has(row)));
  return { lines, above: layOut(above), below: [...layOut(below), ...layOut(grid.footRows)] };
});

/** @param {Line["cells"]} cells @param {string[]} texts @param {string[]} headers @returns {RowKind} */
function kindOfRow(cells, texts, headers) {
  const filledCells = new Set(cells.filter((_, column) => texts[column]));
  if (!filledCells.size) return "blank";
  const width = Math.max(headers.length, cells.length);
  if (texts.every((text) => !text || SAYS_LOADING.test(text)) && (width > 1 || /…|\.\.\./.test(texts[0])))
    return "loading";
  if (width > 1 && headers.some(Boolean) && headers.every((header, column) => header === (texts[column] ?? "")))
    return "notice";
  const [filledCell] = filledCells;
  if (filledCells.size > 1 || !filledCell) return "data";
  const span = cells.filter((cell) => cell === filledCell).length;
  const isAlone = cells.every((cell) => cell === filledCell);
  if (isAlone && NO_DATA.test(texts[cells.indexOf(filledCell)])) return "notice";
  const coversAll = headers.every((header, column) => !header || cells[column] === filledCell) && span > width / 2;
  const leads = cells[0] === filledCell && span >= width - 1 && (span > 2 || isHeaderCell(filledCell));
  return (span > 1 && (coversAll || leads)) || (width > 1 && isAlone && isHeaderCell(filledCell)) ? "banner" : "data";
}

/** For each row of a grid, the line that each of its frozen parts draws beside it. */
const linesInFrozenParts = memo((/** @type {Grid} */ grid) => {
  const theirs = grid.frozenParts.map((frozenPart) => layOut([...frozenPart.bodyRows, ...frozenPart.footRows]));
  return new Map([...grid.bodyRows, ...grid.footRows].map((row, at) => [row, theirs.map((lines) => lines[at])]));
});

/** @param {Grid} grid @param {Line} line */
export function cellsAcross(grid, line) {
  if (!grid.frozenParts.length) return Array.from(underHeaders(grid, line));
  return sideBySide(grid).flatMap((part) => {
    const own = part === grid ? line : linesInFrozenParts(grid).get(line.row)?.[grid.frozenParts.indexOf(part)];
    const cells = own ? underHeaders(part, own) : [];
    return columnsOf(part).map((_, at) => cells[at]);
  });
}

/** @param {Grid} grid @param {Line} line @param {string[]} headers @param {boolean} withLinks @returns {ReadRow} */
function readLine(grid, line, headers, withLinks) {
  const cells = cellsAcross(grid, line);
  /** @type {string[]} */
  const links = [];
  const texts = cells.map((cell, column) => {
    let [source, text] = [cell, cell ? cellText(cell, !!headers[column]) : ""];
    for (const copy of text || !grid.copies.length ? [] : copiesOfCell(grid, line, column)) {
      if (!text) [source, text] = [copy, cellText(copy, !!headers[column])];
    }
    if (withLinks) links.push(source ? linkIn(source) : "");
    return text;
  });
  return { row: line.row, kind: kindOfRow(cells, texts, headers), texts, links };
}

/** @param {Element} table @param {Line[]} lines @param {boolean} withLinks @returns {Sheet} */
export function readSheet(table, lines, withLinks) {
  const grid = gridAt(table);
  if (!grid) return readCards(lines, withLinks);
  const columns = sideBySide(grid).flatMap(columnsOf);
  const headers = columns.map((column) => column.header);
  const rows = lines.map((line) => readLine(grid, line, headers, withLinks));
  const width = rows.reduce((most, row) => Math.max(most, row.kind === "data" ? row.texts.length : 0), columns.length);
  return { columns: Array.from({ length: width }, (_, at) => columns[at] ?? { header: "" }), rows };
}
