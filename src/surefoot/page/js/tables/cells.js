// What one cell of a table says.

import { rectOf } from "../core/geometry.js";
import { collapse, hasWords } from "../core/matching.js";
import { FIELDS } from "../core/selectors.js";
import { displayOf } from "../core/style.js";
import { elementsOf } from "../core/tree.js";
import { anyOf, wholeText } from "../core/words.js";
import { coveredFromInside } from "../dom/covered-text.js";
import { iconWordsIn } from "../dom/icons.js";
import { roleOf, TOGGLE_ROLES } from "../dom/roles.js";
import { iconText, isIconFont, linesOf } from "../dom/text.js";
import { isPassword, valueIn } from "../dom/values.js";
import { isSeen } from "../dom/visibility.js";
import { fieldOfVisual, visualOf } from "../dom/visuals.js";
import { drawnPartsOf, isHeaderCell } from "./markup.js";

/** @param {string} text */
function withoutGlyphs(text) {
  return /\p{Co}/u.test(text) ? collapse(text.replace(/\p{Co}/gu, "")) : text;
}

/** A collapsed column leaves its cells no width, though their text keeps a box. @param {Element} cell */
function isCollapsed(cell) {
  return cell instanceof HTMLTableCellElement && rectOf(cell).width < 1 && displayOf(cell) === "table-cell";
}

/** @param {Element} cell @param {boolean} hasHeader */
export function cellText(cell, hasHeader) {
  if (isCollapsed(cell)) return "";
  const options = { anyColumn: true, asDrawn: true, inFull: true };
  if (!elementsOf(cell).length) return withoutGlyphs(linesOf(cell, options).join(" "));
  let toggle = "";
  const instead = (/** @type {Element} */ part) => {
    const field = fieldOfVisual(part) ?? (part.matches(FIELDS) ? part : null);
    if (!field) return part.firstChild && isIconFont(part) && iconText(part) ? "" : undefined;
    const isDrawnElsewhere = field === part && fieldOfVisual(visualOf(field)) === field;
    if (isDrawnElsewhere || !isSeen(visualOf(field))) return "";
    if (!TOGGLE_ROLES.has(roleOf(field))) return isPassword(field) ? "" : ` ${valueIn(field) ?? ""} `;
    toggle = valueIn(field) ?? "";
    return undefined;
  };
  const text = withoutGlyphs(linesOf(cell, { ...options, instead, isCovered: coveredFromInside(cell) }).join(" "));
  // A tick box under a blank header only selects the row.
  if (toggle) return text || (hasHeader ? toggle : "");
  const onlyUnfolds = !hasHeader && cell.querySelector("[aria-expanded]");
  return text || (onlyUnfolds ? "" : iconWordsIn(cell, hasHeader));
}

/** Without sort marks, filters and the headers inside it. @param {Element} cell */
export function headerText(cell) {
  if (isCollapsed(cell)) return "";
  const isDecoration = (/** @type {Element} */ part) =>
    part !== cell &&
    (part.matches("select, [role=combobox]") || isIconFont(part) || (cell.localName !== "th" && isHeaderCell(part)));
  const text = linesOf(cell, {
    anyColumn: true,
    inFull: true,
    instead: (part) => (isDecoration(part) ? "" : undefined),
  }).join(" ");
  const plain = collapse(text.replace(/[\p{Co}▲▼△▽↑↓⇅↕▴▾]/gu, ""));
  if (hasWords(plain) || cell.querySelector(FIELDS)) return plain;
  return plain || iconWordsIn(cell, false) || (isSeen(cell) ? collapse(cell.getAttribute("title") ?? "") : "");
}

/** The address of the first real link in an element, or around it. @param {Element} element */
export function linkIn(element) {
  const isReal = (/** @type {Element | null} */ one) =>
    one instanceof HTMLAnchorElement && !/^(#?$|javascript:)/.test(one.getAttribute("href") ?? "");
  const link = [...drawnPartsOf(element), element.closest("a")].find(isReal);
  return link instanceof HTMLAnchorElement ? link.href : "";
}

export const NO_DATA = new RegExp(`^${anyOf("no_data")}[.。!！]?$`, "i");
export const SAYS_LOADING = wholeText("loading");
