// What HTML and MHTML do not save, and that could change a verdict. Each guess puts one such element back.
import { edgesOf, holdsPoint, rectOf } from "../core/geometry.js";
import { hold } from "../core/handles.js";
import { allRoots, closest, holds, lineage, queryAll, shadowOf } from "../core/tree.js";
import { isTextInput } from "../dom/roles.js";
import { clipperAround, isOnScreen, isSeen } from "../dom/visibility.js";
import { visualOf } from "../dom/visuals.js";
import { reopenAsModal, reopenPopover } from "./restore-dom.js";

/** @import { Point } from "../core/geometry.js" */

/** @param {RegExp} pattern */
function someRuleMatches(pattern) {
  const has = (/** @type {CSSStyleSheet} */ sheet) => {
    try {
      return [...sheet.cssRules].some((rule) => rule instanceof CSSImportRule || pattern.test(rule.cssText));
    } catch {
      return true; // another origin's rules cannot be read
    }
  };
  return allRoots().some((root) => [...root.styleSheets, ...root.adoptedStyleSheets].some(has));
}

/** The panes around it that are under the point, and that nothing has scrolled.
 * @param {Element} visual @param {Point} point */
function restingPanes(visual, point) {
  const panes = [];
  for (let pane = clipperAround(visual); typeof pane !== "string"; pane = pane.next) {
    const { scrollTop, scrollLeft, scrollHeight, clientHeight, scrollWidth, clientWidth } = pane.element;
    const overflows = scrollHeight > clientHeight + 1 || scrollWidth > clientWidth + 1;
    const scrolls = pane.x === "scroll" || pane.y === "scroll";
    if (scrolls && overflows && !scrollTop && !scrollLeft && holdsPoint(pane.box, point)) panes.push(pane.element);
  }
  return panes;
}

const openDialogsInFlow = () => queryAll("dialog[open]:not(:modal)").filter((one) => one instanceof HTMLDialogElement);
const shutPopovers = (/** @type {Element} */ element) =>
  lineage(element).filter((one) => one.matches("[popover]:not(:popover-open, dialog[open])"));

/** @param {Element} element @param {Point} point */
export function guessesFor(element, point) {
  const visual = visualOf(element);
  const pane = restingPanes(visual, point).at(-1);
  return {
    pane: pane ? edgesOf(rectOf(pane)) : null,
    modal: openDialogsInFlow().length > 0,
    isInDialog: openDialogsInFlow().some((dialog) => holds(dialog, visual)),
    popover: shutPopovers(visual).length > 0,
    hover: someRuleMatches(/:hover/),
    focus: someRuleMatches(/:focus/),
  };
}

/** @param {Element} element @param {"pane" | "modal" | "popover"} guess @param {Point} point */
export function assume(element, guess, point) {
  const visual = visualOf(element);
  if (guess === "modal") openDialogsInFlow().forEach(reopenAsModal);
  if (guess === "popover")
    for (const one of shutPopovers(visual).reverse()) reopenPopover(/** @type {HTMLElement} */ (one));
  for (const pane of guess === "pane" ? restingPanes(visual, point) : []) {
    const box = visual.getBoundingClientRect();
    const left = point[0] >= box.left && point[0] < box.right ? 0 : (box.left + box.right) / 2 - point[0];
    const top = point[1] >= box.top && point[1] < box.bottom ? 0 : (box.top + box.bottom) / 2 - point[1];
    pane.scrollBy({ left, top, behavior: "instant" });
  }
}

/** Scrolls the innermost pane around it that is scrolled. @param {Element} element @param {number} top */
export function nudgePane(element, top) {
  closest(visualOf(element), (above) => above.scrollTop)?.scrollBy({ top, behavior: "instant" });
}

/** @param {Element} element */
export function handlesUpFrom(element) {
  return lineage(element).map(hold);
}

/** Where a picture of the page may differ without harm: typed text, and what scripts paint. */
export function volatileBoxes() {
  const shown = (/** @type {string} */ selector) => queryAll(selector).filter((one) => isOnScreen(one) && isSeen(one));
  const inside = (/** @type {DOMRect} */ box) => [box.left + 3, box.top + 3, box.right - 3, box.bottom - 3];
  return {
    fields: shown("input, textarea, select")
      .filter((one) => isTextInput(one) || one.localName === "select")
      .map(rectOf)
      .map(inside),
    media: shown("canvas, video, embed, object").map(rectOf).map(edgesOf),
  };
}

/** Markup alone does not hold what a script put into a component. */
export function hasEmptyComponents() {
  return queryAll(":not(:defined)").some((one) => !shadowOf(one) && !one.firstElementChild && !one.textContent?.trim());
}

/** Whether something that is no element could be drawn on the page. */
export function hasDrawnRegion() {
  return queryAll("canvas, embed, object").some(
    (one) => isSeen(one) && rectOf(one).width * rectOf(one).height > 10_000,
  );
}
