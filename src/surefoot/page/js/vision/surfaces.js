// What is at a point, whatever was meant: the element that takes the click, and what a person sees there.
import { holdsPoint, inkOf, rectOf } from "../core/geometry.js";
import { hold } from "../core/handles.js";
import { hasWords, keyOf, similarity } from "../core/matching.js";
import { styleOf } from "../core/style.js";
import { childrenOf, closest, holds, lineage, queryAll } from "../core/tree.js";
import { describe, markupOf, shownName } from "../dom/describe.js";
import { hitAt } from "../dom/layers.js";
import { controlAround, isClickable } from "../dom/roles.js";
import { isSeen, isTextSeen, opacityOf } from "../dom/visibility.js";
import { visualOf } from "../dom/visuals.js";

/** @import { Point } from "../core/geometry.js" */

const PICTURES = "img, svg, svg *, canvas, video, iframe, frame, embed, object";
const SOLID = 0.9;

/** @param {string} colour as it is computed, in any colour space */
function alphaOf(colour) {
  return Number(/(?:^rgba\(.*,|\/) ([\d.e-]+)\)$/.exec(colour)?.[1] ?? 1);
}

/** @param {CSSStyleDeclaration} style */
function isTinted({ backgroundColor, backgroundImage, backdropFilter }) {
  return alphaOf(backgroundColor) >= 0.1 || backgroundImage !== "none" || backdropFilter !== "none";
}

/** @param {Element} element @param {Point} point */
function hasWordsAt(element, point) {
  return childrenOf(element).some(
    (node) => node instanceof Text && node.data.trim() && holdsPoint(inkOf(node), point) && isTextSeen(node, element),
  );
}

/** Whether the element itself draws anything at this point of it. @param {Element} element @param {Point} point */
export function drawsAt(element, point) {
  if (!isSeen(element)) return false;
  const generated = ["::before", "::after"].map((pseudo) => getComputedStyle(element, pseudo));
  return (
    element.matches(`${PICTURES}, input, select, textarea`) ||
    isTinted(styleOf(element)) ||
    hasWordsAt(element, point) ||
    generated.some((style) => style.content !== "none" && (style.content !== '""' || isTinted(style)))
  );
}

/** All that a click at this point passes, from the top down. @param {Element} hit @param {Point} point */
export function stackAt(hit, point) {
  return /** @type {Document} */ (hit.getRootNode()).elementsFromPoint(...point);
}

/** Something solid that lies over what is hit, and lets the click through. @param {Element} hit @param {Point} point */
export function clickThroughCover(hit, point) {
  const screens = queryAll("*").filter(
    (one) =>
      holdsPoint(rectOf(one), point) &&
      styleOf(one).pointerEvents === "none" &&
      styleOf(one).mixBlendMode === "normal" &&
      alphaOf(styleOf(one).backgroundColor) * opacityOf(one) >= SOLID &&
      !holds(one, hit) &&
      !holds(hit, one),
  );
  // Only a hit test knows the order of painting.
  const solid = { pointerEvents: "auto" };
  const trials = screens.map((one) => one.animate([solid, solid], 1000));
  const top = trials.length ? hitAt(...point) : null;
  for (const trial of trials) trial.cancel();
  return screens.find((one) => holds(one, top)) ?? null;
}

/** @param {Element | null} element */
export function clickableAround(element) {
  const isSmallClickable = (/** @type {Element} */ one) => isClickable(one) && rectOf(one).height < innerHeight / 2;
  return controlAround(element) ?? closest(element, (one) => one instanceof HTMLLabelElement || isSmallClickable(one));
}

/** @param {Element} hit @param {Point} point */
function isOnCanvas(hit, point) {
  const shown = stackAt(hit, point).find((one) => drawsAt(one, point));
  if (shown?.matches("canvas")) return !controlAround(shown);
  // A canvas may leave the pointer to its wrapper.
  const isFilledBy = (/** @type {Element} */ canvas) =>
    lineage(canvas, 3).includes(hit) && isSeen(canvas) && holdsPoint(rectOf(canvas), point);
  return !hit.matches("html, body") && !controlAround(hit) && queryAll("canvas", hit).some(isFilledBy);
}

/** `resembles`: it might be the element with this name, in other words or as a picture.
 * @param {Point} point @param {string} name */
export function surfaceAt(point, name) {
  const hit = hitAt(...point);
  if (!hit) return null;
  const clickable = clickableAround(hit);
  const isWords = hasWordsAt(hit, point);
  const shown = clickable ?? (isWords || hit.matches(PICTURES) ? hit : null);
  const [said, wanted] = [keyOf(shown ? shownName(shown) || (shown.textContent ?? "") : ""), keyOf(name)];
  const isAlike = wanted && (said.includes(wanted) || wanted.includes(said) || similarity(wanted, said) >= 0.6);
  return {
    what: shown ? describe(shown) : hit.matches("html, body") ? "the page's background" : markupOf(hit),
    hit: hold(hit),
    isFrame: hit.matches("iframe, frame") && isSeen(hit),
    isPlugIn: hit.matches("embed, object") && isSeen(hit),
    isCanvas: isOnCanvas(hit, point),
    resembles: Boolean(shown && isSeen(visualOf(shown)) && (isAlike || !hasWords(said))),
  };
}

/** Whether a blank document in this frame stands for one that did not come. @param {Element} frame */
export function wantsPage(frame) {
  const hasSource = !/^(about:|javascript:|$)/.test(frame.getAttribute("src") ?? "") && !frame.hasAttribute("srcdoc");
  return hasSource || frame.hasAttribute("data-surefoot-unread");
}
