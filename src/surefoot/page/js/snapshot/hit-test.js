// Whether a click at a given point was aimed at something that could be seen and hit, and if not, by which rule.
// It asks visibility.js and layers.js, as a step does, but never scrolls and never picks a better point.

import { hasArea, overlap, viewportBox } from "../core/geometry.js";
import { closest, cursorOf, holds, lineage, parentOf, positionOf, rectOf, styleOf } from "../core/tree.js";
import { whyOff } from "../dom/aim.js";
import { describe, describeCover, markupOf } from "../dom/describe.js";
import { freePoints, hitAt, receives } from "../dom/layers.js";
import { modalOver } from "../dom/modals.js";
import { faceOf, hasFill, hasOutline, isTextInput } from "../dom/proxies.js";
import { controlAround, isControl, roleOf } from "../dom/roles.js";
import { textOf } from "../dom/text.js";
import { clipperAround, isInert, isSeen, onScreenPart, whyUnseen } from "../dom/visibility.js";
import { actorAround, drawsAt, edgesOf, holdsPoint, screenOver, stackAt } from "../vision/surfaces.js";

/** @typedef {import("../dom/layers.js").Point} Point */
/** @typedef {import("../core/tree.js").Box} Box */
/** @typedef {{rule: string, why: string, cover?: Element}} Ruling */

/** Words stand for the whole button that they are written on. @param {Element} element */
function bodyOf(element) {
  const words = isControl(element) || roleOf(element) === "frame" ? "" : textOf(element);
  if (!words) return element;
  const line = lineage(element, 6).filter((above) => !above.matches("html, body"));
  const actor = actorAround(element);
  if (actor && (actor === controlAround(element) || textOf(actor) === words)) return actor;
  const isPlate = (/** @type {Element} */ one) =>
    textOf(one) === words && (hasFill(one) || hasOutline(one)) && rectOf(one).height < 80;
  return line.find(isPlate) ?? element;
}

/** The first pane around the element that cuts off all of this box. @param {Box} box @param {Element} element */
function paneThatCuts(box, element) {
  let part = box;
  for (let pane = clipperAround(element); typeof pane !== "string"; pane = pane.next) {
    const cut = overlap(part, pane.box);
    if (pane.x !== "visible") part = { ...part, left: cut.left, right: cut.right };
    if (pane.y !== "visible") part = { ...part, top: cut.top, bottom: cut.bottom };
    if (!hasArea(part)) return pane;
  }
  return null;
}

/** @param {Element} face @param {string} why @returns {Ruling} */
function ruleOnUnseen(face, why) {
  if (why.includes("transparent")) return { rule: "transparent", why };
  if (why.includes("outside the page")) return { rule: "outside_viewport", why };
  const pane = why.includes("clipped away") ? paneThatCuts(rectOf(face), face) : null;
  if (pane && hasArea(pane.box)) {
    return { rule: "scrolled_out", why: `it is clipped by ${markupOf(pane.element)}, where no scrolling reaches` };
  }
  const parent = parentOf(face);
  const byAncestor = /ancestor|folded/.test(why) || (why.includes("visibility") && parent && whyUnseen(parent) === why);
  return { rule: byAncestor ? "hidden_ancestor" : "hidden", why };
}

/** @param {Box} box a part of the element that is not on screen @param {Element} face @returns {Ruling} */
function ruleOnOffScreen(box, face) {
  const pane = paneThatCuts(box, face);
  if (pane) return { rule: "scrolled_out", why: `it lies outside what ${markupOf(pane.element)} shows` };
  const side = box.bottom > innerHeight ? "below the fold" : box.top < 0 ? "above the top" : "off to the side";
  return { rule: "outside_viewport", why: `it is ${side}` };
}

/** @param {Element} hit @param {Element} face @param {Point} point @returns {Ruling} */
function ruleOnCover(hit, face, point) {
  const stack = stackAt(hit, point);
  const depth = stack.findIndex((one) => holds(face, one) || (one !== hit && holds(one, face)));
  const above = depth < 0 ? stack : stack.slice(0, depth);
  const shown = above.find((one) => drawsAt(one, point));
  if (!shown) return { rule: "transparent_layer", why: markupOf(hit), cover: hit };
  const own = lineage(shown).filter((one) => !holds(one, face));
  const layer = own.find((one) => /fixed|absolute|sticky/.test(positionOf(one))) ?? shown;
  const named = describeCover(shown, face);
  return { rule: "covered", why: named.startsWith("a transparent") ? `layer ${markupOf(layer)}` : named, cover: layer };
}

/** A field that draws its own border needs no kit's box, so what lies over it in a tight wrapper is no part of it.
 * @param {Element} thing @param {Element} hit @param {Point} point */
function liesOverPlainField(thing, hit, point) {
  if (!isTextInput(thing) || !isSeen(thing) || !hasOutline(thing) || !holdsPoint(rectOf(thing), point)) return false;
  return !holds(hit, thing) && !hit.closest("label") && cursorOf(hit) !== "text" && !actorAround(hit);
}

