// The words beside a field that has no label, and above a table.

import { memo } from "../core/cache.js";
import { gapBetween, inkOf, inSameColumn, onSameLine, rectOf } from "../core/geometry.js";
import { collapse, hasWords } from "../core/matching.js";
import { TABLES } from "../core/selectors.js";
import { positionOf, styleOf } from "../core/style.js";
import { childrenOf, closest, lineage, parentOf, queryAll } from "../core/tree.js";
import { CAPTION_REACH, captionByPlace, captionPiecesIn, fieldsNear } from "./aligned-captions.js";
import { headerOverBox } from "./box-headers.js";
import { drawnSliders, knobState, opensList, readoutOf } from "./custom-controls.js";
import {
  afterUnit,
  firstOfFollowedFields,
  hasOwnValue,
  isHintFor,
  shownFieldsOf,
  showsField,
  trailsField,
} from "./field-hints.js";
import { nameOf } from "./names.js";
import { CELL_ROLES, cellAround, headingLevel, roleOf } from "./roles.js";
import { linesOf, proseOf, textOf } from "./text.js";
import { isRendered, isSeen, isTextSeen } from "./visibility.js";
import { visualOf } from "./visuals.js";

/** @import { Neighbour } from "./field-hints.js" */

const LONGEST_CAPTION = 80;

/** The siblings on one side of an element, nearest first. @param {Element} element @param {1 | -1} direction */
function* siblingsFrom(element, direction) {
  const parent = parentOf(element);
  if (parent instanceof HTMLSlotElement) {
    const all = childrenOf(parent);
    for (let at = all.indexOf(element) + direction; all[at]; at += direction) yield all[at];
    return;
  }
  const step = direction > 0 ? "nextSibling" : "previousSibling";
  for (let node = element[step]; node; node = node[step]) yield node;
}

/** The fields and words on one side of a field in the markup, nearest first.
 * @param {Element} field @param {1 | -1} direction @returns {Generator<Neighbour>} */
function* neighboursInMarkup(field, direction) {
  let reach = CAPTION_REACH;
  /** @type {Element[]} */
  const passed = [];
  for (const branch of lineage(visualOf(field), 7)) {
    const parent = parentOf(branch);
    if (!parent || branch.matches("fieldset, body, dialog, [role=dialog]")) return;
    // A form is not drawn: around one nameless field, it does not part that from the words before it.
    if (branch.matches("form") && (direction > 0 || shownFieldsOf(branch).length > 1 || nameOf(field))) return;
    for (const node of siblingsFrom(branch, direction)) {
      if (node instanceof Text && hasWords(node.data) && isTextSeen(node, parent))
        yield { node, text: collapse(node.data), reach };
      if (!(node instanceof Element) || !isRendered(node) || node === field) continue;
      if (node.matches("[role=toolbar]") || node.querySelectorAll("button, [role=button]").length > 2) {
        reach += rectOf(node).height;
      } else if (showsField(node)) yield { node, text: "", reach, field: shownFieldsOf(node).at(-1) };
      else {
        const text = captionIn(node, field);
        if (text === null) passed.push(node);
        else yield { node, text: direction < 0 && hasOwnValue(node, passed, field) ? "" : text, reach };
      }
    }
    if (direction > 0 && CELL_ROLES.has(roleOf(parent))) return;
  }
}

/** Null if it has no words, and "" if they cannot be this field's caption.
 * @param {Element} node @param {Element} field */
function captionIn(node, field) {
  // The line numbers of an editor.
  if (node.ariaHidden === "true" && !/\p{L}/u.test(textOf(node))) return null;
  if (drawnSliders(null).some((thumb) => readoutOf(thumb) === node)) return "";
  if (textOf(node) && opensList(node)) return "";
  const label = node instanceof HTMLLabelElement ? node : node.querySelector("label");
  const lines = proseOf(node);
  if ((label?.control && label.control !== field && isSeen(label)) || lines.length > 2) return "";
  const text = label && isSeen(label) ? textOf(label) : (lines[0] ?? "");
  return hasWords(text) ? text : null;
}

/** Whether it holds the captions of several fields, in a row above them or in a column beside them.
 * @param {Node} node @param {Element} visual */
function isSharedByFields(node, visual) {
  const [first, second] = node instanceof Element && proseOf(node).length > 1 ? captionPiecesIn(node) : [];
  if (!second) return false;
  const [ink, box] = [inkOf(node), rectOf(visual)];
  if (!onSameLine(ink, box)) return onSameLine(first.ink, second.ink);
  return fieldsNear(visual).some((other) => inSameColumn(other, box) && onSameLine(other, ink));
}

/** Whether the words also stand next to the field on the screen.
 * @param {Neighbour | undefined} neighbour @param {Element} visual @param {boolean} mayBeStacked */
function adjoinsField(neighbour, visual, mayBeStacked) {
  if (!neighbour?.text || neighbour.text.length > LONGEST_CAPTION) return false;
  const { node, reach } = neighbour;
  const [ink, box] = [inkOf(node), rectOf(visual)];
  if (onSameLine(ink, box)) return !isSharedByFields(node, visual);
  if (!mayBeStacked || gapBetween(ink, box) > reach || isSharedByFields(node, visual)) return false;
  const belongsToOther = (/** @type {DOMRect} */ other) => onSameLine(other, box) && inSameColumn(other, ink);
  if (inSameColumn(ink, box)) return true;
  // Words off to the right head another column, unless they have the row to themselves.
  const room = node instanceof Element ? rectOf(node) : ink;
  return (ink.left < box.left || inSameColumn(room, box)) && !fieldsNear(visual).some(belongsToOther);
}

