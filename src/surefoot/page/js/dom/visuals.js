// A control's visual is what a person sees and clicks in its place: the box that a kit draws around a bare input,
// or what it draws in place of a hidden native one. Found by geometry and style, never by a kit's class names.

import { memo } from "../core/cache.js";
import { coincide, gapBetween, hasArea, onSameLine, rectOf } from "../core/geometry.js";
import { EDITABLE, FIELDS } from "../core/selectors.js";
import { cursorOf, hasOutline, isOutOfFlow } from "../core/style.js";
import { holds, lineage, parentOf, queryAll } from "../core/tree.js";
import { drawnDropDowns } from "./custom-controls.js";
import { boxAround, fieldsIn, TALLEST_BOX } from "./field-box.js";
import { labelElementsOf } from "./names.js";
import {
  hasEditContext,
  isClickable,
  isEditingHost,
  isFileInput,
  isNativeToggle,
  isTextInput,
  roleOf,
  startsPointer,
} from "./roles.js";
import { isGone, isRendered, isSeen } from "./visibility.js";

/** The dummy that an editor focuses to turn an input method off. @param {Element} field */
function servesEditContext(field) {
  return field.matches("textarea[readonly]") && [...(field.parentElement?.children ?? [])].some(hasEditContext);
}

/** A code editor draws its own text, and takes the keys in a tiny textarea or through an EditContext. @param {Element} input */
export function editorAround(input) {
  const isProxy = hasEditContext(input)
    ? isOutOfFlow(input)
    : input instanceof HTMLTextAreaElement && !(isSeen(input) && rectOf(input).width > 20);
  if (!isProxy || !isRendered(input)) return null;
  const isOther = (/** @type {Element} */ field) => field !== input && !servesEditContext(field);
  const drawsText = (/** @type {Element} */ part) => !holds(input, part) && cursorOf(part) === "text" && isSeen(part);
  const around = lineage(parentOf(input), 3).filter((above) => !above.matches("body, form"));
  return around.find((above) => !fieldsIn(above).some(isOther) && queryAll("div", above).some(drawsText)) ?? null;
}

/** @param {Element} element */
function neighboursOf(element) {
  const next = element.nextElementSibling;
  const after = next && !isRendered(next) && !next.matches(FIELDS) ? next.nextElementSibling : next;
  return [after, element.previousElementSibling].flatMap((one) => (one && isSeen(one) ? one : []));
}

/** Whether an element is a kit's drawing rather than a form control, or a labelled field, of its own.
 * @param {Element} element */
function isDrawing(element) {
  if (element.matches("input, select, textarea, label, a[href], [type=submit]")) return false;
  return !queryAll("label, select, input[name]", element).some(isSeen);
}

/** @param {Element} select */
function drawnSelect(select) {
  const opens = (/** @type {Element} */ part) =>
    isSeen(part) && (part.matches("[role=combobox], [aria-haspopup], [aria-expanded], input") || isClickable(part));
  const searches = (/** @type {Element} */ box) =>
    box === parentOf(select) && isDrawing(box) && fieldsIn(box).length === 1 && !!box.querySelector(":scope > input");
  const wraps = (/** @type {Element} */ above) =>
    isSeen(above) &&
    rectOf(above).height < TALLEST_BOX &&
    above.querySelectorAll("select").length === 1 &&
    (above.matches("[role=combobox], [role=listbox], [aria-haspopup]") ||
      (hasOutline(above) && (startsPointer(above) || searches(above))));
  const isSubstitute = (/** @type {Element} */ one) =>
    isDrawing(one) &&
    (one.matches("button") ? one.matches("[aria-expanded]") : [one, ...queryAll("*", one)].some(opens));
  return lineage(parentOf(select), 2).find(wraps) ?? neighboursOf(select).find(isSubstitute);
}

