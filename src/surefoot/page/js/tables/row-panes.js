// The pane that scrolls a table's rows.
import { rectOf } from "../core/geometry.js";
import { styleOf } from "../core/style.js";
import { holds, lineage } from "../core/tree.js";
import { paneOf } from "../dom/panes.js";
import { drawnPartsOf, isTableRow } from "./markup.js";

/** @param {Element} pane */
export function topOfPane(pane) {
  return pane === document.scrollingElement ? 0 : rectOf(pane).top;
}

/** Some grids keep their rows still, and redraw them as a bare scroll bar at their side is moved.
 * @param {Element} table @param {Element} row */
export function paneOfRows(table, row) {
  const pane = paneOf(row);
  const wrapper = lineage(table, 3).findLast((above) => rectOf(above).height < rectOf(table).height + 120);
  if (!wrapper || (pane && pane !== document.scrollingElement && holds(wrapper, pane))) return pane;
  const isScrollBar = (/** @type {Element} */ part) =>
    rectOf(part).width < 30 &&
    rectOf(part).height > 60 &&
    part.scrollHeight > part.clientHeight + 2 &&
    /auto|scroll/.test(styleOf(part).overflowY);
  return drawnPartsOf(wrapper, (part) => isTableRow(part) || part.localName === "tbody").find(isScrollBar) ?? pane;
}

/** The box of a part, or of the pane that it scrolls in. @param {Element} part @param {Element} other */
export function windowOn(part, other) {
  const own = lineage(part).filter((above) => !holds(above, other));
  return rectOf(own.findLast((above) => styleOf(above).overflowY !== "visible") ?? part);
}
