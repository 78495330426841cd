import { memo } from "../core/cache.js";
import { rectOf } from "../core/geometry.js";
import { displayOf, positionOf, styleOf } from "../core/style.js";
import { elementsOf, parentOf } from "../core/tree.js";
import { CELL_ROLES, roleOf } from "../dom/roles.js";
import { isGone, isRendered } from "../dom/visibility.js";

/** One line of a table, with a cell for each column. `row` is the first of the elements that draw it.
 * @typedef {{row: Element, cells: (Element | undefined)[]}} Line */
/** `copies` draw its fixed columns once more, on top of it.
 * `frozenParts` hold frozen columns beside it.
 * @typedef {{head: Element, body: Element, headRows: Element[], bodyRows: Element[], footRows: Element[],
 *   copies: Grid[], frozenParts: Grid[]}} Grid */
/** A "banner" runs across the table, like a group's heading; a "notice" says that there are no rows.
 * @typedef {"data" | "blank" | "banner" | "notice" | "loading"} RowKind */
/** @typedef {{row: Element, kind: RowKind, texts: string[], links: string[]}} ReadRow */
/** `key` stays the same from page to page. @typedef {{key?: string, header: string, cell?: Element}} SheetColumn */
/** @typedef {{columns: SheetColumn[], rows: ReadRow[]}} Sheet */

/** @param {Element} element */
export function isTableRow(element) {
  return element.localName === "tr" || element.getAttribute("role") === "row";
}

/** @param {Element} element */
export function isTableCell(element) {
  return element.localName === "td" || element.localName === "th" || CELL_ROLES.has(roleOf(element));
}

/** @param {Element} cell */
export function isHeaderCell(cell) {
  return cell.localName === "th" || roleOf(cell) === "columnheader";
}

/** The outermost parts that pass the test, outside any cell.
 * @param {Element} top @param {(element: Element) => boolean} test @param {Element[]} [into] */
export function partsOutsideCells(top, test, into = []) {
  for (const child of elementsOf(top)) {
    if (test(child)) into.push(child);
    else if (!isTableCell(child)) partsOutsideCells(child, test, into);
  }
  return into;
}

/** Unlike `queryAll`, this costs no more than the element is large.
 * @param {Element} top @param {(element: Element) => boolean} [isSkipped] @param {Element[]} [into] */
export function drawnPartsOf(top, isSkipped, into = []) {
  for (const child of elementsOf(top)) {
    if (isSkipped?.(child) || isGone(child)) continue;
    into.push(child);
    drawnPartsOf(child, isSkipped, into);
  }
  return into;
}

/** An empty box among the cells keeps the place of a fixed column. @param {Element} row @param {Element[]} marked */
function withPlaceholders(row, marked) {
  const children = elementsOf(row);
  if (children.length <= marked.length || marked[0].hasAttribute("aria-colindex")) return marked;
  if (marked.some((cell) => parentOf(cell) !== row)) return marked;
  // Virtual columns may be plain boxes, laid over one blank cell that keeps their room.
  const laidOver = children.filter(
    (child) => !isTableCell(child) && positionOf(child) === "absolute" && rectOf(child).width > 20 && child.textContent,
  );
  if (laidOver.length)
    return children.filter((child) => laidOver.includes(child) || (isTableCell(child) && child.textContent));
  return children.filter((child) => isTableCell(child) || (!child.firstElementChild && rectOf(child).width > 20));
}

export const cellsOf = memo((/** @type {Element} */ row) => {
  const marked = partsOutsideCells(row, isTableCell);
  const cells = (marked.length ? withPlaceholders(row, marked) : elementsOf(row)).filter(
    (cell) => displayOf(cell) !== "none",
  );
  const isPlaced = row.localName !== "tr" && cells.every((cell) => positionOf(cell) === "absolute");
  return isPlaced ? cells.sort((a, b) => rectOf(a).left - rectOf(b).left) : cells;
});

/** A row of a CSS grid has no box of its own. @param {Element} row */
export function rowBox(row) {
  const box = rectOf(row);
  return box.height || row.localName === "tr" ? box : rectOf(cellsOf(row)[0] ?? row);
}

/** @param {Element} row */
function isDrawnRow(row) {
  if (isGone(row) || styleOf(row).visibility !== "visible") return false;

  return rowBox(row).height > 1;
}

/** From top to bottom. @type {(table: Element) => Element[]} */
export const rowsOf = memo((table) => {
  const all = partsOutsideCells(table, isTableRow);
  // A hidden table is still a candidate, so that it can be reported as hidden.
  if (!isRendered(table)) return all;
  const rows = all.filter(isDrawnRow);
  const flows = rows.every((row) => row.localName === "tr") && styleOf(rows.at(-1) ?? table).position !== "absolute";
  return flows ? rows : inDrawnOrder(rows);
});