/** @param {Element} field @param {1 | -1} direction */
function wordsBeside(field, direction) {
  const [near] = neighboursInMarkup(field, direction);
  return adjoinsField(near, visualOf(field), direction < 0) ? near.text : "";
}

/** Where words come after each field of a group, those before a field are another's. Null for any other field.
 * @param {Element} field @param {Neighbour | undefined} before */
function captionsAfter(field, before) {
  if (!lineage(visualOf(field), 8).slice(1).some(firstOfFollowedFields)) return null;
  const [after] = neighboursInMarkup(field, 1);
  const groups = [before, after].flatMap((one) => (one && parentOf(one.node)) ?? []);
  const first = groups.map(firstOfFollowedFields).find(Boolean);
  if (!first) return null;
  const [lead] = neighboursInMarkup(first, -1);
  const isUnderTitle = lead && closest(lead.node, headingLevel) && adjoinsField(after, visualOf(field), false);
  const hasLead = adjoinsField(lead, visualOf(first), true) && !isUnderTitle;
  // If the first field has a name already, the words could be meant for either side.
  if (hasLead || nameOf(first)) return first === field ? null : [];
  return adjoinsField(after, visualOf(field), true) ? [after.text] : [];
}

/** @param {Element} field @param {boolean} hasHeader */
function fieldCaptions(field, hasHeader) {
  const visual = visualOf(field);
  const neighbours = neighboursInMarkup(field, -1);
  /** @type {() => Neighbour | undefined} */
  const next = () => neighbours.next().value;
  const near = next();

  if (hasHeader)
    return near && adjoinsField(near, visual, cellAround(near.node) === cellAround(visual)) ? [near.text] : [];
  const following = captionsAfter(field, near);
  if (following) return following;
  if (!near || !adjoinsField(near, visual, true)) return [captionByPlace(visual)];
  const far = next();
  if (far?.field) {
    if (trailsField(near.node, near.text, far.field, next()?.node, visual)) return [captionByPlace(visual)];
    return [afterUnit(near.text)];
  }
  return far && isHintFor(near, far, field) && adjoinsField(far, visual, true) ? [far.text, near.text] : [near.text];
}

/** The header over the cell that holds an element, also where the header is a table of its own.
 * @param {Element} element */
export function columnHeaderOf(element) {
  const cell = closest(element, (above) => /^(grid)?cell$/.test(roleOf(above)));
  const table = cell && closest(cell, (above) => above.matches(TABLES));
  if (!cell || !table) return headerOverBox(element);
  const headers =
    lineage(table, 6)
      .map(columnHeadersIn)
      .find((found) => found.some((one) => styleOf(one).visibility === "visible")) ?? [];
  const { left, right, top } = rectOf(cell);
  const isOver = (/** @type {DOMRect} */ box) =>
    Math.abs(box.left - left) + Math.abs(box.right - right) < 12 && box.top < top;
  const header = headers.findLast((one) => isOver(rectOf(one)) && linesOf(one, { anyColumn: true }).length);
  return header ? linesOf(header, { anyColumn: true }).join(" ") : "";
}

const columnHeadersIn = memo((/** @type {Element} */ top) =>
  queryAll("th, thead td, [role=columnheader]", top).filter((cell) => roleOf(cell) !== "rowheader"),
);

/** Words drawn inside the box, or floating over it. @param {Element} visual */
function floatingLabel(visual) {
  const label = [...(parentOf(visual)?.querySelectorAll(":scope > label") ?? [])].find(
    (one) => !(/** @type {HTMLLabelElement} */ (one).control) && gapBetween(rectOf(one), rectOf(visual)) === 0,
  );
  return label && positionOf(label) === "absolute" ? textOf(label) : "";
}

/** @param {Element} field @param {boolean} isToggle */
export function captionsOf(field, isToggle) {
  const visual = visualOf(field);
  const header = columnHeaderOf(visual);
  if (isToggle) return [...toggleCaptions(field, !!header || leadsTableRow(visual)), header].filter(Boolean);
  const floating = floatingLabel(visual);
  // In a grid of fields, the cell to the left is data; the header is what names the field.
  const captions = [header, ...(floating ? [floating] : fieldCaptions(field, !!header))];
  return captions.filter((caption) => caption && (caption === header || caption.length <= LONGEST_CAPTION));
}

/** As the checkboxes that select a table's rows do, under a header with no words. @param {Element} visual */
function leadsTableRow(visual) {
  const cell = cellAround(visual);
  const table = cell && !cell.previousElementSibling && closest(cell, (above) => above.matches(TABLES));
  return !!table && !textOf(cell) && lineage(table, 6).some((above) => columnHeadersIn(above).length > 1);
}

/** Toggles in one line all have their words on the same side, which the last of them shows. @param {Element} field
 * @param {boolean} isInTable */
function toggleCaptions(field, isInTable) {
  const visual = visualOf(field);
  const after = wordsBeside(field, 1);
  const before = wordsBeside(field, -1) || (after || isInTable ? "" : captionByPlace(visual));
  const line = queryAll("input[type=checkbox], input[type=radio]", parentOf(visual) ?? visual).filter((one) =>
    onSameLine(rectOf(visualOf(one)), rectOf(visual)),
  );
  const last = line.at(-1);
  if (last && line.length > 1) return [wordsBeside(last, 1) ? after : before];
  if (roleOf(field) === "radio") return [after || (isInTable ? before : "")];
  // A switch in a form has its caption before it and perhaps a hint after it.
  const isSwitch = roleOf(field) === "switch" || knobState(visual) !== null;
  return isSwitch ? [before, after] : [after || before];
}
