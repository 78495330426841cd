// The items of a list that is reordered by dragging, and the track of a slider.
import { inkOf, onSameLine, rectOf } from "../core/geometry.js";
import { hold } from "../core/handles.js";
import { hasWords } from "../core/matching.js";
import { nextPaint } from "../core/paints.js";
import { cursorOf, styleOf } from "../core/style.js";
import { closest, elementsOf, holds, lineage, parentOf, queryAll } from "../core/tree.js";
import { hitAt } from "../dom/layers.js";
import { headingLevel } from "../dom/roles.js";
import { seenTextNodes, textOf } from "../dom/text.js";
import { isRendered, isSeen } from "../dom/visibility.js";

/** How things stood at the pick-up. `order` is known where both are like items of one list, and `arrival` of two.
 * @type {{looks: () => string, looked: string, order: ReturnType<typeof orderBetween>,
 *   arrival: ReturnType<typeof arrivalAt>, wasOffered: boolean, isDropDue: () => boolean, isInPlace: () => boolean,
 *   stop: AbortController} | null} */
let pickedUp = null;

/** The whole item, not just its words. @param {Element} element */
function itemAround(element) {
  const line = lineage(element, 6).filter((above) => !above.matches("body, html"));
  const hasGrip = (/** @type {Element} */ above) => queryAll("*", above).filter(startsGrip).length === 1;
  const isAlone = (/** @type {Element} */ above) => !hasWords(textOf(above).replace(textOf(element), ""));
  const declared = line.find((above) => above.matches("tr, li, [role=row], [role=listitem], [draggable=true]"));
  const own = line.findLast(isAlone) ?? element;
  return declared ?? line.find((above) => holds(above, own) && hasGrip(above) && rectOf(above).height < 200) ?? own;
}

