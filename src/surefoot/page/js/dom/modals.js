// Which modal dialog or overlay shuts an element out.

import { memo } from "../core/cache.js";
import { centreOf, fillsScreen, overlap, rectOf, viewportBox } from "../core/geometry.js";
import { DIALOGS } from "../core/selectors.js";
import { displayOf, hasFill, isOutOfFlow, isTransparent, positionOf, styleOf } from "../core/style.js";
import { closest, holds, lineage, parentOf, precedes, queryAll, shadowOf } from "../core/tree.js";
import { freePoints, hitAt } from "./layers.js";
import { isInert, isOnScreen, isSeen, onScreenPart } from "./visibility.js";

/** The style of a backdrop that a drawer or dialog draws as its own `::before` or `::after`. @param {Element} panel */
function ownBackdropOf(panel) {
  return ["::before", "::after"]
    .map((pseudo) => getComputedStyle(panel, pseudo))
    .find(({ content, position, pointerEvents, width, height }) => {
      const box = { left: 0, top: 0, right: Number.parseFloat(width), bottom: Number.parseFloat(height) };
      return content !== "none" && /fixed|absolute/.test(position) && pointerEvents !== "none" && fillsScreen(box);
    });
}

/** Layers that fill the screen and take clicks, such as a dialog's backdrop. @type {(_: null) => Element[]} */
const overlays = memo(() => {
  const stack = document.elementsFromPoint(innerWidth / 2, innerHeight / 2);
  const corner = hitAt(4, innerHeight / 2);
  return [...new Set([...stack, ...lineage(corner)])].filter((element) => {
    if (!isOutOfFlow(element) || element.matches("html, body")) return false;
    if (!fillsScreen(overlap(rectOf(element), viewportBox()))) return !!ownBackdropOf(element);
    return styleOf(element).pointerEvents !== "none";
  });
});

/** @type {(_: null) => Element | null} */
const declaredModal = memo(() => {
  const modals = queryAll(":modal");
  if (modals.length) return modals.findLast((modal) => holds(modal, hitAt(1, 1))) ?? modals[modals.length - 1];
  return null;
});

const openDialogs = memo(() => queryAll(DIALOGS).filter((one) => isSeen(one) && !isInert(one)));

/** A dialog that says it is modal and has a backdrop, even one that spares a header or lets clicks through.
 * @type {(_: null) => Element | null} */
const dialogWithBackdrop = memo(() => {
  const isBackdrop = (/** @type {Element} */ one) =>
    positionOf(one) === "fixed" &&
    rectOf(one).width * rectOf(one).height > innerWidth * innerHeight * 0.6 &&
    hasFill(one) &&
    isSeen(one);
  const hasBackdrop = (/** @type {Element} */ dialog) =>
    lineage(dialog, 4).some((above) =>
      [above, above.previousElementSibling, above.nextElementSibling].some((one) => one && isBackdrop(one)),
    );
  return (
    openDialogs(null).findLast((dialog) => dialog.getAttribute("aria-modal") === "true" && hasBackdrop(dialog)) ?? null
  );
});

/** The stacking level of an element among the children of an ancestor.
 * @param {Element} element @param {Element} common */
function stackLevelOf(element, common) {
  const line = lineage(element);
  const isStacked = (/** @type {Element} */ above) => {
    const { transform, opacity, zIndex } = styleOf(above);
    const isItem = /flex|grid/.test(displayOf(parentOf(above) ?? above));
    return positionOf(above) !== "static" || transform !== "none" || opacity !== "1" || (isItem && zIndex !== "auto");
  };
  const placed = line.slice(0, line.indexOf(common)).filter(isStacked);
  if (placed.some((above) => above.matches(":modal, :popover-open"))) return Number.POSITIVE_INFINITY;
  return placed.length
    ? Number(placed.map((above) => styleOf(above).zIndex).findLast((level) => level !== "auto") ?? 0)
    : -0.5;
}

