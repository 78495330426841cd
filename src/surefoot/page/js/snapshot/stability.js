// Whether the page held still while its picture was taken, and where it did not.

import { coincide, hasArea, inkOf, overlap, viewportBox } from "../core/geometry.js";
import { childrenOf, queryAll, rectOf } from "../core/tree.js";
import { opacityOf } from "../dom/visibility.js";
import { edgesOf } from "../vision/surfaces.js";

/** @typedef {import("../core/tree.js").Box} Box */
/** @typedef {{box: Box, opacity: number, texts: Text[], words: string}} Pose */

/** A pulse or a shiver moves no target from under a point. */
const SLACK_PIXELS = 2;
const SLACK_OPACITY = 0.2;

/** @type {Map<Element, Pose>} */
let earlierPoses = new Map();

function posesOnScreen() {
  /** @type {Map<Element, Pose>} */
  const poses = new Map();
  for (const element of queryAll("*")) {
    const box = overlap(rectOf(element), viewportBox());
    if (!hasArea(box) || !element.checkVisibility({ visibilityProperty: true })) continue;
    const texts = childrenOf(element).filter((child) => child instanceof Text);
    poses.set(element, { box, opacity: opacityOf(element), texts, words: texts.map((text) => text.data).join("") });
  }
  return poses;
}

export function notePoses() {
  earlierPoses = posesOnScreen();
}

/** @param {Pose | undefined} was @param {Pose | undefined} is @returns {Box[]} */
function changeBetween(was, is) {
  if (!was || !is || Math.abs(was.opacity - is.opacity) > SLACK_OPACITY) {
    return [was, is].flatMap((pose) => pose?.box ?? []);
  }
  const [a, b] = [was.box, is.box];
  if (coincide(a, b, SLACK_PIXELS)) return was.words === is.words ? [] : is.texts.map(inkOf);
  // A container that grows has changed only where it grew; what is in it speaks for itself.
  if (!coincide(a, { ...b, bottom: a.bottom }, SLACK_PIXELS)) return [a, b];
  return [{ ...a, top: Math.min(a.bottom, b.bottom), bottom: Math.max(a.bottom, b.bottom) }];
}

/** The places that have changed since `notePoses`. */
export function placesThatMoved() {
  const [before, now] = [earlierPoses, posesOnScreen()];
  earlierPoses = new Map();
  return [...new Set([...before.keys(), ...now.keys()])]
    .flatMap((element) => changeBetween(before.get(element), now.get(element)))
    .filter(hasArea)
    .map(edgesOf);
}
