// Which tables, or lists of cards, a target could mean. A lower tier suits better.
import { hasRole, labelTest } from "./candidates.js";
import { cardLists } from "./cards.js";
import { holds, queryAll } from "./dom.js";
import { grids, headersOf } from "./grids.js";
import { wholeName } from "./labels.js";
import { nameOf } from "./names.js";
import { titlesAbove } from "./titles.js";
import { isSeen } from "./visibility.js";

/** @typedef {import("./candidates.js").Target} Target */
/** @typedef {import("./candidates.js").Tiers} Tiers */

/** @param {Target} target @param {(element: Element) => boolean} inScope */
export function tablesFor(target, inScope) {
  const { name, contains, columns = [], css, role } = target;
  const test = labelTest(target);
  const picked = css ? queryAll(css) : role ? queryAll("*").filter((one) => hasRole(one, role)) : null;
  const isPicked = (/** @type {Element[]} */ parts) =>
    !picked || picked.some((one) => parts.some((part) => holds(one, part)));
  const isNamed = (/** @type {Element[]} */ parts) =>
    !(name || contains) || parts.map(nameOf).some(test) || titlesAbove(parts[0]).some(test);
  /** @type {Tiers} */
  const tiers = new Map();
  for (const grid of grids(null)) {
    const parts = [grid.head, grid.body];
    if (!inScope(grid.body) || !isPicked(parts) || !isNamed(parts)) continue;
    const headers = headersOf(grid);
    if (!columns.every((column) => headers.some((header) => [header, ...header.split(" / ")].some(wholeName(column)))))
      continue;
    tiers.set(
      grid.body,
      !grid.headRows.length ? 2 : parts.map(nameOf).some((own) => own && (name || contains) && test(own)) ? 0 : 1,
    );
  }
  if (columns.length || [...tiers].some(([table, tier]) => tier < 2 && isSeen(table))) return tiers;
  for (const list of cardLists()) if (inScope(list) && isPicked([list]) && isNamed([list])) tiers.set(list, 3);
  return tiers;
}
