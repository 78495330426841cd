// The header over a field in a grid that is made of plain boxes.

import { onSameLine, rectOf } from "../core/geometry.js";
import { FIELDS } from "../core/selectors.js";
import { styleOf } from "../core/style.js";
import { elementsOf, lineage, parentOf, shapeOf } from "../core/tree.js";
import { fieldsIn } from "./field-box.js";
import { linesOf, proseOf, seenTextNodes, textOf } from "./text.js";
import { isRendered } from "./visibility.js";

/** Its boxes, if they stand side by side. @param {Element} row */
function boxesAcross(row) {
  const boxes = row.childElementCount < 30 ? elementsOf(row).filter((box) => rectOf(box).width > 1) : [];
  return boxes.length > 1 && boxes.every((box) => onSameLine(rectOf(box), rectOf(boxes[0]))) ? boxes : [];
}

/** @param {Element} box */
function lookOfWords(box) {
  const { color, fontWeight, fontSize } = styleOf(parentOf(seenTextNodes(box)[0] ?? box) ?? box);
  return `${color} ${fontWeight} ${fontSize}`;
}

/** The nearest row above with no fields, past any rows like this one. @param {Element} row */
function rowWithoutFieldsAbove(row) {
  for (const branch of lineage(row, 3)) {
    let above = branch.previousElementSibling;
    while (above && (!isRendered(above) || (shapeOf(above) === shapeOf(branch) && above.querySelector(FIELDS))))
      above = above.previousElementSibling;
    while (above?.childElementCount === 1) above = above.firstElementChild;
    if (above) return above.querySelector(FIELDS) ? null : above;
  }
  return null;
}

/** @param {Element} element */
export function headerOverBox(element) {
  const cell = lineage(element, 4).findLast((above) => fieldsIn(above).length < 2 && !proseOf(above).length);
  const row = cell && parentOf(cell);
  const headerRow = row && boxesAcross(row).length ? rowWithoutFieldsAbove(row) : null;
  if (!cell || !row || !headerRow) return "";
  const [cells, headers] = [boxesAcross(row), boxesAcross(headerRow)];
  const headerOver = (/** @type {Element} */ box) =>
    headers.find((header) => Math.abs(rectOf(header).left - rectOf(box).left) < 12);
  const hasField = (/** @type {Element | undefined} */ box) =>
    !!box && (box.matches(FIELDS) || !!box.querySelector(FIELDS));
  const [titles, captions] = [headers.filter(textOf), cells.filter((box) => !hasField(box) && proseOf(box).length)];
  if (titles.length < 2 || !cells.filter(hasField).every(headerOver) || new Set(titles.map(lookOfWords)).size > 1)
    return "";
  // A line of captions and their values may stand above a line of captions and their fields.
  const standsOut = captions.length > 0 && captions.every((box) => lookOfWords(box) !== lookOfWords(titles[0]));
  const isGrid = standsOut || cells.some((box, at) => hasField(box) && hasField(cells[at + 1]));
  const header = headerOver(cell);
  return isGrid && header && linesOf(header).length === 1 ? textOf(header) : "";
}
