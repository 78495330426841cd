// Cells of a grid, and prompts, that invite editing, though they are no field yet.

import { hasWords } from "../core/matching.js";
import { CONTROLS, FIELDS } from "../core/selectors.js";
import { cursorOf } from "../core/style.js";
import { closest, lineage, outermost, queryAll } from "../core/tree.js";
import { anyOf } from "../core/words.js";
import { iconName } from "../dom/icons.js";
import { nameOf } from "../dom/names.js";
import { hasClickHandler, roleOf } from "../dom/roles.js";
import { textOf } from "../dom/text.js";
import { isSeen } from "../dom/visibility.js";

const SAYS_EDIT = new RegExp(`^${anyOf("edit_icon")}(?![a-z])`, "i");

/** The one icon beside a cell's value that offers to edit it. @param {Element} cell */
export function pencilIn(cell) {
  if (!/^(grid)?cell$/.test(roleOf(cell)) || !hasWords(textOf(cell))) return null;
  const [icon, ...others] = outermost(queryAll(`${CONTROLS}, svg, i`, cell).filter(isSeen));
  if (!icon || others.length || icon.matches(`${FIELDS}, a[href]`) || hasWords(textOf(icon))) return null;
  return [nameOf(icon), iconName(icon)].some((name) => SAYS_EDIT.test(name)) ? icon : null;
}

/** @param {Element} element */
export function isEditableCell(element) {
  if (!/^(grid)?cell$/.test(roleOf(element))) return false;
  if (pencilIn(element)) return true;
  if (queryAll(CONTROLS, element).some(isSeen)) return false;
  if (element.closest("[aria-readonly]")?.ariaReadOnly === "true") return false;
  const invites = (/** @type {Element} */ part) =>
    hasClickHandler(part) || part.matches("[tabindex], [ondblclick], [data-edit]") || cursorOf(part) === "cell";
  return !!element.closest("[role=grid], [role=treegrid]") || [element, ...queryAll("*", element)].some(invites);
}

/** Words such as "Write a comment", which take clicks and show the text cursor. @param {Element} element */
export function isTextPrompt(element) {
  if (cursorOf(element) !== "text" || closest(element, (above) => above.matches(`${FIELDS}, label`))) return false;
  return lineage(element, 3).some((above) => hasClickHandler(above) || above.matches("[tabindex='0'], button"));
}
