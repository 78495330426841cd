// Controls that have neither a role nor an input, and are known by their shape alone.
import { memo } from "../core/cache.js";
import { gapBetween, hasArea, rectOf } from "../core/geometry.js";
import { hasWords } from "../core/matching.js";
import { cursorOf, hasFill, hasOutline, positionOf, styleOf } from "../core/style.js";
import { closest, lineage, parentOf, queryAll } from "../core/tree.js";
import { boxAround, fieldsIn } from "./field-box.js";
import { isClickable, isControl, roleOf } from "./roles.js";
import { textOf } from "./text.js";
import { isSeen } from "./visibility.js";

const FOCUSABLE_BOXES = ":is(div, span)[tabindex='0']:not([role])";

/** A small picture at the right end of a box. @param {Element} box */
export function caretIn(box) {
  const { right } = rectOf(box);
  const isCaret = (/** @type {Element} */ part) => {
    const rect = rectOf(part);
    return hasArea(rect) && rect.width <= 40 && rect.left >= right - 48 && !hasWords(textOf(part));
  };
  return queryAll("*", box).findLast(isCaret);
}

/** The box in an element that looks as if it opened a list, though it may take no focus: it is outlined, takes clicks
 * and ends in a caret. @param {Element} top */
export function opensList(top) {
  const hasCaret = (/** @type {Element} */ box) =>
    caretIn(box) || /[▾▼⌄˅]$/.test(textOf(box)) || getComputedStyle(box, "::after").content !== "none";
  const isBox = (/** @type {Element} */ part) =>
    !part.matches("label") && hasOutline(part) && isClickable(part) && rectOf(part).height < 60 && hasCaret(part);
  return [top, ...queryAll("*", top).slice(0, 4)].find((part) => isBox(part) && textOf(part) === textOf(top));
}

/** Boxes that take the focus and show a caret. @type {(_: null) => Element[]} */
export const drawnDropDowns = memo(() => {
  const boxes = queryAll(FOCUSABLE_BOXES).flatMap((part) => {
    const { width, height } = rectOf(part);
    if (width < 60 || height > 120 || cursorOf(part) !== "pointer" || closest(part, isControl)) return [];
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

/** What prints a slider's value: its thumb, or the one number beside its track. @param {Element} thumb */
export function readoutOf(thumb) {
  const isNumber = (/** @type {Element} */ part) => /^-?\d+(\.\d+)? ?%?$/.test(textOf(part));
  if (isNumber(thumb)) return thumb;
  const around = thumb.parentElement?.parentElement;
  const thumbs = around ? queryAll(FOCUSABLE_BOXES, around).filter(isThumb) : [];
  /** @type {(one: Element, side: "previousElementSibling" | "nextElementSibling") => Element | null} */
  const numberBeside = ({ parentElement: track }, side) => {
    const part = track?.[side];
    return part && isNumber(part) && gapBetween(rectOf(part), rectOf(track)) < 40 ? part : null;
  };
  // A number between two sliders could be either's, unless all have theirs on the same side.
  const sides = /** @type {const} */ (["previousElementSibling", "nextElementSibling"]).filter((side) =>
    thumbs.every((one) => numberBeside(one, side)),
  );
  return sides.length === 1 ? numberBeside(thumb, sides[0]) : null;
}

/** A small box that takes the focus, alone on a long thin track. @param {Element} part */
function isThumb(part) {
  const track = parentOf(part);
  if (!track || positionOf(part) !== "absolute" || !isSeen(part)) return false;
  const [own, { width, height }] = [rectOf(part), rectOf(track)];
  const size = Math.max(own.width, own.height);
  const isTrack = size <= 60 && Math.min(width, height) <= size && Math.max(width, height) >= size * 2.5;
  return (
    isTrack &&
    (hasFill(track) || hasOutline(track)) &&
    gapBetween(own, rectOf(track)) === 0 &&
    textOf(track) === textOf(part) &&
    !/\p{L}/u.test(textOf(part)) &&
    queryAll(`${FOCUSABLE_BOXES}, input`, track).length === 1 &&
    !closest(part, isControl)
  );
}

/** The thumbs of sliders that have no role. @type {(_: null) => Element[]} */
export const drawnSliders = memo(() => queryAll(FOCUSABLE_BOXES).filter((part) => isThumb(part) && readoutOf(part)));

/** The role that a person would give an element that has none. @type {(element: Element) => string} */
export const drawnRole = memo((element) => {
  if (roleOf(element) || !parentOf(element)) return "";
  if (drawnDropDowns(null).includes(element)) return "combobox";
  if (drawnSliders(null).includes(element)) return "slider";
  return isClickable(element) && knobState(element) !== null && !fieldsIn(element).length ? "switch" : "";
});
