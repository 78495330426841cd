// Bringing a thing on screen and choosing where to click it, through any frames around it.

import { coincide, hasArea } from "../core/geometry.js";
import { forget, holds, isOutOfFlow, lineage, rectOf, styleOf } from "../core/tree.js";
import { describeCover } from "./describe.js";
import { freePoints, hitAt, receives } from "./layers.js";
import { modalOver } from "./modals.js";
import { faceOf } from "./proxies.js";
import { isInert, onScreenPart, whyDisabled, whyUnseen } from "./visibility.js";

/** @typedef {import("./layers.js").Point} Point */
/** @typedef {{points: Point[], reason?: string, why?: string, scrolled?: boolean, mayBeHovering?: boolean}} Aim */

/** Why the element cannot take input, apart from what covers it. @param {Element} element */
export function whyOff(element) {
  const face = faceOf(element);
  // A kit marks the input that it hides as inert or unclickable; only the real switch counts there.
  const own = face === element || element.matches(":disabled") ? whyDisabled(element) : "";
  const why = own || whyDisabled(face) || (element.getAttribute("aria-disabled") === "true" ? "disabled" : "");
  return isInert(face) && modalOver(face) ? "" : why;
}

/** @param {Element} element */
export function isInFullView(element) {
  const face = faceOf(element);
  return coincide(rectOf(face), onScreenPart(rectOf(face), face), 1);
}

/** @param {Element} element @param {{align: ScrollLogicalPosition | null, most: number, mustWork: boolean, roomBelow?: boolean}} options
 * @returns {Aim} */
export function aim(element, { align, most, mustWork, roomBelow }) {
  const face = faceOf(element);
  const unseen = whyUnseen(face);
  if (unseen) return { points: [], reason: "hidden", why: `is hidden: ${unseen}` };
  const off = mustWork && whyOff(element);
  if (off) return { points: [], reason: "disabled", why: `is ${off}` };
  const before = rectOf(face);
  const part = onScreenPart(before, face);
  const showsEnough =
    isInFullView(element) ||
    (hasArea(part) &&
      (before.height > innerHeight / 2 || before.width > innerWidth / 2) &&
      part.bottom - part.top >= Math.min(before.height - 1, 40));
  let scrolled = false;
  // What opens under a hovered thing must be reachable without scrolling the pointer off it.
  const needsRoom = roomBelow && before.bottom > innerHeight - 200;
  if (align || !showsEnough || needsRoom) {
    face.scrollIntoView({ block: align ?? "center", inline: align ?? "nearest", behavior: "instant" });
    forget();
    scrolled = !coincide(before, rectOf(face), 0.5) || window !== window.top;
  }
  const { points, cover } = freePoints(element, most);
  if (points.length) return { points, scrolled };
  if (!cover) return { points, scrolled, reason: "hidden", why: "is hidden: scrolling does not bring it on screen" };
  const modal = modalOver(face);
  if (!modal && holds(cover, face) && styleOf(face).pointerEvents === "none") {
    if (!mustWork) return { points: [[(part.left + part.right) / 2, (part.top + part.bottom) / 2]] };
    return { points, reason: "disabled", why: "is disabled: it ignores the pointer" };
  }
  return {
    points,
    scrolled,
    mayBeHovering:
      !modal &&
      document.body.matches(":hover") &&
      !lineage(face).some(
        (above) => isOutOfFlow(above) && rectOf(above).height < innerHeight * 0.8 && !holds(above, cover),
      ),
    reason: "covered",
    why: `is covered by ${describeCover(holds(cover, face) && modal ? modal : cover, face)}`,
  };
}

/** Whether a click at this point would still reach the element. @param {Element} element @param {Point} point */
export function isStillAt(element, [x, y]) {
  const hit = hitAt(x, y);
  return receives(element, hit) && !whyUnseen(faceOf(element)) && !whyOff(element);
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
  if (!cover) return { points: [], reason: "hidden", why: "is hidden: scrolling does not bring it on screen" };
  return { points: [], reason: "covered", why: `is covered by ${describeCover(cover, frame)}` };
}
