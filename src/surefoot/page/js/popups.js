// The list or calendar that a field has opened, wherever in the page it is drawn.
import { closest, holds, lineage, outermost, queryAll, rectOf, referenced, rootsIn, styleOf } from "./dom.js";
import { faceOf, inputOf } from "./faces.js";
import { gapBetween, hasArea } from "./geometry.js";
import { hitAt } from "./layers.js";
import { controlAround, FIELDS, roleOf } from "./roles.js";
import { seenTextNodes, textOf } from "./text.js";
import { isOnScreen, isSeen } from "./visibility.js";

const MOST_TOUCHED = 600;
const ADJOINING = 40;
const LISTS = "[role=listbox], [role=menu], [role=tree], [role=option]";

/** @type {Set<Element>} */
let touched = new Set();
/** @type {Set<Element>} */
let thereBefore = new Set();
const touchObserver = new MutationObserver((records) => {
  for (const { target, addedNodes, type } of records) {
    for (const node of type === "childList" ? [target, ...addedNodes] : [target]) {
      if (node instanceof Element && touched.size < MOST_TOUCHED) touched.add(node);
    }
  }
});

/** @param {Element} element */
function floats(element) {
  const { position } = styleOf(element);
  const box = rectOf(element);
  const fillsScreen = box.width >= innerWidth * 0.95 && box.height >= innerHeight * 0.95;
  return (position === "absolute" || position === "fixed") && hasArea(box) && !fillsScreen;
}

/** The outermost floating thing around an element that the field is not itself in.
 * @param {Element | null} element @param {Element} face */
function layerOf(element, face) {
  return (
    lineage(element)
      .filter((above) => !holds(above, face))
      .findLast(floats) ?? []
  );
}

/** @param {Element} face */
function layersBeside(face) {
  const { left, right, top, bottom } = rectOf(face);
  const across = [left + 8, (left + right) / 2, right - 8];
  return [bottom + 10, bottom + 28, top - 10, top - 28].flatMap((y) =>
    across.flatMap((x) => layerOf(hitAt(x, y), face)),
  );
}

/** From now on, what appears beside the field counts as its popup. @param {Element} widget */
export function expectPopup(widget) {
  touched = new Set();
  thereBefore = new Set(
    layersBeside(faceOf(widget)).filter((layer) => !layer.matches(LISTS) && !layer.querySelector(LISTS)),
  );
  touchObserver.disconnect();
  for (const root of [document, ...rootsIn(document)])
    touchObserver.observe(root, { subtree: true, childList: true, attributes: true });
}

/** @param {Element} widget @returns {Element[]} */
export function popupsOf(widget) {
  const face = faceOf(widget);
  if (roleOf(widget) === "listbox" && widget.querySelector("[role=option]") && isSeen(widget)) return [widget];
  const owners = [widget, inputOf(widget) ?? widget, ...queryAll("[aria-controls], [aria-owns]", face)];
  const named = owners.flatMap((one) => [...referenced(one, "aria-controls"), ...referenced(one, "aria-owns")]);
  const isShown = (/** @type {Element} */ one) =>
    isSeen(one) && (textOf(one) !== "" || queryAll(FIELDS, one).some(isSeen));
  const declared = named
    .map((one) => [layerOf(one, face), one].flat()[0])
    .filter((one) => !holds(one, face) && isShown(one));
  const changed = [...touched].filter((one) => one.isConnected);
  const inside = changed
    .filter((one) => !holds(one, face) && one.childElementCount < 8)
    .flatMap((one) => [...one.querySelectorAll(":scope > *, :scope > * > *")].slice(0, 12));
  const box = rectOf(face);
  const sticksOut = (/** @type {Element} */ layer) =>
    rectOf(layer).bottom > box.bottom + 12 || rectOf(layer).top < box.top - 12;
  const layers = [
    ...new Set([...[...changed, ...inside].flatMap((one) => layerOf(one, face)), ...layersBeside(face)]),
  ].filter(
    (layer) =>
      !thereBefore.has(layer) &&
      sticksOut(layer) &&
      isShown(layer) &&
      !/^(alert|status)$/.test(roleOf(layer)) &&
      rectOf(layer).height > 20,
  );
  const popups = declared.length ? declared : layers.filter((layer) => gapBetween(rectOf(layer), box) <= ADJOINING);
  // Each level of a cascade may be a layer of its own.
  for (const popup of popups)
    popups.push(...layers.filter((layer) => !popups.includes(layer) && gapBetween(rectOf(layer), rectOf(popup)) <= 12));
  if (popups.length) return outermost(popups);
  const dialogs = layers.filter(
    (layer) => isOnScreen(layer) && (layer.matches(`${LISTS}, [role=dialog]`) || layer.querySelector(LISTS)),
  );
  if (dialogs.length) return dialogs;
  const isListBelow = (/** @type {Element} */ one) =>
    !holds(one, face) &&
    !holds(face, one) &&
    rectOf(one).top >= box.bottom - 2 &&
    gapBetween(rectOf(one), box) <= 24 &&
    isShown(one) &&
    looksLikeChoices(one);
  return outermost(changed.filter(isListBelow));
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
        styleOf(text).cursor === "pointer" ||
        closest(text, (above) => holds(popup, above) && above.matches("a, [onclick]")),
    )
  );
}
