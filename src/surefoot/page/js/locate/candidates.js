// The things that a target could mean, and how well each suits the verb. A lower tier suits better.

import { phrase } from "../core/matching.js";
import { closest, lineage, queryAll } from "../core/tree.js";
import { isContainer } from "../dom/containers.js";
import { drawnDropDowns, drawnRole, drawnSliders } from "../dom/custom-controls.js";
import { shownName, shownRole } from "../dom/describe.js";
import { labelsOf, wholeName } from "../dom/labels.js";
import { nameOf } from "../dom/names.js";
import { faceOf, inputOf, isFileInput, widgetOf } from "../dom/proxies.js";
import { CONTROLS, FIELDS, isClickable, isControl, PRESS_ROLES, roleOf, TOGGLE_ROLES } from "../dom/roles.js";
import { linesOf, sourceText, textOf } from "../dom/text.js";
import { checkedState, isDropDown } from "../dom/values.js";
import { isSeen } from "../dom/visibility.js";
import { tablesFor } from "../tables/candidates.js";
import { gridOf } from "../tables/grids.js";
import { byWords } from "./by-name.js";

/** @typedef {{name?: string, contains?: string, role?: string, within?: Target, near?: string, columns?: string[],
 *   css?: string, ref?: string}} Target */
/** @typedef {"click" | "fill" | "select" | "check" | "upload" | "read" | "table" | "any"} Verb */
/** @typedef {Map<Element, number>} Tiers */

export const TEXT_TIER = 4;
export const FIELD_VERBS = new Set(["fill", "select", "check"]);
const OPENERS = "[aria-haspopup]:not([aria-haspopup=false]), [aria-expanded]:not(a[href])";
/** @type {Record<string, string[] | undefined>} */
const ROLE_KIN = { table: ["grid", "treegrid"], dialog: ["alertdialog"], textbox: ["searchbox"], cell: ["gridcell"] };

/** @param {Target} target @returns {(label: string) => boolean} */
export function labelTest({ name, contains }) {
  const tests = [...(name ? [wholeName(name)] : []), ...(contains ? [phrase(contains)] : [])];
  return (label) => tests.every((test) => test(label));
}

/** @param {Element} element @param {Verb} verb @returns {number | null} */
export function tierOf(element, verb) {
  const role = roleOf(element);
  const isToggle = TOGGLE_ROLES.has(role);
  const isField = element.matches(FIELDS) || role === "listbox" || /combobox|slider/.test(drawnRole(element));
  const isPressed =
    PRESS_ROLES.has(role) ||
    (!isField && lineage(element, 3).some((one) => isClickable(one) && textOf(one) === textOf(element)));
  switch (verb) {
    case "fill":
      if (role === "frame") return 2;
      if (!isField || isToggle || isFileInput(element)) return null;
      return isDropDown(element) && !inputOf(element) ? 1 : 0;
    case "select":
      if (isDropDown(element)) return 0;
      if (isToggle || isFileInput(element)) return null;
      return isField ? 1 : element.matches(OPENERS) ? 3 : null;
    case "check":
      return isToggle || element.hasAttribute("aria-pressed")
        ? 0
        : !isField && checkedState(element) !== null
          ? 2
          : null;
    case "upload":
      return isFileInput(element) ? 0 : isPressed ? 1 : isField ? null : TEXT_TIER;
    case "read":
      return isField || (!isControl(element) && nameOf(element) && nameOf(element) !== textOf(element)) ? 0 : 2;
    case "table":
      return gridOf(element) ? 0 : 2;
    default:
      if (isFileInput(element)) return 1;
      return isPressed || isToggle
        ? 0
        : isField
          ? 2
          : isContainer(element) && nameOf(element)
            ? TEXT_TIER + 1
            : TEXT_TIER;
  }
}

/** The controls of the page, with a widget's inner fields left out. */
export function allControls() {
  const isWhole = (/** @type {Element} */ element) => !element.matches(FIELDS) || widgetOf(element) === element;
  return [
    ...queryAll(CONTROLS).filter((element) => isControl(element) && isWhole(element)),
    ...drawnDropDowns(null),
    ...drawnSliders(null),
  ];
}

/** @param {Element} element @param {string} role */
export function hasRole(element, role) {
  if (role === "clickable") return !isControl(element) && isClickable(element);
  const own = roleOf(element);
  if (own === role || ROLE_KIN[role]?.includes(own)) return true;
  return /^(combobox|menu|slider)$/.test(role) && shownRole(element) === role;
}

/** @param {Element} element */
function namesOfAny(element) {
  if (isControl(element)) return labelsOf(element);
  const own = [...labelsOf(element), shownName(element), isSeen(element) ? textOf(element) : sourceText(element)];
  return isContainer(element) ? [...own, ...linesOf(element)] : own;
}

/** @param {Target} target @param {Verb} verb @param {(element: Element) => boolean} inScope @returns {Tiers} */
export function candidatesFor(target, verb, inScope) {
  const { name, contains, role, css } = target;
  if (verb === "table" || target.columns || (role === "table" && (name || contains))) return tablesFor(target, inScope);
  if ((name || contains) && !role && !css) return byWords(target, verb, inScope);
  let found = css ? queryAll(css) : queryAll("*", document.documentElement);
  if (role) found = found.filter((element) => hasRole(element, role));
  if (!role && !css) {
    const isLoose = (/** @type {Element} */ one) =>
      !closest(one, isControl) && isClickable(one) && linesOf(one).length < 2;
    found = verb === "read" ? queryAll(FIELDS) : [...allControls(), ...found.filter(isLoose)];
    found = found.filter((element) => tierOf(element, verb) !== null);
  }
  if (!css) found = found.map((element) => (element.matches(FIELDS) ? widgetOf(element) : element));
  found = found.filter((element) => inScope(faceOf(element)));
  if (name || contains) found = found.filter((element) => namesOfAny(element).some(labelTest(target)));
  return new Map(found.map((element) => [element, tierOf(element, verb) === null ? 1 : 0]));
}
