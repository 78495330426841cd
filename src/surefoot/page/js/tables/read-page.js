// Reads one page of a table from its first row to its last, scrolling as far as that takes.
// It runs ahead for as long as rows come at once, and else hands back to Python, which lets the page settle.

import { pendingTasks, refresh } from "../core/bridge.js";
import { rectOf } from "../core/geometry.js";
import { Detached, hold } from "../core/handles.js";
import { nextPaint, nextTask } from "../core/paints.js";
import { styleOf } from "../core/style.js";
import { scrollPane } from "../dom/panes.js";
import { isFilledBy, isMarkedLoading } from "./loading.js";
import { rowBox } from "./markup.js";
import { mayBeStale, rowsAfter } from "./overlaps.js";
import { findPager } from "./pager.js";
import { paneOfRows, topOfPane } from "./row-panes.js";
import { drawnLines, gridAt, readSheet } from "./rows.js";
import { hasVirtualColumns, readAcross } from "./virtual-columns.js";
import { areSameRows, heightByDrawnScrollBar, mayHearWheel, rowsTurnedIn, wheelSpotAmong } from "./wheel-grids.js";

/** @import { Line, Sheet } from "./markup.js" */
/** @import { ScannedRow } from "./overlaps.js" */

/** @typedef {"done" | "scrolled" | "loading" | "broken"} ReaderState */

/** Grids differ in whether they count their header and footer. */
const SLACK_IN_ROW_COUNT = 3;
const ROOM_FOR_HEADER = 60;
const LONGEST_RUN = 2000;
const MOST_ROWS_IN_A_WINDOW = 400;

class PageReader {
  /** @type {ScannedRow[]} */ known = [];
  /** @type {Map<string, string>} headers by key */ columns = new Map();
  /** @type {Element | null} */ pane = null;
  /** @type {Map<Element, number>} where each pane stood at first */ starts = new Map();
  /** @type {ScannedRow[]} rows read without settling, to be compared with what the settled page shows */ trial = [];
  /** @type {boolean | undefined} whether rows are whole as soon as they are drawn */ drawsAtOnce;
  /** @type {boolean | undefined} */ hasVirtualColumns;
  /** @type {{row: Element, place: number, text: string | null} | undefined} */ first;
  /** @type {ScannedRow[][]} what showed before and after the last turn of the wheel */ views = [];
  /** Where the last known row stood among those drawn. */ lastAt = -1;
  handedOver = 0;
  rowCount = 0;
  hasScrolled = false;

  /** @param {Element} table @param {boolean} withLinks */
  constructor(table, withLinks) {
    this.table = table;
    this.withLinks = withLinks;
    this.isGrid = gridAt(table) !== null;
    this.frozenParts = gridAt(table)?.frozenParts.length ?? 0;
  }

  get lines() {
    return drawnLines(this.table).lines;
  }

  startOver() {
    Object.assign(this, { known: [], columns: new Map(), first: undefined, lastAt: -1, rowCount: 0 });
  }

  findPane() {
    const row = this.lines[this.lines.length >> 1]?.row;
    if (row) this.pane = paneOfRows(this.table, row);
    if (this.pane && !this.starts.has(this.pane)) this.starts.set(this.pane, this.pane.scrollTop);
    return this.pane;
  }

  /** @param {Element} row */
  placeOf(row) {
    return rowBox(row).top + (this.pane ? this.pane.scrollTop - topOfPane(this.pane) : 0);
  }

  /** Whether all the known rows are still drawn, as in any table but a virtual one. */
  keepsItsRows() {
    const { first, lines } = this;
    if (!first || lines[0]?.row !== first.row || Math.abs(this.placeOf(first.row) - first.place) > 2) return false;
    return lines[this.lastAt]?.row === this.known.at(-1)?.row;
  }

  /** Whether rows were added under the known ones, as by "load more". */
  hasGrown() {
    this.findPane();
    if (!this.keepsItsRows() || this.first?.row.textContent !== this.first?.text) return false;
    const again = this.described(readSheet(this.table, [this.lines[this.lastAt]], this.withLinks));
    return this.lines.length > this.lastAt + 1 && again[0].words === this.known.at(-1)?.words;
  }

