// Where to press and release to select some text, and what is selected afterwards.

import { forget } from "../core/cache.js";
import { hasArea } from "../core/geometry.js";
import { holds, parentOf } from "../core/tree.js";
import { hitAt } from "../dom/layers.js";
import { controlAround, isEditingHost, isTextInput } from "../dom/roles.js";
import { seenTextNodes } from "../dom/text.js";
import { isPassword } from "../dom/values.js";

/** @typedef {{node: Node, offset: number}} Place of one character */

/** @type {{ends: Place[], stop: AbortController} | null} */
let planned = null;

const withoutSpace = (/** @type {string} */ text) => text.replace(/\s/g, "");

/** Where the words start in the text: as whole words, if they stand so anywhere. White space does not matter.
 * @param {string} text @param {string} words @returns {[number, number][]} the first and last character of each */
function occurrences(text, words) {
  const pattern = [...withoutSpace(words)].map((one) => one.replace(/[\\^$.*+?()[\]{}|/]/, "\\$&")).join("\\s*");
  const found = [...text.matchAll(new RegExp(pattern, "gu"))].map(
    ({ index, 0: match }) => /** @type {[number, number]} */ ([index, index + match.length - 1]),
  );
  const isInWord = (/** @type {number} */ at) => at > 0 && /^[a-z\d]{2}$/i.test(text.slice(at - 1, at + 1));
  const whole = found.filter(([first, last]) => !isInWord(first) && !isInWord(last + 1));
  return whole.length ? whole : found;
}

/** @param {Element} element @param {string | null} words null for all its text */
export function planSelection(element, words) {
  const field = isTextInput(element) ? element : null;
  if (field && isPassword(field)) return { isPassword: true };
  const nodes = field ? [] : seenTextNodes(element);
  const spaces = (/** @type {Text} */ node) => (/^\s+$/.test(node.nextSibling?.textContent ?? " ") ? " " : "");
  const pieces = nodes.map((node) => node.data + spaces(node));
  const text = field?.value ?? pieces.join("");
  const all = /** @type {[number, number][]} */ (text.trim() ? [[text.search(/\S/), text.trimEnd().length - 1]] : []);
  const found = words === null ? all : occurrences(text, words);
  if (found.length !== 1) return { count: found.length };
  const placeOf = (/** @type {number} */ offset) => {
    let at = 0;
    for (; at < pieces.length && offset >= pieces[at].length; at++) offset -= pieces[at].length;
    return { node: nodes[at] ?? element, offset };
  };
  planned?.stop.abort();
  planned = { ends: found[0].map(placeOf), stop: new AbortController() };
  const control = controlAround(planned.ends[0].node);
  const needsMouse = !field && (!control || isEditingHost(control));
  return { count: 1, needsMouse, text: withoutSpace(text.slice(found[0][0], found[0][1] + 1)) };
}

/** The outer edge of the first or last character, brought on screen; null if something covers it.
 * @param {Element} element @param {0 | 1} end */
export function selectionEdge(element, end) {
  const { node, offset } = /** @type {NonNullable<typeof planned>} */ (planned).ends[end];
  const range = new Range();
  range.setStart(node, offset);
  range.setEnd(node, offset + 1);
  const holder = /** @type {Element} */ (parentOf(node));
  const edge = () => {
    const box = [...range.getClientRects()].findLast(hasArea) ?? range.getBoundingClientRect();
    const [x, y] = [end ? box.right - 1 : box.left + 1, (box.top + box.bottom) / 2];
    return holds(element, hitAt(x, y)) ? [x, y] : null;
  };
  for (const block of /** @type {const} */ (["center", end ? "end" : "start"])) {
    if (edge()) break;
    holder.scrollIntoView({ block, behavior: "instant" });
    forget();
  }
  return edge();
}

/** A press on selected text would drag it, and the release would click whatever holds the text. */
export function beginSelection() {
  getSelection()?.removeAllRanges();
  const cancel = (/** @type {Event} */ event) => {
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  for (const type of ["click", "dragstart"])
    addEventListener(type, cancel, { capture: true, signal: planned?.stop.signal });
  setTimeout(
    (
      (stop) => () =>
        stop?.abort()
    )(planned?.stop),
    5000,
  );
}

/** Sets the ends exactly, unless the page let the mouse select nothing.
 * @param {Element} element @param {boolean} wasDragged */
export function endSelection(element, wasDragged) {
  const { ends, stop } = /** @type {NonNullable<typeof planned>} */ (planned);
  const [first, last] = ends;
  stop.abort();
  if (isTextInput(element)) {
    element.focus();
    if (element.selectionStart !== null) element.setSelectionRange(first.offset, last.offset + 1);
    else element.select();
  } else if ((!wasDragged || String(getSelection())) && first.node.isConnected && last.node.isConnected)
    getSelection()?.setBaseAndExtent(first.node, first.offset, last.node, last.offset + 1);
}

/** @param {Element} element */
export function selectedText(element) {
  const isField = isTextInput(element) && element.selectionStart !== null;
  return isField ? element.value.slice(element.selectionStart ?? 0, element.selectionEnd ?? 0) : String(getSelection());
}
