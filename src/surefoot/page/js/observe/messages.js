// The page's messages: alerts, toasts, field errors and short texts that were just written. Python judges their words.

import { memo } from "../core/cache.js";
import { rectOf } from "../core/geometry.js";
import { clipped, hasWords } from "../core/matching.js";
import { CONTROLS, FIELDS } from "../core/selectors.js";
import { positionOf, styleOf } from "../core/style.js";
import { closest, holds, lineage, queryAll, referenced } from "../core/tree.js";
import { shownName } from "../dom/describe.js";
import { isDialog, isEditingHost, isRow } from "../dom/roles.js";
import { linesOf } from "../dom/text.js";
import { isSeen } from "../dom/visibility.js";
import { visualOf } from "../dom/visuals.js";

const LONGEST = 400;
const LONGEST_PROSE = 200;
const MOST_KEPT = 60;
const LIVE = "[role=alert], [role=status], [role=alertdialog], [aria-live=polite], [aria-live=assertive], output";
const NAMED = ["error", "invalid", "danger", "success", "toast", "flash", "alert", "notice", "notif", "message"]
  .flatMap((word) => [`[class*=${word} i]`, `[id*=${word} i]`])
  .join();
const BAD_NAME = /error|invalid|fail|(alert|message|toast|notif|flash|help)\S*danger/i;
const ANNOUNCING_NAME = /toast|flash|alert|notice|notification|snackbar/i;
const NO_MESSAGE = `${CONTROLS}, label, nav, h1, th, option, pre, code, [role=option], [role=menu], [role=listbox], [role=tooltip]`;

/** @typedef {{text: string, kind: string, tone: string, field: string, at: number, came_with_page: boolean,
 *   element: Element, isShown: boolean}} Message */

/** @type {Message[]} */
let messages = [];
/** The fields that the browser's own validation has stopped. @type {Map<Element, number>} */
const stopped = new Map();
let hasScanned = false;

addEventListener("invalid", ({ target }) => target instanceof Element && stopped.set(target, Date.now()), true);

/** @param {string} colour */
function toneOfColour(colour) {
  const [red, green, blue, alpha = 1] = colour.match(/[\d.]+/g)?.map(Number) ?? [];
  if (!alpha || !colour.startsWith("rgb")) return "";
  const lead = Math.min(red, green, blue) > 200 ? 10 : 50;
  if (red - Math.max(green, blue) > lead && Math.abs(green - blue) < (red - green) * 0.45) return "bad";
  return green - red > lead * 0.6 && green - blue > lead * 0.4 ? "good" : "";
}

/** By the words in its class names, which are the same in every language, or else by its colours.
 * @param {Element} element @param {boolean} byColour */
function toneOf(element, byColour) {
  const parts = [
    ...lineage(element, 3).filter((above) => wordsOf(above) === wordsOf(element)),
    ...queryAll("*", element).slice(0, 8),
  ];
  const names = parts
    .filter((part) => !part.matches(CONTROLS) && isSeen(part))
    .map((part) => `${part.getAttribute("class")} ${part.id}`);
  if (names.some((name) => /success/i.test(name))) return "good";
  if (names.some((name) => BAD_NAME.test(name))) return "bad";
  const colours = byColour
    ? parts
        .filter((part) => !closest(part, (one) => one.matches(CONTROLS)))
        .flatMap((part) => [styleOf(part).color, styleOf(part).backgroundColor])
    : [];
  return colours.map(toneOfColour).find(Boolean) ?? "";
}

/** Without its buttons, such as the one that closes it. @param {Element} element */
function wordsOf(element) {
  if ((element.textContent?.length ?? 0) > LONGEST * 5) return "";
  const text = linesOf(element, { instead: (part) => (part.matches("button, [role=button]") ? " " : undefined) }).join(
    " ",
  );
  return hasWords(text) ? text : "";
}

/** @param {Element} holder */
function fieldsIn(holder) {
  return queryAll(FIELDS, holder).filter((field) => isSeen(visualOf(field)));
}

