// Boxes and distances.
import { memo } from "./cache.js";

/** @typedef {{left: number, top: number, right: number, bottom: number}} Box */
/** @typedef {[number, number]} Point */

/** @param {Box} a @param {Box} b @returns {Box} */
export function overlap(a, b) {
  return {
    left: Math.max(a.left, b.left),
    top: Math.max(a.top, b.top),
    right: Math.min(a.right, b.right),
    bottom: Math.min(a.bottom, b.bottom),
  };
}

/** Whether the box is more than the one pixel that screen-reader text is squeezed into. @param {Box} box */
export function hasArea(box) {
  return box.right - box.left > 1.01 && box.bottom - box.top > 1.01;
}

const screenBox = memo(() => Object.freeze({ left: 0, top: 0, right: innerWidth, bottom: innerHeight }));

/** @returns {Box} */
export function viewportBox() {
  return screenBox(null);
}

/** The shortest way from one box to the other. @param {Box} a @param {Box} b */
export function gapBetween(a, b) {
  const common = overlap(a, b);
  return Math.hypot(Math.max(0, common.left - common.right), Math.max(0, common.top - common.bottom));
}

/** @param {Box} a @param {Box} b */
export function onSameLine(a, b) {
  const common = overlap(a, b);
  return common.bottom - common.top > Math.min(a.bottom - a.top, b.bottom - b.top) / 2;
}

/** @param {Box} a @param {Box} b */
export function inSameColumn(a, b) {
  const common = overlap(a, b);
  return common.right - common.left > 2;
}

/** @param {Box} a @param {Box} b @param {number} slack */
export function coincide(a, b, slack) {
  return /** @type {const} */ (["left", "top", "right", "bottom"]).every(
    (side) => Math.abs(a[side] - b[side]) <= slack,
  );
}

/** The box of the text itself, which can be far smaller than its block. @param {Node} node */
export function inkOf(node) {
  const range = document.createRange();
  range.selectNodeContents(node);
  return range.getBoundingClientRect();
}

/** @param {Box} box @param {Point} point */
export function holdsPoint(box, [x, y]) {
  return x >= box.left && x < box.right && y >= box.top && y < box.bottom;
}

/** @param {Box} box */
export function edgesOf({ left, top, right, bottom }) {
  return [left, top, right, bottom];
}

/** @param {Box} box @returns {Point} */
export function centreOf({ left, top, right, bottom }) {
  return [(left + right) / 2, (top + bottom) / 2];
}

/** Whether it reaches well above or below the other. @param {Box} box @param {Box} other */
export function sticksOut(box, other) {
  return box.bottom > other.bottom + 12 || box.top < other.top - 12;
}

/** @param {Box} box */
export function fillsScreen({ left, top, right, bottom }) {
  return right - left >= innerWidth * 0.95 && bottom - top >= innerHeight * 0.95;
}

export const rectOf = memo((/** @type {Element} */ element) => element.getBoundingClientRect());
