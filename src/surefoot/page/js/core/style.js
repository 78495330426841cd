// An element's computed style, and what it draws.

export const styleOf = memo((/** @type {Element} */ element) => getComputedStyle(element));
export const displayOf = memo((/** @type {Element} */ element) => styleOf(element).display);
export const positionOf = memo((/** @type {Element} */ element) => styleOf(element).position);
export const cursorOf = memo((/** @type {Element} */ element) => styleOf(element).cursor);

/** @param {Element} element */
export function isOutOfFlow(element) {
  const position = positionOf(element);
  return position === "absolute" || position === "fixed";
}

import { memo } from "./cache.js";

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

/** Top, right, bottom and left. @param {Element} element */
export function borderWidthsOf(element) {
  const { borderTopWidth, borderRightWidth, borderBottomWidth, borderLeftWidth } = styleOf(element);
  return [borderTopWidth, borderRightWidth, borderBottomWidth, borderLeftWidth].map(Number.parseFloat);
}
