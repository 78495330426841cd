// Reading the rows that a table or a list of cards has drawn, and scrolling on for more.
import { pendingTasks, refresh } from "./bridge.js";
import { cardsIn, readCards } from "./cards.js";
import { queryAll, rectOf } from "./dom.js";
import { faceOf, fieldsByFace } from "./faces.js";
import { cellsOf, copyOf, gridOf, headersOf, layOut } from "./grids.js";
import { hold } from "./handles.js";
import { paneOf, scrollPane } from "./panes.js";
import { FIELDS, roleOf, TOGGLE_ROLES } from "./roles.js";
import { nextPaint } from "./settle.js";
import { iconText, isIconFont, linesOf } from "./text.js";
import { isPassword, valueIn } from "./values.js";
import { isGone, isSeen } from "./visibility.js";

/** `place` is the row's distance from the top of all that scrolls, which tells the rows of a virtual grid apart.
 * @typedef {{cells: string[], links?: string[], place: number, height: number}} Row */

const NO_DATA =
  /^(no (data|rows|results?|records?|items?|entries|matching)\b.*|nothing (found|to show).*|(暂无|没有|无|未找到|未查询到).{0,8}(数据|记录|结果|内容))[.。!！]?$/i;

/** @param {Element} cell @param {boolean} hasHeader */
function cellText(cell, hasHeader) {
  let toggle = "";
  const instead = (/** @type {Element} */ part) => {
    const field = fieldsByFace(null).get(part) ?? (part.matches(FIELDS) ? part : null);
    if (!field) return part.firstChild && isIconFont(part) && iconText(part) ? "" : undefined;
    if (
      !isSeen(faceOf(field)) ||
      (faceOf(field) !== part && field === part && fieldsByFace(null).get(faceOf(field)) === field)
    )
      return "";
    if (!TOGGLE_ROLES.has(roleOf(field))) return isPassword(field) ? "" : ` ${valueIn(field) ?? ""} `;
    toggle = valueIn(field) ?? "";
    return undefined;
  };
  if (!cell.firstElementChild) return linesOf(cell, { anyColumn: true }).join(" ");
  const text = linesOf(cell, { anyColumn: true, instead }).join(" ");
  // A tick box under a blank header only selects the row.
  if (/[^\p{Co}\s]/u.test(text) || toggle) return text || (hasHeader ? toggle : "");
  const icons = [...queryAll("img, svg, [title], [aria-label]", cell)].filter(
    (icon) => !isGone(icon) && rectOf(icon).width > 1,
  );
  return [...new Set(icons.map(iconText).filter(Boolean))].join(" ");
}

