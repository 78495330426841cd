// The one judgement of whether a person could see an element after scrolling, and whether it is switched off.
// layers.js adds what lies on top of it.

import { hearsWheel } from "../core/bridge.js";
import { memo } from "../core/cache.js";
import { hasArea, inkOf, overlap, rectOf, viewportBox } from "../core/geometry.js";
import { borderWidthsOf, cursorOf, displayOf, isFaint, isOutOfFlow, positionOf, styleOf } from "../core/style.js";
import { childrenOf, closest, closestMatching, lineage, parentOf } from "../core/tree.js";
import { blendsIn } from "./contrast.js";

/** @import { Box } from "../core/geometry.js" */

/** An ancestor that cuts off what sticks out of it, and the next such ancestor.
 * @typedef {{element: Element, x: string, y: string, box: Box, next: Clipper | "page" | "screen"}} Clipper */

export const CLIPPED_AWAY = "it is clipped away by an ancestor";
export const OUTSIDE_PAGE = "it is outside the page, where no scrolling reaches";
const FAINTEST = 0.1;
const ENDLESS = 1e9;

/** @type {(element: Element) => number} */
export const opacityOf = memo((element) => {
  const { opacity, filter } = styleOf(element);
  const filtered = filter === "none" ? 1 : Number(/opacity\(([\d.]+)\)/.exec(filter)?.[1] ?? 1);
  const parent = parentOf(element);
  return Number(opacity) * filtered * (parent ? opacityOf(parent) : 1);
});

/** Whether it takes part in layout at all. @type {(element: Element) => boolean} */
export const isRendered = memo((element) => {
  if (element.checkVisibility()) return true;
  const parent = parentOf(element);
  return displayOf(element) === "contents" && parent !== null && isRendered(parent) && !foldsContent(parent);
});

const foldsContent = memo(
  (/** @type {Element} */ element) =>
    (element instanceof HTMLDetailsElement && !element.open) || styleOf(element).contentVisibility === "hidden",
);

/** Whether nothing inside it can be seen either, so that a walk may skip it. @param {Element} element */
export function isGone(element) {
  return !isRendered(element) || (opacityOf(element) <= FAINTEST + 1e-6 && !escapesAncestors(element));
}

/** @param {Element} element */
function escapesAncestors(element) {
  return element.matches(":modal, :popover-open") && Number(styleOf(element).opacity) > FAINTEST;
}

/** What `clip` and `clip-path` leave of an element, where that can be told. @param {Element} element */
function maskOf(element) {
  const { clipPath } = styleOf(element);
  const clip = isOutOfFlow(element) ? styleOf(element).clip : "auto";
  if (clipPath === "none" && clip === "auto") return null;
  const rect = rectOf(element);
  const nothing = { left: rect.left, top: rect.top, right: rect.left, bottom: rect.top };
  if (/^(circle|ellipse)\(0(px|%)?[ )]/.test(clipPath)) return nothing;
  const corners = /^polygon\((.*)\)/.exec(clipPath)?.[1].split(", ");
  if (corners && [0, 1].some((axis) => new Set(corners.map((at) => Number.parseFloat(at.split(" ")[axis]))).size < 2)) {
    return nothing;
  }
  const insets = /^inset\(([-\d.%px ]+?)(?: round.*)?\)/.exec(clipPath)?.[1].split(" ");
  if (insets) {
    const [top, right = top, bottom = top, left = right] = insets;
    const pixels = (/** @type {string} */ length, /** @type {number} */ whole) =>
      Number.parseFloat(length) * (length.endsWith("%") ? whole / 100 : 1);
    return {
      left: rect.left + pixels(left, rect.width),
      top: rect.top + pixels(top, rect.height),
      right: rect.right - pixels(right, rect.width),
      bottom: rect.bottom - pixels(bottom, rect.height),
    };
  }
  if (clip === "auto") return null;
  const auto = [0, rect.width, rect.height, 0];
  const edges = clip.slice(5, -1).split(/,? /);
  const [top, right, bottom, left] = edges.map((edge, at) => (edge === "auto" ? auto[at] : Number.parseFloat(edge)));
  return { left: rect.left + left, top: rect.top + top, right: rect.left + right, bottom: rect.top + bottom };
}

/** @param {Element} element */
function anchorsFixed(element) {
  const style = styleOf(element);
  const moves = [style.transform, style.translate, style.scale, style.filter, style.perspective];
  return moves.some((value) => value !== "none") || /paint|layout|strict|content/.test(style.contain);
}

/** What clips the element itself: a positioned one escapes the ancestors below its containing block.
 * @param {Element} element @returns {Clipper | "page" | "screen"} */
export function clipperAround(element) {
  const position = positionOf(element);
  let block = parentOf(element);
  if (position === "fixed" || position === "absolute") {
    if (element.matches(":modal, :popover-open")) return position === "fixed" ? "screen" : "page";
    const isBlock = (/** @type {Element} */ above) =>
      (position === "absolute" && positionOf(above) !== "static") || anchorsFixed(above) || maskOf(above);
    block = closest(block, isBlock);
  }
  if (block) return clipperInside(block);
  return position === "fixed" ? "screen" : "page";
}

