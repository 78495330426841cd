// What the view shows as rows, and how it keeps them short.

import { rectOf } from "../core/geometry.js";
import { CONTROLS } from "../core/selectors.js";
import { childrenOf, elementsOf } from "../core/tree.js";
import { linesOf, textOf } from "../dom/text.js";

/** @import { Parts, ViewElement } from "./elements.js" */

/** Equal tiles of a few words that wrap into full rows, where a place has a meaning; otherwise none.
 * @param {Element} parent */
export function tileRows(parent) {
  if (parent.childElementCount < 4 || parent.childElementCount > 40) return [];
  const tiles = elementsOf(parent);
  const first = tiles.length > 3 && rectOf(tiles[0]);
  const isTile = (/** @type {Element} */ tile) =>
    first &&
    Math.abs(rectOf(tile).width - first.width) + Math.abs(rectOf(tile).height - first.height) < 2 &&
    !tile.matches(CONTROLS) &&
    !tile.querySelector(CONTROLS) &&
    linesOf(tile).length === 1 &&
    /^.{1,20}$/.test(textOf(tile));
  if (!tiles.every(isTile) || childrenOf(parent).some((node) => node instanceof Text && node.data.trim())) return [];
  const rows = [...Map.groupBy(tiles, (tile) => Math.round(rectOf(tile).top)).values()];
  return rows.length > 1 && rows.every((row) => row.length > 1 && row.length === rows[0].length) ? rows : [];
}

/** Where a row's checkbox is named after one of its cells, the rest of that name and the cell's number.
 * @param {Parts[]} cells */
export function namePatternOf([[box], ...cells]) {
  if (typeof box !== "object" || box.role !== "checkbox") return "";
  const texts = cells.map(([first = "", more]) => {
    if (typeof first === "string") return more ? "" : first;
    return !more && first.role === "link" && !first.shows && !first.states && !first.obstacle ? first.name : "";
  });
  const column = texts.findIndex((text) => text && box.name.endsWith(` ${text}`));
  return column < 0 ? "" : `${column} ${box.name.slice(0, -texts[column].length)}`;
}

/** @param {ViewElement} element */
export function escapeBars(element) {
  for (const field of /** @type {const} */ (["label", "shows", "value", "choices", "states", "obstacle"]))
    element[field] = element[field].replaceAll("|", "\\|");
}
