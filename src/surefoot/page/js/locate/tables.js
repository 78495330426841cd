// Which tables, or lists of cards, a target could mean. A lower tier suits better.

import { holds, queryAll } from "../core/tree.js";
import { nameOf } from "../dom/names.js";
import { isSeen } from "../dom/visibility.js";
import { gridOfBoxes } from "../tables/box-grids.js";
import { cardLists } from "../tables/cards.js";
import { headersCalled } from "../tables/columns.js";
import { emptyLists } from "../tables/empty-lists.js";
import { gridOf, grids, headersOf } from "../tables/grids.js";
import { rowsOf } from "../tables/markup.js";
import { drawnLines, readSheet } from "../tables/rows.js";
import { titlesAbove } from "../tables/titles.js";
import { hasRole, labelTest } from "./tiers.js";

/** @import { Target, Tiers } from "./tiers.js" */

const [OWN_NAME, TITLED, HEADLESS, CARDS] = [0, 1, 2, 3];

/** @param {Element} list */
function headersOfList(list) {
  return readSheet(list, drawnLines(list).lines.slice(0, 5), false).columns.map(({ header }) => header);
}

/** @param {Target} target @param {(element: Element) => boolean} inScope */
export function tablesFor(target, inScope) {
  const { name, contains, columns = [], css, role } = target;
  const test = labelTest(target);
  const isByWords = !!(name || contains);
  const picked = css
    ? queryAll(css)
    : role && role !== "table"
      ? queryAll("*").filter((one) => hasRole(one, role))
      : null;
  const hasOwnName = (/** @type {Element[]} */ parts) => isByWords && parts.map(nameOf).some((own) => own && test(own));
  const isMeant = (/** @type {Element[]} */ parts) =>
    inScope(parts[1]) &&
    (!picked || picked.some((one) => parts.some((part) => holds(one, part) || part === one.parentElement))) &&
    (!isByWords || hasOwnName(parts) || titlesAbove(parts[0]).some(test));
  const hasColumns = (/** @type {() => string[]} */ headers) =>
    columns.every((column) => headersCalled(headers(), column).length);
  /** @type {Tiers} */
  const tiers = new Map();
  for (const grid of grids(null)) {
    const parts = [grid.head, grid.body, ...grid.frozenParts.map((frozenPart) => frozenPart.body)];
    if (!isMeant(parts) || !hasColumns(() => headersOf(grid))) continue;
    // An empty body has no size.
    const table = isSeen(grid.body) || !isSeen(grid.head) ? grid.body : grid.head;
    tiers.set(table, hasOwnName(parts) ? OWN_NAME : grid.headRows.length ? TITLED : HEADLESS);
  }
  // A table in a cell of one that matches is its pager, its details or some other part of it.
  const outers = [...tiers.keys()].filter((table) => gridOf(table)?.headRows.length && gridOf(table)?.bodyRows.length);
  const isPart = (/** @type {Element} */ table) =>
    (picked ? !picked.includes(table) : rowsOf(table).length < 2) &&
    outers.some((outer) => outer !== table && holds(outer, table));
  for (const table of [...tiers.keys()].filter(isPart)) tiers.delete(table);
  if ([...tiers].some(([table, tier]) => tier < HEADLESS && isSeen(table))) return tiers;
  for (const list of cardLists()) {
    const boxes = gridOfBoxes(list);
    // A table that is hidden or not yet drawn must not be mistaken for the toolbar under its heading.
    if (tiers.size && !hasOwnName([list])) continue;
    if (role === "table" && !boxes) continue;
    if (isMeant([boxes?.head ?? list, list]) && hasColumns(() => headersOfList(list)))
      tiers.set(list, boxes ? TITLED : CARDS);
  }
  const empty = isByWords && !tiers.size && !columns.length ? emptyLists().find((list) => isMeant([list, list])) : null;
  if (empty) tiers.set(empty, CARDS);
  return tiers;
}
