// How an element is called in messages and in the view.
import { memo } from "../core/cache.js";
import { clipped, hasWords, tidyName } from "../core/matching.js";
import { DIALOGS, FIELDS, HEADINGS } from "../core/selectors.js";
import { isFaint, positionOf, styleOf } from "../core/style.js";
import { closest, focused, holds, lineage, queryAll, referenced } from "../core/tree.js";
import { drawnRole } from "./custom-controls.js";
import { bestLabelOf, labelsOf } from "./labels.js";
import { nameOf } from "./names.js";
import {
  DIALOG_ROLES,
  headingLevel,
  isClickable,
  isControl,
  isDialog,
  isFileInput,
  isFloatingMenu,
  REGION_ROLES,
  roleOf,
  TABLE_ROLES,
} from "./roles.js";
import { isLigature, linesOf, textOf } from "./text.js";
import { checkedState, isDropDown } from "./values.js";
import { isSeen } from "./visibility.js";
import { visualOf } from "./visuals.js";

/** @param {string} text @param {number} [most] */
export function quote(text, most = 80) {
  return JSON.stringify(clipped(text, most));
}

/** The role that a person would give it: a read-only input that opens a list is a drop-down. */
export const shownRole = memo((/** @type {Element} */ element) => {
  const role = drawnRole(element) || roleOf(element);
  if (role === "textbox" && isDropDown(element)) return "combobox";
  return isFloatingMenu(element) ? "menu" : role;
});

/** @type {(element: Element) => string} */
export const shownName = memo((element) => {
  const role = roleOf(element);
  let name;
  if (element.matches(FIELDS)) name = bestLabelOf(element);
  else if (REGION_ROLES.has(role)) name = nameOf(element) || (DIALOG_ROLES.has(role) ? titleIn(element) : "");
  else if (TABLE_ROLES.has(role) || isFloatingMenu(element)) name = nameOf(element);
  else if (
    element.firstElementChild &&
    !element.hasAttribute("aria-label") &&
    queryAll("i, span", element).some(isLigature)
  ) {
    name = textOf(element) || element.getAttribute("title") || nameOf(element);
  } else name = [nameOf(element)].find(hasWords) ?? labelsOf(element).find(hasWords) ?? labelsOf(element)[0] ?? "";
  return tidyName(name);
});

/** A container's heading, or else its first words. @param {Element} container */
export function titleIn(container) {
  const heading = queryAll(HEADINGS, container).find((one) => headingLevel(one) && isSeen(one));
  return heading ? textOf(heading) : (linesOf(container).find(hasWords) ?? "");
}

/** Such as `button "Save"`. @param {Element} element */
export function describe(element) {
  const role = shownRole(element);
  const name = shownName(element) || (isControl(element) || TABLE_ROLES.has(role) ? "" : textOf(element));
  const kind = role && role !== "paragraph" ? role : name ? "text" : `<${element.localName}>`;
  return name ? `${kind} ${quote(name)}` : kind;
}

/** @param {Element} element */
function validationErrorOf(element) {
  const isMarked = element.getAttribute("aria-invalid") === "true";
  if (!isMarked && !element.matches(":user-invalid")) return null;
  const notes = [...referenced(element, "aria-errormessage"), ...referenced(element, "aria-describedby")];
  const message = notes.map(textOf).find(Boolean) ?? /** @type {HTMLInputElement} */ (element).validationMessage;
  return message ? `invalid: ${quote(message, 160)}` : "invalid";
}

/** Such as "checked" or "required". @param {Element} element */
export function statesOf(element) {
  const aria = element.getAttributeNames().filter((name) => name.startsWith("aria-") && name !== "aria-label");
  const is = (/** @type {string} */ name) => (aria.length ? element.getAttribute(`aria-${name}`) : null);
  const states = [];
  if (
    element.matches("[type=checkbox], [type=radio], [aria-checked], [role=checkbox], [role=switch], [role=radio]") ||
    drawnRole(element) === "switch"
  ) {
    const checked = checkedState(element);
    if (checked) states.push(checked === "mixed" ? "mixed" : "checked");
  }
  const details = element.localName === "summary" && /** @type {HTMLDetailsElement} */ (element.parentElement);
  const expanded = details ? String(details.open) : is("expanded");
  if (expanded === "true") states.push("expanded");
  else if (expanded === "false" && !isDropDown(element)) states.push("collapsed");
  else if (roleOf(element) === "menuitem" && /^(true|menu)$/.test(is("haspopup") ?? "")) states.push("collapsed");
  if (is("pressed") === "true") states.push("pressed");
  if (is("selected") === "true") states.push("selected");
  if (is("current") && is("current") !== "false") states.push("current");
  if (isFileInput(element)) states.push("file");
  if (element.matches(FIELDS)) {
    if (element.hasAttribute("required") || is("required") === "true") states.push("required");
    if ((element.hasAttribute("readonly") || is("readonly") === "true") && !isDropDown(element))
      states.push("read-only");
    const validationError = validationErrorOf(element);
    if (validationError) states.push(validationError);
  }
  return states;
}

/** @param {Element} element */
export function hasFocus(element) {
  return element === focused() || holds(visualOf(element), focused());
}

/** Names whatever would take a click, by the most informative element that it is part of.
 * @param {Element} hit @param {Element} covered */
export function describeCover(hit, covered) {
  const own = lineage(hit).filter((element) => !holds(element, covered));
  const layer = own.findLast((element) => /fixed|absolute|sticky/.test(positionOf(element))) ?? own.at(-1) ?? hit;
  const isOpenDialog = (/** @type {Element} */ element) => isDialog(element) && isSeen(element);
  // A backdrop is a dialog's parent or its neighbour.
  const isBackdrop = layer.getBoundingClientRect().height >= innerHeight * 0.9;
  const dialogs = queryAll(DIALOGS, isBackdrop ? document : layer);
  const dialog = own.find(isOpenDialog) ?? dialogs.findLast((one) => isOpenDialog(one) && !holds(one, covered));
  if (dialog) return describe(dialog);
  if (!isPainted(layer)) return `a transparent layer (${markupOf(layer)}) that would take the click`;
  const known =
    own.findLast((element) => REGION_ROLES.has(roleOf(element)) && nameOf(element)) ??
    closest(hit, (element) => own.includes(element) && isControl(element));
  if (known && textOf(known) === textOf(layer)) return describe(known);
  const words = nameOf(layer) || textOf(layer) || queryAll("[aria-label]", layer).map(nameOf).find(Boolean);
  const kind = roleOf(layer) || (isClickable(layer) && !isBackdrop ? "clickable" : "layer");
  return words ? `${kind} ${quote(words, 60)}` : `${kind} ${markupOf(layer)}`;
}

/** @param {Element} layer */
function isPainted(layer) {
  return [layer, ...queryAll("*", layer).slice(0, 50)].some((part) => {
    if (!isSeen(part)) return false;
    const { backgroundColor, backgroundImage, backdropFilter } = styleOf(part);
    const tinted = !isFaint(backgroundColor) || backgroundImage !== "none";
    return (
      tinted || backdropFilter !== "none" || part.matches("img, svg, canvas, video, iframe") || textOf(part) !== ""
    );
  });
}

/** @param {Element} element */
export function markupOf(element) {
  const mark = ["id", "class"].find((name) => element.getAttribute(name));
  return `<${element.localName}${mark ? ` ${mark}=${quote(element.getAttribute(mark) ?? "", 40)}` : ""}>`;
}
