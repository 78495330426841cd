// What is at a point of the screen, and whether the page around it has moved since a screenshot.
import { hearsClicks } from "../core/bridge.js";
import { edgesOf, hasArea, rectOf } from "../core/geometry.js";
import { hold } from "../core/handles.js";
import { CONTROLS } from "../core/selectors.js";
import { isTransparent, styleOf } from "../core/style.js";
import { closest, focused, holds, lineage, queryAll } from "../core/tree.js";
import { IGNORES_POINTER, OFF_SCREEN, whyOff } from "../dom/aim.js";
import { describe, describeCover } from "../dom/describe.js";
import { freePoints, hitAt } from "../dom/layers.js";
import { elementOfRef } from "../dom/refs.js";
import { controlAround, isClickable, isEditingHost, isRow, isTextInput, startsPointer } from "../dom/roles.js";
import { textOf } from "../dom/text.js";
import { isOnScreen, isSeen, onScreenPart } from "../dom/visibility.js";
import { visualOf } from "../dom/visuals.js";
import { framesIn } from "../locate/find.js";
import { isCaptcha } from "./captchas.js";
import { areLayers, describeSurface, isInWrapper, isSurface, surfaceOf, surfacesAt } from "./opaque.js";

/** A library may take the pointer on a clear layer of its own, in place of its canvas.
 * @param {Element} surface @param {Element} hit */
function takesPointerFor(surface, hit) {
  if (hit === surface || (hit.matches("area") && surface.matches("[usemap]"))) return true;
  if (isSurface(hit) && areLayers(surface, hit)) return true;
  if (holds(hit, surface)) return styleOf(surface).pointerEvents === "none" && isInWrapper(surface, hit);
  const isClear = (/** @type {Element} */ layer) =>
    holds(layer, surface) || isTransparent(styleOf(layer).backgroundColor);
  const isBare = !controlAround(hit) && !textOf(hit) && lineage(hit).every(isClear);
  return isBare && isInWrapper(surface, hit) && !hearsClicks.has(surface);
}

/** The element that takes the pointer for the surface there, or why none does.
 * @param {Element} surface @param {number} x @param {number} y */
export function receiverAt(surface, x, y) {
  const hit = hitAt(x, y);
  if (!hit) return OFF_SCREEN;
  if (!takesPointerFor(surface, hit))
    return holds(hit, surface) && !queryAll(":modal").length
      ? IGNORES_POINTER
      : { reason: "covered", why: `is covered by ${describeCover(hit, surface)}` };
  const receiver = hit.matches("area") ? surface : hit;
  return { id: hold(receiver), off: whyOff(receiver) };
}

/** @param {number} x @param {number} y */
export function thingAt(x, y) {
  const hit = hitAt(x, y);
  if (!hit) return null;
  const surface = surfacesAt(x, y).find((one) => takesPointerFor(one, hit));
  const meant = controlAround(hit) ?? hit;
  const row = closest(hit, (above) => isRow(above) || above.matches("li, article"));
  return {
    id: hold(hit),
    meant: hold(meant),
    what: describe(meant),
    off: whyOff(meant),
    is_frame: hit.matches("iframe, frame"),
    is_captcha: isCaptcha(surface ?? hit),
    surface: surface ? describeSurface(surface) : null,
    row: row && edgesOf(rectOf(row)),
  };
}

/** @type {Map<string, {screen: string, scrolls: Map<Element, string>}>} */
const scrollStates = new Map();
const screenNow = () => `${innerWidth} ${innerHeight} ${devicePixelRatio} ${visualViewport?.scale}`;
const scrollOf = (/** @type {Element} */ pane) => `${Math.round(pane.scrollLeft)} ${Math.round(pane.scrollTop)}`;

/** Remembers the size and every scroll position for a screenshot. @param {string} name @param {number} most */
export function noteScrollState(name, most) {
  const scrolled = queryAll("*").filter((pane) => pane.scrollTop || pane.scrollLeft);
  scrollStates.delete(name);
  scrollStates.set(name, { screen: screenNow(), scrolls: new Map(scrolled.map((pane) => [pane, scrollOf(pane)])) });
  for (const old of [...scrollStates.keys()].slice(0, -most)) scrollStates.delete(old);
  return framesIn();
}

/** What has moved the point since then, or "". @param {string} name @param {number} x @param {number} y */
export function movedSince(name, x, y) {
  const scrollState = scrollStates.get(name);
  if (!scrollState) return "another page was loaded";
  if (scrollState.screen !== screenNow()) return "the page was resized";
  const panes = lineage(hitAt(x, y) ?? document.documentElement);
  return panes.some((pane) => scrollOf(pane) !== (scrollState.scrolls.get(pane) ?? "0 0"))
    ? "the page has scrolled"
    : "";
}

/** The controls that a person could use on the screen now, for marks. @param {string[] | null} refs only these */
export function controlsOnScreen(refs) {
  const isUsable = (/** @type {Element} */ one) =>
    isOnScreen(one) && (one.matches(CONTROLS) || (isClickable(one) && startsPointer(one))) && !isSurface(one);
  const candidates = refs
    ? refs.flatMap((ref) => [elementOfRef(ref) ?? []].flat().map((one) => ({ ref, one })))
    : queryAll("body *")
        .filter(isUsable)
        .map((one) => ({ ref: "", one }));
  return candidates
    .map(({ ref, one }) => ({ ref, one, visual: visualOf(one) }))
    .filter(({ one, visual }) => isOnScreen(visual) && isSeen(visual) && freePoints(one, 1).points.length)
    .slice(0, 200)
    .map(({ ref, one, visual }) => ({ ref, what: describe(one), box: edgesOf(onScreenPart(rectOf(visual), visual)) }));
}

/** What takes the keys: a frame, a surface, a field that is seen or not, the page itself, or something else. */
export function keyboardHolder() {
  const now = focused() ?? document.body;
  if (!now) return null;
  const inner = now.matches("body") ? [] : queryAll("canvas", now);
  const surface = surfaceOf(now) ?? inner.map(surfaceOf).find(Boolean);
  const isField = isTextInput(now) || isEditingHost(now);
  const isShown = isSeen(now) && hasArea(onScreenPart(rectOf(now), now)) && rectOf(now).width > 12;
  const kind = now.matches("iframe, frame") ? "frame" : isField ? (isShown ? "field" : "unseen field") : "";
  return {
    id: hold(now),
    kind: kind || (surface ? "surface" : now.matches("body") ? "page" : "other"),
    surface: surface && !kind ? describeSurface(surface) : null,
  };
}