/** What clips the element's content. @type {(element: Element) => Clipper | "page" | "screen"} */
export const clipperInside = memo((element) => {
  const next = clipperAround(element);
  const mask = maskOf(element);
  if (mask) return { element, x: "clip", y: "clip", box: mask, next };
  const { overflow: given, contain } = styleOf(element);
  const overflow = given === "visible" && /paint|strict|content/.test(contain) ? "clip" : given;
  if (overflow === "visible" || /^(inline|contents|table-row.*)$/.test(displayOf(element))) return next;
  if (element === document.documentElement || element === overflowSource()) return next;
  // A kit that draws its own scroll bars hides the overflow and listens to the wheel.
  const wheeled = [element, parentOf(element)].some((pane) => pane && hearsWheel.has(pane));
  const [x, y = x] = overflow
    .split(" ")
    .map((how) => (how === "auto" || (how === "hidden" && wheeled) ? "scroll" : how));
  return { element, x, y, box: insideBorders(element), next };
});

/** @param {Element} element @returns {Box} */
function insideBorders(element) {
  const rect = rectOf(element);
  const [top, right, bottom, left] = borderWidthsOf(element);
  return { left: rect.left + left, top: rect.top + top, right: rect.right - right, bottom: rect.bottom - bottom };
}

/** The hidden side of a card that flips. @type {(element: Element) => boolean} */
const facesAway = memo((element) => {
  const parent = parentOf(element);
  if (styleOf(element).backfaceVisibility !== "hidden") return parent !== null && facesAway(parent);
  return (
    lineage(element, 4).reduce((sign, above) => sign * Math.sign(new DOMMatrix(styleOf(above).transform).m33), 1) < 0
  );
});

/** The element whose `overflow` is the page's. */
function overflowSource() {
  const root = document.documentElement;
  return styleOf(root).overflow === "visible" && document.body ? document.body : root;
}

/** All that scrolling can bring into a pane. @param {Element} pane @param {Box} box @returns {Box} */
function scrollRange(pane, box) {
  const { direction, flexDirection } = styleOf(pane);
  const backwards = direction === "rtl" || flexDirection === "row-reverse";
  const left = backwards ? box.right - pane.scrollLeft - pane.scrollWidth : box.left - pane.scrollLeft;
  const top = flexDirection === "column-reverse" ? -ENDLESS : box.top - pane.scrollTop;
  return { left, top, right: ENDLESS, bottom: ENDLESS };
}

const reachOf = memo((/** @type {Clipper} */ { element, x, y, box }) => {
  const range = scrollRange(element, box);
  const all = { left: -ENDLESS, top: -ENDLESS, right: ENDLESS, bottom: ENDLESS };
  const [across, down] = [x, y].map((how) => (how === "visible" ? all : how === "scroll" ? range : box));
  return { left: across.left, right: across.right, top: down.top, bottom: down.bottom };
});

const pageReach = memo(() => {
  const range = scrollRange(document.scrollingElement ?? document.documentElement, viewportBox());
  const { overflowX, overflowY } = styleOf(overflowSource());
  if (/hidden|clip/.test(overflowX) && !scrollX) range.right = innerWidth;
  if (/hidden|clip/.test(overflowY) && !scrollY && !mayScrollLater()) range.bottom = innerHeight;
  return range;
});

/** A dialog or a menu locks the page only while it is open, a script may scroll it, and a frame may yet be resized. */
function mayScrollLater() {
  const popups = document.querySelectorAll("dialog, [role$=dialog], [role=menu], [role=listbox]");
  return (
    window !== window.top ||
    hearsWheel.has(document.documentElement) ||
    [...popups].some((popup) => popup.checkVisibility()) ||
    document.elementsFromPoint(innerWidth / 2, innerHeight / 2).some((one) => positionOf(one) === "fixed")
  );
}

/** @param {Box} start @param {Clipper | "page" | "screen"} first @param {boolean} anyColumn */
function cutOff(start, first, anyColumn) {
  let box = start;
  let clipper = first;
  for (; typeof clipper !== "string"; clipper = clipper.next) {
    const reach = reachOf(clipper);
    const sideways = anyColumn && clipper.x === "hidden" && clipper.element.clientWidth > 100;
    box = overlap(box, sideways ? { ...reach, left: -ENDLESS, right: ENDLESS } : reach);
    if (!hasArea(box)) return CLIPPED_AWAY;
    if (clipper.x === "scroll" || sideways) box = { ...box, left: clipper.box.left, right: clipper.box.right };
    if (clipper.y === "scroll") box = { ...box, top: clipper.box.top, bottom: clipper.box.bottom };
  }
  if (!hasArea(box)) return CLIPPED_AWAY;
  const reach = clipper === "screen" ? viewportBox() : pageReach(null);
  return hasArea(overlap(box, reach)) ? "" : OUTSIDE_PAGE;
}

