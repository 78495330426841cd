// What a person, or a user's own script, has done to the page between two steps.

import { FIELDS } from "../core/selectors.js";

/** @type {Set<EventTarget>} */
const edited = new Set();
let wasPressed = false;
/** A document that has not been asked yet is new. */
let isTouched = true;

/** @param {Event} event */
function note(event) {
  const path = event.composedPath();
  // The keys that switch to another window do nothing here.
  isTouched ||= event.isTrusted && !(event instanceof KeyboardEvent && /^(Alt|Control|Meta|Shift)$/.test(event.key));
  if (event.type === "input") {
    // Playwright chooses an option by script.
    if (event.isTrusted || path[0] instanceof HTMLSelectElement) for (const each of path) edited.add(each);
  } else if (event.isTrusted) {
    const isInField = path.some((each) => each instanceof Element && each.matches(`${FIELDS}, label`));
    wasPressed ||= event instanceof KeyboardEvent ? event.key === "Enter" : !isInField;
  }
}

function listen() {
  for (const type of ["input", "click", "keydown"]) window.addEventListener(type, note, true);
}

/** Whether there was any real input since the last call. */
export function wasTouched() {
  listen();
  const answer = isTouched;
  isTouched = false;
  return answer;
}

/** Whether each field was edited since the last call, or something was pressed that may have sent or reset it.
 * @param {(Element | null)[]} fields */
export function workedOn(fields) {
  listen();
  const answer = fields.map((field) => !!field && (wasPressed || edited.has(field)));
  edited.clear();
  wasPressed = false;
  return answer;
}
