// The structure of tables: native ones, ARIA grids, and those that a kit splits into several.
import { closest, displayOf, elementsOf, holds, lineage, memo, parentOf, queryAll, rectOf, styleOf } from "./dom.js";
import { CELL_ROLES, roleOf, TABLE_ROLES } from "./roles.js";
import { iconText, isIconFont, linesOf } from "./text.js";
import { isGone, isRendered, isSeen } from "./visibility.js";
import { collapse, hasWords } from "./words.js";

/** `copies` are the tables that draw its fixed columns.
 * @typedef {{head: Element, body: Element, headRows: Element[], bodyRows: Element[], footRows: Element[],
 *   copies: Element[]}} Grid */

/** @param {Element} element */
function isTable(element) {
  return element.localName === "table" || TABLE_ROLES.has(roleOf(element));
}

/** @param {Element} element */
function isRowElement(element) {
  return element.localName === "tr" || element.getAttribute("role") === "row";
}

/** @param {Element} element */
function isCell(element) {
  return element.localName === "td" || element.localName === "th" || CELL_ROLES.has(roleOf(element));
}

/** @param {Element} top @param {(element: Element) => boolean} test @param {Element[]} [into] */
function topmost(top, test, into = []) {
  for (const child of elementsOf(top)) {
    if (test(child)) into.push(child);
    else if (!isCell(child)) topmost(child, test, into);
  }
  return into;
}

export const cellsOf = memo((/** @type {Element} */ row) => {
  const cells = topmost(row, isCell);
  return (cells.length ? cells : elementsOf(row)).filter((cell) => displayOf(cell) !== "none");
});

/** @param {Element} row */
function isDrawnRow(row) {
  return (
    !isGone(row) && styleOf(row).visibility === "visible" && (rectOf(row).height > 1 || displayOf(row) === "contents")
  );
}

export const rowsOf = memo((/** @type {Element} */ table) => {
  const all = topmost(table, isRowElement);
  // A hidden table is still a candidate, so that it can be reported as hidden.
  const rows = isRendered(table) ? all.filter(isDrawnRow) : all;
  const isPlaced = rows.some((row, at) => at < 3 && styleOf(row).position === "absolute");
  return isPlaced ? rows.sort((a, b) => rectOf(a).top - rectOf(b).top || rectOf(a).left - rectOf(b).left) : rows;
});

/** @param {Element} row */
function isHeadRow(row) {
  if (row.parentElement?.localName === "thead") return true;
  const cells = cellsOf(row);
  const isHeader = (/** @type {Element} */ cell) => cell.localName === "th" || roleOf(cell) === "columnheader";
  return (
    cells.some(isHeader) &&
    cells.every(
      (cell) =>
        isHeader(cell) || (!cell.textContent?.trim() && !cell.querySelector("input:not([type=checkbox]), select")),
    )
  );
}

/** Old pages make a header of ordinary cells, in bold or on another ground. @param {Element[]} rows */
function startsWithPlainHeader(rows) {
  if (rows.length < 2 || cellsOf(rows[0]).length < 2) return false;
  const look = (/** @type {Element} */ row) => {
    const cell = cellsOf(row).at(-1) ?? row;
    return `${styleOf(cell.querySelector("b, strong") ?? cell).fontWeight} ${styleOf(cell).backgroundColor} ${styleOf(row).backgroundColor}`;
  };
  const hasFigures = cellsOf(rows[0]).some((cell) => /^[\d\s.,-]+$/.test(cell.textContent?.trim() || "-x"));
  return !hasFigures && rows.slice(1, 4).every((row) => look(row) !== look(rows[0]));
}

/** @param {Element} table @returns {Grid} */
function plainGrid(table) {
  const rows = rowsOf(table);
  const isFoot = (/** @type {Element} */ row) => row.parentElement?.localName === "tfoot";
  let count = 0;
  while (count < rows.length && isHeadRow(rows[count])) count++;
  const rest = rows.slice(count);
  return {
    head: table,
    body: table,
    headRows: rows.slice(0, count),
    bodyRows: rest.filter((row) => !isFoot(row)),
    footRows: rest.filter(isFoot),
    copies: [],
  };
}

/** @param {Grid} header @param {Grid[]} later */
function joinParts(header, later) {
  const top = rectOf(header.head);
  const wrapper = lineage(parentOf(header.head), 5).find((above) => later.some((grid) => holds(above, grid.body)));
  const parts = later.filter((grid) => wrapper && holds(wrapper, grid.body));
  const [body] = parts;
  const width = (/** @type {Element[]} */ rows) => Math.max(0, ...rows.slice(0, 5).map((row) => cellsOf(row).length));
  if (!body || body.headRows.length) return [];
  const pane =
    closest(body.body, (above) => styleOf(above).overflowY !== "visible" && !holds(above, header.head)) ?? body.body;
  const isBelow = Math.abs(rectOf(pane).top - top.bottom) < 24 || Math.abs(rectOf(body.body).top - top.bottom) < 24;
  if (!isBelow && isRendered(body.body)) return [];
  Object.assign(header, { body: body.body, bodyRows: body.bodyRows, footRows: body.footRows });
  const used = [body];
  for (const grid of parts.slice(1)) {
    const box = rectOf(grid.body);
    const isFooter =
      !grid.headRows.length && Math.abs(box.left - top.left) < 4 && Math.abs(box.top - rectOf(pane).bottom) < 24;
    const isCopy =
      !isFooter && (!isRendered(grid.body) || (box.top < rectOf(pane).bottom - 2 && box.left < rectOf(pane).right));
    if (isFooter && width([...grid.bodyRows, ...grid.footRows]) > 1)
      header.footRows = [...grid.bodyRows, ...grid.footRows];
    else if (isCopy) header.copies.push(grid.body);
    else if (grid.bodyRows.length > 1 || box.top > rectOf(pane).bottom + 60) break;
    used.push(grid);
  }
  return used;
}

