// What to call an element, tried with the real finder while the page is still as the person saw it.
import { rectOf } from "../core/geometry.js";
import { held, hold } from "../core/handles.js";
import { CONTROLS } from "../core/selectors.js";
import { closest, lineage, queryAll } from "../core/tree.js";
import { shownName } from "../dom/describe.js";
import { controlAround, isClickable, isControl, isRow } from "../dom/roles.js";
import { textOf } from "../dom/text.js";
import { find } from "../locate/find.js";
import { purposeOf } from "../locate/purpose.js";
import { standsFor, wordingsOf } from "../locate/targets.js";
import { recording } from "./channel.js";

/** @import { Target, Verb } from "../locate/tiers.js" */

/** The page waits while its elements are named. */
const NAMING_MILLISECONDS = 5000;

/** What a person means who presses here: a control, some words, or an icon that takes clicks. @param {Element} hit */
export function subjectAt(hit) {
  const control = controlAround(hit);
  const isOwnIcon = control && !textOf(hit) && control.matches("[role=tab], [role=treeitem]") && textOf(control);
  if (control && !isOwnIcon) return control;
  const drawing = hit.closest("svg") ?? hit;
  if (textOf(hit)) return hit;
  const near = lineage(drawing, 4).filter((above) => rectOf(above).height < 120);
  const pressable = near.find(isClickable);
  if (control) return pressable && rectOf(pressable).width < 40 ? pressable : control;
  return pressable ?? near.find((above) => above.matches("[title], [aria-label]")) ?? drawing;
}

/** Whether it shows any sign of taking clicks. @param {Element} subject */
export function looksClickable(subject) {
  const isSmall = (/** @type {Element} */ above) =>
    rectOf(above).height < innerHeight / 3 && queryAll(CONTROLS, above).length < 4;
  return isControl(subject) || lineage(subject, 6).some((above) => isClickable(above) && isSmall(above));
}

/** How well the target suits, if it means this element alone in this frame; else null.
 * @param {Element} element @param {Target} target @param {Verb} verb */
function tierIfUnique(element, target, verb) {
  const { matches } = find(target, verb);
  const usable = matches.filter((match) => !match.unseen && !match.behind);
  const left = usable.filter((match) => match.tier === usable[0].tier);
  const own = left.find((match) => standsFor(held(match.id), element, verb));
  if (!own || (own.inert && matches.some((match) => match.tier < 1))) return null;
  return left.every((match) => match === own || (own.destination && match.destination === own.destination))
    ? own.tier
    : null;
}

/** A cell has no name of its own, but has a place in its row. @param {Element} element @returns {Target[]} */
function byPlaceInRow(element) {
  const cell = element.closest("td, th");
  const place = cell && textOf(cell) === textOf(element) && [...(cell.parentElement?.children ?? [])].indexOf(cell) + 1;
  return place ? [{ css: `${cell.localName}:nth-child(${place})` }] : [];
}

/** Targets that pick it by its row, or by a value that was entered.
 * @param {Element} element @param {Target} base @param {{cells: string[], role: string}} offer @returns {Target[]} */
function byValues(element, base, { cells, role }) {
  const values = recording.known.filter((value) => value.length > (/^[ -~]*$/.test(value) ? 2 : 1));
  const row = closest(element, isRow);
  const inRow = values.filter((value) => row && value !== textOf(element) && textOf(row).includes(value));
  const name = shownName(element) || textOf(element);
  return [
    ...[...new Set([...inRow, ...(base.within ? cells : [])])].map((words) => ({ ...base, within: { name: words } })),
    ...values
      .filter((value) => name !== value && name.includes(value))
      .map((value) => ({ contains: value, ...(isControl(element) && { role }) })),
  ];
}

/** Its wordings, the plainest first, and what using it would do. @param {Element} element @param {Verb} verb */
export function namingOf(element, verb) {
  const deadline = performance.now() + NAMING_MILLISECONDS;
  const offer = wordingsOf(element, verb);
  // Another frame may have a twin, which only Python can see, so it needs wordings to fall back on.
  const wanted = window.length || window !== window.top ? 3 : 1;
  /** @type {{target: Target, tier: number}[]} */
  const wordings = [];
  const tried = new Set();
  const tryEach = (/** @type {Target[]} */ targets, /** @type {number} */ most) => {
    for (const target of targets) {
      if (wordings.length >= most || (targets.length > 2 && tried.size > 8 && performance.now() > deadline)) return;
      if (tried.has(JSON.stringify(target))) continue;
      tried.add(JSON.stringify(target));
      const tier = tierIfUnique(element, target, verb);
      if (tier !== null) wordings.push({ target, tier });
    }
  };
  const inRow = byPlaceInRow(element).flatMap((place) => offer.cells.map((name) => ({ ...place, within: { name } })));
  const name = verb === "click" ? /** @type {Target | undefined} */ (offer.tries[0])?.name : undefined;
  const lastResorts = name ? [{ contains: name }, { name, css: element.localName }] : [];
  tryEach([...offer.tries, ...inRow], wanted);
  tryEach(lastResorts, 1);
  if (wordings.length) {
    const [{ target }] = wordings;
    const others = byValues(element, target, offer);
    // What is read must not be found by a part of its own text.
    tryEach(verb === "read" ? others.filter((other) => other.within) : others, Number.POSITIVE_INFINITY);
  }
  return { verb, id: hold(element), wordings, control: { ...purposeOf(element), text: "" } };
}