/** By the order of painting, which needs neither of them to be on screen or to take clicks.
 * @param {Element} upper @param {Element} lower */
export function isPaintedOver(upper, lower) {
  const common = closest(lower, (above) => holds(above, upper)) ?? document.documentElement;
  const [over, own] = [stackLevelOf(upper, common), stackLevelOf(lower, common)];
  return over > own || (over === own && precedes(lower, upper));
}

/** For what is scrolled out of sight, beside a layer that may be a mere background or the tint of a banner.
 * @param {Element} overlay @param {Element} element */
function wouldCover(overlay, element) {
  if (
    positionOf(overlay) === "absolute" &&
    !closest(overlay, (above) => positionOf(above) === "fixed") &&
    !openDialogs(null).length
  )
    return false;
  return isPaintedOver(overlay, element);
}

/** @param {Element} element @param {Element[]} layers */
function overlayAbove(element, layers) {
  // What is scrolled out of sight lies where its nearest ancestor on screen lies.
  const above = closest(element, isOnScreen) ?? document.documentElement;
  const part = onScreenPart(rectOf(above), above);
  const stack = document.elementsFromPoint(...centreOf(part));
  const depth = stack.findIndex((one) => holds(one, above));
  return layers.find((overlay) => {
    if (holds(above, overlay)) return above !== element && wouldCover(overlay, element);
    const at = stack.findIndex((one) => one === overlay || (shadowOf(one) && holds(one, overlay)));
    return at >= 0 && (depth < 0 || at < depth) && !stack.slice(0, at).some((one) => holds(element, one));
  });
}

/** The modal layer that shuts an element out, if any. @param {Element} element @returns {Element | null} */
export function modalOver(element) {
  const modal = declaredModal(null);
  if (modal) return holds(modal, element) ? null : modal;
  const layers = overlays(null).filter((overlay) => !holds(overlay, element));
  const overlay = layers.length ? overlayAbove(element, layers) : null;
  if (overlay || !openDialogs(null).length) return overlay ?? null;
  const dialog = isInert(element) ? openDialogs(null).at(-1) : dialogWithBackdrop(null);
  // The dialog's own drop-downs and confirmations float outside it.
  const floats = (/** @type {Element} */ above) => isOutOfFlow(above) && rectOf(above).height < innerHeight * 0.9;
  const isItsPopup = () =>
    !isInert(element) && closest(element, floats) && (!isOnScreen(element) || freePoints(element, 1).points.length);
  return dialog &&
    !holds(dialog, element) &&
    !holds(element, dialog) &&
    !isItsPopup() &&
    !closest(element, (above) => openDialogs(null).includes(above))
    ? dialog
    : null;
}

const dims = memo((/** @type {Element} */ overlay) => {
  const own = fillsScreen(rectOf(overlay)) ? undefined : ownBackdropOf(overlay);
  const { backgroundColor, backgroundImage, backdropFilter } = own ?? styleOf(overlay);
  return !isTransparent(backgroundColor) || backgroundImage !== "none" || backdropFilter !== "none";
});

/** Like `modalOver`, but for reading: the clear layer that closes a menu hides nothing, and a toast may lie above.
 * @type {(element: Element) => Element | null} */
export const modalHiding = memo((element) => {
  const modal = modalOver(element);
  if (!modal) return null;
  if (modal.matches(":modal")) return closest(element, (above) => above.matches(":popover-open")) ? null : modal;
  const isTint = (/** @type {Element} */ layer) => !holds(layer, element) && isSeen(layer) && dims(layer);
  const layers = overlays(null).filter(isTint);
  const dialogs = openDialogs(null).filter((one) => one === modal || one.matches("[aria-modal=true]"));
  const isOver = (/** @type {Element} */ layer) =>
    !holds(layer, element) && (isPaintedOver(layer, element) || !closest(element, isOutOfFlow));
  return layers.find((layer) => isPaintedOver(layer, element)) ?? dialogs.find(isOver) ?? null;
});
