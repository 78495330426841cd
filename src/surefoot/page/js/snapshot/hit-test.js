// Whether a click at a given point was aimed at something that could be seen and hit, and if not, by which rule.
// It asks visibility.js and layers.js, as a step does, but never scrolls and never picks a better point.
import { centreOf, edgesOf, hasArea, holdsPoint, overlap, rectOf, viewportBox } from "../core/geometry.js";
import { cursorOf, hasFill, hasOutline, positionOf, styleOf } from "../core/style.js";
import { closest, holds, lineage } from "../core/tree.js";
import { whyOff } from "../dom/aim.js";
import { describe, describeCover, markupOf } from "../dom/describe.js";
import { freePoints, hitAt, receives } from "../dom/layers.js";
import { modalOver } from "../dom/modals.js";
import { controlAround, isControl, isTextInput, roleOf } from "../dom/roles.js";
import { textOf } from "../dom/text.js";
import {
  CLIPPED_AWAY,
  clippedBy,
  clipperAround,
  isFadedOut,
  isHiddenByAncestor,
  isInert,
  isSeen,
  OUTSIDE_PAGE,
  onScreenPart,
  whyUnseen,
} from "../dom/visibility.js";
import { visualOf } from "../dom/visuals.js";
import { clickableAround, clickThroughCover, drawsAt, stackAt } from "../vision/surfaces.js";

/** @import { Box, Point } from "../core/geometry.js" */

/** @typedef {{rule: string, why: string, cover?: Element, isOutOfReach?: boolean}} Ruling */

/** Words stand for the whole button that they are written on. @param {Element} element */
function bodyOf(element) {
  const words = isControl(element) || roleOf(element) === "frame" ? "" : textOf(element);
  if (!words) return element;
  const line = lineage(element, 6).filter((above) => !above.matches("html, body"));
  const clickable = clickableAround(element);
  if (clickable && (clickable === controlAround(element) || textOf(clickable) === words)) return clickable;
  const isButtonBox = (/** @type {Element} */ one) =>
    textOf(one) === words && (hasFill(one) || hasOutline(one)) && rectOf(one).height < 80;
  return line.find(isButtonBox) ?? element;
}

/** The first pane around the element that cuts off all of this box. @param {Box} box @param {Element} element */
function paneThatCuts(box, element) {
  let part = box;
  for (let pane = clipperAround(element); typeof pane !== "string"; pane = pane.next) {
    part = clippedBy(pane, part);
    if (!hasArea(part)) return pane;
  }
  return null;
}

/** @param {Element} visual @param {string} why @returns {Ruling} */
function ruleOnUnseen(visual, why) {
  if (isFadedOut(visual)) return { rule: "transparent", why };
  if (why === OUTSIDE_PAGE) return { rule: "outside_viewport", why, isOutOfReach: true };
  const pane = why === CLIPPED_AWAY ? paneThatCuts(rectOf(visual), visual) : null;
  if (pane && hasArea(pane.box)) {
    return {
      rule: "scrolled_out",
      why: `it is clipped by ${markupOf(pane.element)}, where no scrolling reaches`,
      isOutOfReach: true,
    };
  }
  const byAncestor = why === CLIPPED_AWAY || isHiddenByAncestor(visual);
  return { rule: byAncestor ? "hidden_ancestor" : "hidden", why };
}

/** @param {Box} box a part of the element that is not on screen @param {Element} visual @returns {Ruling} */
function ruleOnOffScreen(box, visual) {
  const pane = paneThatCuts(box, visual);
  if (pane) return { rule: "scrolled_out", why: `it lies outside what ${markupOf(pane.element)} shows` };
  const side = box.bottom > innerHeight ? "below the fold" : box.top < 0 ? "above the top" : "off to the side";
  return { rule: "outside_viewport", why: `it is ${side}` };
}

/** @param {Element} hit @param {Element} visual @param {Point} point @returns {Ruling} */
function ruleOnCover(hit, visual, point) {
  const stack = stackAt(hit, point);
  const depth = stack.findIndex((one) => holds(visual, one) || (one !== hit && holds(one, visual)));
  const above = depth < 0 ? stack : stack.slice(0, depth);
  const shown = above.find((one) => drawsAt(one, point));
  if (!shown) return { rule: "transparent_layer", why: markupOf(hit), cover: hit };
  const own = lineage(shown).filter((one) => !holds(one, visual));
  const layer = own.find((one) => /fixed|absolute|sticky/.test(positionOf(one))) ?? shown;
  const named = describeCover(shown, visual);
  return { rule: "covered", why: named.startsWith("a transparent") ? `layer ${markupOf(layer)}` : named, cover: layer };
}

/** A field that draws its own border needs no kit's box, so what lies over it in a tight wrapper is no part of it.
 * @param {Element} subject @param {Element} hit @param {Point} point */
function liesOverPlainField(subject, hit, point) {
  if (!isTextInput(subject) || !isSeen(subject) || !hasOutline(subject) || !holdsPoint(rectOf(subject), point))
    return false;
  return !holds(hit, subject) && !hit.closest("label") && cursorOf(hit) !== "text" && !clickableAround(hit);
}

