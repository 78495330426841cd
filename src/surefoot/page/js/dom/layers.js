// What lies on top: which points of an element would take a click.
import { hearsClicks } from "../core/bridge.js";
import { coincide, hasArea, inkOf, rectOf } from "../core/geometry.js";
import { FIELDS } from "../core/selectors.js";
import { cursorOf, styleOf } from "../core/style.js";
import { closest, holds, lineage, queryAll, shadowOf } from "../core/tree.js";
import { labelElementsOf } from "./names.js";
import {
  controlAround,
  hasClickHandler,
  isControl,
  isTextInput,
  roleOf,
  startsPointer,
  TOGGLE_ROLES,
} from "./roles.js";
import { seenTextNodes, textOf } from "./text.js";
import { isSeen, onScreenPart } from "./visibility.js";
import { fieldOfVisual, visualOf, widgetOf } from "./visuals.js";

/** @import { Point } from "../core/geometry.js" */

/** @type {WeakRef<Element> | undefined} */
let pressed;

/** @param {Element} element */
export function notePress(element) {
  pressed = new WeakRef(element);
}

/** What the last click of a step landed on. */
export function lastPressed() {
  return pressed?.deref() ?? null;
}

/** @param {number} x @param {number} y */
export function hitAt(x, y) {
  let hit = document.elementFromPoint(x, y);
  for (let root = hit && shadowOf(hit); root; root = hit && shadowOf(hit)) {
    const inner = root.elementFromPoint(x, y);
    if (!inner || inner === hit) {
      // Slotted text has no element of its own, so the host is reported in place of what is drawn around it.
      return root.elementsFromPoint(x, y).find((one) => one.getRootNode() === root) ?? hit;
    }
    hit = inner;
  }
  return hit;
}

/** Whether a click on `hit` is a click on `element`, and not on some other control inside or over it.
 * @param {Element} element @param {Element | null} hit */
export function receives(element, hit) {
  if (!hit) return false;
  const control = controlAround(hit);
  if (hit === element || control === element || (element instanceof HTMLSelectElement && holds(element, hit)))
    return true;
  const visual = visualOf(element);
  // A label that the browser gives to another field would click that one.
  const around = [element, visual, ...labelElementsOf(element).filter((label) => label.control === element)].find(
    (one) => holds(one, hit),
  );
  if (around) {
    if (!control || control === around || !holds(around, control)) return true;
    if (control.matches(FIELDS)) return widgetOf(control) === element || coincide(rectOf(control), rectOf(around), 12);
    return (
      textOf(control) === textOf(around) && (textOf(around) !== "" || coincide(rectOf(control), rectOf(around), 12))
    );
  }
  // Words that let the pointer through belong to what is right behind them, as do those under a kit's bare input.
  if (!isControl(element) && styleOf(element).pointerEvents === "none" && lineage(element, 4).includes(hit))
    return true;
  if (hit.matches(FIELDS) && !isControl(element) && holds(visualOf(hit), element)) return true;
  return isTextInput(element) && isDrawnHint(hit, element);
}

/** A placeholder that a page draws over its input. @param {Element} hit @param {Element} input */
function isDrawnHint(hit, input) {
  const isSibling = lineage(hit, 2).some((one) => one.parentNode === input.parentNode);
  const [hint, box] = [rectOf(hit), rectOf(input)];
  const fits = hint.top >= box.top - 12 && hint.bottom <= box.bottom + 4 && hint.right <= box.right + 4;
  return isSibling && fits && !controlAround(hit) && (hit.matches("label") || cursorOf(hit) === "text");
}

/** @param {Element} element */
function boxesOf(element) {
  const visual = visualOf(element);
  const isWords = !isControl(element) && !fieldOfVisual(element);
  const words =
    isWords || (visual !== element && TOGGLE_ROLES.has(roleOf(element))) ? seenTextNodes(visual).slice(0, 1) : [];
  // Within a box, the bare input is the one place that is surely no chip and no button.
  const parts = visual !== element && holds(visual, element) && isSeen(element) ? [element, visual] : [visual];
  const boxes = [...words.map(inkOf), ...parts.flatMap((part) => [...part.getClientRects()])].filter(hasArea);
  return (boxes.length ? boxes : queryAll("*", visual).slice(0, 20).map(rectOf))
    .map((box) => onScreenPart(box, visual))
    .filter(hasArea);
}

/** Fractions of a side, from the middle outward. */
const SPREAD = [0.5, 0.3, 0.7, 0.12, 0.88, 0, 1];

/** Up to `most` points on screen where a click would reach the element, and else what is in the way.
 * @param {Element} element @param {number} most */
export function freePoints(element, most) {
  /** @type {Point[]} */
  const points = [];
  /** @type {Element | null} */
  let cover = null;
  /** @type {Point | null} */
  let secondBest = null;
  const visual = visualOf(element);
  for (const box of boxesOf(element)) {
    for (const down of SPREAD) {
      for (const across of SPREAD) {
        const x = box.left + Math.min(Math.max((box.right - box.left) * across, 1), box.right - box.left - 1);
        const y = box.top + Math.min(Math.max((box.bottom - box.top) * down, 1), box.bottom - box.top - 1);
        const hit = hitAt(x, y);
        if (!receives(element, hit)) cover = cover && !holds(cover, visual) ? cover : hit;
        else if (hit && hit !== visual && holds(visual, hit) && isInnerButton(hit, visual)) secondBest ??= [x, y];
        else if (points.push([x, y]) >= most) return { points, cover: null };
      }
    }
  }
  if (!points.length && secondBest) points.push(secondBest);
  return { points, cover: points.length ? null : cover };
}

/** A small clickable part, such as a tab's cross or a chip's, that may do something else.
 * @param {Element} hit @param {Element} visual */
function isInnerButton(hit, visual) {
  const part = closest(
    hit,
    (above) => above === visual || startsPointer(above) || hearsClicks.has(above) || above.matches("svg, i, [onclick]"),
  );
  if (!part || part === visual) return false;
  const actsAlone = hasClickHandler(part) && textOf(part) !== textOf(visual);
  return actsAlone || rectOf(part).width < rectOf(visual).width / 3;
}
