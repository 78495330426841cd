// Text that is laid out and cannot be read, because an opaque layer or a modal dialog lies over it.

import { memo } from "../core/cache.js";
import { centreOf, gapBetween, inkOf, overlap, rectOf, viewportBox } from "../core/geometry.js";
import { FIELDS } from "../core/selectors.js";
import { alphaOf, displayOf, isOutOfFlow, positionOf, styleOf } from "../core/style.js";
import { closest, elementsOf, focused, holds, lineage, parentOf, queryAll } from "../core/tree.js";
import { isPaintedOver, modalHiding } from "./modals.js";
import { isFloatingMenu } from "./roles.js";
import { linesOf, seenTextNodes } from "./text.js";
import { clippedBy, clipperAround, clipperInside, isGone, isSeen, opacityOf } from "./visibility.js";

/** @import { Box } from "../core/geometry.js" */

const MOST_TEXTS_CHECKED = 200;
const MOST_LAYERS = 300;
/** Looking at each cell of a long table would be slow. */
const OUTSIDE_LATE_ROWS = ":not(tr:nth-child(n + 50), tr:nth-child(n + 50) *)";
const POPUPS = "[role=tooltip], [role=menu], [role=listbox]";

/** @param {Element} element */
export function isOpaque(element) {
  const { backgroundColor, backgroundImage, clipPath, transform } = styleOf(element);
  const isSolidGradient = /^linear-gradient(?!.*rgba)/.test(backgroundImage);
  if (alphaOf(backgroundColor) * opacityOf(element) < 0.95 && !(isSolidGradient && opacityOf(element) > 0.95))
    return false;
  // The box of a turned or cut shape says little about what it covers.
  return clipPath === "none" && new DOMMatrix(transform).b === 0 && isSeen(element);
}

/** @param {Element} element @param {number} depth @returns {Element[]} */
function opaqueParts(element, depth) {
  if (isGone(element)) return [];
  if (isOpaque(element)) return [element];
  return depth ? elementsOf(element).flatMap((child) => (isOutOfFlow(child) ? [] : opaqueParts(child, depth - 1))) : [];
}

/** Whether it is placed so that it can lie over other content. @param {Element} element */
function canOverlap(element) {
  if (isOutOfFlow(element)) return true;
  const parent = parentOf(element);
  return (
    !!parent && parent.childElementCount < 6 && displayOf(parent) === "grid" && styleOf(element).gridRowStart !== "auto"
  );
}

/** The largest opaque layers in an element. */
const layersIn = memo((/** @type {Element} */ top) =>
  queryAll(top === document.documentElement ? OUTSIDE_LATE_ROWS : "*", top)
    .filter(canOverlap)
    .flatMap((one) => opaqueParts(one, 2))
    .sort((a, b) => areaOf(rectOf(b)) - areaOf(rectOf(a)))
    .slice(0, MOST_LAYERS),
);

/** @param {Box} box */
function areaOf({ left, top, right, bottom }) {
  return Math.max(0, right - left) * Math.max(0, bottom - top);
}

/** Whether it goes when the pointer or the focus moves on, or by itself. @param {Element} layer @param {Element} under */
function isTransient(layer, under) {
  const own = lineage(layer).filter((above) => !holds(above, under));
  const root = own.findLast(canOverlap) ?? layer;
  const box = rectOf(layer);
  if (areaOf(box) > areaOf(viewportBox()) / 2) return false;
  if (own.some((above) => above.matches(POPUPS) || isFloatingMenu(above))) return true;
  const isToast =
    positionOf(root) === "fixed" && box.height < 160 && !closest(under, (one) => positionOf(one) === "fixed");
  if (isToast && own.some((above) => above.matches("[role=alert], [role=status], [aria-live]"))) return true;
  if (layer.querySelector(POPUPS) && !layer.querySelector(FIELDS)) return true;
  const [field, pointed] = [focused(), [...document.querySelectorAll(":hover")].at(-1)];
  const hangsOn = (/** @type {Element | null | undefined} */ opener) =>
    !!opener && !holds(opener, under) && !holds(layer, opener) && gapBetween(rectOf(opener), box) < 20;
  // A panel that is laid exactly over its box belongs to that box, whatever is next to it.
  const frame = closest(parentOf(root), (above) => holds(above, under));
  if (frame && areaOf(overlap(rectOf(frame), box)) > areaOf(rectOf(frame)) * 0.8) return false;
  return (!!field?.matches(FIELDS) && hangsOn(field)) || (hangsOn(pointed) && box.height < 120);
}

