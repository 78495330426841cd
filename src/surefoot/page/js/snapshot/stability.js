// Whether the page held still while its picture was taken, and where it did not.
import { coincide, edgesOf, hasArea, inkOf, overlap, rectOf, viewportBox } from "../core/geometry.js";
import { childrenOf, queryAll } from "../core/tree.js";
import { opacityOf } from "../dom/visibility.js";

/** @import { Box } from "../core/geometry.js" */

/** @typedef {{box: Box, opacity: number, texts: Text[], words: string}} ElementState */

/** A slight animation moves no target from under a point. */
const SLACK_PIXELS = 2;
const SLACK_OPACITY = 0.2;

/** @type {Map<Element, ElementState>} */
let earlierStates = new Map();

function statesOnScreen() {
  /** @type {Map<Element, ElementState>} */
  const states = new Map();
  for (const element of queryAll("*")) {
    const box = overlap(rectOf(element), viewportBox());
    if (!hasArea(box) || !element.checkVisibility({ visibilityProperty: true })) continue;
    const texts = childrenOf(element).filter((child) => child instanceof Text);
    states.set(element, { box, opacity: opacityOf(element), texts, words: texts.map((text) => text.data).join("") });
  }
  return states;
}

export function noteElementStates() {
  earlierStates = statesOnScreen();
}

/** @param {ElementState | undefined} was @param {ElementState | undefined} is @returns {Box[]} */
function changeBetween(was, is) {
  if (!was || !is || Math.abs(was.opacity - is.opacity) > SLACK_OPACITY) {
    return [was, is].flatMap((state) => state?.box ?? []);
  }
  const [a, b] = [was.box, is.box];
  if (coincide(a, b, SLACK_PIXELS)) return was.words === is.words ? [] : is.texts.map(inkOf);
  // A container that grows has changed only where it grew; what is in it is compared separately.
  if (!coincide(a, { ...b, bottom: a.bottom }, SLACK_PIXELS)) return [a, b];
  return [{ ...a, top: Math.min(a.bottom, b.bottom), bottom: Math.max(a.bottom, b.bottom) }];
}

/** The places that have changed since `noteElementStates`. */
export function placesThatMoved() {
  const [before, now] = [earlierStates, statesOnScreen()];
  earlierStates = new Map();
  return [...new Set([...before.keys(), ...now.keys()])]
    .flatMap((element) => changeBetween(before.get(element), now.get(element)))
    .filter(hasArea)
    .map(edgesOf);
}
