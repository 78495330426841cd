// Everything that a verb could use in place of a target that is missing. Python judges them.
import { hold } from "../core/handles.js";
import { parentOf, queryAll } from "../core/tree.js";
import { modalOver } from "../dom/modals.js";
import { seenTextNodes, textOf } from "../dom/text.js";
import { isSeen } from "../dom/visibility.js";
import { visualOf } from "../dom/visuals.js";
import { grids } from "../tables/grids.js";
import { captioned } from "./by-name.js";
import { candidatesFor } from "./candidates.js";
import { scopeOf } from "./find.js";
import { attributesOf, namesOf, placeOf, tidyNames, traitsOf } from "./fingerprint.js";

/** @import { Target, Verb } from "./tiers.js" */

const MOST_OFFERED = 1500;

/** Values and drawn controls that have a caption for a name. @param {Verb} verb @returns {[Element, string[]][]} */
function captionedElements(verb) {
  const texts = seenTextNodes(document.body).slice(0, MOST_OFFERED * 2);
  const captions = new Set(texts.filter((node) => node.length <= 60).flatMap((node) => parentOf(node) ?? []));
  return [...captions].flatMap((caption) => {
    const element = captioned(caption, verb);
    return element ? [[element, tidyNames([textOf(caption)])]] : [];
  });
}

/** @param {Verb} verb @param {(element: Element) => boolean} inScope */
function elementsFor(verb, inScope) {
  if (verb === "table") return grids(null).map((grid) => grid.body);
  const named = verb === "read" ? queryAll("[aria-label], [aria-labelledby], output") : [];
  return [...candidatesFor({}, verb, inScope).keys(), ...named];
}

/** @param {Target} target @param {Verb} verb */
function replacementsFor(target, verb) {
  if (!document.body) return [];
  const scope = scopeOf(target.within);
  const isUsable = (/** @type {Element} */ one) =>
    scope.has(visualOf(one)) && isSeen(visualOf(one)) && !modalOver(visualOf(one));
  const found = new Map(/read|select|check/.test(verb) ? captionedElements(verb).filter(([one]) => isUsable(one)) : []);
  for (const element of elementsFor(verb, scope.has).slice(0, MOST_OFFERED).filter(isUsable)) {
    const names = namesOf(element, verb);
    if (names.length || !found.has(element)) found.set(element, names);
  }
  return [...found].map(([element, names]) => ({
    id: hold(element),
    names,
    attributes: attributesOf(element),
    place: placeOf(element),
  }));
}

export const HEALING_COMMANDS = { replacementsFor, traitsOf };
