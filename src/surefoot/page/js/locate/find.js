// Answers a target in this frame. Python gathers the frames' answers and decides.

import { hearsClicks } from "../core/bridge.js";
import { gapBetween, onSameLine, rectOf } from "../core/geometry.js";
import { hold } from "../core/handles.js";
import { keyOf, squashed } from "../core/matching.js";
import { CONTROLS } from "../core/selectors.js";
import { isOutOfFlow, positionOf, styleOf } from "../core/style.js";
import { closest, focused, holds, innermost, lineage, parentOf, queryAll, referenced } from "../core/tree.js";
import { isContainer } from "../dom/containers.js";
import { coverOver } from "../dom/covered-text.js";
import { describe, describeCover } from "../dom/describe.js";
import { labelsOf } from "../dom/labels.js";
import { freePoints } from "../dom/layers.js";
import { modalOver } from "../dom/modals.js";
import { elementOfRef } from "../dom/refs.js";
import { controlAround, headingLevel, isClickable, isControl, isRow, roleOf } from "../dom/roles.js";
import { textOf } from "../dom/text.js";
import { isFadedOut, isOnScreen, isSeen, whyUnseen } from "../dom/visibility.js";
import { inputOf, visualOf } from "../dom/visuals.js";
import { isBareList } from "../tables/empty-lists.js";
import { gridAt } from "../tables/rows.js";
import { candidatesFor } from "./candidates.js";
import { isMenu, outsideOpenMenu, popupAround } from "./menus.js";
import { nearest } from "./near.js";
import { repeatAmong } from "./repeated-bars.js";
import { inRow } from "./rows.js";
import { scopeAround, scopeOfWords } from "./scope.js";
import { TEXT_TIER } from "./tiers.js";

/** @import { Scope } from "./scope.js" */
/** @import { Target, Tiers, Verb } from "./tiers.js" */

const MOST_REPORTED = 12;
/** @type {Scope} */
const EVERYWHERE = { rank: 0, anchors: [], has: () => true };

/** @param {Target | undefined} within @returns {Scope} */
export function scopeOf(within) {
  if (!within) return EVERYWHERE;
  const { name, contains, role, css, ref, near, row, columns } = within;
  const outer = scopeOf(within.within);
  if (!(role || css || ref || near || row || columns)) {
    const own = scopeOfWords(name ?? contains ?? "", !name);
    if (outer === EVERYWHERE) return own;
    const inner = own.anchors.filter(outer.has);
    return scopeAround(
      inner.filter(isContainer),
      inner.filter((one) => !isContainer(one)),
      own.rank,
    );
  }
  const found = [...matchesFor(within, "any", outer).keys()];
  const menus = role === "menu" && !(name || contains || css || near || row) ? queryAll("*").filter(isMenu) : [];
  const isPart = (/** @type {Element} */ one) => isControl(one) || headingLevel(one) || /cell|header/.test(roleOf(one));
  return scopeAround(
    [...new Set([...found.filter((one) => !isPart(one)), ...menus.filter(outer.has)])],
    found.filter(isPart),
    0,
  );
}

/** A kit may draw a fixed column twice, the copy over the original. @param {Element} one @param {Element} other */
function areCopies(one, other) {
  const [ours, theirs] = [closest(one, isRow), closest(other, isRow)];
  if (!ours || !theirs || ours.parentNode === theirs.parentNode || !onSameLine(rectOf(one), rectOf(other)))
    return false;
  const [a, b] = [rectOf(ours), rectOf(theirs)];
  return a.left < b.right - 3 && b.left < a.right - 3 && lineage(ours, 8).some((above) => holds(above, theirs));
}