  /** @param {Sheet} sheet @returns {ScannedRow[]} */
  described({ columns, rows }) {
    const keys = columns.map(
      ({ key, header }, at) => key ?? `${header} ${columns.slice(0, at).filter((one) => one.header === header).length}`,
    );
    for (const [at, key] of keys.entries()) this.columns.set(key, columns[at].header);
    const byKey = (/** @type {string[]} */ texts) => {
      /** @type {Record<string, string>} */
      const record = {};
      for (const [at, text] of texts.entries()) if (text && keys[at]) record[keys[at]] = text;
      return record;
    };
    return rows.map(({ row, kind, texts, links }) => ({
      ...{ row, kind, cells: byKey(texts), links: byKey(links), words: texts.filter(Boolean).sort().join("\n") },
      ...{ place: this.placeOf(row), height: rowBox(row).height, index: Number(row.getAttribute("aria-rowindex")) },
    }));
  }

  /** @param {() => Line[]} pickLines */
  async read(pickLines) {
    const { table, withLinks } = this;
    if (!this.hasVirtualColumns) return this.described(readSheet(table, pickLines(), withLinks));
    const sheet = await readAcross(table, pickLines, withLinks);
    return sheet && this.described(sheet);
  }

  /** The rows that are drawn and not yet known, with any that are still blank or loading. */
  async look() {
    if (!this.table.isConnected || this.isGrid !== (gridAt(this.table) !== null)) throw new Detached();
    this.findPane();
    const skipped = this.keepsItsRows() ? this.lastAt + 1 : 0;
    const drawn = await this.read(() => this.lines.slice(skipped));
    const filled = drawn?.filter(({ kind }) => kind !== "blank" && kind !== "loading") ?? [];
    // A pager or "load more" in the last row moves down as rows are added.
    while (filled.length && filled[filled.length - 1].kind !== "data") filled.pop();
    const fresh = drawn && (skipped ? filled : rowsAfter(this.known, filled));
    const [from, to] = [this.known.at(-1)?.place ?? Number.NEGATIVE_INFINITY, fresh?.at(-1)?.place ?? 0];
    const loading = drawn?.filter(({ kind, place }) => kind === "loading" && place > from) ?? [];
    return {
      fresh,
      hasHoles: !!drawn?.some(({ kind, place }) => kind === "blank" && place > from && place < to),
      // One such row at the end may stand there for good, to set off the next load.
      isLoading: loading.length > 1 || loading.some(({ place }) => place < to || !(this.known.length || filled.length)),
    };
  }

  /** @param {ScannedRow[]} fresh */
  keep(fresh) {
    const last = fresh.at(-1);
    if (!last) return;
    const { row } = this.lines[0];
    this.first ??= { row, place: this.placeOf(row), text: row.textContent };
    for (const one of fresh) this.known.push(one);
    this.rowCount += fresh.filter(({ kind }) => kind === "data").length;
    this.lastAt = this.lines.findLastIndex((line) => line.row === last.row);
  }

  /** Brings the last known row near the top of the pane; if it is there already, goes to the pane's end. */
  scrollOn() {
    const [pane, last] = [this.pane, this.known.at(-1)];
    if (!pane || !last) return false;
    const head = gridAt(this.table)?.headRows.at(-1);
    const covered = head ? rowBox(head).bottom - topOfPane(pane) : 0;
    const kept = Math.min(Math.max(covered, 0) + last.height * 2, pane.clientHeight * 0.6);
    const distance = last.place + last.height - kept - pane.scrollTop;
    if (!scrollPane(pane, distance >= 1 ? distance : pane.scrollHeight)) return false;
    // The browser would tell the page only at the next frame.
    (pane === document.scrollingElement ? document : pane).dispatchEvent(new Event("scroll"));
    return true;
  }