/** The field that an error stands beside. @param {Element} element */
function fieldBeside(element) {
  const group = lineage(element, 4).find((above) => above.querySelector(FIELDS));
  const fields = group && !group.matches("form, body") && !group.querySelector("[type=submit]") ? fieldsIn(group) : [];
  const isOne = fields.length === 1 || (fields.length && fields.every((field) => field.matches("[type=radio]")));
  return group && isOne && rectOf(group).height < rectOf(element).height + rectOf(visualOf(fields[0])).height + 100
    ? fields[0]
    : null;
}

/** @param {Element} element */
function floats(element) {
  const layer = lineage(element, 5).find((above) => positionOf(above) === "fixed");
  return !!layer && !layer.querySelector(`${FIELDS}, table, nav`) && !!wordsOf(layer);
}

/** A redrawn row of a list, or a part of one. There may be thousands, so nothing is measured. @param {Element} element */
function isData(element) {
  const row = element.closest("tr, [role=row]");
  const isRecord = row && hasHeaders(row.closest("table, [role=grid], [role=treegrid], [role=table]"));
  return isRecord && !row.querySelector(`${LIVE}, ${NAMED}`) && !element.closest(LIVE);
}

const hasHeaders = memo((/** @type {Element | null} */ table) => !!table?.querySelector("thead, [role=columnheader]"));

/** A page that a script has drawn, however short: it has a menu, or figures with their captions. @param {Element} element */
function isView(element) {
  const figures = linesOf(element).filter((line) => /^[\d.,%]+$/.test(line));
  return figures.length > 1 || element.querySelector("nav, [role=navigation], [role^=menu], li + li > a") !== null;
}

/** All that a server may send when it fails. */
function barePage() {
  const { body } = document;
  return body && body.childElementCount < 12 && !body.querySelector(`${CONTROLS}, img, script, canvas, table, dl, ul`)
    ? [body]
    : [];
}

/** What kind of message an element is, if it is one. @param {Element} element @param {boolean} isWritten */
function kindOf(element, isWritten) {
  if (
    element.querySelector(`${FIELDS}, table, iframe`) ||
    closest(element, (above) => above.matches(NO_MESSAGE) || isEditingHost(above))
  )
    return "";
  const isLive = element.matches(LIVE) || (isWritten && !!element.closest(LIVE));
  const isError = toneOf(element, isWritten && !closest(element, isRow)) === "bad";
  if (isError && fieldBeside(element)) return "field";
  if (element.closest("[role=alert]")) return "alert";
  if (closest(element, isDialog)) return isWritten || isError || element.matches(LIVE) ? "dialog" : "";
  if (floats(element)) return "toast";
  // A row's own words are data, such as the state "Failed". A table that lays out a form is not a list of records.
  if (
    closest(
      element,
      (above) => isRow(above) && !!above.closest("table, [role]")?.querySelector("th, [role=columnheader]"),
    )
  )
    return "";
  const name = `${element.getAttribute("class")} ${element.id}`;
  if (ANNOUNCING_NAME.test(name) || BAD_NAME.test(name) || /success/i.test(name)) return "alert";
  return isLive || (isWritten && wordsOf(element).length <= LONGEST_PROSE) ? "text" : "";
}

/** A field that says of itself that it is wrong. @param {Element} field */
function errorOf(field) {
  const said = [...referenced(field, "aria-errormessage"), ...referenced(field, "aria-describedby")].filter(isSeen);
  const red = said.filter((one) => toneOf(one, true) === "bad");
  return (red.length ? red : said).map(wordsOf).join(" ");
}

/** @param {Map<Element, number>} written the elements that were written since the last scan, and when
 * @returns {[Element, number][]} those of them that have words but cannot be seen yet */
