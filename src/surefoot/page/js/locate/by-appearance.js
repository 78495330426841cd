// Fields that no label or caption names, and that a person calls by what else they show. Sought only if nothing has
// the name outright.

import { gapBetween, onSameLine, rectOf } from "../core/geometry.js";
import { channelsOf, styleOf } from "../core/style.js";
import { lineage, parentOf, queryAll } from "../core/tree.js";
import { wholeText } from "../core/words.js";
import { captionsOf, columnHeaderOf } from "../dom/captions.js";
import { shownFieldsOf, unitAfter } from "../dom/field-hints.js";
import { labelsOf } from "../dom/labels.js";
import { labelElementsOf } from "../dom/names.js";
import { isTextInput } from "../dom/roles.js";
import { textOf } from "../dom/text.js";
import { chosenIn, isDropDown, piecesIn } from "../dom/values.js";
import { isSeen } from "../dom/visibility.js";
import { visualOf, widgetOf } from "../dom/visuals.js";
import { isEditableCell } from "./editable-cells.js";
import { allControls, tierOf } from "./tiers.js";

/** @import { Tiers, Verb } from "./tiers.js" */

const QUALIFIER = wholeText("field_qualifiers");

/** In "Name [contains] [    ]" or "Phone [+86] [    ]", the caption is also that of the nameless box after the
 * drop-down. @param {Element} field */
export function boxQualifiedBy(field) {
  if (!isDropDown(field) || !chosenIn(field).some((choice) => QUALIFIER.test(choice))) return null;
  const visual = visualOf(field);
  const groups = lineage(parentOf(visual), 5).map((above) => [...new Set(shownFieldsOf(above).map(widgetOf))]);
  const [first, box, ...more] = groups.find((fields) => fields.length > 1) ?? [];
  if (first !== field || more.length || !isTextInput(box) || isDropDown(box)) return null;
  const isNameless = !labelElementsOf(box).length && !captionsOf(box, false).length;
  return isNameless && gapBetween(rectOf(visual), rectOf(visualOf(box))) <= 24 ? box : null;
}

/** Old kits put a prompt in as the value, in grey, until the field is entered. @param {Element} field */
function greyPromptIn(field) {
  if (!isTextInput(field) || !field.matches(":read-write:not([type=password], [placeholder])")) return "";
  const parts = channelsOf(styleOf(field).color)?.slice(0, 3) ?? [0];
  return parts.every((part) => part >= 112 && part < 215 && Math.abs(part - parts[0]) < 25) ? field.value : "";
}

/** The prompt or the value that a drop-down shows. @param {Element} field */
function wordsShownBy(field) {
  if (!isDropDown(field) || field.matches("[role=listbox], select[multiple]")) return [];
  return field instanceof HTMLSelectElement ? chosenIn(field) : piecesIn(field).map(({ text }) => text);
}

/** @param {(label: string) => boolean} test @param {(element: Element) => boolean} inScope */
function cellsUnder(test, inScope) {
  if (!queryAll("th, thead td, [role=columnheader]").some((header) => test(textOf(header)))) return [];
  return queryAll("td, [role=gridcell]").filter(
    (cell) => isSeen(cell) && inScope(cell) && isEditableCell(cell) && test(columnHeaderOf(cell)),
  );
}

/** A box that shows no words at all is known by the button right after it.
 * @param {(label: string) => boolean} test @param {(element: Element) => boolean} inScope */
function searchBoxesBefore(test, inScope) {
  const buttons = queryAll("button, input[type=submit]").filter((one) => isSeen(one) && labelsOf(one).some(test));
  const isBare = (/** @type {Element} */ input) =>
    !input.hasAttribute("placeholder") && !labelElementsOf(input).some(textOf);
  const isServed = (/** @type {Element} */ input) => {
    const box = rectOf(visualOf(input));
    const isAfter = (/** @type {DOMRect} */ other) =>
      onSameLine(box, other) && other.left >= box.right - 2 && gapBetween(box, other) < 24;
    return !captionsOf(input, false).length && buttons.map(rectOf).some(isAfter);
  };
  const inputs = buttons.length ? queryAll("input[type=text], input[type=search], input:not([type])") : [];
  return inputs.filter((input) => isBare(input) && inScope(input) && isServed(input));
}

/** @param {(label: string) => boolean} test @param {Verb} verb @param {(element: Element) => boolean} inScope
 * @returns {Tiers} */
export function byAppearance(test, verb, inScope) {
  const isCalled = (/** @type {Element} */ field) =>
    [unitAfter(visualOf(field)), ...(verb === "select" ? wordsShownBy(field) : [greyPromptIn(field)])].some(
      (words) => words && test(words),
    );
  const fields = allControls().filter(
    (field) => (tierOf(field, verb) ?? 3) < 2 && isSeen(visualOf(field)) && inScope(visualOf(field)) && isCalled(field),
  );
  const found = [...fields, ...cellsUnder(test, inScope), ...(verb === "fill" ? searchBoxesBefore(test, inScope) : [])];
  return new Map(found.map((element) => [element, 3]));
}
