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
  // Only the browser's insertion keeps to the limit.
  if (field.maxLength >= 0 && field.value.length + text.length >= field.maxLength) return false;
  const insertion = { inputType: "insertText", data: text, bubbles: true, composed: true };
  if (field.dispatchEvent(new InputEvent("beforeinput", { ...insertion, cancelable: true }))) {
    field.setRangeText(text, field.selectionStart, field.selectionEnd, "end");
    field.dispatchEvent(new InputEvent("input", insertion));
  }
  return true;
}
