// The panes that scroll.
import { hold } from "../core/handles.js";
import { hitAt } from "./layers.js";
import { clipperAround, clipperInside } from "./visibility.js";

/** @import { Clipper } from "./visibility.js" */

/** @param {Clipper | "page" | "screen"} first @param {"x" | "y"} axis */
function firstScrolling(first, axis) {
  const overflows = (/** @type {Element} */ pane) =>
    axis === "y" ? pane.scrollHeight > pane.clientHeight + 2 : pane.scrollWidth > pane.clientWidth + 2;
  let clipper = first;
  for (; typeof clipper !== "string"; clipper = clipper.next) {
    if (clipper[axis] === "scroll" && overflows(clipper.element)) return clipper.element;
  }
  const page = document.scrollingElement;
  return clipper === "page" && page && overflows(page) ? page : null;
}

/** The nearest pane that scrolls the element up and down. @param {Element} element */
export function paneOf(element) {
  return firstScrolling(clipperAround(element), "y");
}

/** The nearest pane that scrolls the element from side to side. @param {Element} element */
export function paneAcross(element) {
  return firstScrolling(clipperAround(element), "x");
}

/** Whether it moved. @param {Element} pane @param {number} distance */
export function scrollPane(pane, distance) {
  const before = pane.scrollTop;
  pane.scrollBy({ top: distance, behavior: "instant" });
  return Math.abs(pane.scrollTop - before) >= 1;
}

/** Scrolls the pane at an element, or else the one in the middle of the screen.
 * @param {Element | null} element @param {string} direction */
export function scroll(element, direction) {
  const axis = direction === "left" || direction === "right" ? "x" : "y";
  const start = element ?? hitAt(innerWidth / 2, innerHeight / 2) ?? document.documentElement;
  const pane = firstScrolling(clipperInside(start), axis);
  if (start.matches("iframe, frame") && (element || !pane)) return { frame: hold(start) };
  if (!pane) return { frame: null, moved: false };
  const [before, size] = axis === "x" ? [pane.scrollLeft, pane.clientWidth] : [pane.scrollTop, pane.clientHeight];
  const sign = /^(up|left|top)$/.test(direction) ? -1 : 1;
  const distance = sign * (direction === "top" || direction === "bottom" ? pane.scrollHeight : size * 0.85);
  pane.scrollBy({ [axis === "x" ? "left" : "top"]: distance, behavior: "instant" });
  return { frame: null, moved: (axis === "x" ? pane.scrollLeft : pane.scrollTop) !== before };
}
