// Radio buttons or checkboxes that stand together under one caption, and are chosen among as a drop-down's options are.

import { memo } from "../core/cache.js";
import { squashed } from "../core/matching.js";
import { holds, queryAll } from "../core/tree.js";
import { shownFieldsOf } from "../dom/field-hints.js";
import { labelsOf } from "../dom/labels.js";
import { roleOf } from "../dom/roles.js";
import { linesWithout } from "../dom/text.js";
import { isDropDown } from "../dom/values.js";
import { isSeen } from "../dom/visibility.js";
import { visualOf } from "../dom/visuals.js";

const TOGGLES = "input[type=radio], input[type=checkbox], [role=radio], [role=checkbox], [aria-pressed]";

/** The choices of a group; none for anything else. @type {(group: Element) => Element[]} */
export const choicesIn = memo((group) => {
  const all = queryAll(TOGGLES, group).filter((one) => isSeen(visualOf(one)));
  const choices = all.filter((one) => !one.parentElement?.closest(TOGGLES));
  if (choices.length < 2 || group.querySelector("th, [role=columnheader]")) return [];
  // A radio button may bring a field, as "Other" does. Checkboxes among other fields are each a matter of their own.
  const names = new Set(choices.map((one) => (isRadio(one) ? (one.getAttribute("name") ?? "") : null)));
  const others = shownFieldsOf(group).filter((field) => !all.includes(field));
  return names.size === 1 && !(names.has(null) ? others.length : others.some(isDropDown)) ? choices : [];
});

/** @param {Element} choice */
export function isRadio(choice) {
  return roleOf(choice) === "radio";
}

/** Whether a group says nothing but its caption and the names of its choices.
 * @param {Element} group @param {Element | null} caption */
export function hasOnlyChoices(group, caption) {
  const names = choicesIn(group).map((choice) => labelsOf(choice)[0] ?? "");
  const words = linesWithout(group, (part) => !!caption && holds(caption, part));
  return names.length > 0 && squashed(words.join(" ")) === squashed(names.join(" "));
}

/** Radio buttons and nothing more, which have one value as a field does. @param {Element} group */
export function isRadioGroup(group) {
  return choicesIn(group).every(isRadio) && hasOnlyChoices(group, group.querySelector(":scope > legend"));
}
