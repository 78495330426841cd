// Which hover brought an element into sight. Style sheets do that without any event, so the page is sampled.
import { forget } from "../core/cache.js";
import { gapBetween, rectOf } from "../core/geometry.js";
import { isOutOfFlow, positionOf } from "../core/style.js";
import { closest, elementsOf, holds, lineage, parentOf, queryAll } from "../core/tree.js";
import { isDialog, isRow } from "../dom/roles.js";
import { seenTextNodes, textOf } from "../dom/text.js";
import { beginMove } from "./channel.js";
import { looksClickable, namingOf, subjectAt } from "./naming.js";

const SAMPLED = ":not(head *, svg *, option, script)";
const NEAR_ITS_TRIGGER = 48;

/** Whether each element showed at the last sample. @type {WeakMap<Element, boolean>} */
const didShow = new WeakMap();
/** @type {WeakMap<Element, Element>} */
const revealedBy = new WeakMap();
/** What the pointer has entered since the last press or key, the latest last. @type {Element[]} */
let hovered = [];
/** @type {Element | null} */
let lastUsed = null;
let hasSampled = false;

/** @param {Element} element */
function showsNow(element) {
  if (!element.checkVisibility({ opacityProperty: true, visibilityProperty: true })) return false;
  // Old menus wait far off the screen, or folded to nothing.
  return element.localName !== "ul" || (rectOf(element).right > -500 && rectOf(element).height > 1);
}

/** @param {Element} shown @param {boolean} wasHidden whether it was in the page before */
function triggerOf(shown, wasHidden) {
  const layer = [shown, ...elementsOf(shown).slice(0, 3)].find((part) => isOutOfFlow(part));
  const floating = layer ?? lineage(shown, 3).find((above) => positionOf(above) === "absolute");
  if (isDialog(shown) || (!floating && !wasHidden)) return undefined;
  const parent = parentOf(shown);
  const isRelated = (/** @type {Element} */ one) => parent && !parent.matches("body") && holds(parent, one);
  const box = rectOf(layer ?? shown);
  const outside = hovered.filter((one) => one.isConnected && !holds(shown, one) && rectOf(one).height < 400);
  const beside = outside.filter((one) => gapBetween(rectOf(one), box) <= NEAR_ITS_TRIGGER);
  return (
    outside.findLast((one) => isRelated(one) && rectOf(parent ?? one).height < 400 && textOf(subjectAt(one))) ??
    (floating && beside.findLast((one) => looksClickable(subjectAt(one)) || textOf(one).length < 40))
  );
}

export function sampleWhatShows() {
  /** @type {Map<Element, boolean>} */
  const fresh = new Map();
  for (const element of queryAll(SAMPLED)) {
    const [shows, showed] = [showsNow(element), didShow.get(element)];
    didShow.set(element, shows);
    if (shows && !showed && hasSampled) fresh.set(element, showed === false);
  }
  hasSampled = true;
  const tops = [...fresh].filter(([element]) => !fresh.has(parentOf(element) ?? element));
  for (const [element, wasHidden] of tops.slice(0, 30)) {
    const trigger = hovered.length ? triggerOf(element, wasHidden) : undefined;
    if (trigger) revealedBy.set(element, trigger);
    else revealedBy.delete(element);
  }
}

/** @param {Element} element */
export function noteHover(element) {
  // What a press brings up while the pointer stays on it is that press's doing.
  const isStill = lastUsed?.isConnected && (holds(lastUsed, element) || subjectAt(element) === lastUsed);
  if (isStill || element.matches("html, body")) return;
  // What was added before the first hover is not its doing.
  if (!hovered.length) for (const one of queryAll(SAMPLED)) if (!didShow.has(one)) didShow.set(one, showsNow(one));
  hovered = [...hovered.slice(-5), element];
}

/** An item that holds its submenu is known by its own first words. @param {Element} trigger @param {Element} menu */
function ownWordsOf(trigger, menu) {
  const first = holds(trigger, menu) && seenTextNodes(trigger).find((node) => !holds(menu, node));
  return (first && parentOf(first)) || trigger;
}

/** Tells the hovers that it took to get at `subject`, which is now being used. @param {Element} subject */
export function tellHoversFor(subject) {
  sampleWhatShows();
  const [triggers, overlays] = [/** @type {object[]} */ ([]), /** @type {Animation[]} */ ([])];
  for (let inner = subject; overlays.length < 4; ) {
    const shown = closest(inner, (above) => revealedBy.has(above));
    const trigger = shown && revealedBy.get(shown);
    if (!shown || !trigger?.isConnected || holds(shown, lastUsed)) break;
    inner = subjectAt(ownWordsOf(trigger, shown));
    // A step hovers over its target's row by itself.
    const isRowsOwn = holds(closest(shown, isRow) ?? shown, inner) && positionOf(shown) !== "absolute";
    // A trigger must be found while its menu is closed. An animation hides that without touching the markup.
    overlays.push(shown.animate([{ opacity: 0 }, { opacity: 0 }], { duration: 60_000 }));
    forget();
    if (!isRowsOwn && inner !== subject) triggers.unshift(namingOf(inner, "click"));
    if (holds(shown, inner)) break;
  }
  for (const overlay of overlays) overlay.cancel();
  forget();
  for (const target of triggers) beginMove({ verb: "hover", target });
  noteUse(subject);
}

/** @param {Element | null} subject */
export function noteUse(subject) {
  hovered = [];
  lastUsed = subject;
}