/** @param {Element} thing @param {Point} point @returns {Ruling} */
function ruleOn(thing, point) {
  const face = faceOf(thing);
  const unseen = whyUnseen(face);
  if (unseen) return ruleOnUnseen(face, unseen);
  const [box, hit] = [rectOf(face), hitAt(...point)];
  const isInside = [...face.getClientRects()].some((part) => holdsPoint(part, point));
  if (hit && liesOverPlainField(thing, hit, point)) return ruleOnCover(hit, thing, point);
  if (hit && receives(thing, hit) && (isInside || isControl(thing) || holds(face, hit))) {
    const screen = screenOver(hit, point);
    if (screen && !holds(face, screen) && rectOf(screen).width >= box.width && rectOf(screen).height >= box.height) {
      return { rule: "covered", why: `${describeCover(screen, face)}, which lets the click through`, cover: screen };
    }
    return { rule: "hit", why: whyOff(thing) };
  }
  if (hasArea(box) && !hasArea(onScreenPart(box, face))) return ruleOnOffScreen(box, face);
  if (!isInside) return { rule: "missed", why: "" };
  const [x, y] = point;
  if (!hit || !holdsPoint(onScreenPart(box, face), point)) {
    const pane =
      paneThatCuts(box, face) ?? paneThatCuts({ left: x - 0.6, top: y - 0.6, right: x + 0.6, bottom: y + 0.6 }, face);
    const why = "the point is on the part of it that is cut off";
    return { rule: pane ? "scrolled_out" : "outside_viewport", why };
  }
  if (holds(face, hit)) return { rule: "missed", why: "" };
  const modal = isInert(face) || hit.matches(":modal, html") ? modalOver(face) : null;
  if (modal) return { rule: "covered", why: describeCover(modal, face), cover: modal };
  const isUnder = stackAt(face, point).some((one) => holds(face, one));
  const isDeaf = isInert(face) || styleOf(face).pointerEvents === "none";
  if (isUnder || (isDeaf && !holds(hit, face) && modalOver(face))) return ruleOnCover(hit, face, point);
  if (isDeaf) return { rule: "ignores_pointer", why: isInert(face) ? "it is inert" : "its pointer-events is none" };
  // A round or turned thing does not fill its box.
  return { rule: "missed", why: "" };
}

/** @param {Element | null} thing @param {Ruling} ruling */
function reported(thing, { rule, why, cover }) {
  const face = thing && faceOf(thing);
  const box = face && rectOf(face);
  return {
    rule,
    why,
    what: thing ? describe(thing) : "",
    box: box && (box.width || box.height) ? edgesOf(box) : null,
    cover: cover ? edgesOf(overlap(rectOf(cover), viewportBox())) : null,
    // A field, or a blank part of the page, may rightly show nothing.
    mustShow: Boolean(thing && (textOf(thing) || /^(button|link)$/.test(roleOf(thing)))),
  };
}

/** @param {Element} element @param {Point} point */
export function judgeAim(element, point) {
  const thing = bodyOf(element);
  return reported(thing, ruleOn(thing, point));
}

/** When nobody has said what was meant. @param {Element} hit @param {Point} point */
export function judgePoint(hit, point) {
  const control = controlAround(hit);
  const below = stackAt(hit, point).find((one) => !holds(one, hit) && !holds(hit, one) && actorAround(one));
  const victim = below && actorAround(below);
  if (victim && !holds(victim, hit) && isSeen(faceOf(victim)) && !(control && isSeen(faceOf(control)))) {
    const ruling = ruleOn(victim, point);
    if (ruling.rule === "transparent_layer" || ruling.rule === "hit") return reported(victim, ruling);
    if (ruling.cover && (!actorAround(hit) || !textOf(hit))) {
      const why = `${ruling.why} lies over ${describe(victim)}, and either may have been meant`;
      return reported(victim, { ...ruling, rule: "unclear_target", why });
    }
  }
  const isContent = textOf(hit)
    ? hit.childElementCount < 20 && drawsAt(hit, point)
    : hit.matches("img, svg, svg *, video");
  const thing = actorAround(hit) ?? (!isSeen(hit) || (isContent && !hit.matches("html, body")) ? hit : null);
  if (thing) return reported(thing, ruleOn(thing, point));
  return reported(null, { rule: "unclear_target", why: "the point is on nothing in particular" });
}

/** Points where it can be hit, or else one where it would be. @param {Element} element @returns {Point[]} */
export function pointsOf(element) {
  const thing = bodyOf(element);
  const face = faceOf(thing);
  const free = isSeen(face) ? freePoints(thing, 49).points : [];
  const whole = face.getClientRects()[0] ?? rectOf(face);
  const { left, top, right, bottom } = [onScreenPart(whole, face)].find(hasArea) ?? whole;
  return free.length ? free : [[(left + right) / 2, (top + bottom) / 2]];
}

/** For each of some twins, how far it is from the point; less than nothing if the click reaches it.
 * @param {Element[]} elements @param {Point} point */
export function distancesTo(elements, point) {
  const [[x, y], hit] = [point, hitAt(...point)];
  // A container has the words of the control in it, and is not meant by them.
  const wrappers = new Set(elements.filter(isControl).flatMap((control) => lineage(control).slice(1)));
  return elements.map(bodyOf).map((thing) => {
    const box = rectOf(faceOf(thing));
    if ((!box.width && !box.height) || (wrappers.has(thing) && !isControl(thing))) return 1e9;
    const gap = Math.hypot(Math.max(box.left - x, 0, x - box.right), Math.max(box.top - y, 0, y - box.bottom));
    const isNear = !gap || closest(hit, (one) => one instanceof HTMLLabelElement);
    return isNear && isSeen(faceOf(thing)) && receives(thing, hit) ? -1 : gap;
  });
}

/** @param {Element} frame */
export function isTurned(frame) {
  return lineage(frame).some((above) => {
    const { a, b, c, d } = new DOMMatrix(styleOf(above).transform);
    return Math.abs(b) + Math.abs(c) > 1e-3 || a < 0 || d < 0 || !/^(none|0deg)$/.test(styleOf(above).rotate);
  });
}
