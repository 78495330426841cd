// What a user's own script has done to a form between two steps.

import { FIELDS } from "../core/selectors.js";

/** @type {Set<EventTarget>} */
const edited = new Set();
let wasPressed = false;

/** @param {Event} event */
function note(event) {
  const path = event.composedPath();
  if (event.type === "input") {
    // Playwright chooses an option by script.
    if (event.isTrusted || path[0] instanceof HTMLSelectElement) for (const each of path) edited.add(each);
  } else if (event.isTrusted) {
    const isInField = path.some((each) => each instanceof Element && each.matches(`${FIELDS}, label`));
    wasPressed ||= event instanceof KeyboardEvent ? event.key === "Enter" : !isInField;
  }
}

/** Whether each field was edited since the last call, or something was pressed that may have sent or reset it.
 * @param {(Element | null)[]} fields */
export function workedOn(fields) {
  for (const type of ["input", "click", "keydown"]) window.addEventListener(type, note, true);
  const answer = fields.map((field) => !!field && (wasPressed || edited.has(field)));
  edited.clear();
  wasPressed = false;
  return answer;
}