/** @type {(_: null) => Grid[]} */
export const grids = memo(() => {
  const tables = queryAll("table, [role=table], [role=grid], [role=treegrid]");
  // A native table that only lays out part of a grid is not a table of its own.
  const isPart = (/** @type {Element} */ table) => {
    const around = closest(parentOf(table), (above) => isTable(above) || isCell(above));
    return around !== null && !isCell(around);
  };
  const all = tables.filter((table) => !isPart(table)).map(plainGrid);
  const used = new Set();
  all.forEach((grid, at) => {
    if (used.has(grid)) return;
    if (grid.headRows.length && !grid.bodyRows.length)
      for (const part of joinParts(grid, all.slice(at + 1, at + 10))) used.add(part);
    else if (!grid.headRows.length && startsWithPlainHeader(grid.bodyRows)) grid.headRows = grid.bodyRows.splice(0, 1);
  });
  return all.filter((grid) => !used.has(grid) && grid.headRows.length + grid.bodyRows.length > 0);
});

/** @param {Element} element */
export function gridOf(element) {
  return grids(null).find((grid) => grid.body === element || grid.head === element) ?? null;
}

/** Each row as one cell for each column; a merged cell stands in every place that it covers.
 * @param {Element[]} rows @returns {(Element | undefined)[][]} */
export function layOut(rows) {
  /** @type {(Element | undefined)[][]} */
  const places = [];
  /** @type {{cell: Element, left: number, group: Node | null}[]} */
  const hanging = [];
  rows.forEach((row, index) => {
    const previous = rows[index - 1];
    // Pinned columns come as separate rows at the same height.
    const continues =
      previous &&
      row.localName !== "tr" &&
      previous.parentNode !== row.parentNode &&
      Math.abs(rectOf(previous).top - rectOf(row).top) < 1 &&
      rectOf(row).height > 0;
    if (!continues) {
      // A span counts hidden rows too.
      const passed =
        row instanceof HTMLTableRowElement && previous instanceof HTMLTableRowElement && hanging.length
          ? row.rowIndex - previous.rowIndex
          : 1;
      places.push(
        Array.from(hanging, (span) => {
          if (!span) return undefined;
          span.left -= passed;
          return span.left >= 0 && span.group === row.parentNode ? span.cell : undefined;
        }),
      );
      if (!places[places.length - 1].some(Boolean)) hanging.length = places[places.length - 1].length = 0;
    }
    const line = places[places.length - 1];
    let column = continues ? line.length : 0;
    for (const cell of cellsOf(row)) {
      while (line[column]) column++;
      const isNative = cell instanceof HTMLTableCellElement;
      const across = isNative ? cell.colSpan : Number(cell.getAttribute("aria-colspan")) || 1;
      const down = isNative ? cell.rowSpan || rows.length : Number(cell.getAttribute("aria-rowspan")) || 1;
      for (let step = 0; step < across; step++, column++) {
        line[column] = cell;
        if (down > 1) hanging[column] = { cell, left: down - 1, group: row.parentNode };
      }
    }
  });
  return places;
}

/** @param {Element} cell */
export function headerText(cell) {
  const isGadget = (/** @type {Element} */ part) => part.matches("select, [role=combobox], sup") || isIconFont(part);
  const text = linesOf(cell, { anyColumn: true, instead: (part) => (isGadget(part) ? "" : undefined) }).join(" ");
  const plain = collapse(text.replace(/[\p{Co}▲▼△▽↑↓⇅↕▴▾]/gu, ""));
  if (hasWords(plain) || cell.querySelector("input")) return plain;
  return (
    plain || ([cell, ...queryAll("img, [title], [aria-label]", cell)].filter(isSeen).map(iconText).find(Boolean) ?? "")
  );
}

/** The cell of a copy that is drawn in place of a blank one. @param {Grid} grid @param {Element} cell */
export function copyOf(grid, cell) {
  const row = /** @type {HTMLTableRowElement} */ (cell.parentElement);
  for (const copy of grid.copies) {
    const twin = rowsOf(copy).find((other) => Math.abs(rectOf(other).top - rectOf(row).top) < 3);
    const found = twin && cellsOf(twin).length === cellsOf(row).length && cellsOf(twin)[cellsOf(row).indexOf(cell)];
    if (found && linesOf(found).length) return found;
  }
  return null;
}

/** One for each column; those of several rows are joined by " / ". @param {Grid} grid */
export function headersOf(grid) {
  const all = layOut(grid.headRows);
  const width = Math.max(0, ...all.map((line) => line.length));
  // A row that spans the whole table is its title.
  const lines = all.filter((line, at) => at === all.length - 1 || width < 2 || new Set(line).size > 1);
  const textIn = (/** @type {Element} */ cell) => headerText(cell) || headerText(copyOf(grid, cell) ?? cell);
  return Array.from({ length: width }, (_, column) =>
    [...new Set(lines.flatMap((line) => line[column] ?? []))].map(textIn).filter(Boolean).join(" / "),
  );
}
