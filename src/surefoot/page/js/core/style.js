// What an element's computed style draws.
import { styleOf } from "./tree.js";

/** @param {Element} element */
export function hasOutline(element) {
  const style = styleOf(element);
  return Number.parseFloat(style.borderBottomWidth) > 0 || style.boxShadow !== "none";
}

/** @param {Element} element */
export function hasFill(element) {
  const { backgroundColor, backgroundImage } = styleOf(element);
  return backgroundImage !== "none" || !isTransparent(backgroundColor);
}

/** @param {string} colour as it is computed */
export function isTransparent(colour) {
  return /^rgba\(.*, 0\)$/.test(colour);
}

/** Less than a tenth opaque. @param {string} colour as it is computed */
export function isFaint(colour) {
  return /^rgba\(.*, 0(\.0\d*)?\)$/.test(colour);
}