  /** Whether the pane is scrolled past the last row that was drawn, into room that is kept for more. */
  endsInEmptyRoom() {
    const [pane, last] = [this.pane, this.known.at(-1)];
    if (!pane || !last || pane === document.scrollingElement) return false;
    return last.place + last.height < pane.scrollTop && isFilledBy(pane, this.table) && !this.endsInBanner();
  }

  isShorterThanScrollBar() {
    const height = this.known.reduce((sum, row) => sum + row.height, ROOM_FOR_HEADER);
    return this.known.length > 1 && height < heightByDrawnScrollBar(this.table, this.pane) * 0.8;
  }

  endsInBanner() {
    const { rows } = readSheet(this.table, this.lines.slice(-1), false);
    return rows[0]?.kind === "banner" && rowBox(rows[0].row).bottom > (this.pane ? topOfPane(this.pane) : 0);
  }

  /** Takes the rows that a scroll has brought, if they are surely whole. @param {number} since */
  async takeWithoutSettling(since) {
    for (const wait of [nextTask, nextTask, nextPaint, nextPaint]) {
      await wait();
      refresh();
      const tasks = pendingTasks().filter((task) => task.root >= since);
      if (this.drawsAtOnce === false || tasks.some(({ kind }) => kind === "request" || kind === "sent")) return false;
      if (wait === nextTask && (gridAt(this.table)?.copies.length || tasks.some(({ kind }) => kind === "frame")))
        continue;
      if (this.keepsItsRows() && this.lines.length === this.lastAt + 1) continue;
      const { fresh, hasHoles, isLoading } = await this.look();
      if (!fresh?.length || isLoading || hasHoles) continue;
      if (this.drawsAtOnce === undefined) this.trial = fresh;
      if (!this.drawsAtOnce || (tasks.length && mayBeStale(this.known, fresh))) return false;
      this.keep(fresh);
      return true;
    }
    return false;
  }

  /** Goes on from a settled page. @param {number} most rows @returns {Promise<ReaderState>} */
  async run(most) {
    // A frozen part that lags behind is not level with the rows.
    if (isMarkedLoading(this.table) || (gridAt(this.table)?.frozenParts.length ?? 0) < this.frozenParts)
      return "loading";
    if (this.lines.length) this.hasVirtualColumns ??= await hasVirtualColumns(this.table);
    // While it has not moved, what shows now is the whole of it, whatever showed before.
    if (!this.hasScrolled && !this.handedOver) this.startOver();
    const { fresh, isLoading } = await this.look();
    if (isLoading) return "loading";
    if (!fresh) return "broken";
    if (this.trial.length) this.drawsAtOnce = this.trial.every(({ words }, at) => words === fresh[at]?.words);
    this.trial = [];
    if (!this.known.length) this.keep((await this.read(() => drawnLines(this.table).above)) ?? []);
    this.keep(fresh);
    if (this.rowCount >= most) return "done";
    const since = Date.now();
    if (!this.scrollOn()) return this.endsInEmptyRoom() ? "loading" : "done";
    this.hasScrolled = true;
    const maySkipSettling = !this.hasVirtualColumns && !this.frozenParts && this.lines.length <= MOST_ROWS_IN_A_WINDOW;
    while (maySkipSettling && (await this.takeWithoutSettling(since))) {
      if (this.rowCount >= most || Date.now() - since > LONGEST_RUN || !this.scrollOn()) break;
    }
    return "scrolled";
  }
}

/** @type {WeakMap<Element, PageReader>} */
const readersByTable = new WeakMap();

/** @param {Element} table */
function readerOf(table) {
  const reader = readersByTable.get(table);
  if (!reader) throw new Detached();
  return reader;
}

/** With `mayGoOn`, a table that has only grown since its last reading is not read again from its start.
 * @param {Element} table @param {boolean} withLinks @param {boolean} mayGoOn */
export function beginReading(table, withLinks, mayGoOn) {
  if (mayGoOn && readersByTable.get(table)?.hasGrown()) return { goesOn: true, isCards: false, moved: false };
  const reader = new PageReader(table, withLinks);
  readersByTable.set(table, reader);
  const pane = reader.findPane();
  // What loads or draws only when it is in view must be in view.
  if (pane && pane !== document.scrollingElement) pane.scrollIntoView({ block: "nearest", behavior: "instant" });
  return { goesOn: false, isCards: !reader.isGrid, moved: !!pane && scrollPane(pane, -pane.scrollTop) };
}

