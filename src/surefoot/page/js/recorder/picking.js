// Pointing at text or a table, to read it or to expect it.
import { rectOf } from "../core/geometry.js";
import { collapse } from "../core/matching.js";
import { closest, holds, innermost } from "../core/tree.js";
import { hitAt } from "../dom/layers.js";
import { linesOf, textOf } from "../dom/text.js";
import { visualOf } from "../dom/visuals.js";
import { cardLists } from "../tables/cards.js";
import { grids } from "../tables/grids.js";
import { findPager } from "../tables/pager.js";
import { readOut } from "../widgets/fields.js";
import { beginMove, recording, tellPython } from "./channel.js";
import { endWork } from "./entries.js";
import { namingOf } from "./naming.js";
import { fieldAt } from "./pointer.js";
import { markBox, showToolbar } from "./toolbar.js";
import { secrecyOf } from "./values.js";

/** Here at once, and in the other frames by way of Python. @param {string} mode @param {string} [message] */
export function setPointing(mode, message = "") {
  Object.assign(recording, { mode, message });
  showToolbar();
  tellPython("mode", { mode, message });
}

/** @param {Element} hit */
function tableAround(hit) {
  const bodies = grids(null).flatMap(({ head, body }) => (holds(body, hit) || holds(head, hit) ? body : []));
  return innermost(bodies.length ? bodies : cardLists().filter((list) => holds(list, hit)))[0] ?? null;
}

/** @param {MouseEvent} event */
function pointedAt({ clientX, clientY }) {
  const hit = hitAt(clientX, clientY);
  if (!hit || hit.matches("html, body, iframe, frame")) return null;
  if (recording.mode === "table") return tableAround(hit);
  const field = hit.matches("label") ? null : fieldAt(hit);
  if (field) return secrecyOf(field) ? null : field;
  return textOf(hit) ? hit : null;
}

/** @param {MouseEvent} event */
export function markPointed(event) {
  const element = pointedAt(event);
  markBox(element && rectOf(visualOf(element)));
}

/** @param {MouseEvent} event */
export function takePointed(event) {
  const element = pointedAt(event);
  const details = element && detailsOf(element);
  if (!details) return setPointing(recording.mode, "missed");
  endWork();
  beginMove({ verb: recording.mode, ...details });
  setPointing("", "taken");
}

/** @param {Element} element */
function detailsOf(element) {
  const isField = element === fieldAt(element);
  if (recording.mode === "expect" && !isField) return { value: linesOf(element).slice(0, 1) };
  const target = namingOf(element, recording.mode === "table" ? "table" : "read");
  if (!target.wordings.length) return null;
  if (recording.mode === "table") return { target, paged: findPager(element, 1).exists };
  return { target, value: [readOut(element).text] };
}

/** Text that is copied whole may be pasted later, and is then read afresh in each run. */
export function onCopy() {
  const selection = getSelection();
  const text = collapse(selection?.toString() ?? "");
  const middle = text && selection?.rangeCount ? selection.getRangeAt(0).startContainer : null;
  const element = closest(middle, (above) => textOf(above) === text);
  if (element && !fieldAt(element))
    beginMove({ verb: "read", target: namingOf(element, "read"), value: [text], weak: true });
}