/** @param {Element} input */
function drawnToggle(input) {
  const labels = labelElementsOf(input).filter(isSeen);
  const wrapping = labels.find((label) => holds(label, input));
  if (wrapping) return wrapping;
  const isSmall = (/** @type {Element} */ part) => hasArea(rectOf(part)) && rectOf(part).height <= 60;
  const drawn = neighboursOf(input).find(
    (one) =>
      isSmall(one) &&
      isDrawing(one) &&
      (one.matches("button") ? one.matches("[aria-checked]") : cursorOf(one) === "pointer" || isClickable(one)),
  );
  if (drawn) return drawn;
  if (labels.length) return labels[0];
  // A transparent input laid over its drawing takes the click itself.
  const parent = parentOf(input);
  return parent && isRendered(input) && isSeen(parent) && isSmall(parent) && rectOf(parent).width <= 120
    ? parent
    : null;
}

/** As opposed to a honeypot: an input that a kit squeezes or fades within its box. @param {Element} field
 * @param {Element} box */
function servesBox(field, box) {
  if (field.getAttribute("aria-hidden") === "true") return false;
  if (roleOf(field) === "combobox" || coincide(rectOf(field), rectOf(box), 40)) return true;
  const growsWithText = rectOf(field).height > 10 && rectOf(field).width < 5 && !isGone(field);
  return gapBetween(rectOf(field), rectOf(box)) === 0 && (growsWithText || cursorOf(box) === "pointer");
}

/** What a page draws beside a field that it hides: an editor, a chips box or another input. @param {Element} field */
function substituteFor(field) {
  const edits = (/** @type {Element} */ part) => part.matches("iframe") || isEditingHost(part) || editorAround(part);
  const isLabelled = labelElementsOf(field).some(isSeen);
  const isBare = (/** @type {Element} */ part) =>
    isTextInput(part) && isRendered(part) && !part.name && !labelElementsOf(part).length;
  const isTwin = (/** @type {Element} */ one) =>
    one === field.nextElementSibling &&
    (one.matches("input:not([id])") || (isLabelled && isDrawing(one))) &&
    [one, ...queryAll("input", one)].filter(isBare).length === 1;
  const isEditor = (/** @type {Element} */ one) =>
    field instanceof HTMLTextAreaElement
      ? [one, ...queryAll(`iframe, textarea, ${EDITABLE}`, one)].some(edits)
      : isLabelled && isDrawing(one) && queryAll(EDITABLE, one).length > 0;
  return neighboursOf(field).find((one) => isTwin(one) || isEditor(one));
}

/** @param {HTMLInputElement | HTMLTextAreaElement} field */
function drawnTextField(field) {
  const editor = editorAround(field);
  if (editor) return editor;
  if (servesEditContext(field)) return null;
  if (isSeen(field)) return boxAround(field);
  const parent = parentOf(field);
  if (!parent || !isRendered(field)) return substituteFor(field);
  // The input of a drawn slider lies in its thumb.
  if (field.type === "range") return isSeen(parent) ? parent : null;
  const box = !isGone(parent) || roleOf(field) === "combobox" ? boxAround(field) : null;
  return box && servesBox(field, box) ? box : substituteFor(field);
}

/** @type {(element: Element) => Element} */
export const visualOf = memo((element) => {
  if (isTextInput(element)) return drawnTextField(element) ?? element;
  if (hasEditContext(element)) return editorAround(element) ?? element;
  if (element.matches("[role=combobox]:not(select)") && isSeen(element)) return boxAround(element) ?? element;
  if (!element.matches("input, select") || isSeen(element)) return element;
  if (isNativeToggle(element)) return drawnToggle(element) ?? element;
  const parent = parentOf(element);
  if (isFileInput(element)) {
    const wraps = parent && !parent.matches("body, form") && isSeen(parent) && fieldsIn(parent).every(isFileInput);
    return labelElementsOf(element).find(isSeen) ?? (wraps && rectOf(parent).height < 300 ? parent : element);
  }
  if (!(element instanceof HTMLSelectElement)) return element;
  // A transparent select laid over a drawing is still the native control.
  const overlays = parent && isRendered(element) && isSeen(parent) && coincide(rectOf(element), rectOf(parent), 8);
  return overlays && !roleOf(parent) ? parent : (drawnSelect(element) ?? element);
});