/** Whether it only repeats the name of the element beside it. @param {Element} element @param {Element[]} others */
function isTooltipOf(element, others) {
  const tip = lineage(element, 5).find((above) => isOutOfFlow(above) && textOf(above) === textOf(element));
  if (!tip || controlAround(element) || isClickable(element)) return false;
  const isMarked = !!element.closest("[role=tooltip]") || styleOf(element).pointerEvents === "none";
  const showsTip = (/** @type {Element} */ other) =>
    isMarked || other.matches(":hover") || (other.matches(":focus") && !textOf(other));
  const isOwner = (/** @type {Element} */ other) =>
    !holds(tip, other) && gapBetween(rectOf(other), rectOf(tip)) < 24 && showsTip(other);
  return others.some(isOwner);
}

/** Whether it lies under a panel in use that has its twin, as a button does under the confirmation that it opened.
 * @param {Element} element @param {Element[]} twins */
function isUnderTwinsPanel(element, twins) {
  const panel = coverOver(visualOf(element));
  if (!panel || !twins.some((twin) => holds(panel, twin))) return false;
  return holds(panel, focused()) || element === focused() || element.ariaExpanded === "true";
}

/** Without tooltips, and without what merely wraps another match. A menu's item does not wrap its submenu's items.
 * @param {Element[]} matches */
function distinctAmong(matches) {
  const own = matches.length > MOST_REPORTED ? matches : matches.filter((one) => !isTooltipOf(one, matches));
  const inner = innermost(own.length ? own : matches);
  const parents = inner.flatMap((child) => {
    const list = closest(parentOf(child), (above) => above.matches("ul, ol, [role=group], [role=menu]"));
    const isParent = (/** @type {Element} */ above) =>
      own.includes(above) &&
      above.matches("li, [role=treeitem], [role=menuitem]") &&
      textOf(above) !== textOf(list ?? above);
    const parent = list && closest(parentOf(list), isParent);
    return parent && !inner.some((other) => holds(parent, other) && !holds(list, other)) ? parent : [];
  });
  return [...parents, ...inner];
}

/** A box for numbers, or one that suggests values, looks like any text box. It is meant if no plain one could be.
 * @param {Element[]} plain @param {Target} target @param {Verb} verb @param {Scope} scope @returns {Element[]} */
function withLookAlikes(plain, { near, ...target }, verb, scope) {
  const isUsable = (/** @type {Element} */ box) => isSeen(visualOf(box)) && !modalOver(box);
  if (!near && plain.some(isUsable)) return plain;
  const alike = ["spinbutton", "combobox"]
    .flatMap((role) => [...matchesFor({ ...target, role }, verb, scope).keys()])
    .filter((box) => isUsable(box) && inputOf(box)?.matches(":read-write") && !plain.includes(box));
  if (!near) return alike.length ? alike : plain;
  const own = nearest(plain, near);
  const nearer = alike.length ? nearest([...plain, ...alike], near).filter((box) => alike.includes(box)) : [];
  if (!nearer.length) return own;
  // A plain box further along the line is told apart by its role; one on another line leaves it open.
  const rivals = own.filter((box) => popupAround(box) === popupAround(nearer[0]));
  return rivals.some((box) => onSameLine(rectOf(box), rectOf(nearer[0]))) ? rivals : [...nearer, ...rivals];
}

/** @param {Target} target @param {Verb} verb @param {Scope} scope @returns {Tiers} */
export function matchesFor(target, verb, scope) {
  if (target.ref) {
    const element = elementOfRef(target.ref);
    return new Map(element ? [[element, 0]] : []);
  }
  const tiers = candidatesFor(target, verb, scope.has);
  let found = [...tiers.keys()];
  if (target.row) found = inRow(found, target.row);
  if (target.role === "textbox") found = withLookAlikes(found, target, verb, scope);
  else if (target.near) found = nearest(found, target.near);
  const seen = found.filter((element) => isSeen(visualOf(element)));
  // Nested matches are one element: the one that suits the verb best, and of those the innermost.
  const best = Math.min(...new Set(seen.map((element) => tiers.get(element) ?? 0)));
  const peers = target.css && !target.name ? [] : seen.filter((element) => (tiers.get(element) ?? 0) === best);
  const inner = new Set(peers.length > 1 ? distinctAmong(peers) : peers);
  const few = inner.size > 1 && inner.size <= 4 ? [...inner] : [];
  const copied = few.filter(
    (one, at) => few.slice(at + 1).some((later) => areCopies(one, later)) || isUnderTwinsPanel(one, few),
  );
  const repeat = few.length === 2 && !copied.length && verb !== "read" ? repeatAmong(few) : null;
  const dropped = new Set([...peers.filter((element) => !inner.has(element)), ...copied, repeat]);
  found = found.filter((element) => !dropped.has(element));
  // Decoration that the flow spells out, as in "Price ↑", tells twins apart.
  const literal = target.name && squashed(target.name) !== keyOf(target.name) ? squashed(target.name) : null;
  const exact = found.filter(
    (element) =>
      literal &&
      inner.has(element) &&
      [...labelsOf(element), textOf(element)].some((label) => squashed(label) === literal),
  );
  return new Map((exact.length ? exact : found).map((element) => [element, tiers.get(element) ?? 0]));
}