/** @param {Element} subject @param {Point} point @returns {Ruling} */
function ruleOn(subject, point) {
  const visual = visualOf(subject);
  const unseen = whyUnseen(visual);
  if (unseen) return ruleOnUnseen(visual, unseen);
  const [box, hit] = [rectOf(visual), hitAt(...point)];
  const isInside = [...visual.getClientRects()].some((part) => holdsPoint(part, point));
  if (hit && liesOverPlainField(subject, hit, point)) return ruleOnCover(hit, subject, point);
  if (hit && receives(subject, hit) && (isInside || isControl(subject) || holds(visual, hit))) {
    const screen = clickThroughCover(hit, point);
    if (screen && !holds(visual, screen) && rectOf(screen).width >= box.width && rectOf(screen).height >= box.height) {
      return { rule: "covered", why: `${describeCover(screen, visual)}, which lets the click through`, cover: screen };
    }
    return { rule: "hit", why: whyOff(subject) };
  }
  if (hasArea(box) && !hasArea(onScreenPart(box, visual))) return ruleOnOffScreen(box, visual);
  if (!isInside) return { rule: "missed", why: "" };
  const [x, y] = point;
  if (!hit || !holdsPoint(onScreenPart(box, visual), point)) {
    const pane =
      paneThatCuts(box, visual) ??
      paneThatCuts({ left: x - 0.6, top: y - 0.6, right: x + 0.6, bottom: y + 0.6 }, visual);
    const why = "the point is on the part of it that is cut off";
    return { rule: pane ? "scrolled_out" : "outside_viewport", why };
  }
  if (holds(visual, hit)) return { rule: "missed", why: "" };
  const modal = isInert(visual) || hit.matches(":modal, html") ? modalOver(visual) : null;
  if (modal) return { rule: "covered", why: describeCover(modal, visual), cover: modal };
  const isUnder = stackAt(visual, point).some((one) => holds(visual, one));
  const ignoresPointer = isInert(visual) || styleOf(visual).pointerEvents === "none";
  if (isUnder || (ignoresPointer && !holds(hit, visual) && modalOver(visual))) return ruleOnCover(hit, visual, point);
  if (ignoresPointer)
    return { rule: "ignores_pointer", why: isInert(visual) ? "it is inert" : "its pointer-events is none" };
  // A round or turned element does not fill its box.
  return { rule: "missed", why: "" };
}

/** @param {Element | null} subject @param {Ruling} ruling */
function reported(subject, { rule, why, cover, isOutOfReach }) {
  const visual = subject && visualOf(subject);
  const box = visual && rectOf(visual);
  return {
    rule,
    why,
    isOutOfReach,
    what: subject ? describe(subject) : "",
    box: box && (box.width || box.height) ? edgesOf(box) : null,
    cover: cover ? edgesOf(overlap(rectOf(cover), viewportBox())) : null,
    // A field, or a blank part of the page, may rightly show nothing.
    mustShow: Boolean(subject && (textOf(subject) || /^(button|link)$/.test(roleOf(subject)))),
  };
}

/** @param {Element} element @param {Point} point */
export function judgeAim(element, point) {
  const subject = bodyOf(element);
  return reported(subject, ruleOn(subject, point));
}

/** When nobody has said what was meant. @param {Element} hit @param {Point} point */
export function judgePoint(hit, point) {
  const control = controlAround(hit);
  const below = stackAt(hit, point).find((one) => !holds(one, hit) && !holds(hit, one) && clickableAround(one));
  const covered = below && clickableAround(below);
  if (covered && !holds(covered, hit) && isSeen(visualOf(covered)) && !(control && isSeen(visualOf(control)))) {
    const ruling = ruleOn(covered, point);
    if (ruling.rule === "transparent_layer" || ruling.rule === "hit") return reported(covered, ruling);
    if (ruling.cover && (!clickableAround(hit) || !textOf(hit))) {
      const why = `${ruling.why} lies over ${describe(covered)}, and either may have been meant`;
      return reported(covered, { ...ruling, rule: "unclear_target", why });
    }
  }
  const isContent = textOf(hit)
    ? hit.childElementCount < 20 && drawsAt(hit, point)
    : hit.matches("img, svg, svg *, video");
  const subject = clickableAround(hit) ?? (!isSeen(hit) || (isContent && !hit.matches("html, body")) ? hit : null);
  if (subject) return reported(subject, ruleOn(subject, point));
  return reported(null, { rule: "unclear_target", why: "the point is on nothing in particular" });
}

/** Points where it can be hit, or else one where it would be. @param {Element} element @returns {Point[]} */
export function pointsOf(element) {
  const subject = bodyOf(element);
  const visual = visualOf(subject);
  const free = isSeen(visual) ? freePoints(subject, 49).points : [];
  const whole = visual.getClientRects()[0] ?? rectOf(visual);
  return free.length ? free : [centreOf([onScreenPart(whole, visual)].find(hasArea) ?? whole)];
}

/** For each of some twins, how far it is from the point; less than nothing if the click reaches it.
 * @param {Element[]} elements @param {Point} point */
export function distancesTo(elements, point) {
  const [[x, y], hit] = [point, hitAt(...point)];
  // A container has the words of the control in it, and is not meant by them.
  const wrappers = new Set(elements.filter(isControl).flatMap((control) => lineage(control).slice(1)));
  return elements.map(bodyOf).map((subject) => {
    const box = rectOf(visualOf(subject));
    if ((!box.width && !box.height) || (wrappers.has(subject) && !isControl(subject))) return 1e9;
    const gap = Math.hypot(Math.max(box.left - x, 0, x - box.right), Math.max(box.top - y, 0, y - box.bottom));
    const isNear = !gap || closest(hit, (one) => one instanceof HTMLLabelElement);
    return isNear && isSeen(visualOf(subject)) && receives(subject, hit) ? -1 : gap;
  });
}

/** @param {Element} frame */
export function isTurned(frame) {
  return lineage(frame).some((above) => {
    const { a, b, c, d } = new DOMMatrix(styleOf(above).transform);
    return Math.abs(b) + Math.abs(c) > 1e-3 || a < 0 || d < 0 || !/^(none|0deg)$/.test(styleOf(above).rotate);
  });
}