/** @type {(element: Element) => string} */
const whyUndrawn = memo((element) => {
  if (!isRendered(element)) {
    const undisplayed = closest(element, (above) => displayOf(above) === "none");
    if (!undisplayed) return "it is folded away";
    return undisplayed === element ? "it is not displayed" : "an ancestor is not displayed";
  }
  if (styleOf(element).visibility !== "visible") return "its visibility is hidden";
  if (facesAway(element)) return "it is turned away";
  if (isGone(element)) return `it is transparent (opacity ${Number(opacityOf(element).toFixed(2))})`;
  return "";
});

/** Whether it would be drawn, but for its opacity. @param {Element} element */
export function isFadedOut(element) {
  return isRendered(element) && styleOf(element).visibility === "visible" && !facesAway(element) && isGone(element);
}

/** @param {Element} element */
export function isHiddenByAncestor(element) {
  if (!isRendered(element)) return displayOf(element) !== "none";
  const parent = parentOf(element);
  return !!parent && [element, parent].every((one) => styleOf(one).visibility !== "visible");
}

/** The browser lays out such content only when it is scrolled near. @param {Element} element */
function isDeferred(element) {
  return element.checkVisibility() && !element.checkVisibility({ contentVisibilityAuto: true });
}

/** Why a person cannot see the element, or "" if they can. @type {(element: Element) => string} */
export const whyUnseen = memo((element) => {
  const undrawn = whyUndrawn(element);
  if (undrawn) return undrawn;
  const rect = rectOf(element);
  const mask = maskOf(element);
  if (hasArea(rect)) {
    const why = cutOff(mask ? overlap(rect, mask) : rect, clipperAround(element), false);
    if (!why || isDeferred(element)) return "";
    return mask && !hasArea(mask) ? "it is clipped to nothing" : why;
  }
  const showsChild = childrenOf(element).some((child) =>
    child instanceof Element ? isSeen(child) : child instanceof Text && child.data.trim() && isTextSeen(child, element),
  );
  return showsChild || styleOf(element).contentVisibility === "auto" ? "" : "it has no size";
});

/** @param {Element} element */
export function isSeen(element) {
  return !whyUnseen(element);
}

/** With `anyColumn`, what a wide pane cuts off at the side counts: a split table's header scrolls with its body.
 * @param {Text} node @param {Element} parent @param {{anyColumn?: boolean, anyColour?: boolean}} [options] */
export function isTextSeen(node, parent, { anyColumn = false, anyColour = false } = {}) {
  if (whyUndrawn(parent) || foldsContent(parent)) return false;
  const style = styleOf(parent);
  if (Number.parseFloat(style.fontSize) < 2) return false;
  const isClear = isFaint(style.color) && !closest(parent, (above) => styleOf(above).backgroundClip === "text");
  if (!anyColour && (isClear || blendsIn(node, parent))) return false;
  const rect = rectOf(parent);
  const box =
    hasArea(rect) && style.textIndent === "0px" && !(parent.firstElementChild && style.overflowY !== "visible")
      ? rect
      : inkOf(node);
  return !cutOff(box, clipperInside(parent), anyColumn) || isDeferred(parent);
}

/** @param {Clipper} clipper @param {Box} box @returns {Box} */
export function clippedBy(clipper, box) {
  const cut = overlap(box, clipper.box);
  const [across, down] = [clipper.x === "visible" ? box : cut, clipper.y === "visible" ? box : cut];
  return { left: across.left, right: across.right, top: down.top, bottom: down.bottom };
}

/** The part of a box that is on screen right now. @param {Box} box @param {Element} element */
export function onScreenPart(box, element) {
  let part = overlap(box, viewportBox());
  for (let clipper = clipperAround(element); typeof clipper !== "string"; clipper = clipper.next)
    part = clippedBy(clipper, part);
  return part;
}

/** @param {Element} element */
export function isOnScreen(element) {
  const rect = rectOf(element);
  return rect.top < viewportBox().bottom && hasArea(onScreenPart(rect, element));
}

/** Whether it or an ancestor has any mark that could switch it off. Most elements have none.
 * @type {(element: Element) => boolean} */
const mayBeOff = memo((element) => {
  const parent = parentOf(element);
  return element.matches(":disabled, [disabled], [aria-disabled], [inert]") || (parent !== null && mayBeOff(parent));
});

/** Why the element takes no input, or "" if it does. @param {Element} element */
export function whyDisabled(element) {
  const byCursor = cursorOf(element) === "not-allowed" ? "disabled" : "";
  if (!mayBeOff(element)) return byCursor;
  const native = closestMatching(element, ":disabled:not(fieldset)");
  if (native) return native.hasAttribute("disabled") ? "disabled" : "disabled by its fieldset";
  if (closestMatching(element, "[aria-disabled]")?.getAttribute("aria-disabled") === "true") {
    return "disabled";
  }
  if (isInert(element)) return "inert";
  // Only a native control is disabled by disabled="false"; frameworks write that on their own elements.
  const marked = closestMatching(element, "[disabled]:not(fieldset, [disabled=false])");
  return marked ? "disabled" : byCursor;
}

/** @param {Element} element */
export function isInert(element) {
  return mayBeOff(element) && (closestMatching(element, "[inert], :modal")?.hasAttribute("inert") ?? false);
}
