// Answers a target in this frame. Python gathers the frames' answers and decides.
import { candidatesFor, TEXT_TIER } from "./candidates.js";
import { describe } from "./describe.js";
import { closest, holds, innermost, lineage, queryAll, rectOf } from "./dom.js";
import { faceOf } from "./faces.js";
import { onSameLine } from "./geometry.js";
import { hold } from "./handles.js";
import { labelsOf } from "./labels.js";
import { modalOver } from "./layers.js";
import { nearest } from "./near.js";
import { isContainer, isRow } from "./records.js";
import { elementOfRef } from "./refs.js";
import { controlAround, headingLevel, isControl, roleOf } from "./roles.js";
import { scopeAround, scopeOfWords } from "./scope.js";
import { textOf } from "./text.js";
import { isSeen, whyUnseen } from "./visibility.js";
import { keyOf, squashed } from "./words.js";

/** @typedef {import("./candidates.js").Target} Target */
/** @typedef {import("./candidates.js").Verb} Verb */
/** @typedef {import("./scope.js").Scope} Scope */

const MOST_REPORTED = 12;
/** @type {Scope} */
const EVERYWHERE = { rank: 0, anchors: [], has: () => true };

/** @param {Target | undefined} within @returns {Scope} */
export function scopeOf(within) {
  if (!within) return EVERYWHERE;
  const { name, contains, role, css, ref, near, columns } = within;
  if (!(role || css || ref || near || columns)) {
    const [own, outer] = [scopeOfWords(name ?? contains ?? "", !name), scopeOf(within.within)];
    if (outer === EVERYWHERE) return own;
    const inner = own.anchors.filter(outer.has);
    return scopeAround(
      inner.filter(isContainer),
      inner.filter((one) => !isContainer(one)),
      own.rank,
    );
  }
  const found = [...matchesFor(within, "any", scopeOf(within.within)).keys()];
  const isPart = (/** @type {Element} */ one) => isControl(one) || headingLevel(one) || /cell|header/.test(roleOf(one));
  return scopeAround(
    found.filter((one) => !isPart(one)),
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

/** @param {Target} target @param {Verb} verb @param {Scope} scope */
export function matchesFor(target, verb, scope) {
  if (target.ref) {
    const element = elementOfRef(target.ref);
    return new Map(element ? [[element, 0]] : []);
  }
  const tiers = candidatesFor(target, verb, scope.has);
  let found = [...tiers.keys()];
  if (target.near) found = nearest(found, target.near);
  const seen = found.filter((element) => isSeen(faceOf(element)));
  // Nested matches are one thing: the one that suits the verb best, and of those the innermost.
  const best = Math.min(...new Set(seen.map((element) => tiers.get(element) ?? 0)));
  const peers = target.css && !target.name ? [] : seen.filter((element) => tiers.get(element) === best);
  const inner = new Set(innermost(peers));
  const copied =
    inner.size <= 4
      ? [...inner].filter((one, at, all) => all.slice(at + 1).some((later) => areCopies(one, later)))
      : [];
  const dropped = new Set([...peers.filter((element) => !inner.has(element)), ...copied]);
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

/** Links to the same real address count as one. @param {Element} element */
function destinationOf(element) {
  const link = controlAround(element);
  if (!(link instanceof HTMLAnchorElement) || !/^(https?|file):/.test(link.href) || roleOf(link) !== "link") return "";
  const written = link.getAttribute("href")?.trim() ?? "";
  const isScripted = link.matches("[onclick], [data-method], [data-turbo-method]");
  return !written || /^#(?!!?\/.)/.test(written) || written.endsWith("#") || isScripted ? "" : link.href;
}

/** @param {Scope} [scope] */
export function framesIn(scope = EVERYWHERE) {
  return queryAll("iframe, frame").map((frame) => {
    const unseen = whyUnseen(frame);
    return {
      id: hold(frame),
      unseen,
      behind: !unseen && modalOver(frame) !== null,
      inside: !unseen && scope.has(frame),
    };
  });
}

/** @param {Target} target @param {Verb} verb */
export function find(target, verb) {
  const scope = scopeOf(target.within);
  const all = [...matchesFor(target, verb, scope)].map(([element, tier]) => {
    const unseen = whyUnseen(faceOf(element));
    return { element, tier, unseen, behind: !unseen && modalOver(faceOf(element)) !== null };
  });
  all.sort((a, b) => Number(!!a.unseen) - Number(!!b.unseen) || Number(a.behind) - Number(b.behind) || a.tier - b.tier);
  const matches = all.map(({ element, ...match }, at) => ({
    ...match,
    id: hold(element),
    what: at < MOST_REPORTED || at === all.length - 1 ? describe(element) : "",
    destination: destinationOf(element),
    prose:
      match.tier >= TEXT_TIER &&
      lineage(element, 3).some((one) => headingLevel(one) || one.matches("p, label, legend, caption, th")),
    row: match.unseen ? hoverSpotFor(element) : null,
  }));
  const anchors = scope.anchors.slice(0, MOST_REPORTED).map((anchor) => ({ id: hold(anchor), what: describe(anchor) }));
  return { matches, rank: scope.rank, anchors, frames: framesIn(scope) };
}

/** @param {Element} element */
function hoverSpotFor(element) {
  const row = closest(element, isRow);
  return row && isSeen(row) ? hold(row) : null;
}
