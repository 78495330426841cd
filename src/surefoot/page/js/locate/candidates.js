// The elements that a target could mean, each with its tier.

import { FIELDS } from "../core/selectors.js";
import { closest, queryAll } from "../core/tree.js";
import { isContainer } from "../dom/containers.js";
import { shownName } from "../dom/describe.js";
import { labelsOf } from "../dom/labels.js";
import { isClickable, isControl } from "../dom/roles.js";
import { linesOf, sourceText, textOf } from "../dom/text.js";
import { isSeen } from "../dom/visibility.js";
import { visualOf, widgetOf } from "../dom/visuals.js";
import { byWords } from "./by-name.js";
import { cellsUnder } from "./rows.js";
import { tablesFor } from "./tables.js";
import { allControls, FIELD_VERBS, hasRole, labelTest, TEXT_TIER, tierOf } from "./tiers.js";

/** @import { Target, Tiers, Verb } from "./tiers.js" */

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
  if (name && (target.row || (target.within && verb === "read")) && !role && !css) {
    const tiers = byWords(target, verb, inScope);
    if (!target.row && [...tiers.keys()].some((one) => isSeen(visualOf(one)))) return tiers;
    // A header also names the cells under it, where they hold no field of that name.
    for (const cell of FIELD_VERBS.has(verb) ? [] : cellsUnder(name).filter(inScope)) tiers.set(cell, TEXT_TIER + 2);
    return tiers;
  }
  if ((name || contains) && !role && !css) return byWords(target, verb, inScope);
  if (target.row && !role && !css && !target.near && !FIELD_VERBS.has(verb))
    return candidatesFor({ ...target, role: "row" }, verb, inScope);
  let found = css ? queryAll(css) : queryAll("*", document.documentElement);
  if (role) found = found.filter((element) => hasRole(element, role));
  if (!role && !css) {
    const isLoose = (/** @type {Element} */ one) =>
      !closest(one, isControl) && isClickable(one) && linesOf(one).length < 2;
    found = verb === "read" ? queryAll(FIELDS) : [...allControls(), ...found.filter(isLoose)];
    found = found.filter((element) => tierOf(element, verb) !== null);
  }
  if (!css) found = found.map((element) => (element.matches(FIELDS) ? widgetOf(element) : element));
  found = found.filter((element) => inScope(visualOf(element)));
  if (name || contains) found = found.filter((element) => namesOfAny(element).some(labelTest(target)));
  return new Map(found.map((element) => [element, tierOf(element, verb) === null ? 1 : 0]));
}