/** @param {Element} table @param {number | null} most rows */
export async function continueReading(table, most) {
  const reader = readerOf(table);
  return { state: await reader.run(most ?? Number.POSITIVE_INFINITY), count: reader.rowCount };
}

/** Whether scrolling brought no other rows, though the wheel might. @param {Element} table */
export function mayTurnByWheel(table) {
  const reader = readerOf(table);
  const { pane, lines } = reader;
  const hasScrollBar = pane && rectOf(pane).height < rectOf(table).height && styleOf(pane).overflowY !== "hidden";
  if (hasScrollBar || lines.length < 2 || reader.handedOver || !reader.keepsItsRows()) return false;
  const showsMore = () => {
    const { exists, total } = findPager(table, 1);
    return reader.isShorterThanScrollBar() || (!exists && (total ?? 0) > reader.rowCount);
  };
  return lines.length <= MOST_ROWS_IN_A_WINDOW && mayHearWheel(table, lines[0].row, showsMore);
}

/** @param {PageReader} reader */
async function rowsInView(reader) {
  const drawn = (await reader.read(() => reader.lines)) ?? [];
  const isLoading = !drawn.length || isMarkedLoading(reader.table) || drawn.some(({ kind }) => kind === "loading");
  return isLoading ? null : drawn.filter(({ kind }) => kind !== "blank");
}

/** @param {Element} table */
export async function beforeTurn(table) {
  const reader = readerOf(table);
  if (!reader.lines.length) throw new Detached();
  reader.views = [reader.views[1] ?? (await rowsInView(reader)) ?? reader.known];
  return wheelSpotAmong(reader.lines);
}

/** Whether other rows show, or null while they load. @param {Element} table */
export async function afterTurn(table) {
  const reader = readerOf(table);
  const view = await rowsInView(reader);
  if (!view) return null;
  reader.views[1] = view;
  return !areSameRows(reader.views[0], view);
}

/** The number of rows so far, or null if the new ones do not surely join on.
 * @param {Element} table @param {boolean} isStart */
export function keepTurned(table, isStart) {
  const reader = readerOf(table);
  const [before, after] = reader.views;
  const fresh = isStart ? after : rowsTurnedIn(before, after);
  if (!fresh) return null;
  if (isStart) Object.assign(reader, { known: [], rowCount: 0 });
  reader.keep(fresh);
  return reader.rowCount;
}

/** Gives the rows that are new since the last time, and scrolls back. @param {Element} table */
export async function endReading(table) {
  const reader = readerOf(table);
  const rows = reader.known.slice(reader.handedOver);
  reader.handedOver = reader.known.length;
  const footer = drawnLines(table).below.length ? await reader.read(() => drawnLines(table).below) : [];
  const dataOf = (/** @type {ScannedRow[]} */ all) =>
    all.flatMap(({ kind, cells, links }) => (kind === "data" ? { cells, links } : []));
  const drawnBy = reader.lines[0] ? hold(reader.lines[0].row) : 0;
  const moved = [...reader.starts].filter(([pane, top]) => scrollPane(pane, top - pane.scrollTop)).length > 0;
  const declared = Number(table.closest("[aria-rowcount]")?.getAttribute("aria-rowcount") ?? 0);
  const reached = reader.known.at(-1)?.index;
  const unread = reached ? Math.max(0, declared - reached - drawnLines(table).below.length - SLACK_IN_ROW_COUNT) : 0;
  const banners = rows.filter(({ kind }) => kind === "banner").length;
  return {
    columns: [...reader.columns],
    rows: dataOf(rows),
    footer: dataOf(footer ?? []),
    banners,
    isShort: unread > 0,
    hasUnreachedRows: reader.isShorterThanScrollBar(),
    drawnBy,
    moved,
  };
}
