// The box that a kit draws around a bare input.
import { coincide, rectOf } from "../core/geometry.js";
import { FIELDS, HEADINGS } from "../core/selectors.js";
import { hasFill, hasOutline, isTransparent, positionOf, styleOf } from "../core/style.js";
import { elementsOf, holds, lineage, parentOf, precedes, queryAll } from "../core/tree.js";
import { isTextInput, roleOf } from "./roles.js";
import { isRendered, isSeen } from "./visibility.js";

export const TALLEST_BOX = 220;
const NEVER_A_BOX = "form, td, th, tr, fieldset, body, dialog, [role=dialog], [role=alertdialog]";

/** Some kits lay the border over the box as a child. @param {Element} element */
function looksLikeBox(element) {
  const frames = (/** @type {Element} */ child) =>
    positionOf(child) === "absolute" && hasOutline(child) && coincide(rectOf(child), rectOf(element), 6);
  return hasOutline(element) || roleOf(element) === "combobox" || elementsOf(element).some(frames);
}

/** A clear border only keeps room for a mark of the focus. @param {Element} input */
function hasOwnBox(input) {
  const { borderBottomColor, boxShadow } = styleOf(input);
  return hasOutline(input) && (!isTransparent(borderBottomColor) || boxShadow !== "none" || hasFill(input));
}

/** @param {Element} top */
export function fieldsIn(top) {
  return queryAll(FIELDS, top).filter(isRendered);
}

/** The two ends of a range share a box; other fields do not. @param {Element} box @param {Element} field */
function holdsOtherFields(box, field) {
  if (box.matches(NEVER_A_BOX) || box.querySelector("label")) return true;
  // An open list may have headings too, but after its field.
  const heading = box.querySelector(HEADINGS);
  if (heading && precedes(heading, field) && !holds(heading, field) && isSeen(heading)) return true;
  const others = fieldsIn(box).filter((other) => other !== field && !holds(other, field) && isSeen(other));
  return others.length > 1 || others.some((other) => !isTextInput(other) || hasOwnBox(other));
}

/** @param {Element} field */
export function boxAround(field) {
  let box = hasOwnBox(field) && isSeen(field) ? field : null;
  for (const above of lineage(parentOf(field), 6)) {
    if (box && !coincide(rectOf(above), rectOf(box), 4) && roleOf(above) !== "combobox") break;
    if (rectOf(above).height > Math.max(TALLEST_BOX, rectOf(field).height + 60) || holdsOtherFields(above, field))
      break;
    if (box || looksLikeBox(above)) box = above;
  }
  return box;
}
