// Bringing an element on screen and choosing where to click it, through any frames around it.
import { mayHear } from "../core/bridge.js";
import { forget } from "../core/cache.js";
import { centreOf, coincide, hasArea, rectOf } from "../core/geometry.js";
import { isOutOfFlow, styleOf } from "../core/style.js";
import { holds, lineage } from "../core/tree.js";
import { describeCover } from "./describe.js";
import { freePoints, hitAt, receives } from "./layers.js";
import { modalOver } from "./modals.js";
import { isInert, onScreenPart, whyDisabled, whyUnseen } from "./visibility.js";
import { visualOf } from "./visuals.js";
/** @import { Point } from "../core/geometry.js" */

/** @typedef {{points: Point[], reason?: string, why?: string, scrolled?: boolean, mayBeHovering?: boolean,
 *   hearsHover?: boolean}} Aim */

export const OFF_SCREEN = { reason: "hidden", why: "is hidden: scrolling does not bring it on screen" };
export const IGNORES_POINTER = { reason: "disabled", why: "is disabled: it ignores the pointer" };

/** Why the element cannot take input, apart from what covers it. @param {Element} element */
export function whyOff(element) {
  const visual = visualOf(element);
  // A kit marks the input that it hides as inert or unclickable; only the real switch counts there.
  const own = visual === element || element.matches(":disabled") ? whyDisabled(element) : "";
  const why = own || whyDisabled(visual) || (element.getAttribute("aria-disabled") === "true" ? "disabled" : "");
  return isInert(visual) && modalOver(visual) ? "" : why;
}

/** @param {Element} element */
export function isInFullView(element) {
  const visual = visualOf(element);
  return coincide(rectOf(visual), onScreenPart(rectOf(visual), visual), 1);
}

/** @param {Element} element @param {{align: ScrollLogicalPosition | null, most: number, mustWork: boolean, roomBelow?: boolean}} options
 * @returns {Aim} */
export function aim(element, { align, most, mustWork, roomBelow }) {
  const visual = visualOf(element);
  const unseen = whyUnseen(visual);
  if (unseen) return { points: [], reason: "hidden", why: `is hidden: ${unseen}` };
  const off = mustWork && whyOff(element);
  if (off) return { points: [], reason: "disabled", why: `is ${off}` };
  const before = rectOf(visual);
  const part = onScreenPart(before, visual);
  const showsEnough =
    isInFullView(element) ||
    (hasArea(part) &&
      (before.height > innerHeight / 2 || before.width > innerWidth / 2) &&
      part.bottom - part.top >= Math.min(before.height - 1, 40));
  let scrolled = false;
  // What opens under a hovered element must be reachable without scrolling the pointer off it.
  const needsRoom = roomBelow && before.bottom > innerHeight - 200;
  const panes = align ? lineage(visual).filter((above) => styleOf(above).overflowX === "hidden") : [];
  const lefts = panes.map((pane) => pane.scrollLeft);
  if (align || !showsEnough || needsRoom) {
    visual.scrollIntoView({ block: align ?? "center", inline: align ?? "nearest", behavior: "instant" });
    forget();
    scrolled = !coincide(before, rectOf(visual), 0.5) || window !== window.top;
  }
  const { points, cover } = freePoints(element, most);
  if (points.length) return { points, scrolled, hearsHover: mayHear("hover", hitAt(...points[0])) };
  // Nobody could scroll these back, so a try that did not help must not leave the page pushed aside.
  for (const [at, pane] of panes.entries()) pane.scrollTo({ left: lefts[at], behavior: "instant" });
  if (!cover) return { points, scrolled, ...OFF_SCREEN };
  const modal = modalOver(visual);
  if (!modal && holds(cover, visual) && styleOf(visual).pointerEvents === "none") {
    if (!mustWork) return { points: [centreOf(part)] };
    return { points, ...IGNORES_POINTER };
  }
  return {
    points,
    scrolled,
    mayBeHovering:
      !modal &&
      document.body.matches(":hover") &&
      !lineage(visual).some(
        (above) => isOutOfFlow(above) && rectOf(above).height < innerHeight * 0.8 && !holds(above, cover),
      ),
    reason: "covered",
    why: `is covered by ${describeCover(holds(cover, visual) && modal ? modal : cover, visual)}`,
  };
}

/** Whether a click at this point would still reach the element. @param {Element} element @param {Point} point */
export function isStillAt(element, [x, y]) {
  const hit = hitAt(x, y);
  return receives(element, hit) && !whyUnseen(visualOf(element)) && !whyOff(element);
}

/** Where a frame's document starts, and how it is scaled. @param {Element} frame */
export function placeOfFrame(frame) {
  const box = rectOf(frame);
  const style = styleOf(frame);
  const { offsetWidth, offsetHeight } = /** @type {HTMLElement} */ (frame);
  const [scaleX, scaleY] = [box.width / offsetWidth || 1, box.height / offsetHeight || 1];
  const left = box.left + (frame.clientLeft + Number.parseFloat(style.paddingLeft)) * scaleX;
  const top = box.top + (frame.clientTop + Number.parseFloat(style.paddingTop)) * scaleY;
  return { left, top, scaleX, scaleY };
}

/** Points of a child frame as points of this one, without those that something here covers.
 * @param {Element} frame @param {Point[]} inner @returns {Aim} */
export function throughFrame(frame, inner) {
  if (isInert(frame) && !modalOver(frame)) return { points: [], reason: "disabled", why: "is inert" };
  const { left, top, scaleX, scaleY } = placeOfFrame(frame);
  /** @type {Point[]} */
  const mapped = inner.map(([x, y]) => [left + x * scaleX, top + y * scaleY]);
  const hits = mapped.map(([x, y]) => hitAt(x, y));
  if (hits.includes(frame)) return { points: mapped.map((point, at) => (hits[at] === frame ? point : [-1, -1])) };
  const cover = hits.find(Boolean);
  if (!cover) return { points: [], ...OFF_SCREEN };
  return { points: [], reason: "covered", why: `is covered by ${describeCover(cover, frame)}` };
}
