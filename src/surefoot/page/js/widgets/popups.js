// The list or calendar that a field has opened, wherever in the page it is drawn.
import { memo } from "../core/cache.js";
import { fillsScreen, gapBetween, hasArea, rectOf, sticksOut } from "../core/geometry.js";
import { FIELDS } from "../core/selectors.js";
import { cursorOf, isOutOfFlow } from "../core/style.js";
import { allRoots, closest, holds, lineage, outermost, queryAll, referenced } from "../core/tree.js";
import { hitAt } from "../dom/layers.js";
import { modalOver } from "../dom/modals.js";
import { controlAround, roleOf } from "../dom/roles.js";
import { seenTextNodes, textOf } from "../dom/text.js";
import { isOnScreen, isSeen } from "../dom/visibility.js";
import { inputOf, rangeEndsOf, visualOf } from "../dom/visuals.js";

const MOST_TOUCHED = 600;
const ADJOINING = 40;
const LISTS = "[role=listbox], [role=menu], [role=tree], [role=option]";

/** @type {Set<Element>} */
let touched = new Set();
/** @type {Set<Element>} */
let thereBefore = new Set();
/** Once a choice is under way, only these count: whatever else appears is the page's answer to the choice.
 * @type {{popup: Element, box: DOMRect}[] | null} */
let pinned = null;
/** @type {Element | null} */
let expectedOf = null;
const touchObserver = new MutationObserver((records) => {
  for (const { target, addedNodes, type } of records) {
    for (const node of type === "childList" ? [target, ...addedNodes] : [target]) {
      if (node instanceof Element && touched.size < MOST_TOUCHED) touched.add(node);
    }
  }
});

/** @param {Element} element */
export function floats(element) {
  return isOutOfFlow(element) && hasArea(rectOf(element)) && !fillsScreen(rectOf(element));
}

/** The outermost floating element around an element that the field is not itself in.
 * @param {Element | null} element @param {Element} visual */
function layerOf(element, visual) {
  return (
    lineage(element)
      .filter((above) => !holds(above, visual))
      .findLast(floats) ?? []
  );
}

const layersBeside = memo((/** @type {Element} */ visual) => {
  const { left, right, top, bottom } = rectOf(visual);
  const across = [left + 8, (left + right) / 2, right - 8];
  return [bottom + 10, bottom + 28, top - 10, top - 28].flatMap((y) =>
    across.flatMap((x) => layerOf(hitAt(x, y), visual)),
  );
});

/** From now on, what appears beside the field counts as its popup. @param {Element} widget */
export function expectPopup(widget) {
  // The two ends of a range share one popup.
  const isOtherEnd = !!expectedOf && expectedOf !== widget && rangeEndsOf(widget).includes(expectedOf);
  const shared = isOtherEnd ? popupsOf(widget) : [];
  expectedOf = widget;
  pinned = null;
  touched = new Set(shared);
  const isForeign = (/** @type {Element} */ layer) =>
    !shared.includes(layer) && !layer.matches(LISTS) && !layer.querySelector(LISTS);
  thereBefore = new Set(layersBeside(visualOf(widget)).filter(isForeign));
  touchObserver.disconnect();
  for (const root of allRoots()) touchObserver.observe(root, { subtree: true, childList: true, attributes: true });
}

/** Whether it may have a popup from now on: one that is pinned, or one that it declares. @param {Element} widget */
export function pinPopup(widget) {
  pinned = popupsOf(widget).map((popup) => ({ popup, box: rectOf(popup) }));
  return pinned.length > 0 || visualOf(widget) !== widget || widget.matches("[role], [aria-controls], [aria-owns]");
}

export function unpinPopup() {
  pinned = null;
}

/** @param {Element} layer */
export function isPinnedPopup(layer) {
  const replaces = (/** @type {DOMRect} */ box) =>
    Math.abs(box.left - rectOf(layer).left) + Math.abs(box.width - rectOf(layer).width) < 4;
  return !pinned || pinned.some(({ popup, box }) => popup === layer || (!popup.isConnected && replaces(box)));
}

/** @param {Element} popup */
function hasContent(popup) {
  return isSeen(popup) && (textOf(popup) !== "" || queryAll(FIELDS, popup).some(isSeen));
}

