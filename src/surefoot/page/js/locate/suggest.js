// What to write instead: targets for the near misses, or for each of several matches.

import { collapse, hasWords, keyOf, similarity } from "../core/matching.js";
import { lineage, parentOf, precedes, queryAll } from "../core/tree.js";
import { isContainer } from "../dom/containers.js";
import { shownName, shownRole, titleIn } from "../dom/describe.js";
import { labelsOf } from "../dom/labels.js";
import { modalOver } from "../dom/modals.js";
import { nameOf } from "../dom/names.js";
import { isControl } from "../dom/roles.js";
import { linesOf, seenTextNodes, textOf } from "../dom/text.js";
import { isSeen } from "../dom/visibility.js";
import { visualOf } from "../dom/visuals.js";
import { grids, headersOf } from "../tables/grids.js";
import { titlesAbove } from "../tables/titles.js";
import { matchesFor, scopeOf } from "./find.js";
import { menuAround } from "./menus.js";
import { allControls, FIELD_VERBS, tierOf } from "./tiers.js";

/** @import { Target, Verb } from "./tiers.js" */

const LONGEST_NAME = 80;
const MOST_ELEMENTS_SEARCHED = 40_000;
const MOST_SUGGESTED = 5;

/** @param {Element} element @param {Target} target @param {Verb} verb */
function meansOnly(element, target, verb) {
  const usable = [...matchesFor(target, verb, scopeOf(target.within))].filter(
    ([one]) => isSeen(visualOf(one)) && !modalOver(one),
  );
  const best = Math.min(...new Set(usable.map(([, tier]) => tier)));
  const left = usable.filter(([, tier]) => tier === best);
  return left.length === 1 && left[0][0] === element;
}

/** @param {Element} element */
export function* placesOf(element) {
  for (const above of lineage(parentOf(element))) {
    if (above.matches("html, body")) break;
    if ((above.textContent?.length ?? 0) < 600) yield* linesOf(above).slice(0, 4);
    else if (isContainer(above)) yield titleIn(above);
    if (isContainer(above)) yield nameOf(above);
  }
  yield queryAll("h1, h2, h3, h4, h5, h6")
    .filter((one) => isSeen(one) && precedes(one, element))
    .map(textOf)
    .at(-1) ?? "";
}

/** The target, narrowed until it means this element alone; null if no words do that.
 * @param {Element} element @param {Target} target @param {Verb} verb @returns {Target | null} */
export function narrowed(element, target, verb) {
  const role = shownRole(element);
  const name = shownName(element);
  const places = [...new Set(placesOf(visualOf(element)))].filter(
    (words) => hasWords(words) && words.length <= LONGEST_NAME && words !== name,
  );
  const { contains, ...named } = target;
  /** @type {Target[]} */
  const tries = [
    target,
    ...(name && !target.name && name.length <= LONGEST_NAME ? [{ ...named, name }] : []),
    ...(role && isControl(element) ? [{ ...target, role }] : []),
    ...(menuAround(element) || element.closest("[role=menu]") ? [{ ...target, within: { role: "menu" } }] : []),
    ...places.slice(0, 8).map((words) => ({ ...target, within: { name: words } })),
    ...lineage(parentOf(element))
      .filter(isContainer)
      .map(shownRole)
      .filter(Boolean)
      .slice(0, 3)
      .map((place) => ({ ...target, within: { role: place } })),
  ];
  // Each try searches the page again, which on a huge one takes longer than the advice is worth.
  const most = Math.floor(MOST_ELEMENTS_SEARCHED / document.getElementsByTagName("*").length);
  return tries.slice(0, most).find((one) => meansOnly(element, one, verb)) ?? null;
}

/** @param {Target} target @param {Verb} verb @returns {{score: number, target: Target, isNamesake?: boolean}[]} */
export function nearMisses(target, verb) {
  const scope = scopeOf(target.within);
  if (verb === "table") {
    return grids(null)
      .filter((grid) => isSeen(grid.head) && grid.headRows.length)
      .map((grid) => {
        const name = nameOf(grid.body) || titlesAbove(grid.head).at(-1);
        const byColumns = { columns: headersOf(grid).filter(Boolean).slice(0, 3) };
        return { score: 1, target: name && meansOnly(grid.body, { name }, verb) ? { name } : byColumns };
      });
  }
  const key = keyOf(target.name ?? target.contains ?? "");
  const wantsField = FIELD_VERBS.has(verb);
  const controls = allControls()
    .slice(0, 1000)
    .filter((one) => isSeen(visualOf(one)) && scope.has(visualOf(one)));
  const options = controls.flatMap((element) => {
    const suits = tierOf(element, verb) !== null;
    const name = shownName(element);
    const score = Math.max(0, ...labelsOf(element).map((label) => similarity(key, keyOf(label))));
    // With nothing alike, the few elements that the verb could use are still worth showing.
    const floor = suits && (wantsField || target.within || controls.length <= MOST_SUGGESTED) ? 0.3 : 0;
    return name && (suits || score > 0.8) ? { element, name, score: Math.max(score, floor) } : [];
  });
  if (!wantsField && document.body) {
    for (const node of seenTextNodes(document.body).slice(0, 3000)) {
      const [element, name] = [parentOf(node), collapse(node.data)];
      if (element && scope.has(element)) options.push({ element, name, score: similarity(key, keyOf(name)) * 0.8 });
    }
  }
  const best = options
    .filter(({ name, score }) => score >= 0.3 && name.length <= LONGEST_NAME)
    .sort((a, b) => b.score - a.score);
  const distinct = best.filter(({ name }, at) => at < 60 && best.findIndex((other) => other.name === name) === at);
  return distinct.slice(0, MOST_SUGGESTED).flatMap(({ element, name, score }) => {
    const place = target.within && { within: target.within };
    /** @type {Target[]} */
    const tries = [
      { name, ...place },
      { contains: name, ...place },
    ];
    // The very words that were asked for are advice only in a form that finds something.
    const plain = keyOf(name) === key ? tries.find((one) => matchesFor(one, verb, scope).size) : tries[0];
    if (!plain) return [];
    const isNamesake = !!plain.name && keyOf(name) === key;
    return { score, isNamesake, target: (isControl(element) && narrowed(element, plain, verb)) || plain };
  });
}