/** What a layer covers of an element's surroundings however they are scrolled. @param {Element} layer @param {Element} under */
function lastingBoxOf(layer, under) {
  /** @type {Box} */
  let box = rectOf(layer);
  let own = clipperAround(layer);
  for (; typeof own !== "string" && !holds(own.element, under); own = own.next) box = clippedBy(own, box);
  const isSticky = closest(layer, (above) => positionOf(above) === "sticky" && !holds(above, under));
  /** @param {Element} pane @param {Box} window @param {boolean[]} scrolls across and down */
  const allowFor = (pane, window, [across, down]) => {
    const common = overlap(box, window);
    const spread = (/** @type {"left" | "top"} */ start, /** @type {"right" | "bottom"} */ end) => {
      const reach = common[end] - common[start] >= (window[end] - window[start]) * 0.9 ? 1e9 : 0;
      box = { left: box.left, top: box.top, right: box.right, bottom: box.bottom, [start]: -reach, [end]: reach };
    };
    if (across && pane.scrollWidth > pane.clientWidth + 2) spread("left", "right");
    if (down && pane.scrollHeight > pane.clientHeight + 2) spread("top", "bottom");
  };
  let pane = clipperInside(under);
  for (; typeof pane !== "string" && (pane !== own || isSticky); pane = pane.next)
    allowFor(pane.element, pane.box, [pane.x === "scroll", pane.y === "scroll"]);
  if (pane === "page" && (own !== "page" || isSticky))
    allowFor(document.scrollingElement ?? document.documentElement, viewportBox(), [true, true]);
  return box;
}

/** @param {Box} box @param {Element} under what is drawn in the box @param {Element[]} layers */
function layerOver(box, under, layers) {
  const hides = (/** @type {Box} */ cover) => areaOf(overlap(cover, box)) > areaOf(box) * 0.8;
  const isAbove = (/** @type {Element} */ layer) => {
    const stack = document.elementsFromPoint(...centreOf(box));
    const [upper, lower] = [stack.indexOf(layer), stack.indexOf(under)];
    return isPaintedOver(layer, under) && (upper < 0 || lower < 0 || upper < lower);
  };
  const mayHide = (/** @type {Element} */ layer) => hides(rectOf(layer)) || rectOf(layer).height >= innerHeight * 0.9;
  return layers.find(
    (layer) =>
      mayHide(layer) &&
      !holds(layer, under) &&
      hides(lastingBoxOf(layer, under)) &&
      isAbove(layer) &&
      !isTransient(layer, under),
  );
}

/** @param {Text} node */
function layersAround(node) {
  const row = node.parentElement?.closest("tr");
  return [...layersIn(document.documentElement), ...(row ? layersIn(row) : [])];
}

/** @param {Text} node @param {Element[]} [layers] */
export function layerOverText(node, layers = layersAround(node)) {
  const parent = parentOf(node);
  return parent && layers.length ? layerOver(inkOf(node), parent, layers) : undefined;
}

/** A test for text under a layer that is itself a part of the element. @param {Element} element */
export function coveredFromInside(element) {
  return (/** @type {Text} */ node) => layerOverText(node, layersIn(element));
}

/** An element's text as `read` gives it. @param {Element} element */
export function readText(element) {
  return linesOf(element, { asDrawn: true, inFull: true, isCovered: coveredFromInside(element) }).join(" ");
}

/** What lies over an element from outside, so that it cannot be read whole.
 * @param {Element} element @param {(layer: Element) => boolean} [isOwn] */
export function coverOver(element, isOwn = (layer) => holds(element, layer)) {
  const modal = modalHiding(element);
  if (modal) return modal;
  const layers = layersIn(document.documentElement).filter((layer) => !holds(layer, element) && !isOwn(layer));
  const isLong = element.getElementsByTagName("*").length > MOST_TEXTS_CHECKED * 10;
  const texts = layers.length && !isLong ? seenTextNodes(element).slice(0, MOST_TEXTS_CHECKED) : [];
  if (!texts.length) return layerOver(rectOf(element), element, layers);
  return texts.map((node) => layerOverText(node, layers)).find(Boolean);
}