/** @param {Element} part */
function startsGrip(part) {
  const parent = parentOf(part);
  return /move|grab|all-scroll/.test(cursorOf(part)) && !!parent && cursorOf(parent) !== cursorOf(part);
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

/** @param {Element} item @param {Element} other */
function orderBetween(item, other) {
  const list = parentOf(item);
  if (!list || parentOf(other) !== list || item.localName !== other.localName || list.matches("body")) return null;
  const items = elementsOf(list).filter(isRendered);
  const areAlike = items.length > 2 && Math.abs(rectOf(item).height - rectOf(other).height) <= 8;
  return areAlike ? { list, before: orderIn(list), from: items.indexOf(item), to: items.indexOf(other) } : null;
}

/** For an item that is dropped on a like item of another list: whether that list has gained it.
 * @param {Element} item @param {Element} other */
function arrivalAt(item, other) {
  const [from, to, words] = [parentOf(item), parentOf(other), textOf(item)];
  const isItem = (/** @type {Element} */ one) => one.localName === item.localName && one.className === item.className;
  if (!from || !to || from === to || holds(to, from) || holds(from, to) || !isItem(other)) return null;
  if (from.localName !== to.localName || from.className !== to.className || !words) return null;
  const count = (/** @type {Element} */ list) => orderIn(list).filter((text) => text.includes(words)).length;
  const [left, arrived] = [count(from), count(to)];
  return () => {
    if (!to.isConnected || !from.isConnected || count(to) > arrived) return "";
    const isElsewhere = count(from) < left && isSeen(item) && !holds(to, item);
    return isElsewhere ? "misplaced" : count(from) === left ? "unmoved" : "";
  };
}

/** @param {Element} element @param {Element | null} place null if it is in another frame, which notes its own */
export function noteOrder(element, place) {
  const looks = () => {
    const styles = lineage(place ?? element, 2).map(
      (one) => `${styleOf(one).backgroundColor} ${one.childElementCount}`,
    );
    // Unseen text and clocks change without any drop.
    const words = textOf(document.body).replace(/\d+(:\d\d)+/g, "");
    return String([pageSpotOf(element), styles, words]);
  };
  const [item, other] = [itemAround(element), place && itemAround(place)];
  const start = pageSpotOf(element);
  pickedUp?.stop.abort();
  const state = {
    ...{ looks, looked: looks(), stop: new AbortController(), wasOffered: false, isDropDue: () => false },
    isInPlace: () => element.isConnected && pageSpotOf(element) === start,
    order: other && orderBetween(item, other),
    arrival: other && arrivalAt(item, other),
  };
  const onDrag = (/** @type {Event} */ event) => {
    // A page that drags by mouse events cancels the browser's own drag.
    state.isDropDue = () => event.type === "dragstart" && !event.defaultPrevented;
  };
  for (const type of ["dragstart", "drop"])
    addEventListener(type, onDrag, { capture: true, signal: state.stop.signal });
  pickedUp = state;
}

/** @param {Element} element */
function pageSpotOf(element) {
  return String([Math.round(rectOf(element).left + scrollX), Math.round(rectOf(element).top + scrollY)]);
}

/** A list that makes room for the item while it is held means to be reordered. */
export function noteBeforeDrop() {
  if (!pickedUp) return;
  const { order, arrival } = pickedUp;
  pickedUp.wasOffered = order ? String(orderIn(order.list)) !== String(order.before) : arrival?.() === "";
}

/** By text, since a list may be drawn anew. "unmoved" may still be a drop that shows in nothing but a request.
 * @param {boolean} isWithinFrame */
export function orderOutcome(isWithinFrame) {
  if (!pickedUp) return "";
  const { order, arrival, wasOffered, isDropDue, isInPlace, looks, looked, stop } = pickedUp;
  stop.abort();
  const unmoved = wasOffered ? "misplaced" : "unmoved";
  if (order?.list.isConnected) {
    const { list, before, from, to } = order;
    const after = orderIn(list);
    if (after[to] === before[from]) return "";
    if (String(after) === String(before)) return unmoved;
    if (String(after.toSorted()) === String(before.toSorted())) return "misplaced";
  }
  const arrived = arrival?.();
  if (arrived) return arrived === "unmoved" ? unmoved : arrived;
  // The browser's own drag ended with no drop, so whatever else has changed is not its result.
  if (isDropDue() && isWithinFrame && isInPlace()) return "unmoved";
  return looks() === looked ? "unmoved" : "";
}

/** For the heading of a column, the free spot at the end of that column. @param {Element} place
 * @param {Element} element what is dragged */
export function spotUnder(place, element) {
  const heading = closest(place, headingLevel);
  const column = heading && closest(heading, (above) => rectOf(above).height > rectOf(heading).height * 2.5);
  if (!column || holds(column, element) || parentOf(column) === parentOf(itemAround(element))) return null;
  if (closest(element, headingLevel)) return null;
  const { left, right, bottom } = rectOf(column);
  const lowest = Math.max(...seenTextNodes(column).map((node) => inkOf(node).bottom));
  const [x, y] = [(left + right) / 2, Math.min(lowest + 40, bottom - 6)];
  return holds(column, hitAt(x, y)) ? [x, y] : null;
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

/** The role may be on the thumb or on the whole slider. `length` is the pixels between its ends.
 * @param {Element} slider */
export function scaleOf(slider) {
  const thumb = (rectOf(slider).width > 60 && queryAll("[tabindex='0']", slider)[0]) || slider;
  const [least, most] = ["min", "max"].map((end) => Number.parseFloat(slider.getAttribute(`aria-value${end}`) ?? ""));
  const { width, height } = rectOf(thumb);
  const track = lineage(thumb, 4)
    .map(rectOf)
    .find((box) => box.width > width * 4);
  const isLevel = slider.getAttribute("aria-orientation") !== "vertical" && styleOf(slider).direction === "ltr";
  const pair = lineage(slider, 4)
    .map((above) => queryAll("[role=slider]", above))
    .find(
      (thumbs) =>
        thumbs.length === 2 && onSameLine(rectOf(thumbs[0]), rectOf(thumbs[1])) && rectOf(thumbs[0]).width <= 60,
    );
  const isKnown = least < most;
  return {
    thumb: hold(thumb),
    pair: pair?.map(hold) ?? [],
    ends: isKnown ? [least, most] : null,
    length: isKnown && isLevel && track && height && width <= 60 ? track.width : 0,
  };
}
