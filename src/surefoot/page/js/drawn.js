// Controls that have neither a role nor an input, and are known by their shape alone.
import { closest, lineage, memo, parentOf, queryAll, rectOf, styleOf } from "./dom.js";
import { boxAround, fieldsIn, hasFill, hasOutline } from "./faces.js";
import { hasArea } from "./geometry.js";
import { isClickable, isControl, roleOf } from "./roles.js";
import { textOf } from "./text.js";
import { isSeen } from "./visibility.js";

/** A small picture at the right end of a box. @param {Element} box */
export function caretIn(box) {
  const { right } = rectOf(box);
  const isCaret = (/** @type {Element} */ part) => {
    const rect = rectOf(part);
    return hasArea(rect) && rect.width <= 40 && rect.left >= right - 48 && !/[\p{L}\p{N}]/u.test(textOf(part));
  };
  return queryAll("*", box).findLast(isCaret);
}

/** Boxes that take the focus and show a caret. @type {(_: null) => Element[]} */
export const drawnDropDowns = memo(() => {
  const boxes = queryAll(":is(div, span)[tabindex='0']:not([role])").flatMap((part) => {
    const { width, height } = rectOf(part);
    if (width < 60 || height > 120 || styleOf(part).cursor !== "pointer" || closest(part, isControl)) return [];
    const box = boxAround(part);
    const isSnug = box && rectOf(box).width - width < 60 && rectOf(box).height - height < 20;
    const isOwn = isSnug && !fieldsIn(box).length && !lineage(box, 2).some((one) => one.querySelector("select"));
    return isOwn && isSeen(box) && caretIn(box) && !box.querySelector("a[href], h1, h2, h3, h4, p") ? box : [];
  });
  return [...new Set(boxes)];
});

/** A switch shows its state by the side that its knob is on; null for anything else. @param {Element} element */
export function knobState(element) {
  const track = rectOf(element);
  const isPill = track.width >= track.height * 1.5 && track.width <= track.height * 4 && track.height <= 44;
  if (!isPill || Number.parseFloat(styleOf(element).borderTopLeftRadius) < track.height / 3) return null;
  const isKnob = (/** @type {{width: number, height: number}} */ { width, height }) =>
    Math.abs(width - height) < 4 && height > track.height / 2;
  const isPainted = (/** @type {Element} */ part) => hasFill(part) || hasOutline(part);
  const knob = queryAll("*", element).find((part) => isKnob(rectOf(part)) && isPainted(part) && !textOf(part));
  if (knob) return rectOf(knob).left + rectOf(knob).right > track.left + track.right;
  for (const pseudo of ["::before", "::after"]) {
    const style = getComputedStyle(element, pseudo);
    const [width, height, left, margin] = [style.width, style.height, style.left, style.marginLeft].map(
      Number.parseFloat,
    );
    if (style.content === "none" || !isKnob({ width, height })) continue;
    return (left || 0) + (margin || 0) + new DOMMatrix(style.transform).e + width / 2 > track.width / 2;
  }
  return null;
}

/** The role that a person would give an element that has none. @type {(element: Element) => string} */
export const drawnRole = memo((element) => {
  if (roleOf(element) || !parentOf(element)) return "";
  if (drawnDropDowns(null).includes(element)) return "combobox";
  return isClickable(element) && knobState(element) !== null && !fieldsIn(element).length ? "switch" : "";
});
