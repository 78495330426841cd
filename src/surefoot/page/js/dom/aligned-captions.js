// Captions that only their place ties to a field: a row of them over a row of fields, or a column beside a column.
import { memo } from "../core/cache.js";
import { gapBetween, inkOf, inSameColumn, onSameLine, rectOf } from "../core/geometry.js";
import { collapse, hasWords } from "../core/matching.js";
import { closest, holds, lineage, parentOf, queryAll } from "../core/tree.js";
import { drawnDropDowns, drawnSliders, readoutOf } from "./custom-controls.js";
import { fieldsIn } from "./field-box.js";
import { isControl } from "./roles.js";
import { lineAround, linesOf, seenTextNodes, textOf } from "./text.js";
import { isSeen } from "./visibility.js";
import { visualOf } from "./visuals.js";
/** @import { Box } from "../core/geometry.js" */

/** `cell` is the room that the layout gives it. @typedef {{text: string, ink: Box, cell: Box}} CaptionPiece */

export const CAPTION_REACH = 48;
const LARGEST_LAYOUT = 600;

const isLayout = memo((/** @type {Element} */ top) => top.getElementsByTagName("*").length <= LARGEST_LAYOUT);

const visualsIn = memo((/** @type {Element} */ top) =>
  [...fieldsIn(top).map(visualOf), ...drawnDropDowns(null).filter((box) => holds(top, box))].filter(isSeen),
);

/** The pieces of text that are free to be captions. @type {(top: Element) => CaptionPiece[]} */
export const captionPiecesIn = memo((top) => {
  const visuals = new Set([...visualsIn(top), ...drawnSliders(null).map(readoutOf)]);
  const isTaken = (/** @type {Element} */ part) =>
    isControl(part) || visuals.has(part) || (part instanceof HTMLLabelElement && part.control);
  const holders = seenTextNodes(top)
    .filter((node) => hasWords(node.data) && !closest(node, isTaken))
    .map((node) => {
      const line = lineAround(parentOf(node) ?? top);
      return linesOf(line).length === 1 && !queryAll("input, select, textarea", line).length ? line : node;
    });
  return [...new Set(holders)].map((holder) => {
    const ink = inkOf(holder);
    if (holder instanceof Text) return { text: collapse(holder.data), ink, cell: ink };
    const cell = lineage(holder, 3).findLast((above) => textOf(above) === textOf(holder) && !visualsIn(above).length);
    return { text: textOf(holder), ink, cell: rectOf(cell ?? holder) };
  });
});

/** @param {Element} visual */
function layoutAround(visual) {
  const around = lineage(parentOf(visual), 6);
  const end = around.findIndex((above) => above.matches("form, fieldset, body, dialog, [role=dialog]"));
  return around.slice(0, end < 0 ? undefined : end + 1).findLast(isLayout);
}

/** The boxes of the other fields nearby. @param {Element} visual */
export function fieldsNear(visual) {
  const layout = layoutAround(visual);
  return (layout ? visualsIn(layout) : [])
    .filter((other) => !holds(other, visual) && !holds(visual, other))
    .map(rectOf);
}

/** @param {Box} box @param {CaptionPiece[]} pieces @param {Box[]} others */
function pieceOver(box, pieces, others) {
  const rowFields = others.filter((other) => onSameLine(other, box));
  const isOurs = (/** @type {CaptionPiece} */ { ink, cell }) => {
    const span = rowFields.some((rowField) => inSameColumn(rowField, cell)) ? ink : cell;
    return (
      inSameColumn(span, box) && !rowFields.some((rowField) => rowField.left < box.left && inSameColumn(rowField, span))
    );
  };
  const [piece] = pieces
    .filter((one) => one.ink.bottom <= box.top + 2 && box.top - one.ink.bottom <= CAPTION_REACH && isOurs(one))
    .sort((a, b) => (onSameLine(a.ink, b.ink) ? a.ink.left - b.ink.left : b.ink.top - a.ink.top));
  if (!piece) return undefined;
  const isRival = (/** @type {Box} */ other) =>
    onSameLine(other, piece.ink) || (inSameColumn(other, box) && other.top > piece.ink.top && other.top < box.top);
  const isInRow = rowFields.length > 0 || pieces.some((other) => other !== piece && onSameLine(other.ink, piece.ink));
  return isInRow && !others.some(isRival) ? piece : undefined;
}

/** @param {Box} box @param {CaptionPiece[]} pieces @param {Box[]} others */
function pieceBefore(box, pieces, others) {
  const [piece] = pieces
    .filter(({ ink, cell }) => onSameLine(ink, box) && ink.right <= box.left + 2 && gapBetween(cell, box) < 150)
    .sort((a, b) => b.ink.right - a.ink.right);
  if (!piece || others.some((other) => onSameLine(other, box) && other.left < box.left)) return undefined;
  const isTwinned = (/** @type {Box} */ other) =>
    inSameColumn(other, box) &&
    pieces.some(({ ink, cell }) => onSameLine(ink, other) && inSameColumn(cell, piece.cell));
  return others.some(isTwinned) ? piece : undefined;
}

/** @param {Element} visual */
export function captionByPlace(visual) {
  const layout = layoutAround(visual);
  if (!layout) return "";
  const [box, pieces, others] = [rectOf(visual), captionPiecesIn(layout), fieldsNear(visual)];
  return (pieceBefore(box, pieces, others) ?? pieceOver(box, pieces, others))?.text ?? "";
}
