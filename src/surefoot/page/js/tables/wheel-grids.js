// A grid with nothing that scrolls: it draws other rows when the wheel is turned over it.

import { hearsWheel } from "../core/bridge.js";
import { onSameLine, rectOf } from "../core/geometry.js";
import { hold } from "../core/handles.js";
import { FIELDS } from "../core/selectors.js";
import { hasFill, styleOf } from "../core/style.js";
import { lineage, parentOf } from "../core/tree.js";
import { isOnScreen } from "../dom/visibility.js";
import { drawnPartsOf, isTableRow, rowBox } from "./markup.js";
/** @import { Line } from "./markup.js" */
/** @import { ScannedRow } from "./overlaps.js" */

/** A framework listens at its root for any wheel, so there it takes a sign of more rows as well.
 * @param {Element} table @param {Element} row @param {() => boolean} showsMore */
export function mayHearWheel(table, row, showsMore) {
  const hears = (/** @type {Element} */ part) => hearsWheel.has(part) || part.hasAttribute("onwheel");
  const line = lineage(row);
  const near = line
    .slice(0, line.indexOf(table) + 6)
    .filter((above) => !above.matches("html, body") && rectOf(above).height < rectOf(table).height + 200);
  const cutsOff = (/** @type {Element} */ box) =>
    /hidden|clip/.test(styleOf(box).overflowY) &&
    (box.scrollHeight > box.clientHeight + 2 || String(box.computedStyleMap().get("height")).endsWith("px"));
  return near.some(hears) || (line.some(hears) && (near.some(cutsOff) || showsMore()));
}

/** Where to turn the wheel, and how far so that half the rows stay.
 * @param {Line[]} lines */
export function wheelSpotAmong(lines) {
  const shown = lines.filter(({ row }) => isOnScreen(row));
  const pool = shown.length ? shown : lines;
  const { row, cells } = pool[pool.length >> 1];
  // The wheel changes the value of some fields.
  const cell = cells.find((one) => one?.textContent?.trim() && !one.querySelector(FIELDS)) ?? row;
  return { id: hold(cell), distance: rowBox(row).height * Math.max(1, lines.length >> 1) };
}

/** Cells may tick by themselves, so one column that tells the rows apart and has not changed is enough.
 * @param {ScannedRow[]} before @param {ScannedRow[]} after */
export function areSameRows(before, after) {
  if (before.length !== after.length || before[0]?.index !== after[0]?.index) return false;
  const staysAndDiffers = (/** @type {string} */ key) =>
    before.every(({ cells }, at) => cells[key] === after[at].cells[key]) &&
    new Set(before.map(({ cells }) => cells[key])).size === before.length &&
    // A row's number may be its place on the screen.
    before.some(({ cells }, at) => cells[key] !== String(at + 1));
  return (
    before.every(({ words }, at) => words === after[at].words) || Object.keys(before[0].cells).some(staysAndDiffers)
  );
}

/** The rows that a turn has brought, or null unless the two views join in exactly one way.
 * @param {ScannedRow[]} before @param {ScannedRow[]} after */
export function rowsTurnedIn(before, after) {
  const isNumbered = before[0].index !== after[0]?.index;
  const joinsAt = (/** @type {number} */ shift) =>
    before
      .slice(shift)
      .every(({ words, index }, at) => words === after[at]?.words && (!isNumbered || index === after[at].index));
  const shifts = [...before.keys()].filter(joinsAt);
  return shifts.length === 1 ? after.slice(before.length - shifts[0]) : null;
}

/** How tall all the rows are by a scroll bar that the page draws beside them, or 0 if there is none.
 * @param {Element} table @param {Element | null} pane what really scrolls the rows */
export function heightByDrawnScrollBar(table, pane) {
  const box = rectOf(table);
  const wrapper = lineage(table, 4).findLast((above) => rectOf(above).height < box.height + 120) ?? table;
  for (const thumb of drawnPartsOf(wrapper, isTableRow)) {
    const [own, track] = [rectOf(thumb), rectOf(parentOf(thumb) ?? thumb)];
    const isBar =
      own.width > 2 && track.width < 24 && track.height > 60 && own.height > 8 && own.height < track.height * 0.9;
    const isBeside = track.left > box.left + box.width / 2 && track.left < box.right + 40 && onSameLine(track, box);
    const isOfPane = pane && pane !== document.scrollingElement && Math.abs(rectOf(pane).height - track.height) < 60;
    if (isBar && isBeside && !isOfPane && hasFill(thumb) && !thumb.textContent?.trim())
      return track.height ** 2 / own.height;
  }
  return 0;
}