/** Links to the same real address count as one, and so do tabs of one name and panel. @param {Element} element */
function destinationOf(element) {
  const link = controlAround(element);
  const panel = link && roleOf(link) === "tab" && link.getAttribute("aria-controls");
  if (panel && referenced(link, "aria-controls").length)
    return `${location.href} ${panel} ${textOf(link) || hold(link)}`;
  if (!(link instanceof HTMLAnchorElement) || !/^(https?|file):/.test(link.href) || roleOf(link) !== "link") return "";
  const written = link.getAttribute("href")?.trim() ?? "";
  const isScripted = link.matches("[onclick], [data-method], [data-turbo-method]");
  const isDeadEnd =
    !written || written.endsWith("#") || (/^#(?!!?\/.)/.test(written) && !document.getElementById(written.slice(1)));
  // A script can tell links to one address apart by their data.
  return isDeadEnd || isScripted
    ? ""
    : link.href +
        JSON.stringify(
          Object.keys(link.dataset).some((key) => /id$/i.test(key)) || hearsClicks.has(link) ? link.dataset : {},
        );
}

/** Its border alone shows nothing of its page. @param {Element} frame */
export function whyFrameUnseen(frame) {
  return whyUnseen(frame) || (frame.clientWidth < 2 || frame.clientHeight < 2 ? "it has no size" : "");
}

/** What keeps it from being read, or "". @param {Element} element @param {Verb} verb */
function whatCovers(element, verb) {
  // Fixed columns and headers lie over a grid's other cells.
  const isOfGrid = (/** @type {Element} */ layer) =>
    rectOf(layer).width * rectOf(layer).height < rectOf(element).width * rectOf(element).height &&
    !!(layer.closest("tr, [role=row]") ?? layer.querySelector("tr, [role=row]"));
  const cover = coverOver(visualOf(element), verb === "table" && gridAt(element) ? isOfGrid : undefined);
  return cover ? describeCover(cover, element) : "";
}

/** @param {Scope} [scope] */
export function framesIn(scope = EVERYWHERE) {
  return queryAll("iframe, frame").map((frame) => {
    const unseen = whyFrameUnseen(frame);
    return {
      id: hold(frame),
      unseen,
      behind: !unseen && modalOver(frame) !== null,
      cover: unseen ? "" : whatCovers(frame, "read"),
      inside: !unseen && scope.has(frame),
    };
  });
}

/** What each match said when it was found. @type {WeakMap<Element, {words: string, target: Target, verb: Verb}>} */
const foundAs = new WeakMap();

/** @param {Element} element */
function wordsAround(element) {
  return (
    lineage(element, 5)
      .filter((above) => above.getElementsByTagName("*").length < 200)
      .at(-1)?.textContent ?? ""
  );
}

/** Scrolling or hovering can reuse a row's nodes for another record, or relabel a button. @param {Element} element */
export function isStillMeant(element) {
  const known = foundAs.get(element);
  if (!known || known.words === wordsAround(element)) return true;
  return matchesFor(known.target, known.verb, scopeOf(known.target.within)).has(element);
}

/** Once it is pressed, a widget may rightly change. @param {Element} element */
export function acceptAsMeant(element) {
  foundAs.delete(element);
}

/** How much a plain text looks like mere words: "prose" in a heading or sentence, "plain" elsewhere, "" if it may act.
 * @param {Element} element @param {number} tier */
function inertnessOf(element, tier) {
  if (tier < TEXT_TIER) return "";
  // A framework listens at its root, which says nothing about this text.
  const line = lineage(element).filter((above) => !above.matches("html, body"));
  const isSmall = (/** @type {Element} */ above) =>
    rectOf(above).height < innerHeight / 2 && !queryAll(CONTROLS, above).length;
  if (line.some((above) => isClickable(above) && isSmall(above))) return "";
  if (line.slice(0, 3).some((above) => headingLevel(above) || above.matches("p, label, legend, caption, th")))
    return "prose";
  return line.some((above) => above.matches("li, [role=menu]") || positionOf(above) === "absolute") ? "" : "plain";
}

/** The visible matches that suit best, if there are several. @param {Tiers} tiers */
function twinsIn(tiers) {
  const seen = [...tiers].filter(([element]) => isSeen(visualOf(element)));
  const best = Math.min(...new Set(seen.map(([, tier]) => tier)));
  const twins = seen.filter(([, tier]) => tier === best).map(([element]) => element);
  return twins.length > 1 ? twins : [];
}

/** @param {Target} target @param {Verb} verb */
export function find(target, verb) {
  const scope = scopeOf(target.within);
  const tiers = matchesFor(target, verb, scope);
  // Not in `matchesFor`, so that a wording made for a flow still says which twin it means.
  if (target.name && (verb === "click" || verb === "check"))
    for (const twin of outsideOpenMenu(twinsIn(tiers))) tiers.delete(twin);
  const all = [...tiers].map(([element, tier]) => {
    const unseen = verb === "table" && isBareList(element) ? "" : whyUnseen(visualOf(element));
    const destination = destinationOf(element);
    // Of several links to one place, the first that can be clicked is used.
    const isCovered = destination && tiers.size <= MOST_REPORTED && tiers.size > 1 && freePoints(element, 1).cover;
    const behind = !unseen && modalOver(visualOf(element)) !== null;
    return {
      element,
      tier,
      unseen,
      behind,
      destination,
      order: (unseen ? 400 : 0) + (behind ? 200 : 0) + tier + (isCovered ? 0.1 : 0),
    };
  });
  const matches = all
    .sort((a, b) => a.order - b.order)
    .map(({ element, order: _, ...match }, at) => {
      const isReported = at < MOST_REPORTED;
      if (isReported) foundAs.set(element, { words: wordsAround(element), target, verb });
      const what = isReported ? describe(element) : "";
      return {
        ...match,
        id: hold(element),
        what,
        cover: isReported && !match.unseen && /read|table|any/.test(verb) ? whatCovers(element, verb) : "",
        inert: isReported ? inertnessOf(element, match.tier) : "",
        row: match.unseen ? hoverSpotFor(element) : null,
      };
    });
  const anchors = scope.anchors.slice(0, MOST_REPORTED).map((anchor) => ({ id: hold(anchor), what: describe(anchor) }));
  const deferred = matches.some((match) => !match.unseen) ? [] : awaitingScroll(all.map(({ element }) => element));
  return { matches, rank: scope.rank, anchors, frames: framesIn(scope), deferred: deferred.map(hold) };
}

/** Pages fade elements in, and load frames, only once they are scrolled to. @param {Element[]} unseen */
function awaitingScroll(unseen) {
  const fading = unseen.length === 1 && isFadedOut(unseen[0]) ? unseen : [];
  return [...fading, ...queryAll("iframe[loading=lazy]").filter(isSeen)].filter((element) => !isOnScreen(element));
}

/** @param {Element} element */
function hoverSpotFor(element) {
  const row = closest(element, isRow);
  return row && isSeen(row) ? hold(row) : null;
}