export function scanMessages(written) {
  const now = Date.now();
  const small = [...written].filter(
    ([element]) => element.isConnected && (element.textContent?.length ?? 0) < LONGEST * 2,
  );
  const isSmall = new Map(small.filter(([element]) => !element.querySelector(`${FIELDS}, table`)));
  for (const page of hasScanned || document.body?.textContent?.length > LONGEST ? [] : barePage())
    isSmall.set(page, performance.timeOrigin);
  const marked = queryAll(`${LIVE}, ${NAMED}`)
    .filter((element) => element.firstChild)
    .slice(0, 300);
  /** @type {Map<Element, string>} */
  const kinds = new Map();
  for (const element of new Set([
    ...marked,
    ...isSmall.keys(),
    ...messages.filter((one) => one.isShown).map((one) => one.element),
  ])) {
    if (isData(element)) continue;
    const isKnown = messages.some((one) => one.isShown && one.element === element);
    const isWritten = isKnown || lineage(element).some((above) => isSmall.has(above));
    const kind = element.isConnected && isSeen(element) && wordsOf(element) && kindOf(element, isWritten);
    if (kind) kinds.set(element, kind);
  }
  // Of a box and the parts in it, the innermost that has all the words stands for it.
  const holdsOther = (/** @type {Element} */ element) =>
    [...kinds].some(
      ([other, kind]) =>
        other !== element && holds(element, other) && (kind !== "text" || kinds.get(element) === "text"),
    );
  const current = [...kinds]
    .filter(([element]) => !holdsOther(element))
    .map(([element, kind]) => {
      const field = kind === "field" ? fieldBeside(element) : null;
      const tone = kind === "field" ? "bad" : toneOf(element, kind !== "text");
      return { element, kind, tone, text: clipped(wordsOf(element), LONGEST), field: field ? shownName(field) : "" };
    });
  for (const field of queryAll("[aria-invalid=true]").filter((one) => isSeen(visualOf(one)))) {
    const name = shownName(field);
    if (!current.some((one) => one.field === name))
      current.push({ element: field, kind: "field", tone: "bad", text: errorOf(field), field: name });
  }
  const earlier = messages.filter((one) => one.isShown);
  for (const one of earlier) one.isShown = false;
  for (const one of current) {
    const roots = [...written].filter(([root]) => holds(root, one.element) || holds(one.element, root));
    const rewritten = roots.find(([root]) => isSmall.has(root))?.[1];
    const twin = earlier.find(
      (old) =>
        old.text === one.text && old.field === one.field && (old.element === one.element || !old.element.isConnected),
    );
    // A panel that is drawn anew with its old message in it has said nothing again.
    if (twin && !(rewritten && rewritten > twin.at)) Object.assign(twin, { element: one.element, isShown: true });
    else {
      const at = rewritten ?? roots[0]?.[1] ?? (hasScanned ? now : performance.timeOrigin);
      const cameWithPage = rewritten ? one.kind === "text" && isView(one.element) : roots.length > 0 || !hasScanned;
      messages.push({ ...one, at, isShown: true, came_with_page: cameWithPage });
    }
  }
  hasScanned = true;
  messages = messages.filter((one, at) => one.isShown || at >= messages.length - MOST_KEPT).slice(-MOST_KEPT * 2);
  return [...isSmall].filter(
    ([element]) =>
      hasWords(element.textContent ?? "") && !isSeen(element) && element.getAnimations({ subtree: true }).length,
  );
}

/** Those that show now, and those that came since then. @param {number} since */
export function messagesSince(since) {
  return messages.filter((one) => one.isShown || one.at >= since);
}

/** @param {number} since @param {boolean} wasSubmitted a page also validates by script, and then shows nothing */
export function fieldsStoppedSince(since, wasSubmitted) {
  const fields = [...stopped].filter(([field, at]) => at >= since && field.matches(":invalid")).map(([field]) => field);
  const isReported = wasSubmitted || fields.some((field) => field.matches(":focus"));
  for (const [field, at] of stopped) if (at < since) stopped.delete(field);
  return isReported
    ? fields.map((field) => [shownName(field), /** @type {HTMLInputElement} */ (field).validationMessage])
    : [];
}
