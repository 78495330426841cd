// The items of a list that is reordered by dragging, and the track of a slider.
import { closest, elementsOf, holds, lineage, parentOf, queryAll, rectOf, styleOf } from "./dom.js";
import { hold } from "./handles.js";
import { nextPaint } from "./settle.js";
import { textOf } from "./text.js";
import { isRendered, isSeen } from "./visibility.js";

/** @type {{list: Element, before: string[], from: number, to: number, page: string} | null} */
let reordering = null;

/** The whole item, not just its words. @param {Element} element */
function itemAround(element) {
  const line = lineage(element, 6).filter((above) => !above.matches("body, html"));
  const hasGrip = (/** @type {Element} */ above) => queryAll("*", above).filter(startsGrip).length === 1;
  const isAlone = (/** @type {Element} */ above) =>
    textOf(above)
      .replace(textOf(element), "")
      .search(/[\p{L}\p{N}]/u) < 0;
  const declared = line.find((above) => above.matches("tr, li, [role=row], [role=listitem], [draggable=true]"));
  const own = line.findLast(isAlone) ?? element;
  return declared ?? line.find((above) => holds(above, own) && hasGrip(above) && rectOf(above).height < 200) ?? own;
}

/** @param {Element} part */
function startsGrip(part) {
  const parent = parentOf(part);
  return (
    /move|grab|all-scroll/.test(styleOf(part).cursor) && !!parent && styleOf(parent).cursor !== styleOf(part).cursor
  );
}

/** @param {Element} element */
export function itemBox(element) {
  const { left, top, right, bottom } = rectOf(itemAround(element));
  return { left, top, right, bottom };
}

/** Where to take hold: the item's grip if it has one. @param {Element} element */
export function gripOf(element) {
  const grips = queryAll("*", itemAround(element)).filter((part) => startsGrip(part) && isSeen(part));
  return hold(grips.length === 1 && !closest(element, startsGrip) ? grips[0] : element);
}

/** @param {Element} list */
function orderIn(list) {
  return elementsOf(list).filter(isRendered).map(textOf);
}

/** Remembers the order, if both are like items of one list. @param {Element} element @param {Element | null} place */
export function noteOrder(element, place) {
  const [item, other] = [itemAround(element), place && itemAround(place)];
  const list = parentOf(item);
  reordering = null;
  if (!list || !other || parentOf(other) !== list || item.localName !== other.localName || list.matches("body")) return;
  if (Math.abs(rectOf(item).height - rectOf(other).height) > 8) return;
  const items = elementsOf(list).filter(isRendered);
  const page = document.body.textContent ?? "";
  if (items.length > 2)
    reordering = { list, before: orderIn(list), from: items.indexOf(item), to: items.indexOf(other), page };
}

/** By text, since a list may be drawn anew. Anything but a plain reordering is not judged. */
export function orderOutcome() {
  if (!reordering?.list.isConnected) return "";
  const { list, before, from, to, page } = reordering;
  const after = orderIn(list);
  if (after[to] === before[from] || String(after.toSorted()) !== String(before.toSorted())) return "";
  if (String(after) !== String(before)) return "misplaced";
  return document.body.textContent === page ? "unmoved" : "";
}

/** Resolves when short animations have ended, and a list that polls the pointer has had its turn. */
export async function itemsAtRest() {
  const isSliding = (/** @type {Animation} */ one) =>
    one.playState === "running" && Number(one.effect?.getComputedTiming().endTime) < 1000;
  for (let calm = 0, frames = 0; calm < 6 && frames < 90; frames++) {
    await nextPaint();
    calm = document.getAnimations().some(isSliding) ? 0 : calm + 1;
  }
}

/** The role may be on the thumb or on the whole slider. `track` is the way from its least to its most.
 * @param {Element} slider */
export function scaleOf(slider) {
  const thumb = (rectOf(slider).width > 60 && queryAll("[tabindex='0']", slider)[0]) || slider;
  const [least, most] = ["min", "max"].map((end) => Number.parseFloat(slider.getAttribute(`aria-value${end}`) ?? ""));
  const { width, height } = rectOf(thumb);
  const track = lineage(thumb, 4)
    .map(rectOf)
    .find((box) => box.width > width * 4);
  const isLevel = slider.getAttribute("aria-orientation") !== "vertical" && styleOf(slider).direction === "ltr";
  const isKnown = least < most;
  return {
    thumb: hold(thumb),
    ends: isKnown ? [least, most] : null,
    length: isKnown && isLevel && track && height && width <= 60 ? track.width : 0,
  };
}