/** A virtual grid reuses its rows in any order. @param {Element[]} rows */
export function inDrawnOrder(rows) {
  return rows.sort((a, b) => Math.round(rowBox(a).top - rowBox(b).top) || rowBox(a).left - rowBox(b).left);
}

/** Pinned columns come as separate rows at the same height. @param {Element} row @param {Element} previous */
function continuesLine(row, previous) {
  if (row.localName === "tr" || parentOf(previous) === parentOf(row)) return false;
  if (row.getAttribute("aria-rowindex") !== previous.getAttribute("aria-rowindex")) return false;
  return Math.abs(rowBox(previous).top - rowBox(row).top) < 1 && rowBox(row).height > 0;
}

/** Each row's place among all the rows of its group, since a span counts hidden rows too. */
const placesInGroup = memo(
  (/** @type {Element} */ group) => new Map(partsOutsideCells(group, isTableRow).map((row, place) => [row, place])),
);

/** @param {Element} row */
function placeInGroup(row) {
  return placesInGroup(parentOf(row) ?? row).get(row) ?? 0;
}

/** @param {Element} cell */
function spansOf(cell) {
  const isNative = cell instanceof HTMLTableCellElement;
  const [across, down] = isNative ? [cell.colSpan, cell.rowSpan || Number.POSITIVE_INFINITY] : [1, 1];
  return [Number(cell.getAttribute("aria-colspan")) || across, Number(cell.getAttribute("aria-rowspan")) || down];
}

/** @typedef {{cell: Element, column: number, last: number, group: Element | null}} RowSpan */

/** Sets a line's cells in the columns that cells from above leave free, and adds those that reach further down.
 * @param {Element[]} rows the parts of one line @param {RowSpan[]} rowSpans */
function cellsByColumn(rows, rowSpans) {
  /** @type {Line["cells"]} */
  const cells = [];
  for (const { cell, column } of rowSpans) cells[column] = cell;
  let column = 0;
  for (const row of rows) {
    for (const cell of cellsOf(row)) {
      while (cells[column]) column++;
      if (row.localName !== "tr") column = (Number(cell.getAttribute("aria-colindex")) || column + 1) - 1;
      const [across, down] = spansOf(cell);
      for (const end = column + across; column < end; column++) {
        cells[column] = cell;
        if (down > 1) rowSpans.push({ cell, column, last: placeInGroup(row) + down - 1, group: parentOf(row) });
      }
    }
  }
  return cells;
}

/** Most looks at a long table need only its rows, so the cells are laid out when they are asked for. */
class LineOnItsOwn {
  /** @type {Line["cells"] | undefined} */ #cells;

  /** @param {Element[]} rows */
  constructor(rows) {
    this.rows = rows;
    this.row = rows[0];
  }

  get cells() {
    this.#cells ??= cellsByColumn(this.rows, []);
    return this.#cells;
  }
}

/** A merged cell stands in every place that it covers. @param {Element[]} rows @returns {Line[]} */
export function layOut(rows) {
  /** @type {Element[][]} */
  const lines = [];
  for (const [at, row] of rows.entries()) {
    if (at > 0 && continuesLine(row, rows[at - 1])) lines[lines.length - 1].push(row);
    else lines.push([row]);
  }
  if (!rows.some((row) => row.querySelector("[rowspan], [aria-rowspan]")))
    return lines.map((parts) => new LineOnItsOwn(parts));
  /** @type {RowSpan[]} */
  let rowSpans = [];
  return lines.map((parts) => {
    const [row] = parts;
    rowSpans = rowSpans.filter(({ group, last }) => group === parentOf(row) && placeInGroup(row) <= last);
    return { row, cells: cellsByColumn(parts, rowSpans) };
  });
}

/** Old pages make a header of ordinary cells, in bold or on another background. @param {Element[]} rows */
export function startsWithPlainHeader(rows) {
  if (rows.length < 2 || cellsOf(rows[0]).length < 2) return false;
  const look = (/** @type {Element} */ row) => {
    const cell = cellsOf(row).at(-1) ?? row;
    const { fontWeight } = styleOf(cell.querySelector("b, strong") ?? cell);
    return [fontWeight, styleOf(cell).backgroundColor, styleOf(row).backgroundColor].join();
  };
  const hasFigures = cellsOf(rows[0]).some((cell) => /^[\s\p{Sc}-]*\d[\d\s.,%]*$/u.test(cell.textContent ?? ""));
  // With two rows, another background may be a stripe.
  const isSure = rows.length > 2 || look(rows[0]).split(",")[0] !== look(rows[1]).split(",")[0];
  return !hasFigures && isSure && rows.slice(1, 4).every((row) => look(row) !== look(rows[0]));
}
