// What a target is, and how well an element suits it and the verb. A lower tier suits better.

import { phrase } from "../core/matching.js";
import { CONTROLS, FIELDS } from "../core/selectors.js";
import { lineage, queryAll } from "../core/tree.js";
import { isContainer } from "../dom/containers.js";
import { drawnDropDowns, drawnRole, drawnSliders } from "../dom/custom-controls.js";
import { shownRole } from "../dom/describe.js";
import { wholeName } from "../dom/labels.js";
import { nameOf } from "../dom/names.js";
import { isClickable, isControl, isFileInput, PRESS_ROLES, roleOf, TOGGLE_ROLES } from "../dom/roles.js";
import { textOf } from "../dom/text.js";
import { checkedState, isDropDown } from "../dom/values.js";
import { inputOf, widgetOf } from "../dom/visuals.js";
import { gridOf } from "../tables/grids.js";
import { choicesIn } from "./choice-groups.js";

/** @typedef {{name?: string, contains?: string, role?: string, within?: Target, near?: string, columns?: string[],
 *   row?: number | "last", css?: string, ref?: string}} Target */
/** @typedef {"click" | "fill" | "select" | "check" | "upload" | "read" | "table" | "any"} Verb */
/** @typedef {Map<Element, number>} Tiers */

export const TEXT_TIER = 4;
export const FIELD_VERBS = new Set(["fill", "select", "check"]);
export const GROUPS = "fieldset, [role=radiogroup], [role=group]";
const OPENERS = "[aria-haspopup]:not([aria-haspopup=false]), [aria-expanded]:not(a[href])";

/** @type {Record<string, string[] | undefined>} */
const SIMILAR_ROLES = {
  table: ["grid", "treegrid"],
  dialog: ["alertdialog"],
  textbox: ["searchbox"],
  cell: ["gridcell"],
};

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
      if (element.matches(GROUPS)) return choicesIn(element).length ? 2 : null;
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
  if (own === role || SIMILAR_ROLES[role]?.includes(own)) return true;
  return /^(combobox|menu|slider)$/.test(role) && shownRole(element) === role;
}