/** @param {Element} widget */
function declaredPopups(widget) {
  const visual = visualOf(widget);
  const owners = [widget, visual, inputOf(widget) ?? widget, ...queryAll("[aria-controls], [aria-owns]", visual)];
  return owners
    .flatMap((one) => [...referenced(one, "aria-controls"), ...referenced(one, "aria-owns")])
    .map((one) => [layerOf(one, visual), one].flat()[0])
    .filter((one) => !holds(one, visual) && hasContent(one))
    .filter((one) => floats(one) || one.matches(LISTS) || one.querySelector(LISTS));
}

/** A message or a question is no popup of a field, however near it stands. @param {Element} layer */
function isNotice(layer) {
  if (/^(alert|status|alertdialog)$/.test(roleOf(layer))) return true;
  const isModal = closest(layer, (above) => above.matches(":modal, [aria-modal=true]")) === layer;
  return isModal && !layer.querySelector(`${LISTS}, [role=grid], table`);
}

/** What floats outside the field's box and has changed or appeared.
 * @param {Element} visual @param {Element[]} changed */
function newLayers(visual, changed) {
  const inside = changed
    .filter((one) => !holds(one, visual) && one.childElementCount < 8)
    .flatMap((one) => [...one.querySelectorAll(":scope > *, :scope > * > *")].slice(0, 12));

  const layers = new Set([...[...changed, ...inside].flatMap((one) => layerOf(one, visual)), ...layersBeside(visual)]);
  return [...layers].filter(
    (layer) =>
      !thereBefore.has(layer) &&
      sticksOut(rectOf(layer), rectOf(visual)) &&
      rectOf(layer).height > 20 &&
      hasContent(layer) &&
      !isNotice(layer),
  );
}

/** A list that pushes the page down instead of floating. @param {Element} visual @param {Element[]} changed */
function listsBelow(visual, changed) {
  const box = rectOf(visual);
  const isBelow = (/** @type {Element} */ one) =>
    rectOf(one).top >= box.bottom - 2 && gapBetween(rectOf(one), box) <= 24;
  const isList = (/** @type {Element} */ one) =>
    !holds(one, visual) &&
    !holds(visual, one) &&
    hasContent(one) &&
    looksLikeChoices(one) &&
    !one.querySelector("th, label");
  return outermost(changed.filter((one) => isBelow(one) && isPinnedPopup(one) && isList(one) && !modalOver(one)));
}

/** @param {Element} widget @returns {Element[]} */
export function popupsOf(widget) {
  if (roleOf(widget) === "listbox" && widget.querySelector("[role=option]") && isSeen(widget)) return [widget];
  const visual = visualOf(widget);
  const changed = [...touched].filter((one) => one.isConnected);
  const layers = newLayers(visual, changed);
  const ours = layers.filter(isPinnedPopup);
  const declared = declaredPopups(widget);
  const popups = declared.length
    ? declared
    : ours.filter((layer) => gapBetween(rectOf(layer), rectOf(visual)) <= ADJOINING);
  // Each level of a cascade may be a layer of its own.
  for (const popup of popups)
    popups.push(...layers.filter((layer) => !popups.includes(layer) && gapBetween(rectOf(layer), rectOf(popup)) <= 12));
  if (popups.length) return outermost(popups);
  const afar = ours.filter(
    (layer) => isOnScreen(layer) && (layer.matches(LISTS) || layer.querySelector(`${LISTS}, [role=grid]`)),
  );
  return afar.length ? afar : listsBelow(visual, changed);
}

/** As opposed to a hint or an error message. @param {Element} popup */
export function looksLikeChoices(popup) {
  if (popup.matches(`${LISTS}, ul, ol`) || popup.querySelector(`${LISTS}, li, td`)) return true;
  const texts = seenTextNodes(popup)
    .flatMap((node) => node.parentElement ?? [])
    .filter((text) => roleOf(controlAround(text) ?? text) !== "button");
  return (
    texts.length > 1 ||
    texts.some(
      (text) =>
        cursorOf(text) === "pointer" || closest(text, (above) => holds(popup, above) && above.matches("a, [onclick]")),
    )
  );
}
