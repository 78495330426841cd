// Changes that no real input can make, and the events that a page expects with them.
import { focused } from "../core/tree.js";

/** @param {Element} element */
export function dispatchChange(element) {
  element.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  element.dispatchEvent(new Event("change", { bubbles: true }));
}

/** In place of the selection. The browser's own insertion takes seconds for a thousand lines.
 * @param {Element} field @param {string} text */
export function insertLines(field, text) {
  if (!(field instanceof HTMLTextAreaElement) || field !== focused()) return false;
  field.setRangeText(text, field.selectionStart, field.selectionEnd, "end");
  return true;
}
