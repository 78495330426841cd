// Changes that no real input can make, and the events that a page expects with them.

/** @param {Element} element */
export function dispatchChange(element) {
  element.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  element.dispatchEvent(new Event("change", { bubbles: true }));
}
