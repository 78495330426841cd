// A grid that draws only the columns in view is read in several sideways scrolls.
import { refresh } from "../core/bridge.js";
import { rectOf } from "../core/geometry.js";
import { nextPaint } from "../core/paints.js";
import { paneAcross } from "../dom/panes.js";
import { columnsOf, underHeaders } from "./columns.js";
import { rowBox } from "./markup.js";
import { drawnLines, gridAt, readSheet } from "./rows.js";

/** @import { Line, ReadRow, Sheet } from "./markup.js" */

/** `place` is measured along all that scrolls, and `left` on the screen, where a pinned column stays.
 * @typedef {{header: string,  place: number, left: number, isPinned?: boolean}} ColumnSlot */

/** @param {Element} table */
function sidewaysPane(table) {
  const line = drawnLines(table).lines.find(({ cells }) => cells.length > 1);
  const panes = (line?.cells ?? []).map((cell) => cell && paneAcross(cell));
  return panes.find((pane) => pane && pane !== document.scrollingElement) ?? null;
}

/** @param {Element} pane @param {number} left */
async function slideTo(pane, left) {
  const before = pane.scrollLeft;
  pane.scrollTo({ left, behavior: "instant" });
  if (Math.abs(pane.scrollLeft - before) < 1) return false;
  // The header follows the body a frame later.
  await nextPaint();
  await nextPaint();
  refresh();
  // A grid may snap back to a column.
  return Math.abs(pane.scrollLeft - before) >= 1;
}

/** @param {Element} table */
function columnsDrawn(table) {
  const grid = gridAt(table);
  const cells = drawnLines(table)
    .lines.slice(0, 3)
    .flatMap((line) => (grid ? Array.from(underHeaders(grid, line)) : []));
  const headers = grid ? columnsOf(grid).map(({ cell }) => cell?.textContent) : [];
  return JSON.stringify([headers, cells.map((cell) => !!cell?.textContent)]);
}

/** The width of the columns that have both a header and a cell. @param {Element} table */
function widthRead(table) {
  const grid = gridAt(table);
  const line = drawnLines(table).lines.find(({ cells }) => new Set(cells).size > 1);
  if (!grid || !line) return 0;
  const cells = underHeaders(grid, line);
  return columnsOf(grid).reduce(
    (sum, { header, cell }, at) => sum + (header && cell && cells[at] ? rectOf(cell).width : 0),
    0,
  );
}

/** Whether other columns are drawn at one side than at the other. @param {Element} table */
export async function hasVirtualColumns(table) {
  const pane = sidewaysPane(table);
  if (!pane || widthRead(table) > pane.scrollWidth - 100) return false;
  const [start, drawn] = [pane.scrollLeft, columnsDrawn(table)];
  let differs = false;
  for (const side of [0, pane.scrollWidth]) {
    if (await slideTo(pane, side)) differs ||= gridAt(table) !== null && columnsDrawn(table) !== drawn;
  }
  await slideTo(pane, start);
  return differs;
}

/** @param {ColumnSlot[]} known @param {ColumnSlot} slot */
function knownSlot(known, slot) {
  const alike = known.filter((other) => other.header === slot.header);
  const pinned = alike.find((other) => Math.abs(other.left - slot.left) < 1);
  const scrolled = alike.find((other) => Math.abs(other.place - slot.place) < 12);
  if (pinned && !scrolled) pinned.isPinned = true;
  return scrolled ?? pinned;
}

/** Reads the rows that are drawn, from their first column to their last; null if they moved meanwhile.
 * @param {Element} table @param {() => Line[]} pickLines @param {boolean} withLinks
 * @returns {Promise<Sheet | null>} */
export async function readAcross(table, pickLines, withLinks) {
  const pane = sidewaysPane(table);
  if (!pane) return readSheet(table, pickLines(), withLinks);
  await slideTo(pane, 0);
  /** @type {ColumnSlot[]} */
  const slots = [];
  /** @type {{read: ReadRow, top: number, cells: Map<ColumnSlot, string[]>}[]} */
  const rows = [];
  let reached = -1;
  while (pane.scrollLeft > reached) {
    const sheet = readSheet(table, pickLines(), withLinks);
    const drawn = sheet.columns.map(({ header, cell }) => {
      if (!cell) return null;
      const { left } = rectOf(cell);
      const slot = { header, place: left + pane.scrollLeft, left };
      return knownSlot(slots, slot) ?? slots[slots.push(slot) - 1];
    });
    if (reached < 0) rows.push(...sheet.rows.map((read) => ({ read, top: rowBox(read.row).top, cells: new Map() })));
    for (const row of rows) {
      const read = sheet.rows.find((one) => Math.abs(rowBox(one.row).top - row.top) < 3);
      if (!read) return null;
      row.read = { ...read, kind: row.read.kind === "blank" ? read.kind : row.read.kind };
      for (const [at, slot] of drawn.entries()) {
        if (!slot || !read.texts[at]) continue;
        // The reads overlap, so a header that lags behind its column shows here.
        if ((row.cells.get(slot)?.[0] ?? read.texts[at]) !== read.texts[at]) return null;
        row.cells.set(slot, [read.texts[at], read.links[at]]);
      }
    }
    // Only half a width, since pinned columns hide part of the pane.
    reached = pane.scrollLeft;
    await slideTo(pane, reached + pane.clientWidth / 2);
  }
  const middle = rectOf(pane).left + pane.clientWidth / 2;
  const orderOf = (/** @type {ColumnSlot} */ { place, left, isPinned }) =>
    place + (isPinned && left > middle ? pane.scrollWidth : 0);
  slots.sort((a, b) => orderOf(a) - orderOf(b));
  return {
    columns: slots.map(({ header }) => ({ header })),
    rows: rows.map(({ read, cells }) => ({
      ...read,
      texts: slots.map((slot) => cells.get(slot)?.[0] ?? ""),
      links: slots.map((slot) => cells.get(slot)?.[1] ?? ""),
    })),
  };
}
