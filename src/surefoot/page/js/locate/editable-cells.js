// Cells of a grid, and prompts, that invite editing, though they are no field yet.

import { CONTROLS, FIELDS } from "../core/selectors.js";
import { cursorOf } from "../core/style.js";
import { closest, lineage, queryAll } from "../core/tree.js";
import { hasClickHandler, roleOf } from "../dom/roles.js";
import { isSeen } from "../dom/visibility.js";

/** @param {Element} element */
export function isEditableCell(element) {
  if (!/^(grid)?cell$/.test(roleOf(element)) || queryAll(CONTROLS, element).some(isSeen)) return false;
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
