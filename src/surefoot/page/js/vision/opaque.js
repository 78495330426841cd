// Regions that have pixels and no nodes: canvases, videos, plug-ins, and pictures that act as a screen.
import { hearsClicks, pendingTasks } from "../core/bridge.js";
import { memo } from "../core/cache.js";
import { hasArea, holdsPoint, overlap, rectOf, viewportBox } from "../core/geometry.js";
import { hold } from "../core/handles.js";
import { CONTROLS, FIELDS } from "../core/selectors.js";
import { holds, queryAll } from "../core/tree.js";
import { quote } from "../dom/describe.js";
import { nameOf } from "../dom/names.js";
import { textOf } from "../dom/text.js";
import { isSeen } from "../dom/visibility.js";
import { framesIn, matchesFor, scopeOf } from "../locate/find.js";
import { isCaptcha } from "./captchas.js";

/** @import { PendingTask } from "../core/bridge.js" */
/** @import { Box } from "../core/geometry.js" */
/** @import { Target } from "../locate/tiers.js" */

const ALWAYS_OPAQUE = "canvas, video, embed, object";

/** @param {Box} box */
function areaOfBox(box) {
  return hasArea(box) ? (box.right - box.left) * (box.bottom - box.top) : 0;
}

/** A smaller one is an icon or a sparkline. An ordinary picture is read only on request.
 * @param {Element} element @param {boolean} [withPictures] */
export function isSurface(element, withPictures = false) {
  if (!element.matches(`${ALWAYS_OPAQUE}, img, input[type=image]`)) return false;
  const { width, height } = rectOf(element);
  if (width < 40 || height < 16 || !isSeen(element)) return false;
  if (withPictures || element.matches(ALWAYS_OPAQUE)) return true;
  return width >= 300 && height >= 150 && (element.matches("[usemap], [ismap]") || hearsClicks.has(element));
}

/** Of layers that lie on each other, the largest stands for all. */
const surfacesHere = memo((/** @type {boolean} */ withPictures) => {
  const all = queryAll(`${ALWAYS_OPAQUE}, img, input[type=image]`).filter((one) => isSurface(one, withPictures));
  all.sort((a, b) => areaOfBox(rectOf(b)) - areaOfBox(rectOf(a)));
  return all.filter((one, at) => !all.slice(0, at).some((larger) => areLayers(larger, one)));
});

/** Whether the smaller is drawn on the larger, by the same widget. @param {Element} larger @param {Element} smaller */
export function areLayers(larger, smaller) {
  const isOn = areaOfBox(overlap(rectOf(larger), rectOf(smaller))) > areaOfBox(rectOf(smaller)) * 0.9;
  const isAsLarge = areaOfBox(rectOf(smaller)) > areaOfBox(rectOf(larger)) * 0.9;
  return isOn && (isAsLarge ? holds(wrapperOf(larger, true), smaller) : isInWrapper(larger, smaller));
}

/** The outermost ancestor that is hardly larger than the surface.
 * @param {Element} surface @param {boolean} mayBeBody */
function wrapperOf(surface, mayBeBody) {
  let wrapper = surface;
  for (let above = surface.parentElement; above; above = above.parentElement) {
    const isPage = above.matches("body, html");
    if (isPage ? !mayBeBody : areaOfBox(rectOf(above)) > areaOfBox(rectOf(surface)) * 1.3) break;
    wrapper = above;
  }
  return wrapper === surface && mayBeBody ? (surface.parentElement ?? surface) : wrapper;
}

/** @param {Element} surface @param {Element} other */
export function isInWrapper(surface, other) {
  return holds(wrapperOf(surface, false), other);
}

/** @param {Element} element */
export function standsForItsLayers(element) {
  return isSurface(element) && surfacesHere(false).includes(element);
}

/** The surface that this element is, or is a layer of. @param {Element} element */
export function surfaceOf(element) {
  if (!isSurface(element, true)) return null;
  return surfacesHere(false).find((one) => one === element || areLayers(one, element)) ?? element;
}

/** The surfaces at a point, the smallest first. @param {number} x @param {number} y */
export function surfacesAt(x, y) {
  return surfacesHere(false)
    .filter((one) => holdsPoint(rectOf(one), [x, y]))
    .reverse();
}

/** Whether the page has nothing else to work with. */
const isBarePage = memo(
  () =>
    !queryAll(CONTROLS).some((one) => !one.matches("canvas, iframe") && isSeen(one)) &&
    textOf(document.body ?? document.documentElement).length < 300,
);

/** Whether it is the application itself, and not a chart or a backdrop on a page of elements.
 * @param {Element} surface */
function isMain(surface) {
  const box = rectOf(surface);
  const controls = queryAll(CONTROLS).filter((one) => one !== surface && isSeen(one));
  if (isBarePage(null)) return true;
  if (surface.matches("video") || getComputedStyle(surface).pointerEvents === "none") return false;
  const isUnderForm = controls.some(
    (one) => one.matches(FIELDS) && rectOf(one).width > 40 && hasArea(overlap(rectOf(one), box)),
  );
  const isBackdrop = getComputedStyle(surface).position === "fixed" && controls.length > 8;
  return areaOfBox(box) > areaOfBox(viewportBox()) * 0.45 && !isUnderForm && !isBackdrop;
}

/** @param {Element} surface */
export function kindOfSurface(surface) {
  return surface.matches("canvas, video") ? surface.localName : surface.matches("embed, object") ? "embed" : "image";
}

/** @param {Element} surface */
export function nameOfSurface(surface) {
  return nameOf(surface) || surface.getAttribute("aria-label") || surface.getAttribute("title") || "";
}

/** @param {Element} surface */
export function describeSurface(surface) {
  const words = nameOfSurface(surface);
  return {
    id: hold(surface),
    what: words ? `${kindOfSurface(surface)} ${quote(words)}` : `the ${kindOfSurface(surface)}`,
    is_main: isMain(surface),
    is_alone: isBarePage(null) && surface.matches("canvas, iframe, frame"),
    is_captcha: isCaptcha(surface),
  };
}

/** @param {boolean} withPictures @param {Target | null} within */
export function surfacesIn(withPictures, within) {
  if (!document.documentElement) return { surfaces: [], frames: [] };
  const all = surfacesHere(withPictures);
  if (!within || !(all.length || framesIn().length)) return { surfaces: all.map(describeSurface), frames: framesIn() };
  const scope = scopeOf(within);
  const named = [...matchesFor(within, "any", scopeOf(within.within)).keys()].map(surfaceOf);
  // "Results for A17" does not make all that is drawn below it A17's.
  const isWhole = scope.rank === 0 || within.contains !== undefined;
  const surfaces = all.map((one) => ({
    ...describeSurface(one),
    is_named: named.includes(one),
    is_inside: named.includes(one) || (isWhole && scope.has(one)),
  }));
  return { surfaces, frames: framesIn(scope) };
}

/** Whether a timer or a request that does not repeat may yet bring an element. @param {number} patience milliseconds */
export function isMoreToCome(patience) {
  const now = Date.now();
  const isDue = (/** @type {PendingTask} */ { kind, loop, started, delay, ends }) =>
    kind === "request"
      ? !loop && now - started < patience
      : (kind === "timer" ? !loop : kind === "interval" && ends) && delay < patience && now - started < patience;
  return document.readyState === "loading" || pendingTasks().some(isDue);
}