/** @param {Element} element */
export function linkIn(element) {
  const link = /** @type {HTMLAnchorElement | undefined} */ (
    [element, ...queryAll("a[href]", element)].find((one) => one.matches("a[href]") && !isGone(one))
  );
  return link && !/^(#?$|javascript:)/.test(link.getAttribute("href") ?? "") ? link.href : "";
}

/** @param {import("./grids.js").Grid} grid @param {Element[]} rows @param {string[]} headers @param {boolean} links */
function readRows(grid, rows, headers, links) {
  return layOut(rows).flatMap((line) => {
    const own = [...new Set(line)].flatMap((cell) => cell ?? []);
    const cells = Array.from(line, (cell, column) => {
      if (!cell) return "";
      const text = cellText(cell, !!headers[column]);
      return text || !grid.copies.length ? text : cellText(copyOf(grid, cell) ?? cell, !!headers[column]);
    });
    const width = Math.max(headers.length, line.length);
    const widest = Math.max(0, ...own.map((cell) => line.filter((one) => one === cell).length));
    const said = own.filter((cell) => cells[line.indexOf(cell)]).length;
    // Group headings, pagers, notices and unfolded details run across the table.
    const isBanner = width > 1 && (own.length === 1 || (widest > 1 && widest >= width - 1 && said === 1));
    const repeatsHeader = cells.every((text, column) => text === headers[column]);
    if (
      !said ||
      isBanner ||
      repeatsHeader ||
      (rows.length === 1 && said === 1 && NO_DATA.test(cells.find(Boolean) ?? ""))
    )
      return [];
    const shortest = own.reduce((a, b) => (own.length > 1 && b.hasAttribute("rowspan") ? a : b));
    return {
      cells,
      ...(links && { links: Array.from(line, (cell) => (cell ? linkIn(cell) : "")) }),
      element: shortest,
    };
  });
}

/** @param {Element} table */
function drawnRows(table) {
  return gridOf(table)?.bodyRows ?? cardsIn(table);
}

let lastRead = "";

/** @param {Element[]} rows */
function fingerprintOf(rows) {
  return [
    rows.length,
    ...[...rows.slice(0, 1), ...rows.slice(-2)].map(
      (row) =>
        `${hold(row)} ${row.getAttribute("style")} ${row.parentElement?.getAttribute("style")} ${row.textContent}`,
    ),
  ].join();
}

/** Whether the rows have changed since they were read, without reading them all again. @param {Element} table */
export function hasOtherRows(table) {
  const drawn = drawnRows(table);
  return drawn.length < 200 || fingerprintOf(drawn) !== lastRead;
}

/** @param {Element} table @param {boolean} links */
export function readTable(table, links) {
  const grid = gridOf(table);
  const drawn = drawnRows(table);
  const pane = drawn.length ? paneOf(drawn[0]) : null;
  const origin = pane ? (pane === document.scrollingElement ? 0 : rectOf(pane).top) - pane.scrollTop : 0;
  const headers = grid ? headersOf(grid) : [];
  const read = grid
    ? { headers, rows: readRows(grid, grid.bodyRows, headers, links) }
    : readCards(drawn, links ? linkIn : null);
  /** @param {{cells: string[], element: Element}} row @returns {Row} */
  const placed = ({ element, ...row }) => ({
    ...row,
    place: rectOf(element).top - origin,
    height: rectOf(element).height,
  });
  lastRead = fingerprintOf(drawn);
  const first = drawn[0] && rectOf(drawn[0]);
  return {
    headers: read.headers,
    rows: read.rows.map(placed),
    footer: grid ? readRows(grid, grid.footRows, headers, links).map(placed) : [],
    firstNode: drawn.length ? hold(cellsOf(drawn[0])[0] ?? drawn[0]) : 0,
    // Undrawn room above the first row: a virtual grid that is not at its start.
    startsLate:
      !!pane &&
      pane.scrollTop > 0 &&
      first.top - origin > first.height * 2 + 60 &&
      (pane !== document.scrollingElement || rectOf(table).top < first.top - 200),
  };
}

/** Scrolls the last drawn row to the top of its pane, or the pane to its start.
 * `drawn` says that new rows came at once, so that there is nothing more to wait for.
 * @param {Element} table @param {boolean} toStart */
export async function scrollRows(table, toStart) {
  const before = drawnRows(table);
  const last = before.at(-1);
  const pane = last && paneOf(last);
  if (!last || !pane) return { moved: false, drawn: false };
  const since = Date.now();
  const [lastText, lastTop] = [last.textContent, rectOf(last).top];
  const paneTop = pane === document.scrollingElement ? 0 : rectOf(pane).top;
  if (
    !scrollPane(
      pane,
      toStart ? -pane.scrollTop : Math.max(lastTop - paneTop - rectOf(last).height * 2, pane.clientHeight / 4),
    )
  )
    return { moved: false, drawn: false };
  await nextPaint();
  refresh();
  const after = table.isConnected ? drawnRows(table) : [];
  const texts = after.map((row) => row.textContent?.trim());
  const isFilled =
    texts.every(Boolean) &&
    new Set(texts.slice(-3)).size === Math.min(3, texts.length) &&
    texts.at(-1) !== lastText?.trim();
  const reachesEnd = after.length > 0 && rectOf(after[after.length - 1]).bottom >= paneTop + pane.clientHeight - 2;
  return {
    moved: true,
    drawn: isFilled && reachesEnd && !pendingTasks().some((task) => task.kind === "request" && task.root >= since),
  };
}
