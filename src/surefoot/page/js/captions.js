// The words beside a field that has no label, and above a table.
import { childrenOf, closest, holds, lineage, memo, parentOf, queryAll, rectOf, styleOf } from "./dom.js";
import { drawnDropDowns, drawnRole, knobState } from "./drawn.js";
import { faceOf, fieldsIn } from "./faces.js";
import { gapBetween, inkOf, onSameLine } from "./geometry.js";
import { CELL_ROLES, FIELDS, isControl, roleOf } from "./roles.js";
import { linesOf, textOf } from "./text.js";
import { isRendered, isSeen, isTextSeen } from "./visibility.js";
import { collapse, hasWords } from "./words.js";

const LONGEST_CAPTION = 80;
const TABLES = "table, [role=table], [role=grid], [role=treegrid]";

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

/** @param {Element} element */
function showsField(element) {
  if (drawnRole(element) || drawnDropDowns(null).some((box) => holds(element, box))) return true;
  return [...(element.matches(FIELDS) ? [element] : []), ...fieldsIn(element)].some((field) => isSeen(faceOf(field)));
}

/** Its words, but not those of its buttons, which would be a toolbar's. @param {Element} element */
function captionLines(element) {
  return linesOf(element, { instead: (part) => (isControl(part) ? "" : undefined) }).filter(hasWords);
}

/** @param {Element} face @param {1 | -1} direction @param {Element} field */
function wordsBeside(face, direction, field) {
  let reach = 48;
  for (const branch of lineage(face, 7)) {
    const parent = parentOf(branch);
    if (!parent || branch.matches("form, fieldset, body, dialog, [role=dialog]")) break;
    for (const node of siblingsFrom(branch, direction)) {
      let text = "";
      if (node instanceof Text) text = isTextSeen(node, parent) ? collapse(node.data) : "";
      else if (node instanceof Element && isRendered(node) && node !== field) {
        if (node.matches("[role=toolbar]") || node.querySelectorAll("button, [role=button]").length > 2) {
          reach += rectOf(node).height;
          continue;
        }
        if (showsField(node)) return "";
        // The line numbers of an editor.
        if (node.ariaHidden === "true" && !/\p{L}/u.test(textOf(node))) continue;
        const label = node instanceof HTMLLabelElement ? node : node.querySelector("label");
        if (label?.control && label.control !== field && isSeen(label)) return "";
        const lines = captionLines(node);
        text = label && isSeen(label) ? textOf(label) : lines.length > 2 ? "" : (lines[0] ?? "");
        if (lines.length > 2) return "";
      }
      if (!hasWords(text)) continue;
      const [ink, box] = [inkOf(node), rectOf(face)];
      const isBeside = onSameLine(ink, box) || (direction < 0 && gapBetween(ink, box) <= reach);
      return isBeside && text.length <= LONGEST_CAPTION ? text : "";
    }
    if (direction > 0 && CELL_ROLES.has(roleOf(parent))) break;
  }
  return "";
}

/** The header over the cell that holds an element, also where the header is a table of its own.
 * @param {Element} element */
export function columnHeaderOf(element) {
  const cell = closest(element, (above) => /^(grid)?cell$/.test(roleOf(above)));
  const table = cell && closest(cell, (above) => above.matches(TABLES));
  if (!cell || !table) return "";
  const headers =
    lineage(table, 6)
      .map(columnHeadersIn)
      .find((found) => found.length) ?? [];
  const { left, right, top } = rectOf(cell);
  const isOver = (/** @type {DOMRect} */ box) =>
    Math.abs(box.left - left) + Math.abs(box.right - right) < 12 && box.top < top;
  const header = headers.findLast((one) => isOver(rectOf(one)));
  return header ? linesOf(header, { anyColumn: true }).join(" ") : "";
}

const columnHeadersIn = memo((/** @type {Element} */ top) =>
  queryAll("th, thead td, [role=columnheader]", top).filter((cell) => roleOf(cell) !== "rowheader"),
);

/** Words drawn inside the box, or floating over it. @param {Element} face */
function floatingLabel(face) {
  const label = [...(parentOf(face)?.querySelectorAll(":scope > label") ?? [])].find(
    (one) => !(/** @type {HTMLLabelElement} */ (one).control) && gapBetween(rectOf(one), rectOf(face)) === 0,
  );
  return label && styleOf(label).position === "absolute" ? textOf(label) : "";
}

/** @param {Element} field @param {boolean} isToggle */
export function captionsOf(field, isToggle) {
  const face = faceOf(field);
  const header = columnHeaderOf(face);
  if (!isToggle) {
    const beside = floatingLabel(face) || wordsBeside(face, -1, field);
    // In a grid of fields, the cell to the left is data; the header is what names the field.
    return [header, beside].filter(Boolean);
  }
  return [...toggleCaptions(field, !!header), header].filter(Boolean);
}

/** Toggles in one line all have their words on the same side, which the last of them shows. @param {Element} field
 * @param {boolean} isInTable */
function toggleCaptions(field, isInTable) {
  const face = faceOf(field);
  const [before, after] = [wordsBeside(face, -1, field), wordsBeside(face, 1, field)];
  const line = queryAll("input[type=checkbox], input[type=radio]", parentOf(face) ?? face).filter((one) =>
    onSameLine(rectOf(faceOf(one)), rectOf(face)),
  );
  const last = line.at(-1);
  if (last && line.length > 1) return [wordsBeside(faceOf(last), 1, last) ? after : before];
  if (roleOf(field) === "radio") return [after || (isInTable ? before : "")];
  // A switch in a form has its caption before it and perhaps a remark after it.
  const isSwitch = roleOf(field) === "switch" || knobState(face) !== null;
  return isSwitch ? [before, after] : [after || before];
}
