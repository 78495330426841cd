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

/** Red, green and blue up to 255, and alpha up to 1; null in another colour space.
 * @param {string} colour as it is computed */
export function channelsOf(colour) {
  const parts = /^rgba?\((.*)\)$/.exec(colour)?.[1].split(",").map(Number);
  return parts ? [parts[0], parts[1], parts[2], parts[3] ?? 1] : null;
}

/** @param {string} colour as it is computed */
export function alphaOf(colour) {
  return Number(/(?:^rgba\(.*,|\/) ([\d.]+)\)$/.exec(colour)?.[1] ?? 1);
}

/** The quoted strings of a computed `content`, joined. @param {string} content */
export function stringsIn(content) {
  return [...content.replace(/url\("(?:[^"\\]|\\.)*"\)/g, "").matchAll(/"((?:[^"\\]|\\.)*)"/g)]
    .map((match) => match[1])
    .join("")
    .replace(/\\([0-9a-f]{1,6}) ?|\\(.)/gi, (_, hex, one) => one ?? String.fromCodePoint(Number.parseInt(hex, 16)));
}