/** The fields that each element could be the visual of, in the order of the page. A long table has a checkbox in every
 * row, so those are filed by their place alone, and measured only when asked for.
 * @type {(_: null) => Map<Element, Element[]>} */
const fieldsAround = memo(() => {
  const fields = new Map();
  for (const field of queryAll(FIELDS)) {
    if (isFileInput(field)) continue;
    const next = field.nextElementSibling;
    const places = isNativeToggle(field)
      ? [parentOf(field), field.previousElementSibling, next, next?.nextElementSibling, ...labelElementsOf(field)]
      : [visualOf(field)];
    for (const place of places) {
      if (!place || place === field) continue;
      if (fields.has(place)) fields.get(place).push(field);
      else fields.set(place, [field]);
    }
  }
  return fields;
});

/** The field that an element is drawn for, if any; a native one before the kit's inner parts.
 * @param {Element} visual */
export function fieldOfVisual(visual) {
  let owner = drawnDropDowns(null).includes(visual) ? visual : undefined;
  for (const field of fieldsAround(null).get(visual) ?? [])
    if (visualOf(field) === visual && (!owner || hasSubstitute(field))) owner = field;
  return owner;
}

/** Whether it is the page's own control, and its visual a kit's drawing of it. @param {Element} field */
function hasSubstitute(field) {
  return visualOf(field) !== field && (field.matches("select") || !holds(visualOf(field), field));
}

/** The control that an inner part of a widget belongs to: the outermost that has it in its visual.
 * @param {Element} part */
export function widgetOf(part) {
  if (part.matches(FIELDS) && hasSubstitute(part)) return part;
  let widget = firstCodeBox(part);
  for (const above of lineage(part, 12)) {
    const field = fieldOfVisual(above) ?? (roleOf(above) === "combobox" ? above : null);
    if (field && hasSubstitute(field)) return field;
    // The two ends of a range are controls of their own, and so is a combobox around its input.
    const isPeer = field && isTextInput(field) && (isTextInput(part) || (part.matches(FIELDS) && holds(part, field)));
    if (field && !isPeer) widget = field;
  }
  return widget;
}

/** The nameless boxes of a code belong to the first. @param {Element} part */
function firstCodeBox(part) {
  if (!(part instanceof HTMLInputElement) || part.maxLength !== 1) return part;
  if (part.hasAttribute("aria-label") || labelElementsOf(part).length) return part;
  const group = lineage(part, 4).find((above) => above.querySelectorAll("input").length > 1);
  const boxes = group && !group.matches("tr") ? queryAll("input[maxlength='1']", group).filter(isSeen) : [];
  const isRow = boxes.length >= 4 && boxes.every((box) => onSameLine(rectOf(box), rectOf(part)));
  return isRow ? boxes[0] : part;
}

/** The two inputs of a range, which share one box; else none. @param {Element} field */
export function rangeEndsOf(field) {
  const visual = visualOf(field);
  if (visual === field || !isTextInput(field)) return [];
  const ends = fieldsIn(visual).filter((one) => isTextInput(one) && isSeen(one));
  return ends.length === 2 && onSameLine(rectOf(ends[0]), rectOf(ends[1])) ? ends : [];
}

/** Where a widget takes its keys, if anywhere. @param {Element} widget */
export function inputOf(widget) {
  const visual = visualOf(widget);
  if (isEditingHost(widget) || (isTextInput(widget) && holds(visual, widget))) return widget;
  const parts = [visual, ...queryAll(`input, textarea, iframe, ${EDITABLE}`, visual)].filter(
    (part) => isRendered(part) && (isSeen(part) || part.getAttribute("aria-hidden") !== "true"),
  );
  return parts.find((part) => part.matches("iframe") || isEditingHost(part)) ?? parts.find(isTextInput) ?? null;
}
