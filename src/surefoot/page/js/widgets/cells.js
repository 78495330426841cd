// Cells of a grid, and prompts, that become a field when they are clicked, double-clicked or typed into.

import { centreOf, gapBetween, holdsPoint, rectOf } from "../core/geometry.js";
import { hold } from "../core/handles.js";
import { FIELDS } from "../core/selectors.js";
import { closest, focused, holds, lineage, queryAll } from "../core/tree.js";
import { shownFieldsOf } from "../dom/field-hints.js";
import { modalOver } from "../dom/modals.js";
import { isRow, roleOf, TOGGLE_ROLES } from "../dom/roles.js";
import { isSeen } from "../dom/visibility.js";
import { visualOf, widgetOf } from "../dom/visuals.js";
import { pencilIn } from "../locate/editable-cells.js";
import { floats } from "./popups.js";

/** The field that a cell has become: inside it, or laid over it with the focus. @param {Element} cell */
function editorOf(cell) {
  const isOver = (/** @type {Element} */ field) => {
    const box = rectOf(visualOf(field));
    return (
      isSeen(visualOf(field)) && (holdsPoint(box, centreOf(rectOf(cell))) || holdsPoint(rectOf(cell), centreOf(box)))
    );
  };
  const [inner, ...others] = new Set(shownFieldsOf(cell).map(widgetOf));
  if (inner) return others.length ? null : inner;
  const now = focused();
  return now?.matches(FIELDS) && isOver(now) && !modalOver(cell) ? widgetOf(now) : null;
}

/** `isAlone`: neither its row nor the cell has another field or a button that Enter could send. @param {Element} cell */
export function editorIn(cell) {
  const editor = editorOf(cell);
  if (!editor) return null;
  const row = closest(cell, isRow) ?? cell;
  const isOurs = (/** @type {Element} */ field) => holds(visualOf(editor), field) || TOGGLE_ROLES.has(roleOf(field));
  return { id: hold(editor), isAlone: shownFieldsOf(row).every(isOurs) && !queryAll("button", cell).some(isSeen) };
}

/** @type {Element[]} */
let aroundPrompt = [];
/** @type {Element | null} */
let focusedBefore = null;

/** Notes where a prompt stands, since its field may replace it, and gives what to press. @param {Element} prompt */
export function notePrompt(prompt) {
  aroundPrompt = lineage(prompt, 6).filter((above) => !above.matches("html, body"));
  focusedBefore = focused();
  return hold(pencilIn(prompt) ?? prompt);
}

/** The field that has taken the focus where the prompt stood. */
export function editorOfPrompt() {
  const [now, place] = [focused(), aroundPrompt.find((above) => above.isConnected && isSeen(above))];
  if (!now?.matches(FIELDS) || now === focusedBefore || !place) return null;
  if (gapBetween(rectOf(closest(now, floats) ?? visualOf(now)), rectOf(place)) > 16) return null;
  return hold(widgetOf(now));
}

/** Whether the keys go to a grid's selected cell, and to no field. */
export function isCellFocused() {
  const now = focused();
  return !!now?.matches("td, [role=gridcell], [role=grid], [role=treegrid]");
}
